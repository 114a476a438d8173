/* Which events of a chunk are counted, as what metric, and at what period. */
#include "readers/jfr/samples.h"

/* The JDK writes "20 ms", and async-profiler a number of nanoseconds. 0 if it is neither. */
static int64_t parse_period(sm_bytes text)
{
    int64_t nanos;
    const sm_bytes number = sm_bytes_take_word(&text);
    const sm_short joined = sm_format("%.*s%.*s", SM_SHOW(sm_bytes_head(number, 24)),
                                      SM_SHOW(sm_bytes_head(sm_bytes_trim(text), 8)));
    const sm_bytes period = sm_bytes_of(joined.text);
    return (sm_parse_int(period, &nanos) || sm_parse_duration(period, &nanos)) && nanos > 0 ? nanos
                                                                                            : 0;
}

void sm_jfr_read_setting(sm_jfr_samples *samples, const sm_jfr_record *setting)
{
    sm_jfr_chunk *chunk = samples->symbols.chunk;
    const sm_jfr_type *type = sm_jfr_type_of(&chunk->types, sm_jfr_get(setting, SM_JFR_ID));
    const sm_jfr_role role = type ? type->role : SM_JFR_UNWANTED;
    const sm_bytes name = sm_jfr_text(chunk, setting, SM_JFR_NAME);
    const bool is_period = sm_bytes_is(name, "period") || sm_bytes_is(name, "interval");
    if (is_period && (role == SM_JFR_EXECUTION_SAMPLE || role == SM_JFR_NATIVE_SAMPLE)) {
        samples->periods[role] =
            parse_period(sm_bytes_head(sm_jfr_text(chunk, setting, SM_JFR_VALUE), 64));
    } else if (sm_bytes_is(name, "wall") && role == SM_JFR_EXECUTION_SAMPLE) {
        samples->periods[SM_JFR_WALL_SAMPLE] =
            parse_period(sm_bytes_head(sm_jfr_text(chunk, setting, SM_JFR_VALUE), 64));
    } else if (sm_bytes_is(name, "event") && role == SM_JFR_UNWANTED) {
        const sm_bytes event = sm_jfr_text(chunk, setting, SM_JFR_VALUE);
        samples->event = event.size > 0 && event.size <= SM_METRIC_NAME_MAX ? event.data : NULL;
    }
}

static void open_stream(sm_jfr_samples *samples, sm_jfr_role role, const char *name,
                        const char *unit, const char *state, sm_jfr_field class_field)
{
    const sm_jfr_chunk *chunk = samples->symbols.chunk;
    const sm_jfr_type *type = chunk->types.by_role[role];
    samples->streams[role] = (sm_jfr_stream){
        .name = name,
        .unit = unit,
        .metric = SM_NONE,
        .recorded = samples->periods[role] > 0 ? samples->periods[role] : SM_UNKNOWN,
        .state = sm_stacks_string(chunk->stacks, sm_bytes_of(state)),
        .class_field = class_field,
        .classes = type && class_field ? sm_jfr_pool_of(chunk, type, class_field) : NULL};
}

/* async-profiler writes execution samples for whatever it is told to sample. */
static void open_execution_stream(sm_jfr_samples *samples)
{
    const sm_bytes event = sm_bytes_of(samples->event ? samples->event : "cpu");
    const bool is_clock = sm_bytes_is(event, "cpu") || sm_bytes_is(event, "cpu-clock") ||
                          sm_bytes_is(event, "itimer") || sm_bytes_is(event, "ctimer");
    const bool has_room = samples->out->profile->metrics.count < SM_METRICS_MAX;
    const char *name = is_clock || sm_bytes_is(event, "cycles") ? "cpu"
                       : has_room                               ? event.data
                                                                : "samples";
    open_stream(samples, SM_JFR_EXECUTION_SAMPLE, name, SM_UNIT_SAMPLES, "", SM_JFR_UNREAD);
    sm_jfr_stream *execution = &samples->streams[SM_JFR_EXECUTION_SAMPLE];
    sm_jfr_stream *wall = &samples->streams[SM_JFR_WALL_SAMPLE];
    if (sm_bytes_is(event, "wall")) {
        wall->recorded = wall->recorded != SM_UNKNOWN ? wall->recorded : execution->recorded;
        execution->recorded = wall->recorded;
    } else if (!is_clock) {
        execution->recorded = SM_UNKNOWN;
    }
}

static bool has_default_state(sm_jfr_chunk *chunk)
{
    const sm_jfr_type *states = chunk->types.by_role[SM_JFR_THREAD_STATE];
    for (size_t i = 0; states && i < states->pool.entries.count; i++) {
        const uint32_t name = sm_jfr_entry_text(chunk, states, states->pool.entries.items[i].key);
        if (sm_bytes_is(sm_stacks_text(chunk->stacks, name), "STATE_DEFAULT"))
            return true;
    }
    return false;
}

/* Where two kinds of event measure the same thing, only the more exact one is counted. */
void sm_jfr_choose_streams(sm_jfr_samples *samples, const bool *has_events)
{
    const char *const counts = SM_UNIT_SAMPLES;
    const char *const nanos = SM_UNIT_NANOSECONDS;
    memset(samples->streams, 0, sizeof samples->streams);
    free(samples->known_labels);
    samples->known_labels = NULL;
    samples->has_default_state = has_default_state(samples->symbols.chunk);
    open_stream(samples, SM_JFR_CPU_TIME_SAMPLE, "cpu", counts, "RUNNABLE", SM_JFR_UNREAD);
    open_stream(samples, SM_JFR_NATIVE_SAMPLE, "native", counts, "", SM_JFR_UNREAD);
    open_stream(samples, SM_JFR_WALL_SAMPLE, "wall", counts, "", SM_JFR_UNREAD);
    open_stream(samples, SM_JFR_MONITOR_ENTER, "lock", nanos, "BLOCKED", SM_JFR_MONITOR_CLASS);
    open_stream(samples, SM_JFR_THREAD_PARK, "lock", nanos, "WAITING", SM_JFR_PARKED_CLASS);
    if (!has_events[SM_JFR_CPU_TIME_SAMPLE])
        open_execution_stream(samples);
    else if (has_events[SM_JFR_EXECUTION_SAMPLE])
        sm_sink_fact(samples->out, "cpu_events",
                     SM_BYTES("jdk.CPUTimeSample; jdk.ExecutionSample measures the same and is "
                              "left out"));
    if (has_events[SM_JFR_ALLOCATION_SAMPLE] && !has_events[SM_JFR_NEW_TLAB]) {
        open_stream(samples, SM_JFR_ALLOCATION_SAMPLE, "alloc", SM_UNIT_BYTES, "",
                    SM_JFR_OBJECT_CLASS);
        return;
    }
    open_stream(samples, SM_JFR_NEW_TLAB, "alloc", SM_UNIT_BYTES, "", SM_JFR_OBJECT_CLASS);
    open_stream(samples, SM_JFR_OUTSIDE_TLAB, "alloc", SM_UNIT_BYTES, "", SM_JFR_OBJECT_CLASS);
    if (has_events[SM_JFR_ALLOCATION_SAMPLE])
        sm_sink_fact(samples->out, "alloc_events",
                     SM_BYTES("the TLAB events; jdk.ObjectAllocationSample measures the same and "
                              "is left out"));
}
