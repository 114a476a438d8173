/* Reading a finished counter: its values in their unit, and as text. */
#include "model/counters/counters.h"

#include "base/times.h"

#include <math.h>

static const struct unit {
    const char *name;
    int64_t nanos, bytes;
} units[] = {
    {"nanoseconds", 1, 0},
    {"microseconds", SM_MICROSECOND, 0},
    {"milliseconds", SM_MILLISECOND, 0},
    {"seconds", SM_SECOND, 0},
    {"bytes", 0, 1},
    {"KiB", 0, 1 << 10},
    {"MiB", 0, 1 << 20},
};

static struct unit unit_of(const sm_counter *counter)
{
    for (size_t i = 0; i < SM_COUNT_OF(units); i++) {
        if (strcmp(units[i].name, counter->unit) == 0)
            return units[i];
    }
    return (struct unit){0};
}

int64_t sm_counter_unit_nanos(const sm_counter *counter)
{
    return unit_of(counter).nanos;
}

int64_t sm_counter_unit_bytes(const sm_counter *counter)
{
    return unit_of(counter).bytes;
}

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

sm_short sm_counter_format(const sm_counter *counter, double real)
{
    const struct unit unit = unit_of(counter);
    const double scaled = real * (double)(unit.nanos + unit.bytes);
    if (!isfinite(real))
        return sm_format_real(real);
    if (unit.name && fabs(scaled) < 9e18)
        return (unit.nanos ? sm_format_duration : sm_format_size)(llround(scaled));
    if (strcmp(counter->unit, "percent") == 0 && fabs(real) < 1e9)
        return sm_format_percent(real);
    const bool is_whole = fabs(real) < 1e15 && real == floor(real);
    const sm_short number = is_whole ? sm_format_count(llround(real)) : sm_format_real(real);
    const bool is_plain = !*counter->unit || strcmp(counter->unit, "count") == 0;
    return is_plain ? number : sm_format("%s %s", number.text, counter->unit);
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
