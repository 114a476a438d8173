#include "model/stalls.h"

#include "model/sink.h"

int64_t sm_stall_threshold(const sm_profile *profile)
{
    return profile->options.stall_after > 0 ? profile->options.stall_after : SM_STALL_AFTER;
}

const sm_span *sm_stall_at(const sm_profile *profile, size_t rank)
{
    return &profile->spans.list.items[profile->stalls.list.items[rank]];
}

sm_ids sm_stall_ranks(const sm_profile *profile, const bool *kept_spans)
{
    sm_ids ranks = {0};
    for (uint32_t rank = 0; rank < profile->stalls.list.count; rank++) {
        if (kept_spans[profile->stalls.list.items[rank]])
            SM_PUSH(&ranks, rank);
    }
    return ranks;
}

void sm_deadlock_add(sm_sink *sink, int64_t time, const sm_wait *waits, size_t count)
{
    sm_profile *profile = sink->profile;
    sm_deadlock deadlock = {.source = sink->source, .clock = sink->clock, .time = time, .dumps = 1};
    for (size_t i = 0; i < count; i++) {
        sm_wait wait = waits[i];
        wait.thread = sm_arena_copy(&profile->arena, sm_bytes_of(wait.thread));
        wait.lock = sm_arena_copy(&profile->arena, sm_bytes_of(wait.lock));
        SM_PUSH(&deadlock.waits, wait);
    }
    SM_PUSH(&profile->stalls.deadlocks, deadlock);
}

void sm_stalls_free(sm_stalls *stalls)
{
    for (size_t i = 0; i < stalls->deadlocks.count; i++)
        SM_RELEASE(&stalls->deadlocks.items[i].waits);
    SM_RELEASE(&stalls->deadlocks);
    SM_RELEASE(&stalls->list);
    SM_RELEASE(&stalls->watches);
}
