#include "analysis/finish.h"

#include "analysis/counters/finish.h"
#include "analysis/findings/rules.h"
#include "analysis/gc/finish.h"
#include "analysis/stalls/stalls.h"

/* A window cannot apply to an input without times. That is an error only if none has any. */
static sm_status check_window(sm_profile *profile, sm_error *err)
{
    if (!sm_has_window(&profile->options.time))
        return SM_OK;
    bool *is_timed = SM_NEW(bool, profile->sources.count);
    for (size_t i = 0; i < profile->clocks.count; i++) {
        if (profile->clocks.items[i].timeline != SM_NONE)
            is_timed[profile->clocks.items[i].source] = true;
    }
    sm_status status = SM_OK;
    for (uint32_t i = 0; i < profile->sources.count && status == SM_OK; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (is_timed[i] || !source->format)
            continue;
        if (profile->timelines.count == 0 && !profile->options.is_baseline)
            status = sm_fail(err, SM_USAGE, SM_IN_FILE(source->path),
                             "it has no times, so --from and --to cannot apply");
        else
            sm_source_warn(profile, i, SM_NOWHERE,
                           "it has no times, so --from and --to leave all of it in");
    }
    free(is_timed);
    return status;
}

sm_status sm_profile_finish(sm_profile *profile, sm_error *err)
{
    sm_sources_name(profile);
    sm_gc_join_parts(profile);
    if (!profile->has_survey)
        SM_TRY(sm_clocks_tie(profile, err));
    SM_TRY(check_window(profile, err));
    sm_profile_recognise_trees(profile);
    SM_TRY(sm_counters_finish(profile, err));
    SM_TRY(sm_gc_finish(profile, err));
    sm_profile_name_metrics(profile);
    sm_stalls_finish(profile);
    sm_find_gc_trouble(profile);
    sm_find_deadlocks(profile);
    sm_find_stalls(profile);
    sm_find_lost_samples(profile);
    sm_sources_close_warnings(profile);
    return SM_OK;
}
