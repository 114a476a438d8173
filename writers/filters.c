#include "writers/filters.h"

#include "model/view/filter_text.h"

bool sm_add_filters(sm_buffer *out, const sm_job *job)
{
    return sm_add_filter_text(out, job->query.filter, &job->profile->options);
}

bool sm_filters_pick_stacks(const sm_job *job)
{
    return sm_filter_is_set(job->query.filter) || job->profile->options.spans.count > 0;
}

void sm_add_unfiltered(sm_buffer *out, const sm_job *job)
{
    const sm_profile *profile = job->profile;
    const bool picks = sm_filters_pick_stacks(job);
    const bool narrows = sm_has_window(&profile->options.time);
    const char *kinds[4];
    size_t count = 0;
    if (picks && profile->gc.figures)
        kinds[count++] = "GC figures";
    if (picks && profile->counters.list.count > 0)
        kinds[count++] = "counters";
    if (picks && profile->stalls.deadlocks.count > 0)
        kinds[count++] = "deadlocks";
    if (picks && profile->reported.count > 0)
        kinds[count++] = "figures from reports";
    for (size_t i = 0; i < count; i++)
        sm_buffer_printf(out, "%s%s", i == 0 ? "The " : i + 1 < count ? ", " : " and ", kinds[i]);
    if (count > 0)
        sm_buffer_printf(out, " describe the whole run%s.", narrows ? " within that time" : "");
}
