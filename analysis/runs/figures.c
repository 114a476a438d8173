#include "analysis/runs/figures.h"

#include "analysis/compare/runs.h"
#include "analysis/spans/groups.h"
#include "model/gc/figures.h"

#include <math.h>

typedef SM_ARRAY(double) amounts; /* by INPUT */

static void add_amount(amounts *all, uint32_t argument, double amount)
{
    SM_EXTEND(all, (size_t)argument + 1);
    all->items[argument] += amount;
}

static void add_value(sm_history *history, sm_subject subject, double value, double events)
{
    if (isfinite(value))
        sm_build_add(
            &SM_LAST(&history->builds),
            (sm_reading){sm_history_subject(history, subject), .runs = 1, .events = (float)events},
            &value);
}

/* Shares `total` out among so many runs, in the proportions of `parts`, which it releases. Where
 * more INPUTs have a part, as the files of a rotated log do, only the mean is known. */
static void add_total(sm_history *history, sm_subject subject, double total, double events,
                      size_t runs, amounts *parts)
{
    size_t count = 0;
    double sum = 0;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i] > 0)
            sum += parts->items[count++] = parts->items[i];
    }
    parts->count = count;
    SM_EXTEND(parts, runs);
    for (size_t i = 0; i < count; i++)
        parts->items[i] = parts->items[i] / sum * total;
    if (count > runs || (count == 0 && total != 0))
        add_value(history, subject, total / (double)runs, events);
    else
        sm_build_add(&SM_LAST(&history->builds),
                     (sm_reading){sm_history_subject(history, subject), .runs = (uint32_t)runs,
                                  .events = (float)events},
                     parts->items);
    SM_RELEASE(parts);
}

static double real(int64_t value, int64_t unit)
{
    return value == SM_UNKNOWN ? NAN : (double)value / (double)unit;
}

static uint32_t argument_of(const sm_profile *profile, const sm_gc_event *event)
{
    return profile->sources.items[profile->gc.parts.items[event->part].source].argument;
}

static void measure_gc(sm_history *history, const sm_profile *profile)
{
    const sm_gc_figures *gc = profile->gc.figures;
    const size_t runs = sm_count_gc_inputs(profile);
    const double pauses = fmax(real(gc->pauses.count, 1), 0) / (double)runs;
    amounts counts = {0}, times = {0}, bytes = {0};
    for (size_t i = 0; i < profile->gc.events.count; i++) {
        const sm_gc_event *event = &profile->gc.events.items[i];
        if (event->type != SM_GC_PAUSE)
            continue;
        add_amount(&counts, argument_of(profile, event), 1);
        add_amount(&times, argument_of(profile, event), fmax((double)event->duration, 0));
    }
    for (size_t i = 0; i < gc->heap_points.count; i++) {
        const sm_gc_heap_point *point = &gc->heap_points.items[i];
        add_amount(&bytes, argument_of(profile, point->event), fmax((double)point->allocated, 0));
    }
    add_total(history, sm_subject_of_gc("gc_pause"), real(gc->pauses.total, 1), pauses, runs,
              &times);
    add_total(history, sm_subject_of_gc("pause_count"), real(gc->pauses.count, 1), pauses, runs,
              &counts);
    /* What was allocated after the last collection is missing, which is up to one part in `pauses`.
     */
    add_total(history, sm_subject_of_gc("allocated_bytes"), real(gc->allocated, 1), pauses * pauses,
              runs, &bytes);
    add_value(history, sm_subject_of_gc("throughput_percent"), gc->throughput, 0);
    add_value(history, sm_subject_of_gc("pause_p50_ms"), real(gc->pauses.p50, SM_MILLISECOND),
              pauses);
    add_value(history, sm_subject_of_gc("pause_p99_ms"), real(gc->pauses.p99, SM_MILLISECOND), 0);
    add_value(history, sm_subject_of_gc("pause_max_ms"), real(gc->pauses.max, SM_MILLISECOND), 0);
    add_value(history, sm_subject_of_gc("allocation_bytes_per_s"), gc->allocation_rate, 0);
    add_value(history, sm_subject_of_gc("promotion_bytes_per_s"), gc->promotion_rate, 0);
    add_value(history, sm_subject_of_gc("heap_peak_bytes"), real(gc->heap_peak, 1), 0);
    add_value(history, sm_subject_of_gc("footprint_bytes"), real(gc->footprint, 1), 0);
}

static void measure_counters(sm_history *history, const sm_profile *profile)
{
    amounts *by_metric = SM_NEW(amounts, profile->metrics.count + 1);
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        if (profile->metrics.items[weight->metric].origin == SM_FROM_COUNTER)
            add_amount(&by_metric[weight->metric], weight->run, (double)weight->value);
    }
    for (size_t i = 0; i < profile->counters.list.count; i++) {
        const sm_counter *counter = &profile->counters.list.items[i];
        const double value = sm_counter_real(counter, sm_counter_headline(counter));
        const bool is_gauge = counter->kind == SM_COUNTER_GAUGE;
        const sm_subject subject = {SM_SUBJECT_COUNTER, counter->key, is_gauge ? "peak" : "total",
                                    counter->unit};
        if (is_gauge)
            add_value(history, subject, value, 0);
        else if (counter->metric != SM_NONE)
            add_total(history, subject, value, 0, sm_count_counter_inputs(profile, counter),
                      &by_metric[counter->metric]);
    }
    for (size_t i = 0; i < profile->metrics.count; i++)
        SM_RELEASE(&by_metric[i]);
    free(by_metric);
}

static void measure_span(sm_history *history, const sm_profile *profile, const sm_span_group *group)
{
    amounts times = {0};
    for (size_t i = 0; i < group->spans.count; i++) {
        const sm_span *span = &profile->spans.list.items[group->spans.items[i]];
        const uint32_t source = profile->clocks.items[span->clock].source;
        add_amount(&times, profile->sources.items[source].argument, (double)span->duration);
    }
    size_t runs = 0;
    for (size_t i = 0; i < times.count; i++)
        runs += times.items[i] > 0;
    sm_subject subject = {SM_SUBJECT_SPAN, sm_stacks_text(&profile->stacks, group->name).data,
                          "total", "milliseconds"};
    add_total(history, subject, real(group->total, SM_MILLISECOND), 0, runs > 0 ? runs : 1, &times);
    subject.of = "p50";
    add_value(history, subject, real(sm_span_percentile(profile, group, 50), SM_MILLISECOND), 0);
}

sm_status sm_measure_figures(sm_history *history, const sm_profile *profile, const sm_query *query,
                             sm_error *err)
{
    if (profile->gc.figures)
        measure_gc(history, profile);
    measure_counters(history, profile);
    sm_span_groups groups;
    const sm_status status =
        sm_group_spans(profile, SM_SPAN_USER, query->filter, query->naming, &groups, err);
    for (size_t i = 0; i < groups.count; i++)
        measure_span(history, profile, &groups.items[i]);
    sm_span_groups_free(&groups);
    return status;
}
