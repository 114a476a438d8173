#include "model/sink.h"

#include "model/names/names.h"

#include <math.h>

sm_sink sm_sink_open(sm_profile *profile, const char *path, const char *format)
{
    const char *kept = sm_arena_copy(&profile->arena, sm_bytes_of(path));
    SM_PUSH(&profile->sources, (sm_source){.path = kept, .format = format, .jvm = SM_NONE});
    return (sm_sink){
        .profile = profile, .source = (uint32_t)profile->sources.count - 1, .clock = SM_NONE};
}

sm_clock *sm_sink_start_clock(sm_sink *sink, sm_clock_kind kind)
{
    sm_profile *profile = sink->profile;
    SM_PUSH(&profile->clocks, (sm_clock){.kind = kind,
                                         .source = sink->source,
                                         .range = SM_EMPTY_RANGE,
                                         .recorded = SM_EMPTY_RANGE,
                                         .jvm_start = SM_UNKNOWN,
                                         .same_as = SM_NONE,
                                         .jvm = profile->sources.items[sink->source].jvm,
                                         .pid = SM_UNKNOWN,
                                         .timeline = SM_NONE});
    sink->clock = (uint32_t)profile->clocks.count - 1;
    return &SM_LAST(&profile->clocks);
}

sm_jvm *sm_sink_jvm(sm_sink *sink)
{
    sm_profile *profile = sink->profile;
    if (profile->sources.items[sink->source].jvm == SM_NONE)
        sm_sink_next_jvm(sink);
    const uint32_t jvm = profile->sources.items[sink->source].jvm;
    if (sink->clock != SM_NONE && profile->clocks.items[sink->clock].jvm == SM_NONE)
        profile->clocks.items[sink->clock].jvm = jvm;
    return &profile->jvms.items[jvm];
}

void sm_sink_next_jvm(sm_sink *sink)
{
    sink->profile->sources.items[sink->source].jvm = sm_jvm_add(sink->profile, sink->source);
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

static uint32_t look_up_measurement(const sm_sink *sink, uint32_t metric)
{
    sm_profile *profile = sink->profile;
    /* A clock is one source's, so either names the pair. */
    const uint32_t owner = sink->clock != SM_NONE ? sink->clock : ~sink->source;
    uint32_t *id = sm_map_at(&profile->measurement_ids, sm_pair(owner, metric));
    if (*id == SM_NONE) {
        *id = (uint32_t)profile->measurements.count;
        SM_PUSH(&profile->measurements,
                (sm_measurement){sink->source, sink->clock, metric, .range = SM_EMPTY_RANGE});
    }
    return profile->metrics.items[metric].measurement = *id;
}

static inline uint32_t find_measurement(const sm_sink *sink, uint32_t metric)
{
    const sm_profile *profile = sink->profile;
    const uint32_t last = profile->metrics.items[metric].measurement;
    if (last != SM_NONE && profile->measurements.items[last].source == sink->source &&
        profile->measurements.items[last].clock == sink->clock)
        return last;
    return look_up_measurement(sink, metric);
}

static inline void log_sample(const sm_sink *sink, const sm_sample *sample, uint32_t weight,
                              int decimals)
{
    sm_logged_sample logged = {.weight = weight,
                               .measurement = find_measurement(sink, sample->metric),
                               .time = sink->clock != SM_NONE ? sample->time : SM_UNKNOWN,
                               .value = sample->value,
                               .events = sample->events,
                               .nanos = sample->nanos,
                               .decimals = decimals};
    sm_measurement *measurement = &sink->profile->measurements.items[logged.measurement];
    measurement->samples++;
    if (logged.time != SM_UNKNOWN)
        sm_range_cover(&measurement->range, logged.time);
    if (sink->sighting) {
        measurement->is_snapshots = logged.is_sighting = true;
        logged.sighting = *sink->sighting;
    }
    sm_sample_log_add(&sink->profile->samples, &logged);
}

/* For these two, the sample's value is in the metric's decimals. */
static inline sm_status add_weight(sm_sink *sink, const sm_sample *sample, sm_error *err)
{
    const sm_weight weight = {sample->stack,  sample->labels, sample->metric,    sample->value,
                              sample->events, sample->nanos,  sm_sink_run(sink), false};
    if (!sm_profile_add(sink->profile, weight, &sink->weight))
        return fail_overflow(sink, sample->metric, err);
    return SM_OK;
}

static sm_status add_scaled(sm_sink *sink, const sm_sample *sample, sm_error *err)
{
    find_measurement(sink, sample->metric);
    if (sink->clock != SM_NONE && sample->time != SM_UNKNOWN)
        sm_sink_cover(sink, sample->time);
    SM_TRY(add_weight(sink, sample, err));
    if (sm_sink_needs_times(sink))
        log_sample(sink, sample, sink->weight,
                   sink->profile->metrics.items[sample->metric].decimals);
    return SM_OK;
}

void sm_sink_log_repeat(sm_sink *sink, const sm_sample *repeat, uint32_t weight)
{
    log_sample(sink, repeat, weight, 0);
}

sm_status sm_sink_add_repeats(sm_sink *sink, const sm_sample *sum, uint32_t weight, sm_error *err)
{
    sm_sample scaled = *sum;
    const int64_t scale = sm_power_of_ten(sink->profile->metrics.items[sum->metric].decimals);
    if (__builtin_mul_overflow(sum->value, scale, &scaled.value))
        return fail_overflow(sink, sum->metric, err);
    sink->weight = weight;
    return add_weight(sink, &scaled, err);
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

void sm_sink_exclude(sm_sink *sink, uint32_t metric, int64_t value, const char *reason)
{
    const int64_t scale = sm_power_of_ten(sink->profile->metrics.items[metric].decimals);
    if (__builtin_mul_overflow(value, scale, &value))
        value = INT64_MAX;
    sm_source_exclude(sink->profile, sink->source, metric, value, reason);
}

void sm_sink_add_span(sm_sink *sink, sm_span span, const sm_span_label *labels, size_t label_count)
{
    sm_sink_cover(sink, span.start);
    sm_sink_cover(sink, sm_span_end(&span));
    if (sm_sink_needs_spans(sink))
        sm_spans_add(&sink->profile->spans, sink->clock, span, labels, label_count);
}

uint32_t sm_sink_class_label(sm_sink *sink, sm_bytes name)
{
    if (name.size == 0)
        return 0;
    sm_stacks *stacks = &sink->profile->stacks;
    sm_buffer text = {0};
    sm_add_class_name(&text, name);
    sm_label label = {.number = SM_UNKNOWN};
    label.key = sm_stacks_string(stacks, SM_BYTES(SM_LABEL_CLASS));
    label.text = sm_stacks_string(stacks, sm_buffer_bytes(&text));
    sm_buffer_free(&text);
    return sm_labels_other(&sink->profile->labels, label);
}
