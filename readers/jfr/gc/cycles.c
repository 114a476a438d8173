/* What the cycles of ZGC and Shenandoah reclaimed. JFR gives only the heap before and after each,
 * and the application goes on allocating in between. But from the end of one cycle to the end of
 * the next, what is reclaimed is what is allocated less the heap's growth. */
#include "readers/jfr/gc/pieces.h"

#include <math.h>

static int64_t end_of(const sm_jfr_collection *of)
{
    return sm_add_clamped(of->start, of->duration);
}

static int compare_ends(const void *left, const void *right, void *context)
{
    const sm_jfr_collection *all = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const int order = SM_ORDER(end_of(&all[a]), end_of(&all[b]));
    return order ? order : SM_ORDER(a, b);
}

static bool is_cycle(const sm_stacks *stacks, const sm_jfr_collection *of)
{
    const sm_jfr_collector *by = sm_jfr_collector_of(stacks, of);
    return by->is_concurrent && by->tells_heap && of->heap.before != SM_UNKNOWN &&
           of->heap.after != SM_UNKNOWN;
}

static void sort_cycles(sm_jfr_gc *gc)
{
    sm_sort(gc->cycles.items, gc->cycles.count, sizeof(uint32_t), compare_ends,
            gc->collections.items);
}

void sm_jfr_end_gc_survey(sm_jfr_gc *gc, sm_jfr_context *context)
{
    gc->is_watched |= sm_jfr_watches(context, SM_JFR_COLLECTION);
    if (gc->is_watched || gc->has_pauses)
        sm_sink_sees(context->out, SM_SEES_PAUSES);
    gc->cycles.count = 0;
    for (size_t i = 0; i < gc->ended.count; i++) {
        if (is_cycle(context->chunk.stacks, &gc->collections.items[gc->ended.items[i]]))
            SM_PUSH(&gc->cycles, gc->ended.items[i]);
    }
    gc->ended.count = 0;
    sort_cycles(gc);
    if (gc->cycles.count > 0) {
        sm_gc_sum(&gc->collections.items[gc->cycles.items[0]].allocated, gc->allocated);
        gc->allocated = 0;
    }
}

void sm_jfr_gc_note_allocation(sm_jfr_gc *gc, int64_t time, int64_t bytes)
{
    size_t low = 0;
    for (size_t high = gc->cycles.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (end_of(&gc->collections.items[gc->cycles.items[middle]]) < time)
            low = middle + 1;
        else
            high = middle;
    }
    sm_gc_sum(low < gc->cycles.count ? &gc->collections.items[gc->cycles.items[low]].allocated
                                     : &gc->allocated,
              bytes);
}

/* What the samples missed is spread evenly over time. Where they put too little before a cycle for
 * what it visibly freed, the difference is taken from the next, or in the end from those before. */
static void balance(sm_jfr_gc *gc, sm_range recorded, double unsampled)
{
    const double rate = fmax(unsampled, 0) / fmax((double)sm_range_length(recorded), 1);
    const sm_jfr_collection *previous = NULL;
    double owed = 0;
    for (size_t i = 0; i < gc->cycles.count; i++) {
        sm_jfr_collection *of = &gc->collections.items[gc->cycles.items[i]];
        const sm_range since = {previous ? end_of(previous) : recorded.first, end_of(of)};
        const double nanos = fmax((double)sm_range_length(since), 1);
        const double allocated = (double)of->allocated + rate * nanos;
        const double fall = (double)(of->heap.before - of->heap.after);
        const double reclaimed =
            previous ? allocated - owed - (double)(of->heap.after - previous->heap.after)
                     : fall + allocated * fmin((double)of->duration / nanos, 1);
        const double least = fmax(fall, 0);
        owed = fmax(least - reclaimed, 0);
        of->details.reclaimed = (int64_t)fmin(fmax(reclaimed, least), 0x1p62);
        previous = of;
    }
    for (size_t i = gc->cycles.count; i-- > 0 && owed > 0;) {
        sm_jfr_collection *of = &gc->collections.items[gc->cycles.items[i]];
        const double least = fmax((double)(of->heap.before - of->heap.after), 0);
        const double taken = fmin(owed, fmax((double)of->details.reclaimed - least, 0));
        of->details.reclaimed -= (int64_t)taken;
        owed -= taken;
    }
}

/* Threads that come and go between two counts may have no sample either. If the heap grew by more
 * between the cycles than all threads account for, its pace then stands for that during them. */
static int64_t check_against_heap(const sm_jfr_gc *gc, int64_t allocated)
{
    double grown = 0, nanos = 0;
    for (size_t i = 1; i < gc->cycles.count; i++) {
        const sm_jfr_collection *previous = &gc->collections.items[gc->cycles.items[i - 1]];
        const sm_jfr_collection *of = &gc->collections.items[gc->cycles.items[i]];
        if (of->start <= end_of(previous))
            continue;
        grown += fmax((double)of->heap.before - (double)previous->heap.after, 0);
        nanos += (double)sm_range_length((sm_range){end_of(previous), of->start});
    }
    if (grown <= (double)allocated)
        return allocated;
    const sm_range cycling = {end_of(&gc->collections.items[gc->cycles.items[0]]),
                              end_of(&gc->collections.items[SM_LAST(&gc->cycles)])};
    return (int64_t)fmin(grown / nanos * (double)sm_range_length(cycling), 0x1p62);
}

bool sm_jfr_balance_cycles(sm_jfr_gc *gc, const sm_sink *out, int64_t *allocated)
{
    const sm_range recorded = out->profile->clocks.items[out->clock].recorded;
    double sampled = (double)gc->allocated;
    gc->cycles.count = 0;
    for (uint32_t i = 0; i < gc->collections.count; i++) {
        sampled += (double)gc->collections.items[i].allocated;
        if (is_cycle(&out->profile->stacks, &gc->collections.items[i]))
            SM_PUSH(&gc->cycles, i);
    }
    sort_cycles(gc);
    if (*allocated != SM_UNKNOWN) {
        *allocated = check_against_heap(gc, *allocated);
        balance(gc, recorded, (double)*allocated - sampled);
    }
    return gc->cycles.count > 0;
}
