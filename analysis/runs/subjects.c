#include "analysis/runs/subjects.h"

#include "analysis/runs/spread.h"
#include "model/results/benchmarks.h"
#include "model/results/headlines.h"

#include <math.h>

/* Runs that agree to the last digit do so by luck or by rounding. */
#define LEAST_PART_OF_USUAL 0.1

static bool is_allocation(const sm_subject *subject)
{
    if (subject->kind == SM_SUBJECT_BENCHMARK)
        return sm_bytes_starts(sm_bytes_of(subject->of), SM_BENCHMARK_ALLOC);
    return strstr(subject->name, "alloc") && sm_unit_bytes(subject->unit) > 0;
}

double sm_usual_deviation(const sm_subject *subject)
{
    static const char *const steady[] = {"cpu",       "wall",   "samples",      "task-clock",
                                         "cpu-clock", "cycles", "instructions", NULL};
    if (is_allocation(subject))
        return SM_USUAL_ALLOCATION;
    if (subject->kind == SM_SUBJECT_BENCHMARK || subject->kind == SM_SUBJECT_SPAN ||
        sm_higher_is_better(subject))
        return SM_USUAL_TIME;
    if (sm_bytes_contains_any(sm_bytes_of(subject->name), steady))
        return SM_USUAL_TIME;
    /* A tail is a single pause. */
    const bool is_tail =
        strcmp(subject->name, "pause_max_ms") == 0 || strcmp(subject->name, "pause_p99_ms") == 0;
    return is_tail ? 2 * SM_USUAL_OTHER : SM_USUAL_OTHER;
}

/* The part of a figure that is uncertain because so few events make it up. */
static double graininess(const sm_subject *subject, double events)
{
    if (events <= 0)
        return 0;
    /* Pauses are no samples, as all are logged. But a run may end just before or after one. */
    if (subject->kind == SM_SUBJECT_GC && !is_allocation(subject))
        return 0.5 / fmax(events, 1);
    /* Most recorders weigh a sample by the bytes since the last, so totals are nearly exact. */
    if (subject->kind == SM_SUBJECT_METRIC && is_allocation(subject))
        return 0;
    return 1 / sqrt(events);
}

double sm_least_deviation(const sm_subject *subject, double value, double events)
{
    double least = fabs(value) * fmax(LEAST_PART_OF_USUAL * sm_usual_deviation(subject),
                                      graininess(subject, events));
    /* A count moves in whole steps, and JMH's own few bytes show in a benchmark's. */
    if (strcmp(subject->unit, "count") == 0 || strcmp(subject->unit, "B/op") == 0)
        least = fmax(least, 0.5);
    return least;
}

double sm_expected_deviation(const sm_subject *subject, double value, double events)
{
    const double sampling = events > 0 ? fabs(value) / sqrt(events) : 0;
    return hypot(fmax(sampling, sm_least_deviation(subject, value, events)),
                 sm_usual_deviation(subject) * value);
}

bool sm_higher_is_better(const sm_subject *subject)
{
    if (subject->kind == SM_SUBJECT_BENCHMARK)
        return sm_is_throughput(subject->unit);
    return subject->kind == SM_SUBJECT_GC && strcmp(subject->name, "throughput_percent") == 0;
}

double sm_cost_rise(const sm_subject *subject, double before, double after)
{
    if (before == after)
        return 0;
    if (sm_higher_is_better(subject))
        return after > 0 ? 100 * (before - after) / after : INFINITY;
    return before != 0 ? 100 * (after - before) / fabs(before) : copysign(INFINITY, after);
}

void sm_add_subject_title(sm_buffer *out, const sm_subject *subject)
{
    if (subject->kind == SM_SUBJECT_GC) {
        const char *label = strcmp(subject->name, "gc_pause") == 0 ? "Time paused" : "Allocated";
        for (const sm_headline *kind = sm_gc_headlines; kind->key; kind++)
            label = strcmp(kind->key, subject->name) == 0 ? kind->label : label;
        sm_buffer_printf(out, "%s (GC)", label);
        return;
    }
    sm_buffer_printf(out, "%s%s", subject->kind == SM_SUBJECT_METRIC ? "Total " : "",
                     subject->name);
    if (subject->of[0] && subject->kind != SM_SUBJECT_METHOD)
        sm_buffer_printf(out, " (%s)", subject->of);
}

sm_short sm_subject_format(const sm_subject *subject, double value)
{
    if (isnan(value))
        return sm_format("unknown");
    if (subject->kind == SM_SUBJECT_BENCHMARK || strcmp(subject->unit, SM_UNIT_SAMPLES) == 0)
        return sm_format("%s %.20s", sm_format_real(value).text, subject->unit);
    if (subject->kind == SM_SUBJECT_METHOD)
        return sm_format_percent(value);
    return sm_headline_format(&(sm_headline){.unit = subject->unit}, value);
}

sm_short sm_subject_format_change(const sm_subject *subject, double before, double after)
{
    if (strcmp(subject->unit, "percent") == 0)
        return sm_format("%+.2f points", after - before);
    if (before == 0)
        return sm_format("%s", after != 0 ? "new" : "+0.0%");
    return sm_format("%+.1f%%", 100 * (after - before) / fabs(before));
}
