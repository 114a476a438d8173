/* The figures about memory: allocation, promotion, footprint and the heap after collections. */
#include "analysis/gc/finish.h"

#include <math.h>

/* Sums for a least-squares line, kept about their means so that long lives lose no precision. */
typedef struct fit {
    double count, mean_x, mean_y, xx, xy;
} fit;

typedef struct trend_sums {
    double total;
    fit life, best;
} trend_sums;

/* An amount, and the time over which it is known. */
typedef struct flow {
    double bytes, nanos;
} flow;

typedef struct ledger {
    const sm_gc *gc;
    sm_gc_figures *figures;
    trend_sums heap_after, live_set;
    flow allocation, promotion;
    bool has_window, lacks_allocation;
} ledger;

static const sm_gc_trend no_trend = {0,          SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN,
                                     SM_UNKNOWN, SM_UNKNOWN, NAN};

/* SM_UNKNOWN is the least of all values, so it never wins. */
static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* `a` less `b`, which may be negative; unknown if either is. */
static int64_t less(int64_t a, int64_t b)
{
    return a == SM_UNKNOWN || b == SM_UNKNOWN ? SM_UNKNOWN : sm_add_clamped(a, -b);
}

static void fit_point(fit *line, double x, double y)
{
    const double dx = x - line->mean_x;
    line->count++;
    line->mean_x += dx / line->count;
    line->mean_y += (y - line->mean_y) / line->count;
    line->xx += dx * (x - line->mean_x);
    line->xy += dx * (y - line->mean_y);
}

static void extend_trend(sm_gc_trend *trend, trend_sums *sums, const sm_gc_event *event,
                         bool has_course)
{
    const int64_t used = event->heap.after;
    if (trend->count++ == 0)
        trend->first = trend->min = used;
    trend->last = used;
    trend->min = used < trend->min ? used : trend->min;
    trend->max = larger(trend->max, used);
    sums->total += (double)used;
    if (event->start != SM_UNKNOWN && has_course)
        fit_point(&sums->life, (double)event->start / SM_SECOND, (double)used);
}

static void end_life(sm_gc_trend *trend, trend_sums *sums)
{
    if (sums->life.count > sums->best.count)
        sums->best = sums->life;
    sums->life = (fit){0};
    if (trend->count > 0)
        trend->mean = (int64_t)fmin(sums->total / (double)trend->count + 0.5, 0x1p62);
    if (sums->best.xx > 0)
        trend->slope = sums->best.xy / sums->best.xx;
}

static int64_t freed_by(const sm_gc *gc, const sm_gc_event *event)
{
    const int64_t reclaimed = sm_gc_details_of(gc, event)->reclaimed;
    return reclaimed != SM_UNKNOWN ? reclaimed
                                   : larger(less(event->heap.before, event->heap.after), 0);
}

static int64_t allocated_between(const sm_gc *gc, const sm_gc_life *life,
                                 const sm_gc_event *previous, const sm_gc_event *event)
{
    int64_t allocated = less(event->heap.before, previous->heap.after);
    /* The application allocates during concurrent work too. */
    if (event->type != SM_GC_PAUSE)
        allocated =
            sm_add_clamped(less(event->heap.after, previous->heap.after), freed_by(gc, event));
    /* A CMS sweep frees memory unseen, but leaves the young generation alone. */
    if (life->collector == SM_GC_CMS)
        allocated = larger(allocated, less(sm_gc_details_of(gc, event)->young.before,
                                           sm_gc_details_of(gc, previous)->young.after));
    return larger(allocated, 0);
}

static int64_t promoted_by(const sm_gc *gc, const sm_gc_event *event)
{
    const sm_gc_space old = sm_gc_details_of(gc, event)->old;
    const int64_t growth = less(old.after, old.before);
    return event->flags & SM_GC_YOUNG && growth != SM_UNKNOWN ? larger(growth, 0) : SM_UNKNOWN;
}

static void note_peaks(sm_gc_figures *figures, const sm_gc_event *event,
                       const sm_gc_details *details)
{
    figures->footprint = larger(figures->footprint, event->heap.capacity);
    figures->heap_peak = larger(figures->heap_peak, larger(event->heap.before, event->heap.after));
    figures->metaspace_peak = larger(figures->metaspace_peak,
                                     larger(details->metaspace.before, details->metaspace.after));
    if (event->type == SM_GC_PAUSE) {
        sm_gc_sum(&figures->cpu_user, details->user);
        sm_gc_sum(&figures->cpu_system, details->system);
    }
}

static void add_point(ledger *books, const sm_gc_life *life, const sm_gc_event *previous,
                      const sm_gc_event *event, flow *promotion)
{
    sm_gc_figures *figures = books->figures;
    sm_gc_heap_point point = {event, SM_UNKNOWN, SM_UNKNOWN};
    if (previous) {
        point.allocated = allocated_between(books->gc, life, previous, event);
        point.interval = less(sm_gc_end(event), sm_gc_end(previous));
    }
    SM_PUSH(&figures->heap_points, point);
    const int64_t promoted = promoted_by(books->gc, event);
    sm_gc_sum(&figures->allocated, point.allocated);
    sm_gc_sum(&figures->promoted, promoted);
    sm_gc_sum(&figures->freed, freed_by(books->gc, event));
    if (point.interval != SM_UNKNOWN) {
        books->allocation.bytes += (double)point.allocated;
        books->allocation.nanos += (double)point.interval;
        promotion->nanos += (double)point.interval;
        if (promoted != SM_UNKNOWN)
            promotion->bytes = fmax(promotion->bytes, 0) + (double)promoted;
    }
    if (event->flags & (SM_GC_YOUNG | SM_GC_OLD) || event->heap.after < event->heap.before)
        extend_trend(&figures->heap_after, &books->heap_after, event, !life->is_mixed);
    if (event->flags & SM_GC_OLD)
        extend_trend(&figures->live_set, &books->live_set, event, !life->is_mixed);
}

/* A recording's own count also covers the time before its first cycle and after its last. */
static void use_own_count(ledger *books, const sm_gc_life *life, flow before)
{
    const int64_t counted =
        books->gc->parts.items[sm_gc_events_of(books->gc, life)->part].allocated;
    const double missed = (double)counted - (books->allocation.bytes - before.bytes);
    books->lacks_allocation |= counted == SM_UNKNOWN;
    if (counted <= 0 || missed < 0 || books->has_window || life->elapsed == SM_UNKNOWN)
        return;
    sm_gc_sum(&books->figures->allocated, (int64_t)fmin(missed, 0x1p62));
    books->allocation =
        (flow){before.bytes + (double)counted, before.nanos + (double)life->elapsed};
}

/* Much of what ZGC allocates and frees is during a cycle, whose two sizes do not show it. */
static bool hides_allocation(const sm_gc *gc, const sm_gc_life *life)
{
    if (life->collector != SM_GC_ZGC && life->collector != SM_GC_ZGC_GENERATIONAL)
        return false;
    bool has_sizes = false;
    for (size_t i = 0; i < life->event_count; i++) {
        const sm_gc_event *event = &sm_gc_events_of(gc, life)[i];
        if (sm_gc_details_of(gc, event)->reclaimed != SM_UNKNOWN)
            return false;
        has_sizes |= event->heap.after != SM_UNKNOWN;
    }
    return has_sizes && !life->is_echo;
}

static void measure_life(ledger *books, const sm_gc_life *life)
{
    const flow allocation_before = books->allocation;
    const sm_gc_event *events = sm_gc_events_of(books->gc, life), *previous = NULL;
    const bool is_hidden = hides_allocation(books->gc, life);
    books->lacks_allocation |= is_hidden;
    flow promotion = {-1, 0}; /* negative until the life shows any */
    for (const sm_gc_event *event = events; event < events + life->event_count; event++) {
        note_peaks(books->figures, event, sm_gc_details_of(books->gc, event));
        if (event->flags & SM_GC_FOLLOWS_HOLE)
            previous = NULL;
        if (event->heap.before == SM_UNKNOWN || event->heap.after == SM_UNKNOWN)
            continue;
        /* What lies between the events of an echo is counted in the other input. */
        add_point(books, life, life->is_echo || life->is_mixed || is_hidden ? NULL : previous,
                  event, &promotion);
        previous = event;
    }
    if (previous && !life->is_echo)
        use_own_count(books, life, allocation_before);
    if (promotion.bytes >= 0) {
        books->promotion.bytes += promotion.bytes;
        books->promotion.nanos += promotion.nanos;
    }
    end_life(&books->figures->heap_after, &books->heap_after);
    end_life(&books->figures->live_set, &books->live_set);
}

static double rate_of(flow amount)
{
    return amount.nanos > 0 ? amount.bytes / amount.nanos * SM_SECOND : NAN;
}

void sm_gc_measure_memory(const sm_profile *profile, sm_gc_figures *figures)
{
    ledger books = {.gc = &profile->gc, .figures = figures};
    books.has_window = sm_has_window(&profile->options.time);
    figures->allocated = figures->promoted = figures->freed = SM_UNKNOWN;
    figures->footprint = figures->heap_peak = figures->metaspace_peak = SM_UNKNOWN;
    figures->cpu_user = figures->cpu_system = SM_UNKNOWN;
    figures->heap_after = figures->live_set = no_trend;
    for (size_t i = 0; i < profile->gc.lives.count; i++)
        measure_life(&books, &profile->gc.lives.items[i]);
    figures->allocation_rate = rate_of(books.allocation);
    figures->promotion_rate = rate_of(books.promotion);
    if (books.lacks_allocation) {
        figures->allocated = figures->freed = SM_UNKNOWN;
        figures->allocation_rate = NAN;
    }
}
