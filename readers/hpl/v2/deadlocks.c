#include "readers/hpl/v2/deadlocks.h"

/* A thread may have been renamed, so it is known by its id. */
static uint64_t id_of(const sm_profile *profile, uint32_t thread)
{
    return (uint64_t)profile->labels.threads.items[thread].id;
}

/* For each wait, the wait of the thread that holds its lock, or SM_NONE. A wait with a timeout will
 * end, so it is in no ring. */
static uint32_t *find_blockers(const sm_profile *profile, const sm_hpl_samples *waits)
{
    sm_map by_thread = {0};
    for (uint32_t i = 0; i < waits->count; i++) {
        const sm_hpl_sample *wait = &waits->items[i];
        if (wait->labels.thread != 0 && wait->state != SM_HPL_TIMED_WAITING)
            *sm_map_at(&by_thread, id_of(profile, wait->labels.thread)) = i;
    }
    uint32_t *blockers = SM_NEW(uint32_t, waits->count);
    for (uint32_t i = 0; i < waits->count; i++) {
        const uint32_t holder = waits->items[i].holder;
        blockers[i] = holder != 0 ? sm_map_get(&by_thread, id_of(profile, holder)) : SM_NONE;
    }
    sm_map_free(&by_thread);
    return blockers;
}

static sm_wait describe(const sm_profile *profile, const sm_hpl_sample *wait, sm_arena *texts)
{
    sm_wait link = {.stack = wait->stack, .lock = "a lock"};
    sm_buffer text = {0};
    sm_add_thread_name(&text, &profile->stacks,
                       &profile->labels.threads.items[wait->labels.thread]);
    link.thread = sm_arena_copy(texts, sm_buffer_bytes(&text));
    if (wait->labels.others != 0) {
        const uint32_t type = profile->labels.others.items[wait->labels.others].text;
        text.size = 0;
        sm_buffer_printf(&text, "a %.*s", SM_SHOW(sm_stacks_text(&profile->stacks, type)));
        link.lock = sm_arena_copy(texts, sm_buffer_bytes(&text));
    }
    sm_buffer_free(&text);
    return link;
}

static void add_ring(sm_sink *out, const sm_hpl_samples *waits, const uint32_t *blockers,
                     uint32_t first)
{
    SM_ARRAY(sm_wait) ring = {0};
    sm_arena texts = {0};
    uint32_t at = first;
    do {
        SM_PUSH(&ring, describe(out->profile, &waits->items[at], &texts));
        at = blockers[at];
    } while (at != first);
    sm_deadlock_add(out, SM_UNKNOWN, ring.items, ring.count);
    sm_arena_free(&texts);
    SM_RELEASE(&ring);
}

/* A lock that is changing hands has no holder either, but then nobody waits long. */
static bool may_hide_ring(const sm_hpl_samples *waits)
{
    bool lacks_holder = false;
    size_t long_waits = 0;
    for (size_t i = 0; i < waits->count; i++) {
        const sm_hpl_sample *wait = &waits->items[i];
        if (wait->state != SM_HPL_TIMED_WAITING && wait->value >= SM_SECOND) {
            long_waits++;
            lacks_holder |= wait->holder == 0;
        }
    }
    return lacks_holder && long_waits > 1;
}

/* Each walk follows blockers until it meets a wait that was seen. If it saw that one itself, it has
 * gone round a ring. */
bool sm_hpl_find_deadlocks(sm_sink *out, const sm_hpl_samples *waits)
{
    uint32_t *blockers = find_blockers(out->profile, waits);
    uint32_t *walk_of = SM_NEW(uint32_t, waits->count);
    for (uint32_t walk = 1; walk <= waits->count; walk++) {
        uint32_t at = walk - 1;
        for (; at != SM_NONE && walk_of[at] == 0; at = blockers[at])
            walk_of[at] = walk;
        if (at != SM_NONE && walk_of[at] == walk)
            add_ring(out, waits, blockers, at);
    }
    free(walk_of);
    free(blockers);
    return !may_hide_ring(waits);
}
