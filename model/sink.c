#include "model/sink.h"

#include "analysis/stalls/tracking.h"

#include <math.h>

sm_sink sm_sink_open(sm_profile *profile, const char *path, const char *format)
{
    const char *kept = sm_arena_copy(&profile->arena, sm_bytes_of(path));
    SM_PUSH(&profile->sources, (sm_source){.path = kept, .format = format});
    return (sm_sink){profile, (uint32_t)profile->sources.count - 1, SM_NONE, NULL};
}

/* Clocks are in the order of their sources, and one log can hold very many. */
static size_t first_of_source(const sm_clock *clocks, size_t count, uint32_t source)
{
    size_t first = 0;
    while (first < count) {
        const size_t middle = first + (count - first) / 2;
        if (clocks[middle].source < source)
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}

/* The survey's clock for the one about to start: the same in order within the same source. */
static const sm_clock *surveyed_clock(const sm_sink *sink)
{
    const sm_profile *profile = sink->profile;
    const sm_clock *surveyed = profile->surveyed_clocks.items;
    const size_t earlier =
        profile->clocks.count -
        first_of_source(profile->clocks.items, profile->clocks.count, sink->source);
    const size_t at =
        first_of_source(surveyed, profile->surveyed_clocks.count, sink->source) + earlier;
    return at < profile->surveyed_clocks.count && surveyed[at].source == sink->source
               ? &surveyed[at]
               : NULL;
}

sm_clock *sm_sink_start_clock(sm_sink *sink, sm_clock_kind kind)
{
    const sm_clock *surveyed = surveyed_clock(sink);
    SM_PUSH(&sink->profile->clocks, (sm_clock){.kind = kind,
                                               .source = sink->source,
                                               .range = SM_EMPTY_RANGE,
                                               .jvm_start = SM_UNKNOWN,
                                               .same_as = SM_NONE,
                                               .timeline = surveyed ? surveyed->timeline : SM_NONE,
                                               .shift = surveyed ? surveyed->shift : 0});
    sink->clock = (uint32_t)sink->profile->clocks.count - 1;
    return &SM_LAST(&sink->profile->clocks);
}

int64_t sm_sink_period(sm_sink *sink, uint32_t metric, int64_t recorded)
{
    const int64_t given = sink->profile->options.interval;
    const int64_t period = recorded == SM_UNKNOWN && given > 0 ? given : recorded;
    sm_metric_note_period(&sink->profile->metrics.items[metric], period);
    return period;
}

int64_t sm_sample_nanos(int64_t value, int decimals, int64_t period)
{
    if (period == SM_UNKNOWN)
        return SM_UNKNOWN;
    int64_t nanos;
    if (decimals == 0)
        return __builtin_mul_overflow(value, period, &nanos) ? SM_UNKNOWN : nanos;
    const int64_t scale = sm_power_of_ten(decimals);
    if (__builtin_mul_overflow(value / scale, period, &nanos))
        return SM_UNKNOWN;
    const double part = (double)(value % scale) / (double)scale * (double)period;
    return fabs(part) < 9e18 && sm_add_checked(&nanos, llround(part)) ? nanos : SM_UNKNOWN;
}

static sm_status fail_overflow(const sm_sink *sink, uint32_t metric, sm_error *err)
{
    return sm_fail(err, SM_MALFORMED, SM_IN_FILE(sink->profile->sources.items[sink->source].path),
                   "the total of %s does not fit 64 bits",
                   sink->profile->metrics.items[metric].name);
}

/* The sample's value is in the metric's decimals. */
static sm_status add_scaled(sm_sink *sink, const sm_sample *sample, sm_error *err)
{
    sm_profile *profile = sink->profile;
    sm_metric *metric = &profile->metrics.items[sample->metric];
    const bool is_timed = sample->time != SM_UNKNOWN && sink->clock != SM_NONE;
    if (is_timed)
        sm_sink_cover(sink, sample->time);
    if (profile->has_survey && !sm_profile_keeps(profile, sink->clock, sample->time)) {
        metric->outside = sm_add_clamped(metric->outside, sample->value);
        return SM_OK;
    }
    const sm_weight weight = {sample->stack,  sample->labels, sample->metric,   sample->value,
                              sample->events, sample->nanos,  sm_sink_run(sink)};
    uint32_t index;
    if (!sm_profile_add(profile, weight, &index))
        return fail_overflow(sink, sample->metric, err);
    if (is_timed && profile->options.finds_stalls)
        sm_track(sink, sample, index);
    if (is_timed && profile->cells.budget > 0) {
        const sm_clock *clock = &profile->clocks.items[sink->clock];
        if (clock->timeline != SM_NONE)
            sm_cells_add(&profile->cells, index, clock->timeline,
                         sm_clock_place(clock, sample->time), sample->value);
    }
    return SM_OK;
}

sm_status sm_sink_add_fraction(sm_sink *sink, const sm_sample *sample, int decimals, sm_error *err)
{
    const sm_metric *metric = &sink->profile->metrics.items[sample->metric];
    if (decimals == metric->decimals)
        return add_scaled(sink, sample, err);
    sm_sample scaled = *sample;
    if (!sm_profile_refine_metric(sink->profile, sample->metric, decimals) ||
        __builtin_mul_overflow(sample->value, sm_power_of_ten(metric->decimals - decimals),
                               &scaled.value))
        return fail_overflow(sink, sample->metric, err);
    return add_scaled(sink, &scaled, err);
}

sm_status sm_sink_add(sm_sink *sink, const sm_sample *sample, sm_error *err)
{
    return sm_sink_add_fraction(sink, sample, 0, err);
}
