/* A spark profile's time windows, and their statistics as counters. */
#include "readers/spark/file.h"

static const struct {
    const char *name, *unit;
    sm_counter_kind kind;
} counters[] = {
    {"tps", "ticks/s", SM_COUNTER_GAUGE},
    {"mspt_median", "milliseconds", SM_COUNTER_GAUGE},
    {"mspt_max", "milliseconds", SM_COUNTER_GAUGE},
    {"ticks", "count", SM_COUNTER_DELTA},
    {"cpu_process", "ratio", SM_COUNTER_GAUGE},
    {"cpu_system", "ratio", SM_COUNTER_GAUGE},
    {"players", "count", SM_COUNTER_GAUGE},
    {"entities", "count", SM_COUNTER_GAUGE},
    {"tile_entities", "count", SM_COUNTER_GAUGE},
    {"chunks", "count", SM_COUNTER_GAUGE},
};

/* Negative if it was not measured. */
static double reading(const Spark__Statistics *of, size_t counter)
{
    if (!of)
        return -1;
    const double values[SM_COUNT_OF(counters)] = {
        of->tps,        of->mspt_median, of->mspt_max, of->ticks,         of->cpu_process,
        of->cpu_system, of->players,     of->entities, of->tile_entities, of->chunks};
    return values[counter];
}

static bool was_measured(const Spark__Statistics *statistics)
{
    for (size_t i = 0; i < SM_COUNT_OF(counters); i++) {
        if (reading(statistics, i) > 0)
            return true;
    }
    return false;
}

static int64_t wall_time(int64_t milliseconds)
{
    return milliseconds > 0 && milliseconds < INT64_MAX / 2 / SM_MILLISECOND
               ? milliseconds * SM_MILLISECOND
               : SM_UNKNOWN;
}

/* Where the statistics give no times, a window's id tells how many minutes it is past the first. */
static sm_spark_window window_of(const sm_spark *file, int32_t id, const Spark__Statistics *told)
{
    const int64_t first = wall_time(file->metadata->start_time);
    const int64_t last = wall_time(file->metadata->end_time);
    const int64_t minutes = (int64_t)id - file->profile->windows[0];
    sm_spark_window window = {wall_time(told ? told->start_time : 0),
                              wall_time(told ? told->end_time : 0),
                              was_measured(told) ? told : NULL};
    if (window.start == SM_UNKNOWN && first != SM_UNKNOWN)
        window.start = wall_time(file->metadata->start_time + minutes * 60000);
    if (window.end == SM_UNKNOWN && window.start != SM_UNKNOWN)
        window.end = last > window.start && last - window.start < SM_MINUTE
                         ? last
                         : window.start + SM_MINUTE;
    return window;
}

/* A window that is listed again must not have its statistics counted twice. */
static void list_windows(sm_spark *file)
{
    const Spark__Profile *profile = file->profile;
    sm_map told = {0};
    for (uint32_t i = 0; i < profile->n_statistics; i++)
        *sm_map_at(&told, (uint32_t)profile->statistics[i]->window) = i;
    for (size_t i = 0; i < profile->n_windows; i++) {
        enum { LISTED = INT32_MAX };
        uint32_t *at = sm_map_at(&told, (uint32_t)profile->windows[i]);
        if (*at == LISTED)
            sm_sink_damage(file->out, SM_NOWHERE, "time window %d is listed twice",
                           (int)profile->windows[i]);
        SM_PUSH(
            &file->windows,
            window_of(file, profile->windows[i],
                      *at < profile->n_statistics ? profile->statistics[*at]->statistics : NULL));
        *at = LISTED;
    }
    sm_map_free(&told);
}

static void cover(sm_sink *out, int64_t time)
{
    if (time == SM_UNKNOWN)
        return;
    if (out->clock == SM_NONE)
        sm_sink_start_clock(out, SM_CLOCK_WALL);
    sm_sink_cover(out, time);
}

/* A field that is absent reads 0, so a counter that is never above 0 was not measured. */
static void note_length(sm_sink *out, const sm_spark_window *window)
{
    if (window->start == SM_UNKNOWN || window->end == SM_UNKNOWN)
        return;
    sm_clock *clock = &out->profile->clocks.items[out->clock];
    if (window->end - window->start > clock->sample_length)
        clock->sample_length = window->end - window->start;
}

static sm_status add_counter(sm_sink *out, size_t counter, const sm_spark_window *windows,
                             size_t count, sm_error *err)
{
    size_t first = 0;
    while (first < count && !(reading(windows[first].statistics, counter) > 0))
        first++;
    if (first == count)
        return SM_OK;
    const sm_counter_type type = {sm_bytes_of(counters[counter].name), counters[counter].unit,
                                  counters[counter].kind};
    const int decimals = strcmp(type.unit, "count") == 0 ? 0 : SM_COUNTER_DECIMALS_MAX;
    uint32_t series;
    SM_TRY(sm_series_open(out, type, 0, &series, err));
    out->profile->counters.series.items[series].start = windows[0].start;
    for (size_t i = 0; i < count; i++) {
        const double value = reading(windows[i].statistics, counter);
        SM_TRY(sm_series_add(out, series, windows[i].end,
                             value >= 0 ? sm_decimal_of(value, decimals) : SM_MISSING, err));
    }
    return SM_OK;
}

/* A file without windows has only the figures of its last minute. */
static Spark__Statistics last_minute(const Spark__Platform *platform)
{
    Spark__Statistics statistics = SPARK__STATISTICS__INIT;
    if (platform && platform->tps)
        statistics.tps = platform->tps->last_minute;
    if (platform && platform->mspt && platform->mspt->last_minute) {
        statistics.mspt_median = platform->mspt->last_minute->median;
        statistics.mspt_max = platform->mspt->last_minute->max;
    }
    return statistics;
}

sm_status sm_spark_read_windows(sm_spark *file, sm_error *err)
{
    list_windows(file);
    const Spark__Statistics statistics = last_minute(file->metadata->platform);
    sm_spark_window whole = {wall_time(file->metadata->start_time),
                             wall_time(file->metadata->end_time), &statistics};
    /* --from and --to cannot choose without windows. Without a clock, the user is told so. */
    if (file->windows.count == 0 && sm_has_window(&file->out->profile->options.time))
        whole.start = whole.end = SM_UNKNOWN;
    cover(file->out, whole.start);
    cover(file->out, whole.end);
    const sm_spark_window *windows = file->windows.count > 0 ? file->windows.items : &whole;
    const size_t count = file->windows.count > 0 ? file->windows.count : 1;
    for (size_t i = 0; i < count; i++) {
        cover(file->out, windows[i].start);
        cover(file->out, windows[i].end);
        note_length(file->out, &windows[i]);
    }
    for (size_t i = 0; i < SM_COUNT_OF(counters); i++)
        SM_TRY(add_counter(file->out, i, windows, count, err));
    return SM_OK;
}
