#include "readers/jfr/metrics/streams.h"

#include "readers/jfr/settings.h"

#define SAMPLES .unit = SM_UNIT_SAMPLES, SM_JFR_BY_COUNT
#define COUNT .unit = "count", SM_JFR_BY_COUNT
#define BYTES .unit = SM_UNIT_BYTES, SM_JFR_BY_BYTES
#define NANOS .unit = SM_UNIT_NANOSECONDS, SM_JFR_BY_DURATION

static const sm_jfr_stream rows[SM_JFR_ROLE_COUNT] = {
    [SM_JFR_EXECUTION_SAMPLE] = {"cpu", SAMPLES, SM_SEES_CPU},
    [SM_JFR_CPU_TIME_SAMPLE] = {"cpu", SAMPLES, SM_SEES_CPU, "RUNNABLE"},
    [SM_JFR_DATADOG_CPU] = {"cpu", SAMPLES, SM_SEES_CPU, "RUNNABLE"},
    [SM_JFR_NATIVE_SAMPLE] = {"native", SAMPLES, .is_untimed = true},
    [SM_JFR_WALL_SAMPLE] = {"wall", SAMPLES, SM_SEES_WAITING_THREADS},
    [SM_JFR_DATADOG_WALL] = {"wall", SAMPLES, .is_untimed = true},
    [SM_JFR_ALLOCATION_SAMPLE] = {"alloc", BYTES, SM_SEES_ALLOCATION, NULL, SM_JFR_OBJECT_CLASS},
    [SM_JFR_NEW_TLAB] = {"alloc", BYTES, SM_SEES_ALLOCATION, NULL, SM_JFR_OBJECT_CLASS},
    [SM_JFR_OUTSIDE_TLAB] = {"alloc", BYTES, 0, NULL, SM_JFR_OBJECT_CLASS},
    [SM_JFR_DATADOG_ALLOCATION] = {"alloc", BYTES, SM_SEES_ALLOCATION, NULL, SM_JFR_OBJECT_CLASS},
    [SM_JFR_MALLOC] = {"nativemem", BYTES},
    [SM_JFR_MONITOR_ENTER] = {"lock", NANOS, SM_SEES_CONTENTION, "BLOCKED", SM_JFR_MONITOR_CLASS},
    [SM_JFR_THREAD_PARK] = {"lock", NANOS, 0, "WAITING", SM_JFR_PARKED_CLASS},
    [SM_JFR_NATIVE_LOCK] = {"nativelock", NANOS},
    [SM_JFR_PINNED] = {"pinned", NANOS},
    [SM_JFR_SOCKET_READ] = {"io", NANOS, SM_SEES_IO, "RUNNABLE"},
    [SM_JFR_SOCKET_WRITE] = {"io", NANOS, SM_SEES_IO, "RUNNABLE"},
    [SM_JFR_FILE_READ] = {"io", NANOS, SM_SEES_IO, "RUNNABLE"},
    [SM_JFR_FILE_WRITE] = {"io", NANOS, SM_SEES_IO, "RUNNABLE"},
    [SM_JFR_FILE_FORCE] = {"io", NANOS, 0, "RUNNABLE"},
    [SM_JFR_EXCEPTION] = {"exceptions", COUNT, SM_SEES_EXCEPTIONS, NULL, SM_JFR_THROWN_CLASS},
    [SM_JFR_ERROR] = {"errors", COUNT, 0, NULL, SM_JFR_THROWN_CLASS},
};

static bool has_default_state(sm_jfr_chunk *chunk)
{
    const sm_jfr_type *states = chunk->types.by_role[SM_JFR_THREAD_STATE];
    const sm_map *pool = states ? &sm_jfr_content_of(chunk, states)->pool : NULL;
    for (size_t i = 0; pool && i < pool->entries.count; i++) {
        const uint32_t name = sm_jfr_entry_text(chunk, states, pool->entries.items[i].key);
        if (sm_bytes_is(sm_stacks_text(chunk->stacks, name), "STATE_DEFAULT"))
            return true;
    }
    return false;
}

void sm_jfr_reset_streams(sm_jfr_streams *streams, sm_jfr_context *context)
{
    streams->has_default_state = has_default_state(&context->chunk);
    sm_jfr_sampler_free(&streams->sampler);
}

/* async-profiler writes execution samples for whatever it is told to sample. */
static void follow_sampled_event(sm_jfr_streams *streams, const sm_jfr_context *context)
{
    sm_jfr_stream *execution = &streams->of[SM_JFR_EXECUTION_SAMPLE];
    sm_jfr_stream *wall = &streams->of[SM_JFR_WALL_SAMPLE];
    const bool is_default = context->settings[SM_JFR_EXECUTION_SAMPLE].period == SM_JFR_BY_DEFAULT;
    const sm_bytes event = sm_bytes_of(context->sampled_event ? context->sampled_event : "cpu");
    if (sm_bytes_is(event, "cpu") || sm_bytes_is(event, "cpu-clock") ||
        sm_bytes_is(event, "itimer") || sm_bytes_is(event, "ctimer")) {
        if (is_default)
            execution->recorded = SM_JFR_DEFAULT_INTERVAL;
    } else if (sm_bytes_is(event, "wall")) {
        if (wall->recorded == SM_UNKNOWN)
            wall->recorded = is_default ? SM_JFR_DEFAULT_WALL_INTERVAL : execution->recorded;
        *execution = *wall;
    } else {
        execution->recorded = SM_UNKNOWN;
        if (sm_bytes_is(event, "cycles"))
            return;
        execution->sight = 0;
        execution->name =
            context->out->profile->metrics.count < SM_METRICS_MAX ? event.data : "samples";
    }
}

/* Where two kinds of event measure the same thing, only the more exact one is counted. */
static void drop_second_measures(sm_jfr_streams *streams, const sm_jfr_context *context)
{
    const int64_t *counts = context->counts;
    if (counts[SM_JFR_CPU_TIME_SAMPLE] > 0) {
        streams->of[SM_JFR_EXECUTION_SAMPLE].name = NULL;
        if (counts[SM_JFR_EXECUTION_SAMPLE] > 0)
            sm_sink_fact(context->out, "cpu_events",
                         SM_BYTES("jdk.CPUTimeSample; jdk.ExecutionSample measures the same and is "
                                  "left out"));
    }
    if (counts[SM_JFR_ALLOCATION_SAMPLE] > 0 && counts[SM_JFR_NEW_TLAB] == 0) {
        streams->of[SM_JFR_OUTSIDE_TLAB].name = NULL;
    } else if (counts[SM_JFR_ALLOCATION_SAMPLE] > 0) {
        streams->of[SM_JFR_ALLOCATION_SAMPLE].name = NULL;
        sm_sink_fact(context->out, "alloc_events",
                     SM_BYTES("the TLAB events; jdk.ObjectAllocationSample measures the same and "
                              "is left out"));
    }
    if (counts[SM_JFR_EXCEPTION] > 0)
        streams->of[SM_JFR_ERROR].name = NULL;
}

void sm_jfr_choose_streams(sm_jfr_streams *streams, sm_jfr_context *context)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    for (sm_jfr_role role = 0; role < SM_JFR_ROLE_COUNT; role++) {
        sm_jfr_stream *stream = &streams->of[role];
        const int64_t period = context->settings[role].period;
        *stream = rows[role];
        stream->metric = SM_NONE;
        stream->recorded = period > 0 ? period : SM_UNKNOWN;
        if (stream->class_field != SM_JFR_UNREAD && chunk->types.by_role[role])
            stream->classes =
                sm_jfr_pool_of(chunk, chunk->types.by_role[role], stream->class_field);
    }
    follow_sampled_event(streams, context);
    for (sm_jfr_role role = 0; role < SM_JFR_ROLE_COUNT; role++) {
        if (sm_jfr_watches(context, role))
            sm_sink_sees(context->out, streams->of[role].sight);
    }
    drop_second_measures(streams, context);
    sm_jfr_stream *execution = &streams->of[SM_JFR_EXECUTION_SAMPLE];
    if (execution->name && sm_jfr_sampler_fell_behind(&streams->sampler, execution->recorded)) {
        execution->is_untimed = true;
        sm_sink_fact(context->out, "cpu_time",
                     SM_BYTES("is unknown: more threads were busy than JFR samples in a period"));
    }
}

/* NULL if all are needed. A recording whose JVM is unknown is told from others by its weights. */
static const char *only_metric(const sm_jfr_context *context)
{
    const sm_profile *profile = context->out->profile;
    const bool is_known = profile->clocks.items[context->out->clock].jvm_start != SM_UNKNOWN;
    return is_known ? profile->options.only_metric : NULL;
}

bool sm_jfr_may_show(const sm_jfr_context *context, const char *metric)
{
    return !only_metric(context) || strcmp(only_metric(context), metric) == 0;
}

bool sm_jfr_drop_unshown_streams(sm_jfr_streams *streams, const sm_jfr_context *context)
{
    const char *shown = only_metric(context);
    if (!shown)
        return false;
    bool is_shown[SM_JFR_ROLE_COUNT];
    bool has_events = false;
    for (sm_jfr_role role = 0; role < SM_JFR_ROLE_COUNT; role++) {
        const sm_jfr_stream *stream = &streams->of[role];
        is_shown[role] = stream->name && strcmp(stream->name, shown) == 0;
        has_events |=
            is_shown[role] && stream->weighing != SM_JFR_BY_DURATION && context->counts[role] > 0;
    }
    /* async-profiler's execution samples can turn out to be wall samples. */
    if (streams->has_default_state)
        is_shown[SM_JFR_EXECUTION_SAMPLE] = is_shown[SM_JFR_WALL_SAMPLE] = true;
    for (sm_jfr_role role = 0; role < SM_JFR_ROLE_COUNT && has_events; role++) {
        if (!is_shown[role])
            streams->of[role].name = NULL;
    }
    return has_events;
}

void sm_jfr_note_thresholds(sm_jfr_context *context)
{
    static const sm_jfr_role shown[] = {SM_JFR_MONITOR_ENTER, SM_JFR_SOCKET_READ, SM_JFR_EXCEPTION};
    const sm_stacks *stacks = &context->out->profile->stacks;
    sm_buffer text = {0};
    for (size_t i = 0; i < SM_COUNT_OF(shown); i++) {
        const sm_jfr_setting *setting = &context->settings[shown[i]];
        if (!setting->is_enabled || (setting->threshold == 0 && setting->throttle == 0))
            continue;
        sm_buffer_printf(&text, "%s%s", text.size > 0 ? "; " : "", rows[shown[i]].name);
        if (setting->threshold > 0)
            sm_buffer_printf(&text, " from %s", sm_format_duration(setting->threshold).text);
        if (setting->throttle != 0)
            sm_buffer_printf(&text, " up to %.24s", sm_stacks_text(stacks, setting->throttle).data);
    }
    if (text.size > 0)
        sm_sink_fact(context->out, "recorded_only", sm_buffer_bytes(&text));
    sm_buffer_free(&text);
}

void sm_jfr_streams_free(sm_jfr_streams *streams)
{
    sm_jfr_sampler_free(&streams->sampler);
}
