/* Reading a finished counter: its values in their unit, and as text. */
#include "model/counters/counters.h"

#include "base/times.h"

#include <math.h>

const sm_counter *sm_counter_named(const sm_counters *counters, const char *key)
{
    for (size_t i = 0; i < counters->list.count; i++) {
        if (strcmp(counters->list.items[i].key, key) == 0)
            return &counters->list.items[i];
    }
    return NULL;
}

int64_t sm_counter_headline(const sm_counter *counter)
{
    return counter->kind == SM_COUNTER_GAUGE ? counter->figures.max : counter->figures.total;
}

double sm_counter_real(const sm_counter *counter, int64_t value)
{
    return value == SM_UNKNOWN ? NAN : (double)value / (double)sm_power_of_ten(counter->decimals);
}

const char *sm_counter_kind_name(sm_counter_kind kind)
{
    static const char *const names[] = {"gauge", "cumulative", "delta"};
    return names[kind];
}

double sm_series_level(const sm_counters *counters, const sm_series *series, size_t at)
{
    const sm_counter *counter = &counters->list.items[series->counter];
    const sm_point *points = series->points.items;
    if (counter->kind == SM_COUNTER_GAUGE)
        return sm_counter_real(counter, points[at].value);
    if (points[at].amount == SM_UNKNOWN)
        return NAN;
    /* A rise reaches back over missing readings. */
    size_t before = at;
    while (counter->kind == SM_COUNTER_CUMULATIVE && before > 0 &&
           points[before - 1].value == SM_UNKNOWN)
        before--;
    const int64_t since = before > 0 ? points[before - 1].time : series->start;
    if (since == SM_UNKNOWN || points[at].time <= since)
        return NAN;
    return sm_counter_real(counter, points[at].amount) * SM_SECOND /
           (double)sm_add_clamped(points[at].time, -since);
}
