/* Each ring of threads once, however many dumps show it. */
#include "analysis/stalls/stalls.h"

static bool comes_before(const sm_wait *a, const sm_wait *b)
{
    int order = strcmp(a->thread, b->thread);
    order = order ? order : SM_ORDER(a->thread_id, b->thread_id);
    return order < 0 || (order == 0 && a->stack < b->stack);
}

/* Turns the ring so that it starts at the same thread wherever a dump started it. */
static void turn_ring(sm_deadlock *deadlock)
{
    const sm_wait *waits = deadlock->waits.items;
    const size_t count = deadlock->waits.count;
    size_t first = 0;
    for (size_t i = 1; i < count; i++) {
        if (comes_before(&waits[i], &waits[first]))
            first = i;
    }
    sm_wait *turned = SM_NEW(sm_wait, count);
    for (size_t i = 0; i < count; i++)
        turned[i] = waits[(first + i) % count];
    memcpy(deadlock->waits.items, turned, count * sizeof *turned);
    free(turned);
}

/* A collection moves the locks, so only threads and stacks tell one deadlock from another. */
static uint32_t group_of(sm_strings *keys, const sm_deadlock *deadlock)
{
    sm_buffer key = {0};
    for (size_t i = 0; i < deadlock->waits.count; i++)
        sm_buffer_printf(&key, "%u %lld %s\n", deadlock->waits.items[i].stack,
                         (long long)deadlock->waits.items[i].thread_id,
                         deadlock->waits.items[i].thread);
    const uint32_t group = sm_intern(keys, sm_buffer_bytes(&key)) - 1;
    sm_buffer_free(&key);
    return group;
}

void sm_deadlocks_group(sm_profile *profile)
{
    sm_deadlock *deadlocks = profile->stalls.deadlocks.items;
    sm_strings keys = {0};
    size_t count = 0;
    for (size_t i = 0; i < profile->stalls.deadlocks.count; i++) {
        sm_deadlock seen = deadlocks[i];
        if (sm_profile_keeps(profile, seen.clock, seen.time)) {
            turn_ring(&seen);
            const uint32_t group = group_of(&keys, &seen);
            if (group == count) {
                deadlocks[count++] = seen;
                continue;
            }
            deadlocks[group].dumps++;
        }
        SM_RELEASE(&seen.waits);
    }
    profile->stalls.deadlocks.count = count;
    sm_strings_free(&keys);
}
