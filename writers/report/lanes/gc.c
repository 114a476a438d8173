/* Lanes of pauses, the heap and the allocation rate. */
#include "model/gc/figures.h"
#include "writers/report/lanes/lane.h"

#include <math.h>

enum { BUCKETS_MAX = 2000 };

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
    for (const sm_gc_event *event = gc->events.items;
         event && event < gc->events.items + gc->events.count; event++) {
        const int64_t start = event->type == type ? start_on(page, track, event) : SM_UNKNOWN;
        if (start == SM_UNKNOWN || event->duration == SM_UNKNOWN || event->flags & SM_GC_AVERAGED)
            continue;
        const bool is_full = type == SM_GC_PAUSE && (event->flags & SM_GC_FULL);
        if (is_full && chart->traces.count == 1)
            sm_chart_add_trace(chart, "full GC", SM_TRACE_SPIKES, SM_RED);
        sm_chart_add_bar(chart, is_full, start, event->duration, (double)event->duration);
    }
    sm_track_end_lane(page, track, type == SM_GC_CONCURRENT ? NULL : "longest");
}

static void add_pause_lanes(sm_page *page, sm_track *track)
{
    sm_lane *lane = sm_track_add_lane(track, "GC pauses", SM_LANE_USUAL, SM_QUANTITY_NANOS);
    sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_SPIKES, SM_ORANGE);
    add_events(page, track, SM_GC_PAUSE);
    lane = sm_track_add_lane(track, "concurrent GC", SM_LANE_STRIP / 2.0, SM_QUANTITY_NANOS);
    lane->chart.top = 1;
    sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_BARS, SM_ORANGE);
    add_events(page, track, SM_GC_CONCURRENT);
    lane = sm_track_add_lane(track, "Allocation stalls", SM_LANE_USUAL, SM_QUANTITY_NANOS);
    sm_chart_add_trace(&lane->chart, NULL, SM_TRACE_SPIKES, SM_RED);
    add_events(page, track, SM_GC_STALL);
}

/* Each JVM run has its own lines, so that none crosses the time between two runs. */
static void add_heap_lane(sm_page *page, sm_track *track, const sm_gc_figures *figures)
{
    enum { SIZES = 3, RUNS_APART = 50 };
    sm_chart *heap = &sm_track_add_lane(track, "Heap", SM_LANE_TALL, SM_QUANTITY_BYTES)->chart;
    uint32_t drawn_run = SM_NONE;
    for (size_t i = 0; i < figures->heap_points.count; i++) {
        const sm_gc_event *event = figures->heap_points.items[i].event;
        const int64_t sizes[SIZES] = {event->heap.before, event->heap.after, event->heap.capacity};
        const int64_t start = start_on(page, track, event);
        const uint32_t run = page->profile->gc.parts.items[event->part].life;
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
    sm_track_end_lane(page, track, "peak");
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
    sm_lane *lane = sm_track_add_lane(track, "Allocation rate", SM_LANE_USUAL, SM_QUANTITY_BYTES);
    lane->suffix = "/s";
    sm_lane_add_buckets(lane, NULL, SM_PURPLE, rates);
    sm_track_end_lane(page, track, "peak");
    free(rates);
}

void sm_add_gc_lanes(sm_page *page, sm_track *track)
{
    const sm_gc_figures *figures = page->profile->gc.figures;
    if (!figures)
        return;
    add_pause_lanes(page, track);
    add_heap_lane(page, track, figures);
    add_allocation_lane(page, track, figures);
}
