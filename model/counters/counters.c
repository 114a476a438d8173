/* Making counters, and adding points to them. */
#include "model/counters/counters.h"

#include "base/limit.h"
#include "model/sink.h"

#include <math.h>

static sm_position file_of(const sm_sink *sink)
{
    return SM_IN_FILE(sink->profile->sources.items[sink->source].path);
}

static uint32_t find_counter(sm_profile *profile, sm_counter_type type)
{
    sm_counters *counters = &profile->counters;
    const uint32_t name = sm_stacks_string(&profile->stacks, type.name);
    const uint32_t unit = sm_stacks_string(&profile->stacks, sm_bytes_of(type.unit));
    uint32_t *id = sm_map_at(&counters->ids, sm_pair(name, unit << 2 | type.kind));
    if (*id == SM_NONE) {
        *id = (uint32_t)counters->list.count;
        SM_PUSH(&counters->list, (sm_counter){.name = sm_stacks_text(&profile->stacks, name).data,
                                              .unit = sm_stacks_text(&profile->stacks, unit).data,
                                              .kind = type.kind,
                                              .metric = SM_NONE});
    }
    return *id;
}

sm_status sm_series_open(sm_sink *sink, sm_counter_type type, uint32_t thread, uint32_t *series,
                         sm_error *err)
{
    sm_counters *counters = &sink->profile->counters;
    SM_TRY(sm_limit_check(SM_LIMIT_NAME, type.name.size, file_of(sink), err));
    const uint32_t counter = find_counter(sink->profile, type);
    SM_TRY(sm_limit_check(SM_LIMIT_COUNTERS, counters->list.count, file_of(sink), err));
    /* A series takes about the room of this many points. */
    counters->point_count += 16;
    SM_TRY(sm_limit_check(SM_LIMIT_POINTS, counters->point_count, file_of(sink), err));
    *series = (uint32_t)counters->series.count;
    SM_PUSH(&counters->series, (sm_series){.counter = counter,
                                           .source = sink->source,
                                           .clock = sink->clock,
                                           .thread = thread,
                                           .jvm_start = SM_UNKNOWN,
                                           .start = SM_UNKNOWN,
                                           .elapsed = SM_UNKNOWN,
                                           .stopwatch = SM_NONE,
                                           .log_id = SM_NONE});
    SM_PUSH(&counters->list.items[counter].series, *series);
    return SM_OK;
}

sm_status sm_series_resume(sm_sink *sink, sm_counter_type type, int64_t jvm_start, uint32_t *series,
                           sm_error *err)
{
    sm_counters *counters = &sink->profile->counters;
    uint32_t *id = sm_map_at(&counters->runs, (uint64_t)jvm_start);
    *id = *id != SM_NONE ? *id : (uint32_t)counters->runs.entries.count;
    uint32_t *known =
        sm_map_at(&counters->series_of_runs, sm_pair(*id, find_counter(sink->profile, type)));
    if (*known == SM_NONE)
        SM_TRY(sm_series_open(sink, type, 0, known, err));
    *series = *known;
    counters->series.items[*series].jvm_start = jvm_start;
    return SM_OK;
}

/* Adds decimal places up to `wanted`, as far as the values so far leave room. */
static void refine(sm_counters *counters, sm_counter *counter, int wanted)
{
    int64_t factor = 1;
    for (; counter->decimals < wanted && counter->largest <= INT64_MAX / 10; counter->decimals++) {
        counter->largest *= 10;
        factor *= 10;
    }
    for (size_t i = 0; factor > 1 && i < counter->series.count; i++) {
        sm_series *series = &counters->series.items[counter->series.items[i]];
        for (size_t at = 0; at < series->points.count; at++) {
            if (series->points.items[at].value != SM_UNKNOWN)
                series->points.items[at].value *= factor;
        }
    }
}

/* The value in the counter's decimals; SM_UNKNOWN if it does not fit. */
static int64_t fit(sm_counters *counters, sm_counter *counter, sm_decimal value)
{
    for (; value.decimals > 0 && value.digits % 10 == 0; value.decimals--)
        value.digits /= 10;
    if (value.decimals > counter->decimals)
        refine(counters, counter,
               value.decimals < SM_COUNTER_DECIMALS_MAX ? value.decimals : SM_COUNTER_DECIMALS_MAX);
    for (; value.decimals > counter->decimals; value.decimals--) {
        const int64_t rest = value.decimals == counter->decimals + 1 ? value.digits % 10 : 0;
        value.digits = value.digits / 10 + rest / 5;
    }
    int64_t fitted;
    if (__builtin_mul_overflow(value.digits, sm_power_of_ten(counter->decimals - value.decimals),
                               &fitted) ||
        fitted == SM_UNKNOWN)
        return SM_UNKNOWN;
    if (llabs(fitted) > counter->largest)
        counter->largest = llabs(fitted);
    return fitted;
}

/* Tying clocks together takes time that grows faster than their number. */
static sm_status check_runs(const sm_sink *sink, sm_error *err)
{
    const uint64_t most = (uint64_t)sm_limit_value(SM_LIMIT_RUNS);
    const bool is_past = sink->clock != SM_NONE && sink->clock >= most &&
                         sink->profile->clocks.items[sink->clock - most].source == sink->source;
    return is_past ? sm_limit_check(SM_LIMIT_RUNS, most + 1, file_of(sink), err) : SM_OK;
}

/* See thread_values.c. */
static void log_point(sm_counters *counters, sm_series *series, sm_point point)
{
    if (series->log_id == SM_NONE)
        series->log_id = counters->log_ids++;
    /* Only a negative value is warned of, so only that needs its line. */
    const bool is_negative = point.value < 0 && point.value != SM_UNKNOWN;
    const sm_logged_sample logged = {.weight = series->log_id,
                                     .time = point.time,
                                     .value = point.value,
                                     .events = is_negative ? point.line : 0,
                                     .decimals = counters->list.items[series->counter].decimals};
    sm_sample_log_add(&counters->log, &logged);
    counters->logged++;
}

sm_status sm_series_add_point(sm_sink *sink, uint32_t series, sm_point point, sm_decimal value,
                              sm_error *err)
{
    sm_counters *counters = &sink->profile->counters;
    sm_series *to = &counters->series.items[series];
    sm_counter *counter = &counters->list.items[to->counter];
    SM_TRY(check_runs(sink, err));
    point.amount = SM_UNKNOWN;
    point.value = value.digits == SM_UNKNOWN ? SM_UNKNOWN : fit(counters, counter, value);
    if (point.value == SM_UNKNOWN && value.digits != SM_UNKNOWN)
        sm_sink_damage(sink, (sm_position){NULL, -1, point.line},
                       "a value of %s is too large to keep, and is left out", counter->name);
    if (to->clock == SM_NONE)
        point.time = SM_UNKNOWN;
    if (point.time != SM_UNKNOWN)
        sm_range_cover(&sink->profile->clocks.items[to->clock].range, point.time);
    if (to->is_logged) {
        log_point(counters, to, point);
        return SM_OK;
    }
    SM_PUSH(&to->points, point);
    return sm_limit_check(SM_LIMIT_POINTS, ++counters->point_count, file_of(sink), err);
}

sm_status sm_series_add(sm_sink *sink, uint32_t series, int64_t time, sm_decimal value,
                        sm_error *err)
{
    return sm_series_add_point(sink, series, (sm_point){.time = time}, value, err);
}

sm_status sm_series_take_over(sm_sink *sink, const sm_counter *counter, sm_series *series,
                              uint32_t thread, uint32_t *id, sm_error *err)
{
    const sm_counter_type type = {sm_bytes_of(counter->name), counter->unit, counter->kind};
    if (series->jvm_start != SM_UNKNOWN)
        SM_TRY(sm_series_resume(sink, type, series->jvm_start, id, err));
    else
        SM_TRY(sm_series_open(sink, type, thread, id, err));
    sm_counters *counters = &sink->profile->counters;
    sm_series *to = &counters->series.items[*id];
    to->counts_from_zero = series->counts_from_zero;
    to->start = series->start;
    to->elapsed = series->elapsed;
    to->log_id = series->log_id == SM_NONE ? SM_NONE : series->log_id + counters->log_ids;
    sm_counter *like = &counters->list.items[to->counter];
    refine(counters, like, counter->decimals);
    if (to->points.count == 0 && like->decimals == counter->decimals) {
        const sm_series empty = *to;
        to->points = series->points;
        series->points = empty.points;
        like->largest = counter->largest > like->largest ? counter->largest : like->largest;
        counters->point_count += to->points.count;
        return sm_limit_check(SM_LIMIT_POINTS, counters->point_count, file_of(sink), err);
    }
    SM_RESERVE(&to->points, to->points.count + series->points.count);
    for (size_t i = 0; i < series->points.count; i++) {
        const sm_point point = series->points.items[i];
        SM_TRY(sm_series_add_point(sink, *id, point, (sm_decimal){point.value, counter->decimals},
                                   err));
    }
    SM_RELEASE(&series->points);
    return SM_OK;
}

sm_decimal sm_decimal_of(double value, int decimals)
{
    const double scaled = value * (double)sm_power_of_ten(decimals);
    return fabs(scaled) < 9e18 ? (sm_decimal){llround(scaled), decimals} : SM_MISSING;
}

void sm_counters_free(sm_counters *counters)
{
    for (size_t i = 0; i < counters->list.count; i++)
        SM_RELEASE(&counters->list.items[i].series);
    for (size_t i = 0; i < counters->series.count; i++)
        SM_RELEASE(&counters->series.items[i].points);
    SM_RELEASE(&counters->list);
    SM_RELEASE(&counters->series);
    sm_sample_log_free(&counters->log);
    sm_map_free(&counters->ids);
    sm_map_free(&counters->runs);
    sm_map_free(&counters->series_of_runs);
}
