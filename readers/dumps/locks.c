#include "readers/dumps/locks.h"

void sm_dump_add_lock(sm_dump *dump, sm_lock_use use, sm_bytes lock)
{
    sm_dump_thread *thread = &SM_LAST(&dump->threads);
    const uint32_t id = sm_intern(&dump->locks, lock);
    sm_sink_sees(dump->out, SM_SEES_DEADLOCKS);
    if (use == SM_LOCK_RELEASED)
        thread->released = id;
    else if (use == SM_LOCK_WANTED)
        thread->wanted = id;
    else if (id != thread->released && id != thread->wanted)
        *sm_map_at(&dump->holders, id) = (uint32_t)dump->threads.count - 1;
}

void sm_dump_read_lock(sm_dump *dump, sm_bytes line)
{
    const size_t open = sm_bytes_find_char(line, '<');
    sm_bytes lock = sm_bytes_from(line, open);
    if (open == SM_NOT_FOUND || sm_bytes_starts(lock, "<no object") ||
        sm_bytes_starts(lock, "<owner is"))
        return;
    const size_t owned = sm_bytes_find(lock, ", owner #");
    if (owned != SM_NOT_FOUND) {
        sm_parse_int(sm_bytes_from(lock, owned + strlen(", owner #")),
                     &SM_LAST(&dump->threads).owner);
        lock.size = owned;
    }
    const sm_bytes state = sm_stacks_text(dump->frames.stacks, SM_LAST(&dump->threads).state);
    if (open == 0 || sm_bytes_starts(line, "locked"))
        sm_dump_add_lock(dump, SM_LOCK_HELD, lock);
    else if (sm_bytes_starts(line, "waiting to lock") || sm_bytes_starts(line, "parking to wait"))
        sm_dump_add_lock(dump, SM_LOCK_WANTED, lock);
    else if (sm_bytes_starts(line, "waiting")) /* once notified, it needs its monitor back */
        sm_dump_add_lock(dump, sm_bytes_is(state, "BLOCKED") ? SM_LOCK_WANTED : SM_LOCK_RELEASED,
                         lock);
}

/* For each thread, the one that it waits for, or SM_NONE. The caller frees it. */
static uint32_t *find_blockers(const sm_dump *dump)
{
    const sm_dump_thread *threads = dump->threads.items;
    uint32_t *blockers = SM_NEW(uint32_t, dump->threads.count);
    sm_map by_id = {0};
    for (uint32_t i = 0; i < dump->threads.count; i++)
        *sm_map_at(&by_id, (uint64_t)threads[i].id) = i;
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        const sm_bytes state = sm_stacks_text(dump->frames.stacks, threads[i].state);
        blockers[i] = threads[i].owner != SM_UNKNOWN
                          ? sm_map_get(&by_id, (uint64_t)threads[i].owner)
                          : sm_map_get(&dump->holders, threads[i].wanted);
        if (threads[i].wanted == 0 || blockers[i] == i || sm_bytes_is(state, "TIMED_WAITING"))
            blockers[i] = SM_NONE;
    }
    sm_map_free(&by_id);
    return blockers;
}

static void add_ring(sm_dump *dump, const uint32_t *blockers, uint32_t first)
{
    SM_ARRAY(sm_wait) waits = {0};
    sm_arena names = {0};
    sm_buffer name = {0};
    for (uint32_t i = first; waits.count == 0 || i != first; i = blockers[i]) {
        const sm_dump_thread *thread = &dump->threads.items[i];
        name.size = 0;
        sm_add_thread_name(&name, dump->frames.stacks, &(sm_thread){thread->id, thread->name});
        SM_PUSH(&waits, (sm_wait){sm_arena_copy(&names, sm_buffer_bytes(&name)),
                                  sm_string(&dump->locks, thread->wanted).data, thread->stack});
    }
    sm_dump_add_deadlock(dump, waits.items, waits.count);
    sm_buffer_free(&name);
    sm_arena_free(&names);
    SM_RELEASE(&waits);
}

void sm_dump_find_deadlocks(sm_dump *dump)
{
    uint32_t *blockers = find_blockers(dump);
    uint32_t *walk_of = SM_NEW(uint32_t, dump->threads.count); /* the first to reach each thread */
    for (uint32_t walk = 1; walk <= dump->threads.count; walk++) {
        uint32_t at = walk - 1;
        for (; at != SM_NONE && walk_of[at] == 0; at = blockers[at])
            walk_of[at] = walk;
        if (at != SM_NONE && walk_of[at] == walk)
            add_ring(dump, blockers, at);
    }
    free(walk_of);
    free(blockers);
}

static uint32_t stack_of(sm_deadlock_report *report, const sm_dump *dump, sm_bytes name)
{
    if (report->stacks_dump != dump->count + 1) {
        report->stacks_dump = dump->count + 1;
        sm_map_free(&report->stacks);
        /* Of threads with one name, one that waits for a lock is the likeliest to be meant. */
        for (size_t i = 0; i < dump->threads.count; i++) {
            uint32_t *stack = sm_map_at(&report->stacks, dump->threads.items[i].name);
            if (*stack == SM_NONE || dump->threads.items[i].wanted != 0)
                *stack = dump->threads.items[i].stack;
        }
    }
    const uint32_t stack = sm_map_get(&report->stacks, sm_stacks_string(dump->frames.stacks, name));
    return stack != SM_NONE ? stack : SM_ROOT;
}

/* Spells the lock as the threads' own lines do, from either of
 *   waiting to lock monitor 0x7f (object 0xfc, a java.lang.Object),
 *   waiting for ownable synchronizer 0xfc, (a java.util.concurrent.locks.ReentrantLock$Sync), */
static const char *name_lock(sm_arena *texts, sm_bytes line)
{
    const size_t object = sm_bytes_find(line, "(object ");
    sm_bytes rest = sm_bytes_from(line, object != SM_NOT_FOUND ? object : 0);
    rest = sm_bytes_from(rest, sm_bytes_find(rest, "0x"));
    const sm_bytes address = sm_bytes_take_until(&rest, ',');
    rest = sm_bytes_trim(rest);
    sm_bytes_skip(&rest, "(");
    const sm_bytes type = sm_bytes_take_until(&rest, ')');
    if (address.size == 0)
        return "a lock";
    return type.size > 0 ? sm_arena_printf(texts, "<%.*s> (%.*s)", SM_SHOW(address), SM_SHOW(type))
                         : sm_arena_printf(texts, "<%.*s>", SM_SHOW(address));
}

void sm_deadlock_report_read(sm_deadlock_report *report, sm_dump *dump, sm_bytes line)
{
    const bool opens = sm_bytes_starts(line, "Found one Java-level deadlock");
    if (opens || sm_bytes_starts(line, "Java stack information") ||
        sm_bytes_starts(line, "Found ")) {
        sm_deadlock_report_end(report, dump);
        report->is_open = opens;
    } else if (!report->is_open) {
        return;
    } else if (sm_bytes_ends(line, "\":") && line.size >= 3 && sm_bytes_skip(&line, "\"")) {
        line.size -= 2;
        SM_PUSH(&report->waits, (sm_wait){sm_arena_copy(&report->texts, line), "a lock",
                                          stack_of(report, dump, line)});
    } else if (report->waits.count > 0 && sm_bytes_starts(line, "waiting ")) {
        SM_LAST(&report->waits).lock = name_lock(&report->texts, line);
    } else if (sm_bytes_contains(line, "which is held by \"") && sm_bytes_drop(&line, "\"")) {
        sm_bytes_take_until(&line, '"');
        report->last_holder = sm_arena_copy(&report->texts, line);
    }
}

void sm_deadlock_report_end(sm_deadlock_report *report, sm_dump *dump)
{
    const size_t count = report->waits.count;
    /* The list may start with threads that only queue behind the ring. */
    size_t first = 0;
    while (first < count && report->last_holder &&
           strcmp(report->waits.items[first].thread, report->last_holder) != 0)
        first++;
    first = first < count ? first : 0;
    dump->has_deadlock_list |= count > 0;
    if (count > 0)
        sm_dump_add_deadlock(dump, report->waits.items + first, count - first);
    sm_arena_free(&report->texts);
    report->waits.count = 0;
    report->last_holder = NULL;
    report->is_open = false;
}

void sm_deadlock_report_free(sm_deadlock_report *report)
{
    SM_RELEASE(&report->waits);
    sm_arena_free(&report->texts);
    sm_map_free(&report->stacks);
}
