/* The values of threads, which are too many to hold while a long recording is read.
 *
 * They go to a log that spills to a file. Once --from and --to are known, they become the points of
 * their series. Past a budget, neighbouring values of a thread make one point, though never across
 * an end of the window, so every thread's total stays exact. */
#include "base/limit.h"
#include "model/sink.h"

enum { POINT_BUDGET = 500000 };

sm_status sm_counters_take_over_log(sm_counters *to, sm_counters *from, sm_error *err)
{
    const uint32_t first_id = to->log_ids;
    to->log_ids += from->log_ids;
    to->logged += from->logged;
    if (first_id == 0) {
        to->log = from->log;
        from->log = (sm_sample_log){0};
        return SM_OK;
    }
    sm_sample_cursor cursor = {.log = &from->log};
    while (sm_sample_cursor_next(&cursor)) {
        sm_logged_sample logged = cursor.sample;
        logged.weight += first_id;
        sm_sample_log_add(&to->log, &logged);
    }
    return sm_sample_cursor_close(&cursor, err);
}

/* A series that is being filled from the log. */
typedef struct filling {
    sm_series *series; /* NULL if its input was left out */
    uint64_t room;     /* for more values in its last point */
    bool is_in_window; /* that point */
} filling;

/* SM_UNKNOWN if it does not fit. */
static int64_t rescale(int64_t value, int decimals)
{
    if (decimals < 0)
        return value / sm_power_of_ten(-decimals);
    return __builtin_mul_overflow(value, sm_power_of_ten(decimals), &value) ? SM_UNKNOWN : value;
}

static void add_value(sm_profile *profile, filling *to, const sm_logged_sample *logged,
                      uint64_t values_per_point)
{
    sm_series *series = to->series;
    const int decimals = profile->counters.list.items[series->counter].decimals;
    sm_point point = {logged->time, logged->value, SM_UNKNOWN, (uint32_t)logged->events,
                      SM_POINT_STEP};
    if (point.value == SM_UNKNOWN && values_per_point > 1)
        return;
    if (point.value != SM_UNKNOWN)
        point.value = rescale(point.value, decimals - logged->decimals);
    const bool is_in_window = sm_profile_keeps(profile, series->clock, point.time);
    if (to->room > 0 && point.value >= 0 && is_in_window == to->is_in_window &&
        sm_add_checked(&SM_LAST(&series->points).value, point.value)) {
        SM_LAST(&series->points).time = point.time;
        to->room--;
        return;
    }
    /* Most threads of a program that churns them have one value. */
    if (series->points.capacity == 0) {
        series->points.items = SM_NEW(sm_point, 1);
        series->points.capacity = 1;
    }
    SM_PUSH(&series->points, point);
    profile->counters.point_count++;
    *to = (filling){series, point.value >= 0 ? values_per_point - 1 : 0, is_in_window};
}

sm_status sm_counters_empty_log(sm_profile *profile, sm_error *err)
{
    sm_counters *counters = &profile->counters;
    const uint64_t values_per_point =
        profile->options.lists_counters ? 1 : counters->logged / POINT_BUDGET + 1;
    filling *fillings = SM_NEW(filling, counters->log_ids);
    for (size_t i = 0; i < counters->series.count; i++) {
        if (counters->series.items[i].log_id != SM_NONE)
            fillings[counters->series.items[i].log_id].series = &counters->series.items[i];
    }
    sm_status status = SM_OK;
    sm_sample_cursor cursor = {.log = &counters->log};
    while (status == SM_OK && sm_sample_cursor_next(&cursor)) {
        filling *to = &fillings[cursor.sample.weight];
        if (!to->series)
            continue;
        /* A table of part of a long recording needs no room for the rest, value by value. */
        const bool is_listed = profile->options.lists_counters &&
                               sm_profile_keeps(profile, to->series->clock, cursor.sample.time);
        add_value(profile, to, &cursor.sample,
                  profile->options.lists_counters && !is_listed ? UINT64_MAX : values_per_point);
        status = sm_limit_check(SM_LIMIT_POINTS, counters->point_count,
                                SM_IN_FILE(profile->sources.items[to->series->source].path), err);
    }
    sm_error later;
    const sm_status closed = sm_sample_cursor_close(&cursor, status == SM_OK ? err : &later);
    free(fillings);
    sm_sample_log_free(&counters->log);
    counters->log = (sm_sample_log){0};
    return status != SM_OK ? status : closed;
}
