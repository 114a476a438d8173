#include "analysis/runs/measure.h"

#include "analysis/runs/figures.h"
#include "analysis/runs/settings.h"
#include "analysis/runs/stacks.h"

static bool has_stacks(const sm_profile *profile)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        if (sm_metric_is_sampled(&profile->metrics.items[i]))
            return true;
    }
    return false;
}

sm_status sm_measure_build(sm_history *history, const sm_profile *profile, const sm_query *query,
                           unsigned kinds, sm_error *err)
{
    const bool takes_kept_stacks = !has_stacks(profile) || sm_runs_are_kept(profile, query);
    sm_history own = {0};
    sm_build *build = sm_history_open_build(&own);
    const sm_short filters = sm_hash_filters(query);
    build->filters = filters.text[0] ? sm_history_text(&own, filters.text) : NULL;
    sm_measure_settings(&own, profile);
    sm_status status = sm_measure_figures(&own, profile, query, err);
    if (status == SM_OK && !takes_kept_stacks && (kinds & SM_STACK_KINDS))
        status =
            sm_measure_stacks(&own, profile, query, kinds & SM_KIND_BIT(SM_SUBJECT_METHOD), err);
    sm_build_close(build);
    sm_build_parts parts =
        sm_kept_parts(profile, query, takes_kept_stacks ? kinds : kinds & ~SM_STACK_KINDS);
    SM_PUSH(&parts, (sm_build_part){&own, build, kinds});
    if (status == SM_OK)
        sm_history_join(history, parts.items, parts.count);
    SM_RELEASE(&parts);
    sm_history_free(&own);
    return status;
}
