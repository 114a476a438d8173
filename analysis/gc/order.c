/* Keeping the events in order, with each life's together. */
#include "analysis/gc/finish.h"

static int compare_indexes(const void *a, const void *b, void *context)
{
    const sm_gc *gc = context;
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const sm_gc_event *x = &gc->events.items[i], *y = &gc->events.items[j];
    const sm_gc_part *left = &gc->parts.items[x->part], *right = &gc->parts.items[y->part];
    if (left->life != right->life)
        return SM_ORDER(left->life, right->life);
    if (left != right)
        return SM_ORDER(left->rank, right->rank);
    if (left->is_recording && sm_gc_end(x) != sm_gc_end(y))
        return SM_ORDER(sm_gc_end(x), sm_gc_end(y));
    return SM_ORDER(i, j);
}

/* Sorts in place, because a copy of the events would double the memory. */
static void sort_events(sm_gc *gc)
{
    if (gc->parts.count == 1 && !gc->parts.items[0].is_recording)
        return;
    uint32_t *from = SM_NEW(uint32_t, gc->events.count);
    for (uint32_t i = 0; i < gc->events.count; i++)
        from[i] = i;
    sm_sort(from, gc->events.count, sizeof *from, compare_indexes, gc);
    for (uint32_t first = 0; first < gc->events.count; first++) {
        const sm_gc_event displaced = gc->events.items[first];
        for (uint32_t at = first; from[at] != at;) {
            const uint32_t next = from[at];
            gc->events.items[at] = next == first ? displaced : gc->events.items[next];
            from[at] = at;
            at = next;
        }
    }
    free(from);
}

static void index_lives(sm_gc *gc)
{
    for (size_t i = 0; i < gc->lives.count; i++)
        gc->lives.items[i].first_event = gc->lives.items[i].event_count = 0;
    for (size_t i = gc->events.count; i-- > 0;) {
        sm_gc_life *life = &gc->lives.items[gc->parts.items[gc->events.items[i].part].life];
        life->first_event = i;
        life->event_count++;
    }
}

void sm_gc_order_events(sm_gc *gc)
{
    sort_events(gc);
    index_lives(gc);
}

void sm_gc_keep_events(sm_profile *profile, bool (*keeps)(const sm_gc_event *, const void *),
                       const void *context)
{
    sm_gc *gc = &profile->gc;
    size_t kept = 0;
    for (size_t i = 0; i < gc->events.count; i++) {
        if (keeps(&gc->events.items[i], context))
            gc->events.items[kept++] = gc->events.items[i];
    }
    gc->events.count = kept;
    index_lives(gc);
}
