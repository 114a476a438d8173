/* The stretches of time that a metric's samples stand for, where an input sums them by the minute.
 */
#include "writers/report/page.h"

/* The longest that a sample of the metric stands for on the timeline; 0 if they are moments. */
static int64_t sample_length(const sm_profile *profile, uint32_t metric, uint32_t timeline)
{
    int64_t longest = 0;
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *measurement = &profile->measurements.items[i];
        if (measurement->metric != metric || measurement->clock == SM_NONE)
            continue;
        const sm_clock *clock = &profile->clocks.items[measurement->clock];
        if (clock->timeline == timeline && clock->sample_length > longest)
            longest = clock->sample_length;
    }
    return longest;
}

/* A step starts at each bucket that has samples, and ends with them or at the next. */
static void add_steps(sm_page_steps *steps, const sm_profile *profile, uint32_t metric,
                      uint32_t timeline, int64_t length)
{
    const int64_t width = profile->cells.widths.items[timeline];
    const sm_timeline *of = &profile->timelines.items[timeline];
    const sm_range kept = sm_timeline_clip(of, (sm_range){0, of->length});
    const int64_t first = kept.first / width;
    const int64_t buckets = (kept.last - (kept.last == of->to)) / width - first + 1;
    if (sm_range_length(kept) == 0)
        return;
    bool *starts = SM_NEW(bool, (size_t)buckets);
    for (size_t i = 0; i < profile->cells.cells.count; i++) {
        const sm_cell *cell = &profile->cells.cells.items[i];
        const int64_t at = cell->bucket - first;
        if (cell->timeline == timeline && profile->weights.items[cell->weight].metric == metric &&
            at >= 0 && at < buckets)
            starts[at] = true;
    }
    for (int64_t at = 0; at < buckets; at++) {
        if (!starts[at])
            continue;
        int64_t end = at + 1;
        while (end < buckets && !starts[end] && end - at <= length / width)
            end++;
        SM_PUSH(steps, (sm_page_step){timeline, (uint32_t)(first + at), (uint32_t)(first + end)});
    }
    free(starts);
}

sm_page_steps sm_page_find_steps(const sm_profile *profile, uint32_t metric)
{
    sm_page_steps steps = {0};
    for (uint32_t i = 0; i < profile->timelines.count; i++) {
        const int64_t length = sample_length(profile, metric, i);
        if (length > 0)
            add_steps(&steps, profile, metric, i, length);
    }
    return steps;
}
