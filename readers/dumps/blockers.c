/* Following a dump's waiting threads to those that hold their locks. */
#include "readers/dumps/locks.h"

/* For each thread, the one that it waits for, or SM_NONE. The caller frees it. */
static uint32_t *find_blockers(const sm_dump *dump)
{
    const sm_dump_thread *threads = dump->threads.items;
    uint32_t *blockers = SM_NEW(uint32_t, dump->threads.count);
    sm_map by_id = {0}, by_name = {0};
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        *sm_map_at(&by_id, (uint64_t)threads[i].id) = i;
        *sm_map_at(&by_name, threads[i].name) = i;
    }
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        blockers[i] = SM_NONE;
        if (threads[i].owner != SM_UNKNOWN)
            blockers[i] = sm_map_get(&by_id, (uint64_t)threads[i].owner);
        if (blockers[i] == SM_NONE)
            blockers[i] = sm_map_get(&dump->holders, threads[i].wanted);
        if (blockers[i] == SM_NONE && threads[i].owner_name != 0)
            blockers[i] = sm_map_get(&by_name, threads[i].owner_name);
        if (threads[i].wanted == 0 || blockers[i] == i)
            blockers[i] = SM_NONE;
    }
    sm_map_free(&by_id);
    sm_map_free(&by_name);
    return blockers;
}

/* A wait with a timeout ends by itself, so it is no part of a deadlock. */
static uint32_t lasting_blocker(const sm_dump *dump, const uint32_t *blockers, uint32_t thread)
{
    const sm_bytes state = sm_stacks_text(dump->frames.stacks, dump->threads.items[thread].state);
    return sm_bytes_is(state, "TIMED_WAITING") ? SM_NONE : blockers[thread];
}

static sm_wait wait_of(const sm_dump_thread *thread, const char *name, const char *lock)
{
    return (sm_wait){name, lock, thread->stack, thread->id != SM_UNKNOWN ? thread->id : 0};
}

static void add_ring(sm_dump *dump, const uint32_t *blockers, uint32_t first, int64_t time)
{
    SM_ARRAY(sm_wait) waits = {0};
    sm_arena names = {0};
    sm_buffer name = {0};
    for (uint32_t i = first; waits.count == 0 || i != first; i = blockers[i]) {
        const sm_dump_thread *thread = &dump->threads.items[i];
        name.size = 0;
        sm_add_thread_name(&name, dump->frames.stacks, &(sm_thread){thread->id, thread->name});
        SM_PUSH(&waits, wait_of(thread, sm_arena_copy(&names, sm_buffer_bytes(&name)),
                                sm_string(&dump->locks, thread->wanted).data));
    }
    sm_deadlock_add(dump->out, time, waits.items, waits.count);
    sm_buffer_free(&name);
    sm_arena_free(&names);
    SM_RELEASE(&waits);
}

/* Each walk follows blockers until it meets a thread that was seen. If it saw that one itself, it
 * has gone round a ring. The caller frees the result, which marks the threads of rings. */
static bool *find_rings(sm_dump *dump, const uint32_t *blockers, int64_t time)
{
    bool *is_in_ring = SM_NEW(bool, dump->threads.count);
    uint32_t *walk_of = SM_NEW(uint32_t, dump->threads.count);
    for (uint32_t walk = 1; walk <= dump->threads.count; walk++) {
        uint32_t at = walk - 1;
        for (; at != SM_NONE && walk_of[at] == 0; at = lasting_blocker(dump, blockers, at))
            walk_of[at] = walk;
        if (at == SM_NONE || walk_of[at] != walk)
            continue;
        if (dump->report.waits.count == 0)
            add_ring(dump, blockers, at, time);
        for (; !is_in_ring[at]; at = blockers[at])
            is_in_ring[at] = true;
    }
    free(walk_of);
    return is_in_ring;
}

/* By a thread's name and the lock that it wants, and by its name with no lock. Of namesakes, one
 * that waits for a lock is the likeliest to be meant. */
static sm_map index_threads(const sm_dump *dump)
{
    sm_map threads = {0};
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        const sm_dump_thread *thread = &dump->threads.items[i];
        if (thread->wanted != 0)
            *sm_map_at(&threads, sm_pair(thread->name, thread->wanted)) = i;
        uint32_t *named = sm_map_at(&threads, sm_pair(thread->name, 0));
        if (*named == SM_NONE || thread->wanted != 0)
            *named = i;
    }
    return threads;
}

static sm_wait identify(const sm_dump *dump, const sm_map *threads,
                        const sm_reported_wait *reported)
{
    const uint32_t name = sm_stacks_string(dump->frames.stacks, sm_bytes_of(reported->thread));
    const uint32_t lock = sm_strings_find(&dump->locks, sm_bytes_of(reported->lock));
    uint32_t index = sm_map_get(threads, sm_pair(name, lock));
    if (index == SM_NONE)
        index = sm_map_get(threads, sm_pair(name, 0));
    if (index == SM_NONE)
        return (sm_wait){reported->thread, reported->lock, SM_ROOT, 0};
    return wait_of(&dump->threads.items[index], reported->thread, reported->lock);
}

/* The JVM also knows of locks that the threads' lines do not show, so its report has the last word.
 */
static void add_reported_rings(sm_dump *dump, int64_t time)
{
    const sm_reported_wait *reported = dump->report.waits.items;
    const size_t count = dump->report.waits.count;
    sm_map threads = index_threads(dump);
    sm_wait *waits = SM_NEW(sm_wait, count);
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && !reported[end].starts_list;)
            end++;
        /* The list may start with threads that only queue behind the ring. */
        const char *closer = reported[end - 1].holder;
        size_t first = start;
        while (first < end && closer && strcmp(reported[first].thread, closer) != 0)
            first++;
        first = first < end ? first : start;
        for (size_t i = first; i < end; i++)
            waits[i] = identify(dump, &threads, &reported[i]);
        sm_deadlock_add(dump->out, time, waits + first, end - first);
    }
    free(waits);
    sm_map_free(&threads);
}

/* "C" from "<0x1> (a C)" or "<C@1>". */
static sm_bytes class_of_lock(sm_bytes lock)
{
    const size_t at = sm_bytes_find(lock, "(a ");
    if (at != SM_NOT_FOUND) {
        lock = sm_bytes_from(lock, at + strlen("(a "));
        sm_bytes_drop(&lock, ")");
        return lock;
    }
    sm_bytes_skip(&lock, "<");
    return sm_bytes_head(
        lock, sm_bytes_find_char(lock, '@') != SM_NOT_FOUND ? sm_bytes_find_char(lock, '@') : 0);
}

static void add_blocked(sm_dump *dump, const sm_dump_thread *thread, const sm_dump_thread *holder,
                        int64_t time)
{
    sm_profile *profile = dump->out->profile;
    sm_blocked row = {.source = dump->out->source,
                      .clock = time != SM_UNKNOWN ? dump->out->clock : SM_NONE,
                      .time = time,
                      .dump = (uint32_t)dump->count,
                      .lock = thread->wanted,
                      .stack = thread->stack,
                      .holder_stack = holder->stack};
    row.lock_class =
        sm_stacks_string(&profile->stacks, class_of_lock(sm_string(&dump->locks, thread->wanted)));
    row.thread = sm_labels_thread(&profile->labels, thread->id, thread->name);
    row.holder = sm_labels_thread(&profile->labels, holder->id, holder->name);
    SM_PUSH(&profile->incident.blocked, row);
}

void sm_dump_follow_locks(sm_dump *dump, int64_t time)
{
    uint32_t *blockers = find_blockers(dump);
    bool *is_in_ring = find_rings(dump, blockers, time);
    if (dump->report.waits.count > 0)
        add_reported_rings(dump, time);
    const sm_dump_thread *threads = dump->threads.items;
    for (size_t i = 0; i < dump->threads.count; i++) {
        if (blockers[i] != SM_NONE && !is_in_ring[i] && threads[i].stack != SM_ROOT)
            add_blocked(dump, &threads[i], &threads[blockers[i]], time);
    }
    free(is_in_ring);
    free(blockers);
}
