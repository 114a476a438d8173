#include "readers/jfr/settings.h"

/* The JDK writes "20 ms", and async-profiler a number of nanoseconds. 0 if it is neither. */
static int64_t parse_time(sm_bytes text)
{
    int64_t nanos;
    const sm_bytes number = sm_bytes_take_word(&text);
    const sm_short joined = sm_format("%.*s%.*s", SM_SHOW(sm_bytes_head(number, 24)),
                                      SM_SHOW(sm_bytes_head(sm_bytes_trim(text), 8)));
    const sm_bytes time = sm_bytes_of(joined.text);
    return (sm_parse_int(time, &nanos) || sm_parse_duration(time, &nanos)) && nanos > 0 ? nanos : 0;
}

void sm_jfr_read_setting(sm_jfr_context *context, const sm_jfr_record *event)
{
    sm_jfr_chunk *chunk = &context->chunk;
    const sm_jfr_type *type = sm_jfr_type_of(&chunk->types, sm_jfr_get(event, SM_JFR_ID));
    const sm_jfr_role role = type ? type->role : SM_JFR_UNWANTED;
    const sm_bytes name = sm_jfr_text(chunk, event, SM_JFR_NAME);
    const uint32_t text = sm_jfr_text_id(chunk, event, SM_JFR_VALUE);
    const sm_bytes value = sm_stacks_text(chunk->stacks, text);
    sm_jfr_setting *setting = &context->settings[role];
    if (sm_bytes_is(name, "enabled")) {
        /* A chunk also holds the settings that followed the end of a recording. */
        setting->is_enabled |= sm_bytes_is(value, "true");
    } else if (sm_bytes_is(name, "period")) {
        setting->period = parse_time(value);
    } else if (sm_bytes_is(name, "threshold")) {
        setting->threshold = parse_time(value);
    } else if (sm_bytes_is(name, "throttle")) {
        setting->throttle = sm_bytes_contains(value, "/") ? text : 0;
    } else if (sm_bytes_is(name, "interval")) {
        setting->period = sm_bytes_is(value, "0") ? SM_JFR_BY_DEFAULT : parse_time(value);
    } else if (sm_bytes_is(name, "wall") && role == SM_JFR_EXECUTION_SAMPLE) {
        setting = &context->settings[SM_JFR_WALL_SAMPLE];
        setting->period =
            sm_bytes_is(value, "0") ? SM_JFR_DEFAULT_WALL_INTERVAL : parse_time(value);
        setting->is_enabled = setting->period > 0;
    } else if (sm_bytes_is(name, "event")) {
        const bool is_name = value.size > 0 && value.size <= SM_METRIC_NAME_MAX;
        context->sampled_event = is_name ? value.data : NULL;
    }
}

/* `value` times `unit`; SM_UNKNOWN unless that is above 0. */
static int64_t positive(int64_t value, int64_t unit)
{
    return value > 0 && value < INT64_MAX / unit ? value * unit : SM_UNKNOWN;
}

void sm_jfr_read_datadog_settings(sm_jfr_context *context, const sm_jfr_record *event)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    context->settings[SM_JFR_DATADOG_CPU].period =
        positive(sm_jfr_named_integer(chunk, event, "cpuInterval"), SM_MILLISECOND);
    context->settings[SM_JFR_DATADOG_WALL].period =
        positive(sm_jfr_named_integer(chunk, event, "wallInterval"), SM_MILLISECOND);
}

void sm_jfr_read_jvm(sm_jfr_context *context, const sm_jfr_record *event, int64_t first_tick)
{
    sm_jfr_chunk *chunk = &context->chunk;
    sm_profile *profile = context->out->profile;
    sm_jvm *jvm = sm_sink_jvm(context->out);
    jvm->pid = positive(sm_jfr_named_integer(chunk, event, "pid"), 1);
    jvm->start = positive(sm_jfr_named_integer(chunk, event, "jvmStartTime"), SM_MILLISECOND);
    if (jvm->start != SM_UNKNOWN) {
        /* That time is taken some way into start-up, so uptime counts from the first tick, if that
         * is near. */
        const int64_t lag = sm_add_clamped(jvm->start, -first_tick);
        jvm->uptime_start = lag >= 0 && lag < SM_MINUTE ? first_tick : jvm->start;
        profile->clocks.items[context->out->clock].jvm_start = jvm->uptime_start;
    }
    sm_jvm_set_main(profile, jvm, sm_jfr_named_text(chunk, event, "javaArguments"));
    sm_jvm_add_flags(profile, jvm, sm_jfr_named_text(chunk, event, "jvmArguments"));
    /* The JDK writes "OpenJDK 64-Bit Server VM (25.402-b06) for linux-amd64 JRE (1.8.0_402-b06),
     * built on ...", and async-profiler only the VM's version. */
    sm_bytes rest = sm_bytes_head(sm_jfr_named_text(chunk, event, "jvmVersion"), 256);
    if (sm_bytes_contains(rest, "("))
        sm_bytes_take_until(&rest, '(');
    const sm_bytes version = sm_bytes_take_until(&rest, ')');
    if (version.size > 0)
        sm_sink_fact(context->out, "jvm_version", version);
    sm_jvm_set_version(profile, jvm, version);
}

void sm_jfr_read_limits(sm_jfr_context *context, const sm_jfr_record *event)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    sm_jvm *jvm = sm_sink_jvm(context->out);
    if (event->type->role == SM_JFR_HEAP_CONFIGURATION) {
        jvm->heap_limit = positive(sm_jfr_named_integer(chunk, event, "maxSize"), 1);
    } else if (event->type->role == SM_JFR_CONTAINER) {
        const int64_t quota = positive(sm_jfr_named_integer(chunk, event, "cpuQuota"), 1000);
        const int64_t slice = sm_jfr_named_integer(chunk, event, "cpuSlicePeriod");
        jvm->cpu_quota = quota > 0 && slice > 0 ? quota / slice : SM_UNKNOWN;
        jvm->memory_limit = positive(sm_jfr_named_integer(chunk, event, "memoryLimit"), 1);
        jvm->processors = positive(sm_jfr_named_integer(chunk, event, "effectiveCpuCount"), 1);
    } else if (jvm->processors == SM_UNKNOWN) {
        jvm->processors = positive(sm_jfr_named_integer(chunk, event, "hwThreads"), 1);
    }
}
