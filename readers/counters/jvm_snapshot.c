#include "readers/counters/jvm_snapshot.h"

#include "base/limit.h"

/* These come first, so that a summary's first rows are the ones that people look for. */
static const char *const notable[] = {
    "java.threads.",        "java.cls.",        "java.ci.",
    "sun.gc.collector.",    "sun.rt.safepoint", "sun.rt.application",
    "sun.gc.metaspace.used"};

static sm_position file_of(const sm_jvm_snapshot *snapshot)
{
    return SM_IN_FILE(snapshot->out->profile->sources.items[snapshot->out->source].path);
}

static bool is_notable(sm_bytes name)
{
    bool is = sm_bytes_starts(name, "sun.gc.generation.") && sm_bytes_ends(name, ".used");
    for (size_t i = 0; i < SM_COUNT_OF(notable); i++)
        is |= sm_bytes_starts(name, notable[i]);
    return is && !sm_bytes_contains(name, ".last");
}

static int64_t value_of(const sm_jvm_snapshot *snapshot, const char *name)
{
    const uint32_t id = sm_strings_find(&snapshot->names, sm_bytes_of(name));
    return id != SM_NONE ? snapshot->counters.items[id - 1].value : SM_UNKNOWN;
}

static const char *unit_of(sm_bytes name, sm_jvm_unit unit, int64_t frequency)
{
    /* The JVM labels these ticks and bytes, but they are not. */
    if (unit == SM_JVM_TICKS && sm_bytes_starts(name, "sun.gc.policy."))
        return sm_bytes_ends(name, "Time") ? "milliseconds" : "percent";
    if (unit == SM_JVM_BYTES && sm_bytes_is(name, "sun.ci.threads"))
        return "count";
    if (unit == SM_JVM_TICKS)
        return frequency == SM_SECOND ? "nanoseconds"
               : frequency == 1000000 ? "microseconds"
                                      : "ticks";
    return unit == SM_JVM_BYTES ? "bytes" : unit == SM_JVM_HERTZ ? "hertz" : "count";
}

/* The JVM's uptime, which JDK 25 no longer gives, or SM_UNKNOWN. */
static int64_t uptime_of(const sm_jvm_snapshot *snapshot, int64_t frequency)
{
    const int64_t ticks = value_of(snapshot, "sun.os.hrt.ticks");
    const double nanos = (double)ticks * (double)SM_SECOND / (double)frequency;
    return ticks > 0 && frequency > 0 && nanos < 9e18 ? (int64_t)nanos : SM_UNKNOWN;
}

static void choose_clock(sm_sink *out, int64_t start_ms, int64_t uptime)
{
    int64_t start;
    if (start_ms <= 0 || __builtin_mul_overflow(start_ms, SM_MILLISECOND, &start))
        start = SM_UNKNOWN;
    if (uptime == SM_UNKNOWN)
        return;
    if (out->clock == SM_NONE || out->profile->clocks.items[out->clock].jvm_start != start)
        sm_sink_start_clock(out, SM_CLOCK_UPTIME)->jvm_start = start;
    sm_sink_cover(out, uptime);
}

/* Snapshots of one JVM, known by when it started, are one series, even from several files. */
static sm_status end_snapshot(sm_jvm_snapshot *snapshot, sm_error *err)
{
    sm_sink *out = snapshot->out;
    const int64_t frequency = value_of(snapshot, "sun.os.hrt.frequency");
    const int64_t start = value_of(snapshot, "sun.rt.createVmBeginTime");
    const int64_t uptime = uptime_of(snapshot, frequency);
    const size_t count = snapshot->counters.count;
    choose_clock(out, start, uptime);
    for (size_t turn = 0; turn < 2 * count; turn++) {
        const size_t at = turn < count ? turn : turn - count;
        const sm_jvm_counter *counter = &snapshot->counters.items[at];
        const sm_bytes name = sm_string(&snapshot->names, (uint32_t)at + 1);
        if (is_notable(name) != (turn < count))
            continue;
        const sm_counter_type type = {name, unit_of(name, counter->unit, frequency),
                                      counter->is_cumulative ? SM_COUNTER_CUMULATIVE
                                                             : SM_COUNTER_GAUGE};
        uint32_t series;
        SM_TRY(sm_series_resume(out, type, start, &series, err));
        out->profile->counters.series.items[series].start = 0;
        SM_TRY(sm_series_add_point(out, series, (sm_point){.time = uptime, .line = counter->line},
                                   (sm_decimal){counter->value, 0}, err));
    }
    snapshot->count += count > 0;
    snapshot->counters.count = 0;
    sm_strings_free(&snapshot->names);
    return SM_OK;
}

sm_status sm_jvm_snapshot_add(sm_jvm_snapshot *snapshot, sm_bytes name, sm_jvm_counter counter,
                              sm_error *err)
{
    /* These describe the buffer that holds the counters. */
    if (name.size == 0 || sm_bytes_starts(name, "sun.perfdata."))
        return SM_OK;
    if (sm_strings_find(&snapshot->names, name) != SM_NONE)
        SM_TRY(end_snapshot(snapshot, err));
    sm_intern(&snapshot->names, name);
    SM_PUSH(&snapshot->counters, counter);
    return sm_limit_check(SM_LIMIT_COUNTERS, snapshot->counters.count, file_of(snapshot), err);
}

void sm_jvm_snapshot_add_text(sm_jvm_snapshot *snapshot, sm_bytes name, sm_bytes text)
{
    if (sm_bytes_is(name, "java.property.java.vm.version") && text.size <= 64 &&
        sm_bytes_find_char(text, '/') == SM_NOT_FOUND)
        sm_sink_fact(snapshot->out, "jvm_version", text);
}

sm_status sm_jvm_snapshot_close(sm_jvm_snapshot *snapshot, sm_status status, sm_error *err)
{
    const bool keeps = status == SM_OK || sm_is_recoverable(status);
    if (keeps && end_snapshot(snapshot, err) != SM_OK)
        status = err->status;
    else if (status == SM_OK && snapshot->count == 0)
        status =
            sm_fail(err, SM_MALFORMED, file_of(snapshot), "it holds none of the JVM's counters");
    else if (keeps && snapshot->count == 0)
        status = err->status = SM_MALFORMED;
    sm_strings_free(&snapshot->names);
    SM_RELEASE(&snapshot->counters);
    return status;
}
