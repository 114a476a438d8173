/* What the timeline shows: a lane for each thing that varies over time. */
#include "model/gc/figures.h"
#include "writers/report/page.h"

#include <math.h>

enum {
    TALL = 84,
    USUAL = 56,
    STRIP = 18,
    FEW_LANES = 5,
    TRACKS_SHOWN = 6,
    THREAD_LANES = 6,
    STALL_LANES = 8,
    COUNTER_LANES = 40,
    COUNTER_SERIES = 8,
    BUCKETS_MAX = 2000
};

static sm_lane *add_lane(sm_track *track, const char *title, double height, sm_quantity quantity)
{
    SM_PUSH(&track->lanes,
            (sm_lane){.title = title,
                      .note = "",
                      .chart = {.axis = track->axis, .height = height, .quantity = quantity}});
    return &SM_LAST(&track->lanes);
}

static void drop_lane(sm_track *track)
{
    sm_chart_free(&SM_LAST(&track->lanes).chart);
    track->lanes.count--;
}

/* Notes the highest value of the newest lane after `word`, unless that is NULL. Drops the lane and
 * returns false if it has none above 0. */
static bool end_lane(sm_page *page, sm_track *track, const char *word)
{
    sm_lane *lane = &SM_LAST(&track->lanes);
    const double peak = sm_chart_reading(&lane->chart, 0, lane->chart.axis.buckets);
    if (!(peak > 0))
        drop_lane(track);
    else if (word)
        lane->note = sm_arena_printf(&page->arena, "%s %s%s", word,
                                     sm_quantity_format(lane->chart.quantity, peak).text,
                                     lane->suffix ? lane->suffix : "");
    return peak > 0;
}

static void add_buckets(sm_lane *lane, const char *label, sm_colour colour, const double *values)
{
    const sm_axis *axis = &lane->chart.axis;
    const size_t trace = sm_chart_add_trace(&lane->chart, label, SM_TRACE_BARS, colour);
    for (size_t i = 0; i < axis->buckets; i++) {
        if (values[i] > 0)
            sm_chart_add_bar(&lane->chart, trace, axis->start + (int64_t)i * axis->width,
                             axis->width, values[i]);
    }
}

/* Rows of sums by bucket: all weight, that of failed walks, then each thread's that has a lane. */
enum { ROW_ALL, ROW_FAILED, ROW_THREADS, ROW_OTHERS = ROW_THREADS + THREAD_LANES, ROWS };

static double *sum_buckets(const sm_page_metric *offered, const sm_track *track, double factor)
{
    const sm_reduced *reduced = &offered->reduced;
    const size_t buckets = track->axis.buckets;
    double *sums = sm_alloc(buckets, ROWS * sizeof(double));
    for (size_t i = 0; i < reduced->cells.count; i++) {
        const sm_site_cell *cell = &reduced->cells.items[i];
        const uint64_t at = cell->bucket - (uint64_t)(track->axis.start / track->axis.width);
        if (cell->timeline != track->timeline || at >= buckets)
            continue;
        const sm_site *site = &reduced->sites.items[cell->site];
        const uint32_t leaf = reduced->nodes.items[site->node].symbol;
        const double value = (double)cell->value * factor;
        const bool has_lane = site->thread > 0 && site->thread <= THREAD_LANES;
        sums[at] += value;
        sums[(has_lane ? ROW_THREADS + site->thread - 1 : ROW_OTHERS) * buckets + at] += value;
        if (leaf != SM_MERGED &&
            offered->digest.view.symbols.items[leaf].category == SM_CATEGORY_FAILED)
            sums[ROW_FAILED * buckets + at] += value;
    }
    return sums;
}

static double sum_row(const double *row, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += row[i];
    return sum;
}

/* The strips share a scale, so that threads compare. */
static void add_thread_lanes(sm_page *page, sm_track *track, const sm_digest *digest,
                             const double *sums)
{
    const sm_lane whole = SM_LAST(&track->lanes);
    const size_t buckets = track->axis.buckets;
    double top = 0;
    for (size_t i = ROW_THREADS * buckets; i < ROWS * buckets; i++)
        top = fmax(top, sums[i]);
    for (size_t i = 0; i <= THREAD_LANES && i < digest->threads.count; i++) {
        const double *row = sums + (ROW_THREADS + i) * buckets;
        const int64_t others = (int64_t)(digest->threads.count - i);
        const char *name = digest->threads.items[i].name.data;
        const bool is_one = i < THREAD_LANES;
        sm_lane *lane =
            add_lane(track,
                     is_one ? name
                            : sm_arena_printf(&page->arena, "%s",
                                              sm_format_counted(others, "other thread").text),
                     STRIP, whole.chart.quantity);
        lane->thread = is_one ? name : NULL;
        lane->suffix = whole.suffix;
        lane->chart.top = top;
        lane->note = sm_arena_printf(
            &page->arena, "%s",
            sm_format_percent(100 * sum_row(row, buckets) / sum_row(sums, buckets)).text);
        add_buckets(lane, NULL, SM_BLUE, row);
        end_lane(page, track, NULL);
    }
}

static void add_sample_lanes(sm_page *page, sm_track *track, const sm_page_metric *offered,
                             bool is_first)
{
    const sm_metric *metric = sm_page_metric_of(offered);
    const bool is_bytes = strcmp(metric->unit, SM_UNIT_BYTES) == 0;
    const bool is_nanos = strcmp(metric->unit, SM_UNIT_NANOSECONDS) == 0;
    double *sums = sum_buckets(offered, track, sm_metric_real(metric, 1));
    sm_lane *lane = add_lane(track, sm_page_metric_title(metric), USUAL,
                             is_bytes   ? SM_QUANTITY_BYTES
                             : is_nanos ? SM_QUANTITY_NANOS
                                        : SM_QUANTITY_PLAIN);
    lane->suffix = sm_arena_printf(
        &page->arena, "%s%s per %s", is_bytes || is_nanos ? "" : " ",
        is_bytes || is_nanos ? "" : metric->unit,
        sm_quantity_format_round(SM_QUANTITY_NANOS, (double)track->axis.width).text);
    const double *failed = sums + ROW_FAILED * track->axis.buckets;
    add_buckets(lane, NULL, SM_BLUE, sums);
    if (sum_row(failed, track->axis.buckets) > sum_row(sums, track->axis.buckets) / 100)
        add_buckets(lane, "failed walks", SM_GREY, failed);
    if (end_lane(page, track, "peak") && is_first && offered->digest.threads.count > 1)
        add_thread_lanes(page, track, &offered->digest, sums);
    free(sums);
}

/* SM_UNKNOWN unless the event is on this track. */
static int64_t start_on(const sm_page *page, const sm_track *track, const sm_gc_event *event)
{
    uint32_t timeline;
    const int64_t start = sm_gc_place(page->profile, event, &timeline);
    return start != SM_UNKNOWN && timeline == track->timeline ? start : SM_UNKNOWN;
}

/* Full collections go in a second trace. */
static void add_events(sm_page *page, sm_track *track, sm_gc_type type)
{
    const sm_gc *gc = &page->profile->gc;
    sm_chart *chart = &SM_LAST(&track->lanes).chart;
    for (const sm_gc_event *event = gc->events.items; event < gc->events.items + gc->events.count;
         event++) {
        const int64_t start = event->type == type ? start_on(page, track, event) : SM_UNKNOWN;
        if (start == SM_UNKNOWN || event->duration == SM_UNKNOWN)
            continue;
        const bool is_full = type == SM_GC_PAUSE && (event->flags & SM_GC_FULL);
        if (is_full && chart->traces.count == 1)
            sm_chart_add_trace(chart, "full GC", SM_TRACE_SPIKES, SM_RED);
        sm_chart_add_bar(chart, is_full, start, event->duration, (double)event->duration);
    }
    end_lane(page, track, type == SM_GC_CONCURRENT ? NULL : "longest");
}

static void add_pause_lanes(sm_page *page, sm_track *track)
{
    sm_lane *lane = add_lane(track, "GC pauses", USUAL, SM_QUANTITY_NANOS);
    sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_SPIKES, SM_ORANGE);
    add_events(page, track, SM_GC_PAUSE);
    lane = add_lane(track, "concurrent GC", STRIP / 2.0, SM_QUANTITY_NANOS);
    lane->chart.top = 1;
    sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_BARS, SM_ORANGE);
    add_events(page, track, SM_GC_CONCURRENT);
    lane = add_lane(track, "Allocation stalls", USUAL, SM_QUANTITY_NANOS);
    sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_SPIKES, SM_RED);
    add_events(page, track, SM_GC_STALL);
}

/* Each JVM run has its own lines, so that none crosses the time between two runs. */
static void add_heap_lane(sm_page *page, sm_track *track, const sm_gc_figures *figures)
{
    enum { SIZES = 3, RUNS_APART = 50 };
    sm_chart *heap = &add_lane(track, "Heap", TALL, SM_QUANTITY_BYTES)->chart;
    uint32_t drawn_run = SM_NONE;
    for (size_t i = 0; i < figures->heap_points.count; i++) {
        const sm_gc_event *event = figures->heap_points.items[i].event;
        const int64_t sizes[SIZES] = {event->heap.before, event->heap.after, event->heap.capacity};
        const int64_t start = start_on(page, track, event);
        const uint32_t run = page->profile->gc.parts.items[event->part].run;
        if (start == SM_UNKNOWN)
            continue;
        if (run != drawn_run && heap->traces.count < SIZES * RUNS_APART) {
            const bool is_first = drawn_run == SM_NONE;
            sm_chart_add_trace(heap, is_first ? "before GC" : NULL, SM_TRACE_LINE, SM_CYAN);
            sm_chart_add_trace(heap, is_first ? "after GC" : NULL, SM_TRACE_AREA, SM_GREEN);
            sm_chart_add_trace(heap, is_first ? "committed" : NULL, SM_TRACE_DASHES, SM_GREY);
            drawn_run = run;
        }
        for (size_t size = 0; size < SIZES; size++) {
            if (sizes[size] != SM_UNKNOWN)
                sm_chart_add_point(heap, heap->traces.count - SIZES + size, start,
                                   (double)sizes[size]);
        }
    }
    end_lane(page, track, "peak");
}

/* What was allocated between two collections is spread evenly over the buckets between them. The
 * quotient of two collections a moment apart would be a peak of rounding only. */
static void add_allocation_lane(sm_page *page, sm_track *track, const sm_gc_figures *figures)
{
    const sm_axis *axis = &track->axis;
    double *rates = SM_NEW(double, axis->buckets);
    for (size_t i = 0; i < figures->heap_points.count; i++) {
        const sm_gc_heap_point *point = &figures->heap_points.items[i];
        const int64_t start = start_on(page, track, point->event);
        if (start == SM_UNKNOWN || point->interval <= 0 || point->allocated == SM_UNKNOWN)
            continue;
        const int64_t duration = point->event->duration > 0 ? point->event->duration : 0;
        const double end =
            ((double)start - (double)axis->start + (double)duration) / (double)axis->width;
        const double begin = end - (double)point->interval / (double)axis->width;
        const double rate = (double)point->allocated / (double)point->interval * SM_SECOND;
        for (size_t at = (size_t)fmin(fmax(begin, 0), BUCKETS_MAX);
             at < axis->buckets && (double)at < end; at++)
            rates[at] += rate * (fmin(end, (double)at + 1) - fmax(begin, (double)at));
    }
    sm_lane *lane = add_lane(track, "Allocation rate", USUAL, SM_QUANTITY_BYTES);
    lane->suffix = "/s";
    add_buckets(lane, NULL, SM_PURPLE, rates);
    end_lane(page, track, "peak");
    free(rates);
}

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
        sm_chart_add_point(&lane->chart, trace,
                           sm_clock_place(&profile->clocks.items[series->clock], time), level);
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
    const bool is_percent = strcmp(counter->unit, "percent") == 0;
    sm_lane *lane = add_lane(track, counter->key, USUAL - 12,
                             bytes        ? SM_QUANTITY_BYTES
                             : nanos      ? SM_QUANTITY_NANOS
                             : is_percent ? SM_QUANTITY_PERCENT
                                          : SM_QUANTITY_PLAIN);
    const bool names_unit =
        lane->chart.quantity == SM_QUANTITY_PLAIN && strcmp(counter->unit, "count") != 0;
    const char *meaning = sm_page_counter_meaning(counter);
    lane->is_code = !meaning;
    lane->title = meaning ? meaning : counter->key;
    lane->suffix = sm_arena_printf(&page->arena, "%s%s%s", names_unit ? " " : "",
                                   names_unit ? counter->unit : "",
                                   counter->kind == SM_COUNTER_GAUGE ? "" : "/s");
    double range[2] = {NAN, NAN};
    for (size_t i = 0; i < counter->series.count && lane->chart.traces.count < COUNTER_SERIES;
         i++) {
        const sm_series *series = &profile->counters.series.items[counter->series.items[i]];
        if (series->thread == 0 && series->clock != SM_NONE && series->points.count > 1 &&
            profile->clocks.items[series->clock].timeline == track->timeline)
            add_series(profile, series, (double)(bytes ? bytes : nanos ? nanos : 1), lane, range);
    }
    const bool is_steady =
        range[0] == range[1] && (counter->kind == SM_COUNTER_GAUGE || range[1] == 0);
    if (is_steady) {
        track->steady_counters++;
        drop_lane(track);
        return false;
    }
    return end_lane(page, track,
                    meaning ? sm_arena_printf(&page->arena, "%s, peak", counter->key) : "peak");
}

static void add_counter_lanes(sm_page *page, sm_track *track)
{
    const sm_counters *counters = &page->profile->counters;
    const size_t unfolded = track->lanes.count > 0 || page->tracks.count > 0 ? 2 : 8;
    sm_ids ranked = sm_page_rank_counters(counters);
    size_t drawn = 0;
    for (size_t i = 0; i < ranked.count; i++) {
        if (!add_counter_lane(page, track, &counters->list.items[ranked.items[i]]))
            continue;
        SM_LAST(&track->lanes).is_folded = drawn >= unfolded;
        if (++drawn > COUNTER_LANES) {
            drop_lane(track);
            track->unshown_counters++;
        }
    }
    SM_RELEASE(&ranked);
}

/* A lane for each of the threads that stalled longest. */
static void add_stall_lanes(sm_page *page, sm_track *track)
{
    const sm_profile *profile = page->profile;
    const size_t first = track->lanes.count;
    uint32_t threads[STALL_LANES];
    for (size_t i = 0; i < profile->stalls.list.count; i++) {
        const sm_span *stall = sm_stall_at(profile, i);
        const uint32_t thread = stall->thread;
        size_t at = 0;
        while (first + at < track->lanes.count && threads[at] != thread)
            at++;
        if (profile->clocks.items[stall->clock].timeline != track->timeline || at == STALL_LANES)
            continue;
        if (first + at == track->lanes.count) {
            threads[at] = thread;
            sm_buffer name = {0};
            sm_add_span_thread(&name, profile, stall);
            sm_lane *lane = add_lane(track, sm_arena_copy(&page->arena, sm_buffer_bytes(&name)),
                                     STRIP - 4, SM_QUANTITY_NANOS);
            sm_buffer_free(&name);
            lane->note = sm_arena_printf(&page->arena, "stalled %s",
                                         sm_format_duration(stall->duration).text);
            lane->chart.top = 1;
            sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_SPIKES, SM_RED);
        }
        sm_chart_add_bar(&track->lanes.items[first + at].chart, 0,
                         sm_span_place(profile, stall, NULL), stall->duration,
                         (double)stall->duration);
    }
}

static void plan_track(sm_page *page, sm_track *track)
{
    const sm_gc_figures *gc = page->profile->gc.figures;
    for (size_t i = 0; i < page->metrics.count; i++) {
        if (!sm_metric_is_derived(sm_page_metric_of(&page->metrics.items[i])))
            add_sample_lanes(page, track, &page->metrics.items[i], i == 0);
    }
    add_stall_lanes(page, track);
    if (gc) {
        add_pause_lanes(page, track);
        add_heap_lane(page, track, gc);
        add_allocation_lane(page, track, gc);
    }
    add_counter_lanes(page, track);
    /* A few lanes may take the room that many would. */
    size_t shown = 0;
    while (shown < track->lanes.count && !track->lanes.items[shown].is_folded)
        shown++;
    for (size_t i = 0; i < shown && shown <= FEW_LANES && page->tracks.count == 0; i++)
        track->lanes.items[i].chart.height *= track->lanes.items[i].chart.top > 0 ? 1 : 1.5;
}

void sm_page_plan_tracks(sm_page *page)
{
    const sm_profile *profile = page->profile;
    for (uint32_t i = 0; i < profile->timelines.count; i++) {
        const sm_timeline *timeline = &profile->timelines.items[i];
        sm_range kept = sm_timeline_clip(timeline, (sm_range){0, timeline->length});
        if (sm_range_length(kept) == 0)
            continue;
        if (page->tracks.count == TRACKS_SHOWN) {
            page->unshown_tracks++;
            continue;
        }
        kept.last -= kept.last == timeline->to; /* which is not kept itself */
        const int64_t width = profile->cells.widths.items[i];
        const int64_t first = kept.first / width;
        sm_track track = {i,
                          .axis = {first * width, width, (size_t)(kept.last / width - first + 1)}};
        plan_track(page, &track);
        if (track.lanes.count > 0)
            SM_PUSH(&page->tracks, track);
        else
            SM_RELEASE(&track.lanes);
    }
}
