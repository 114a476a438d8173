#include "model/stalls.h"

#include "analysis/stalls/tracking.h"
#include "model/profile.h"

int64_t sm_stall_threshold(const sm_profile *profile)
{
    return profile->options.stall_after > 0 ? profile->options.stall_after : SM_STALL_AFTER;
}

const sm_label_set *sm_stall_labels(const sm_profile *profile, const sm_stall *stall)
{
    return &profile->labels.sets.items[profile->weights.items[stall->weight].labels];
}

uint32_t sm_stall_stack(const sm_profile *profile, const sm_stall *stall)
{
    return profile->weights.items[stall->weight].stack;
}

void sm_add_stall_thread(sm_buffer *out, const sm_profile *profile, const sm_stall *stall)
{
    sm_add_thread_name(out, &profile->stacks,
                       &profile->labels.threads.items[sm_stall_labels(profile, stall)->thread]);
}

void sm_deadlock_add(sm_profile *profile, uint32_t source, const sm_wait *waits, size_t count)
{
    sm_stalls *stalls = &profile->stalls;
    size_t first = 0;
    for (size_t i = 1; i < count; i++) {
        const int order = strcmp(waits[i].thread, waits[first].thread);
        first = order < 0 || (order == 0 && waits[i].stack < waits[first].stack) ? i : first;
    }
    /* A collection moves the locks, so only threads and stacks tell one deadlock from another. */
    sm_buffer key = {0};
    for (size_t i = 0; i < count; i++)
        sm_buffer_printf(&key, "%u %s\n", waits[(first + i) % count].stack,
                         waits[(first + i) % count].thread);
    const uint32_t id = sm_intern(&stalls->deadlock_keys, sm_buffer_bytes(&key)) - 1;
    sm_buffer_free(&key);
    SM_EXTEND(&stalls->deadlocks, (size_t)id + 1);
    sm_deadlock *deadlock = &stalls->deadlocks.items[id];
    if (deadlock->dumps++ > 0)
        return;
    deadlock->source = source;
    for (size_t i = 0; i < count; i++) {
        sm_wait wait = waits[(first + i) % count];
        wait.thread = sm_arena_copy(&profile->arena, sm_bytes_of(wait.thread));
        wait.lock = sm_arena_copy(&profile->arena, sm_bytes_of(wait.lock));
        SM_PUSH(&deadlock->waits, wait);
    }
}

void sm_stalls_free(sm_stalls *stalls)
{
    for (size_t i = 0; i < stalls->deadlocks.count; i++)
        SM_RELEASE(&stalls->deadlocks.items[i].waits);
    SM_RELEASE(&stalls->deadlocks);
    SM_RELEASE(&stalls->list);
    sm_strings_free(&stalls->deadlock_keys);
    sm_tracking_free(stalls->tracking);
}
