/* The sink: where a reader puts what it finds in one source. */
#ifndef SM_MODEL_SINK_H
#define SM_MODEL_SINK_H

#include "model/profile.h"

typedef struct sm_sink {
    sm_profile *profile;
    uint32_t source;
    uint32_t clock; /* the newest; SM_NONE until sm_sink_start_clock */
    /* Set while a dump's thread is added: however far apart, its samples are compared for stalls.
     */
    const sm_sighting *sighting;
    /* The index of the last sample's weight. Setting it to the next one's saves a search. */
    uint32_t weight;
} sm_sink;

typedef struct sm_sample {
    uint32_t stack;
    uint32_t labels;
    uint32_t metric;
    int64_t value;  /* in whole units of the metric */
    int64_t events; /* how many samples or events this is, or SM_UNKNOWN */
    int64_t nanos;  /* for a metric in samples, the time they stand for; else SM_UNKNOWN */
    int64_t time;   /* on the sink's clock, or SM_UNKNOWN */
} sm_sample;

/* Adds a source. `path` is copied; `format` is a reader's name, or NULL for a skipped file. */
sm_sink sm_sink_open(sm_profile *profile, const char *path, const char *format);

/* Starts a clock for the times that follow. The result lasts until the next clock starts. */
sm_clock *sm_sink_start_clock(sm_sink *sink, sm_clock_kind kind);

/* Notes that the source has an event at `time`. sm_sink_add does so by itself. */
static inline void sm_sink_cover(sm_sink *sink, int64_t time)
{
    sm_range_cover(&sink->profile->clocks.items[sink->clock].range, time);
}

/* False if only the range of the times matters, so that a reader may add up samples itself. */
static inline bool sm_sink_needs_times(const sm_sink *sink)
{
    return sink->profile->options.keeps_samples;
}

/* False if sm_sink_add_span would only note the span's time, so that a reader may skip the rest. */
static inline bool sm_sink_needs_spans(const sm_sink *sink)
{
    return sink->profile->options.keeps_spans;
}

/* Says what the source would show if it had happened: some sm_sight flags. */
static inline void sm_sink_sees(sm_sink *sink, unsigned sights)
{
    sink->profile->sources.items[sink->source].sights |= sights;
}

/* The JVM that the source is telling of, to be filled in. It is that of the sink's present clock,
 * and of the clocks that follow. The result lasts until another JVM is added. */
sm_jvm *sm_sink_jvm(sm_sink *sink);
/* What follows in the source is from another JVM. Call it before starting that one's clock. */
void sm_sink_next_jvm(sm_sink *sink);

/* The `run` of the weights that come from this source. */
static inline uint32_t sm_sink_run(const sm_sink *sink)
{
    const sm_profile *profile = sink->profile;
    const bool is_split = profile->options.keeps_runs || profile->options.splits_runs;
    return is_split ? profile->sources.items[sink->source].argument : 0;
}

/* The period of samples whose input records `recorded` nanoseconds or SM_UNKNOWN: that, or else
 * --interval, or else SM_UNKNOWN. It is noted in the metric. */
int64_t sm_sink_period(sm_sink *sink, uint32_t metric, int64_t recorded);

/* Adds a sample. Fails only if a total overflows. */
sm_status sm_sink_add(sm_sink *sink, const sm_sample *sample, sm_error *err);
/* The same for a value that counts tenths, hundredths and so on of the unit. */
sm_status sm_sink_add_fraction(sm_sink *sink, const sm_sample *sample, int decimals, sm_error *err);

/* For a reader that adds up the repeats of a sample itself. `weight` is what the sink's was after
 * that sample. Each repeat is noted when it is read, and their sum is added at any later time. */
void sm_sink_log_repeat(sm_sink *sink, const sm_sample *repeat, uint32_t weight);
static inline void sm_sink_note_repeat(sm_sink *sink, const sm_sample *repeat, uint32_t weight)
{
    if (repeat->time != SM_UNKNOWN)
        sm_sink_cover(sink, repeat->time);
    if (sm_sink_needs_times(sink))
        sm_sink_log_repeat(sink, repeat, weight);
}
sm_status sm_sink_add_repeats(sm_sink *sink, const sm_sample *sum, uint32_t weight, sm_error *err);

/* Counts whole units of a metric as read, but not part of its total. See sm_exclusion. */
void sm_sink_exclude(sm_sink *sink, uint32_t metric, int64_t value, const char *reason);

/* Adds a span on the sink's clock, which must be started. `labels` may be NULL. */
void sm_sink_add_span(sm_sink *sink, sm_span span, const sm_span_label *labels, size_t label_count);

/* The label set's `others` for the class of what was allocated or waited for. `name` may be spelt
 * as the JVM does, such as "[B". */
uint32_t sm_sink_class_label(sm_sink *sink, sm_bytes name);

/* The time that `value` samples stand for. SM_UNKNOWN if the period is, or if it would not fit. */
int64_t sm_sample_nanos(int64_t value, int decimals, int64_t period);

/* See model/inputs/source.h. */
#define sm_sink_warn(sink, ...) sm_source_warn((sink)->profile, (sink)->source, __VA_ARGS__)
#define sm_sink_damage(sink, ...) sm_source_damage((sink)->profile, (sink)->source, __VA_ARGS__)
#define sm_sink_unparsed(sink, ...) sm_source_unparsed((sink)->profile, (sink)->source, __VA_ARGS__)
#define sm_sink_fact(sink, ...) sm_source_fact((sink)->profile, (sink)->source, __VA_ARGS__)

#endif
