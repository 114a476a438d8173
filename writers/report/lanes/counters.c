/* A lane for each counter that changes. */
#include "writers/report/lanes/lane.h"

#include <math.h>

enum { COUNTER_LANES = 40, COUNTER_SERIES = 8 };

/* Adds a trace of the series, and notes the range of its values. */
static void add_series(const sm_profile *profile, const sm_series *series, double factor,
                       sm_lane *lane, double range[2])
{
    const size_t trace = sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_AREA, SM_CYAN);
    for (size_t i = 0; i < series->points.count; i++) {
        const double level = sm_series_level(&profile->counters, series, i) * factor;
        const int64_t time = series->points.items[i].time;
        if (time == SM_UNKNOWN)
            continue;
        const sm_clock *clock = &profile->clocks.items[series->clock];
        /* A figure of a whole minute holds from just after the point before it. */
        const int64_t start = i > 0 ? series->points.items[i - 1].time : series->start;
        if (clock->sample_length > 0 && start != SM_UNKNOWN)
            sm_chart_add_point(&lane->chart, trace, sm_add_clamped(sm_clock_place(clock, start), 1),
                               level);
        sm_chart_add_point(&lane->chart, trace, sm_clock_place(clock, time), level);
        range[0] = fmin(range[0], level);
        range[1] = fmax(range[1], level);
    }
}

/* False if the counter has no lane here. */
static bool add_counter_lane(sm_page *page, sm_track *track, const sm_counter *counter)
{
    const sm_profile *profile = page->profile;
    const int64_t bytes = sm_unit_bytes(counter->unit);
    const int64_t nanos = sm_unit_nanos(counter->unit);
    const bool is_ratio = strcmp(counter->unit, "ratio") == 0;
    const bool is_percent = is_ratio || strcmp(counter->unit, "percent") == 0;
    sm_lane *lane = sm_track_add_lane(track, counter->key, SM_LANE_USUAL - 12,
                                      bytes        ? SM_QUANTITY_BYTES
                                      : nanos      ? SM_QUANTITY_NANOS
                                      : is_percent ? SM_QUANTITY_PERCENT
                                                   : SM_QUANTITY_PLAIN);
    const bool names_unit =
        lane->chart.quantity == SM_QUANTITY_PLAIN && strcmp(counter->unit, "count") != 0;
    const char *meaning = sm_counter_title(counter);
    lane->is_code = !meaning;
    lane->title = meaning ? meaning : counter->key;
    lane->suffix = sm_arena_printf(&page->arena, "%s%s%s", names_unit ? " " : "",
                                   names_unit ? counter->unit : "",
                                   counter->kind == SM_COUNTER_GAUGE ? "" : "/s");
    const int64_t factor = bytes + nanos > 0 ? bytes + nanos : is_ratio ? 100 : 1;
    double range[2] = {NAN, NAN};
    for (size_t i = 0; i < counter->series.count && lane->chart.traces.count < COUNTER_SERIES;
         i++) {
        const sm_series *series = &profile->counters.series.items[counter->series.items[i]];
        if (series->thread == 0 && series->clock != SM_NONE && series->points.count > 1 &&
            profile->clocks.items[series->clock].timeline == track->timeline)
            add_series(profile, series, (double)factor, lane, range);
    }
    const bool is_steady =
        range[0] == range[1] && (counter->kind == SM_COUNTER_GAUGE || range[1] == 0);
    if (is_steady) {
        track->steady_counters++;
        sm_track_drop_lane(track);
        return false;
    }
    return sm_track_end_lane(
        page, track, meaning ? sm_arena_printf(&page->arena, "%s, peak", counter->key) : "peak");
}

void sm_add_counter_lanes(sm_page *page, sm_track *track)
{
    const sm_counters *counters = &page->profile->counters;
    const size_t unfolded = track->lanes.count > 0 || page->tracks.count > 0 ? 2 : 8;
    sm_ids ranked = sm_rank_counters(counters);
    size_t drawn = 0;
    for (size_t i = 0; i < ranked.count; i++) {
        if (!add_counter_lane(page, track, &counters->list.items[ranked.items[i]]))
            continue;
        SM_LAST(&track->lanes).is_folded = drawn >= unfolded;
        if (++drawn > COUNTER_LANES) {
            sm_track_drop_lane(track);
            track->unshown_counters++;
        }
    }
    SM_RELEASE(&ranked);
}
