/* A counter's figures: total, percentiles and rate. */
#include "analysis/counters/steps.h"
#include "model/time/periods.h"

#include <math.h>

typedef SM_ARRAY(int64_t) numbers;

/* By nearest rank, so it is always a value that occurred. */
static int64_t percentile(const numbers *sorted, size_t percent)
{
    return sorted->items[(sorted->count * percent + 99) / 100 - 1];
}

static void measure_spread(sm_counter_figures *figures, numbers *values)
{
    if (values->count == 0)
        return;
    sm_sort_integers(values->items, values->count);
    double sum = 0;
    for (size_t i = 0; i < values->count; i++)
        sum += (double)values->items[i];
    figures->mean = sum / (double)values->count;
    figures->min = values->items[0];
    figures->p50 = percentile(values, 50);
    figures->p90 = percentile(values, 90);
    figures->p99 = percentile(values, 99);
    figures->max = SM_LAST(values);
}

/* The amounts whose time is known, and that time. JVMs that ran at once share theirs, so the rate
 * is per second of the clock. */
typedef struct pace {
    double amount;
    double nanos; /* that series state, with no times */
    sm_periods periods;
} pace;

static void add_pace(pace *sum, const sm_profile *profile, const sm_series *series,
                     sm_counter_kind kind)
{
    const int64_t total = sm_series_total(series);
    if (total == SM_UNKNOWN)
        return;
    if (series->elapsed != SM_UNKNOWN) {
        sum->amount += (double)total;
        sum->nanos += (double)series->elapsed;
        return;
    }
    int64_t since = series->start;
    for (size_t i = 0; i < series->points.count; i++) {
        const sm_point *point = &series->points.items[i];
        const bool is_timed = since != SM_UNKNOWN && point->time != SM_UNKNOWN;
        /* An interval in which perf counted nothing has still passed. */
        if (is_timed && (point->amount != SM_UNKNOWN || kind == SM_COUNTER_DELTA)) {
            sum->amount += point->amount != SM_UNKNOWN ? (double)point->amount : 0;
            const sm_clock *clock = &profile->clocks.items[series->clock];
            sm_periods_add(
                &sum->periods, clock->timeline,
                (sm_range){sm_clock_place(clock, since), sm_clock_place(clock, point->time)});
        }
        if (point->value != SM_UNKNOWN || kind == SM_COUNTER_DELTA)
            since = point->time;
    }
}

/* False if the total does not fit. */
static bool add_points(sm_counter *counter, const sm_series *series, numbers *values)
{
    sm_counter_figures *figures = &counter->figures;
    for (size_t i = 0; i < series->points.count; i++) {
        const sm_point *point = &series->points.items[i];
        if (point->value == SM_UNKNOWN) {
            figures->missing++;
            continue;
        }
        figures->first = figures->points++ == 0 ? point->value : figures->first;
        figures->last = point->value;
        if (counter->kind == SM_COUNTER_GAUGE)
            SM_PUSH(values, point->value);
        if (point->amount == SM_UNKNOWN)
            continue;
        SM_PUSH(values, point->amount);
        figures->total = figures->total == SM_UNKNOWN ? 0 : figures->total;
        if (!sm_add_checked(&figures->total, point->amount))
            return false;
    }
    return true;
}

sm_status sm_counter_measure(sm_profile *profile, sm_counter *counter, sm_error *err)
{
    counter->figures = (sm_counter_figures){.first = SM_UNKNOWN,
                                            .last = SM_UNKNOWN,
                                            .total = SM_UNKNOWN,
                                            .min = SM_UNKNOWN,
                                            .p50 = SM_UNKNOWN,
                                            .p90 = SM_UNKNOWN,
                                            .p99 = SM_UNKNOWN,
                                            .max = SM_UNKNOWN,
                                            .mean = NAN};
    numbers values = {0};
    pace timed = {0};
    sm_status status = SM_OK;
    for (size_t i = 0; i < counter->series.count && status == SM_OK; i++) {
        const sm_series *series = &profile->counters.series.items[counter->series.items[i]];
        if (series->thread != 0)
            continue;
        if (!add_points(counter, series, &values))
            status =
                sm_fail(err, SM_MALFORMED, SM_IN_FILE(profile->sources.items[series->source].path),
                        "the total of %s does not fit 64 bits", counter->name);
        add_pace(&timed, profile, series, counter->kind);
    }
    measure_spread(&counter->figures, &values);
    timed.nanos += (double)sm_periods_take_length(&timed.periods);
    counter->figures.rate = timed.nanos > 0 ? timed.amount * SM_SECOND / timed.nanos : NAN;
    SM_RELEASE(&values);
    return status;
}
