#include "cli/loading.h"

#include "analysis/finish.h"
#include "cli/messages.h"

static void print_warnings(const sm_profile *profile)
{
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        for (size_t j = 0; j < source->warnings.count; j++)
            sm_warn("%s: %s", source->path,
                    sm_source_with_quote(source, source->warnings.items[j]));
        if (source->left_out)
            sm_note("%s: left out: %s", source->path, source->left_out);
    }
}

static sm_status refuse_damage(const sm_profile *profile, sm_error *err)
{
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->damage)
            return sm_fail(err, SM_MALFORMED, SM_IN_FILE(source->path), "%s (--strict)",
                           sm_source_with_quote(source, source->damage));
    }
    return SM_OK;
}

sm_status sm_load_finished(const sm_texts *paths, const sm_load_options *options, bool is_strict,
                           sm_profile **profile, sm_error *err)
{
    sm_load_options shown = *options;
    shown.progress = sm_show_progress;
    const sm_status status = sm_load(paths->items, paths->count, &shown, profile, err);
    sm_clear_progress();
    SM_TRY(status);
    SM_TRY(sm_profile_finish(*profile, err));
    return sm_review_sources(*profile, is_strict, err);
}

sm_status sm_review_sources(const sm_profile *profile, bool is_strict, sm_error *err)
{
    if (is_strict)
        SM_TRY(refuse_damage(profile, err));
    print_warnings(profile);
    return SM_OK;
}
