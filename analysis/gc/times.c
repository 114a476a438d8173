/* The figures about time: counts, totals and percentiles, and throughput. */
#include "analysis/gc/finish.h"

#include <math.h>

/* Durations on their way to becoming statistics. Empty when zeroed. */
typedef struct tally {
    SM_ARRAY(int64_t) durations;
    int64_t total, max;
    int64_t untimed;
    bool has_averages; /* so no percentile is known */
    int64_t at_most;   /* that any of those took */
    const sm_gc_event *longest;
} tally;

/* A tally per name. */
typedef struct tallies {
    sm_ids places; /* for each name, its tally's index plus one */
    sm_ids names;
    SM_ARRAY(tally) list;
} tallies;

static const sm_gc_stats unknown_stats = {SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN,
                                          SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN,
                                          SM_UNKNOWN, NULL};

static inline void count(tally *into, int64_t duration, const sm_gc_event *event)
{
    into->untimed += duration == SM_UNKNOWN;
    into->has_averages |= (event->flags & SM_GC_AVERAGED) != 0;
    if (duration < 0)
        return;
    if (!into->longest || duration > into->max) {
        into->max = duration;
        into->longest = event;
    }
    into->total = sm_add_clamped(into->total, duration);
    SM_PUSH(&into->durations, duration);
}

static inline tally *tally_named(tallies *all, uint32_t name)
{
    if (name >= all->places.count || all->places.items[name] == 0) {
        SM_EXTEND(&all->places, (size_t)name + 1);
        SM_PUSH(&all->names, name);
        SM_EXTEND(&all->list, all->names.count);
        all->places.items[name] = (uint32_t)all->list.count;
    }
    return &all->list.items[all->places.items[name] - 1];
}

/* The value at `rank`, from 0, among values up to `max`, which it reorders. Each round keeps those
 * that share the answer's next bits, so the time is linear whatever the values are. */
static int64_t select_rank(int64_t *values, size_t size, size_t rank, int64_t max)
{
    enum { BITS = 8, BUCKETS = 1 << BITS };
    for (int shift = 64 - __builtin_clzll((uint64_t)max | 1); shift > 0 && size > 1;) {
        shift = shift > BITS ? shift - BITS : 0;
        uint32_t counts[BUCKETS] = {0};
        for (size_t i = 0; i < size; i++)
            counts[values[i] >> shift & (BUCKETS - 1)]++;
        int64_t bucket = 0;
        for (; rank >= counts[bucket]; bucket++)
            rank -= counts[bucket];
        if (counts[bucket] == size)
            continue;
        size_t kept = 0;
        for (size_t i = 0; i < size; i++) {
            const int64_t value = values[i];
            values[i] = values[kept];
            values[kept] = value;
            kept += (value >> shift & (BUCKETS - 1)) == bucket;
        }
        size = kept;
    }
    return values[0];
}

/* One pass sorts the durations into coarse buckets, and a second sets aside those few that share a
 * bucket with a percentile. */
static void find_percentiles(const tally *of, sm_gc_stats *stats)
{
    enum { BITS = 10, BUCKETS = 1 << BITS, WANTED = 5 };
    static const size_t per_mille[WANTED] = {500, 900, 950, 990, 999};
    int64_t *const results[WANTED] = {&stats->p50, &stats->p90, &stats->p95, &stats->p99,
                                      &stats->p999};
    const int64_t *values = of->durations.items;
    const size_t size = of->durations.count;
    /* No more buckets are used than there are values to fill them. */
    const int bits = size < BUCKETS ? 64 - __builtin_clzll(size) : BITS;
    const int shift = 64 - bits - __builtin_clzll((uint64_t)of->max | ((1u << bits) - 1));
    uint32_t counts[BUCKETS] = {0};
    for (size_t i = 0; i < size; i++)
        counts[values[i] >> shift]++;
    uint8_t heap_of[BUCKETS] = {0}; /* an index in `heaps`, plus one */
    SM_ARRAY(int64_t) heaps[WANTED] = {0};
    size_t ranks[WANTED], buckets[WANTED] = {0};
    for (size_t i = 0; i < WANTED; i++) {
        ranks[i] = (size * per_mille[i] + 999) / 1000 - 1;
        while (ranks[i] >= counts[buckets[i]])
            ranks[i] -= counts[buckets[i]++];
        heap_of[buckets[i]] = (uint8_t)(i + 1);
        SM_RESERVE(&heaps[i], 1);
    }
    for (size_t i = 0; i < size; i++) {
        const uint8_t heap = heap_of[values[i] >> shift];
        if (heap != 0)
            SM_PUSH(&heaps[heap - 1], values[i]);
    }
    for (size_t i = 0; i < WANTED; i++) {
        const size_t heap = heap_of[buckets[i]] - 1u;
        *results[i] = select_rank(heaps[heap].items, heaps[heap].count, ranks[i], of->max);
    }
    for (size_t i = 0; i < WANTED; i++)
        SM_RELEASE(&heaps[i]);
}

/* Empties the tally. */
static sm_gc_stats conclude(tally *of)
{
    sm_gc_stats stats = unknown_stats;
    stats.count = (int64_t)of->durations.count;
    stats.total = of->total;
    stats.max = of->max;
    stats.longest = of->longest;
    if (stats.count > 0) {
        stats.mean = sm_add_clamped(stats.total, stats.count / 2) / stats.count;
        if (!of->has_averages)
            find_percentiles(of, &stats);
    }
    /* A window has cut off the one pause of their group whose length was logged. */
    if (of->at_most > of->max) {
        stats.max = SM_UNKNOWN;
        stats.longest = NULL;
    }
    if (stats.count == 0 && of->untimed > 0)
        stats = unknown_stats;
    stats.count = (int64_t)of->durations.count + of->untimed;
    SM_RELEASE(&of->durations);
    return stats;
}

/* Empties the tallies. */
static sm_gc_groups conclude_groups(tallies *all)
{
    sm_gc_groups groups = {0};
    for (size_t i = 0; i < all->list.count; i++)
        SM_PUSH(&groups, (sm_gc_group){all->names.items[i], conclude(&all->list.items[i])});
    SM_RELEASE(&all->places);
    SM_RELEASE(&all->names);
    SM_RELEASE(&all->list);
    return groups;
}

/* Everything that is counted in the one pass over the events. */
typedef struct census {
    tally by_type[SM_GC_TYPE_COUNT];
    tallies by_kind[SM_GC_TYPE_COUNT];
    tallies pauses_by_cause, cycles_by_cause;
    tally intervals;
    uint16_t flags;
    int64_t timed_pauses; /* the total of the pauses in lives whose elapsed time is known */
    int64_t timed_elapsed;
} census;

static void bound_averaged(census *all, const sm_gc_event *pause, int64_t at_most)
{
    tally *const tallied[] = {&all->by_type[SM_GC_PAUSE],
                              tally_named(&all->by_kind[SM_GC_PAUSE], pause->kind),
                              tally_named(&all->pauses_by_cause, pause->cause)};
    for (size_t i = 0; i < SM_COUNT_OF(tallied); i++) {
        if (at_most > tallied[i]->at_most)
            tallied[i]->at_most = at_most;
    }
}

static void count_event(census *all, const sm_gc *gc, const sm_gc_event *event)
{
    if (event->type == SM_GC_READING)
        return;
    count(&all->by_type[event->type], event->duration, event);
    if (event->type != SM_GC_CYCLE && event->type != SM_GC_STALL)
        count(tally_named(&all->by_kind[event->type], event->kind), event->duration, event);
    if (event->type == SM_GC_CYCLE)
        count(tally_named(&all->cycles_by_cause, event->cause), event->duration, event);
    if (event->type == SM_GC_PAUSE)
        count(tally_named(&all->pauses_by_cause, event->cause), event->duration, event);
    if (event->flags & SM_GC_AVERAGED)
        bound_averaged(all, event, sm_gc_details_of(gc, event)->at_most);
    all->flags |= event->flags;
}

static void count_life(census *all, const sm_gc *gc, const sm_gc_life *life)
{
    const sm_gc_event *events = sm_gc_events_of(gc, life), *previous = NULL;
    int64_t paused = 0;
    size_t pauses = 0;
    for (const sm_gc_event *event = events; event < events + life->event_count; event++) {
        count_event(all, gc, event);
        if (event->flags & SM_GC_FOLLOWS_HOLE)
            previous = NULL;
        if (event->type != SM_GC_PAUSE)
            continue;
        pauses++;
        paused = sm_add_clamped(paused, event->duration);
        if (event->start == SM_UNKNOWN)
            continue;
        if (previous && !life->is_echo && !life->is_mixed)
            count(&all->intervals, sm_add_clamped(event->start, -previous->start), event);
        previous = event;
    }
    /* A fragment that is one pause and no more says nothing of the time outside pauses. */
    const bool is_one_pause = pauses == 1 && life->elapsed != SM_UNKNOWN &&
                              life->elapsed - paused <= paused / 10 + 2 * SM_MILLISECOND;
    if (life->elapsed == SM_UNKNOWN || life->hides_pauses || is_one_pause)
        return;
    all->timed_pauses =
        sm_add_clamped(all->timed_pauses, paused < life->elapsed ? paused : life->elapsed);
    all->timed_elapsed = sm_add_clamped(all->timed_elapsed, life->elapsed);
}

static sm_gc_stats conclude_if_any(tally *of)
{
    return of->durations.count > 0 || of->untimed > 0 ? conclude(of) : unknown_stats;
}

void sm_gc_measure_times(const sm_gc *gc, sm_gc_figures *figures)
{
    census all = {0};
    bool logs_stalls = false;
    figures->elapsed = SM_UNKNOWN;
    for (const sm_gc_life *life = gc->lives.items; life && life < gc->lives.items + gc->lives.count;
         life++) {
        count_life(&all, gc, life);
        logs_stalls |= life->collector == SM_GC_ZGC || life->collector == SM_GC_ZGC_GENERATIONAL;
        figures->lacks_some_pauses |= life->hides_pauses;
        sm_gc_sum(&figures->elapsed, life->elapsed);
    }
    tally *pauses = &all.by_type[SM_GC_PAUSE];
    figures->pauses = figures->lacks_some_pauses ? conclude_if_any(pauses) : conclude(pauses);
    figures->stopped = conclude_if_any(&all.by_type[SM_GC_SAFEPOINT]);
    figures->concurrent = conclude_if_any(&all.by_type[SM_GC_CONCURRENT]);
    figures->cycles = conclude_if_any(&all.by_type[SM_GC_CYCLE]);
    tally *stalls = &all.by_type[SM_GC_STALL];
    figures->stalls = logs_stalls ? conclude(stalls) : conclude_if_any(stalls);
    figures->intervals = conclude_if_any(&all.intervals);
    if (all.intervals.has_averages)
        figures->intervals = unknown_stats;
    figures->pauses_by_kind = conclude_groups(&all.by_kind[SM_GC_PAUSE]);
    figures->concurrent_by_kind = conclude_groups(&all.by_kind[SM_GC_CONCURRENT]);
    figures->safepoints_by_kind = conclude_groups(&all.by_kind[SM_GC_SAFEPOINT]);
    figures->pauses_by_cause = conclude_groups(&all.pauses_by_cause);
    figures->cycles_by_cause = conclude_groups(&all.cycles_by_cause);
    figures->flags = all.flags;
    figures->throughput = all.timed_elapsed > 0 && figures->pauses.count != SM_UNKNOWN
                              ? 100 - sm_percent(all.timed_pauses, all.timed_elapsed)
                              : NAN;
}

void sm_gc_measure_phases(const sm_gc *gc, sm_gc_figures *figures)
{
    tallies phases = {0};
    tally to_safepoint = {0};
    for (const sm_gc_event *event = gc->events.items; event < gc->events.items + gc->events.count;
         event++) {
        for (size_t i = 0; i < event->phase_count; i++) {
            const sm_gc_phase *phase = &gc->phases.items[event->first_phase + i];
            if (event->type == SM_GC_PAUSE)
                count(tally_named(&phases, phase->name), phase->duration, event);
            else if (event->type == SM_GC_SAFEPOINT)
                count(&to_safepoint, phase->duration, event);
        }
    }
    figures->phases = conclude_groups(&phases);
    figures->to_safepoint = conclude_if_any(&to_safepoint);
}

static int compare_groups(const void *a, const void *b, void *context)
{
    const sm_gc_group *x = a, *y = b;
    return x->stats.total != y->stats.total
               ? SM_ORDER(y->stats.total, x->stats.total)
               : strcmp(sm_gc_text(context, x->name), sm_gc_text(context, y->name));
}

void sm_gc_order_groups(const sm_profile *profile, sm_gc_figures *figures)
{
    sm_gc_groups *const all[] = {&figures->pauses_by_kind,  &figures->pauses_by_cause,
                                 &figures->phases,          &figures->concurrent_by_kind,
                                 &figures->cycles_by_cause, &figures->safepoints_by_kind};
    for (size_t i = 0; i < SM_COUNT_OF(all); i++)
        sm_sort(all[i]->items, all[i]->count, sizeof *all[i]->items, compare_groups,
                (void *)profile);
}
