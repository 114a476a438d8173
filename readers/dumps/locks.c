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

void sm_dump_add_object_lock(sm_dump *dump, sm_lock_use use, sm_bytes object)
{
    if (object.size == 0)
        return;
    sm_buffer name = {0};
    sm_buffer_add_char(&name, '<');
    sm_buffer_add_replacing(&name, object, '/', '.');
    sm_buffer_add_char(&name, '>');
    sm_dump_add_lock(dump, use, sm_buffer_bytes(&name));
    sm_buffer_free(&name);
}

static bool is_in_state(const sm_dump *dump, const sm_dump_thread *thread, const char *state)
{
    return sm_bytes_is(sm_stacks_text(dump->frames.stacks, thread->state), state);
}

/* Takes `, owner #22`, or ` owned by "right"` with ` Id=22` or ` t@22`, off the end of a lock. */
static bool take_owner(sm_dump *dump, sm_bytes *lock)
{
    sm_dump_thread *thread = &SM_LAST(&dump->threads);
    size_t at = sm_bytes_find(*lock, ", owner #");
    if (at != SM_NOT_FOUND) {
        sm_parse_int(sm_bytes_from(*lock, at + strlen(", owner #")), &thread->owner);
    } else if ((at = sm_bytes_find(*lock, " owned by \"")) != SM_NOT_FOUND) {
        const sm_bytes owner = sm_bytes_from(*lock, at + strlen(" owned by \""));
        const size_t quote = sm_bytes_find_last(owner, '"');
        sm_bytes id = sm_bytes_from(owner, quote);
        thread->owner_name = sm_stacks_string(dump->frames.stacks, sm_bytes_head(owner, quote));
        if (sm_bytes_skip(&id, "\" Id=") || sm_bytes_skip(&id, "\" t@"))
            sm_take_int(&id, &thread->owner);
    }
    *lock = sm_bytes_head(*lock, at);
    return at != SM_NOT_FOUND;
}

/* Once notified, a thread in Object.wait needs its monitor back. */
static sm_lock_use use_of_wait(const sm_dump *dump)
{
    return is_in_state(dump, &SM_LAST(&dump->threads), "BLOCKED") ? SM_LOCK_WANTED
                                                                  : SM_LOCK_RELEASED;
}

/* "blocked on C@1", "waiting on C@1", "locked C@1", or for a synchronizer that it holds "C@1". */
static void read_object_lock(sm_dump *dump, sm_bytes line)
{
    sm_lock_use use = SM_LOCK_HELD;
    if (sm_bytes_skip(&line, "blocked on "))
        use = SM_LOCK_WANTED;
    else if (sm_bytes_skip(&line, "waiting on "))
        use = use_of_wait(dump);
    else
        sm_bytes_skip(&line, "locked ");
    const sm_bytes object = sm_bytes_take_word(&line);
    if (sm_bytes_contains(object, "@"))
        sm_dump_add_object_lock(dump, use, object);
}

void sm_dump_read_lock(sm_dump *dump, sm_bytes line)
{
    line = sm_bytes_trim(line);
    const size_t open = sm_bytes_find_char(line, '<');
    sm_bytes lock = sm_bytes_from(line, open);
    if (open == SM_NOT_FOUND)
        read_object_lock(dump, line);
    if (open == SM_NOT_FOUND || sm_bytes_starts(lock, "<no object") ||
        sm_bytes_starts(lock, "<owner is"))
        return;
    take_owner(dump, &lock);
    if (open == 0 || sm_bytes_starts(line, "locked"))
        sm_dump_add_lock(dump, SM_LOCK_HELD, lock);
    else if (sm_bytes_starts(line, "waiting to lock") || sm_bytes_starts(line, "parking to wait"))
        sm_dump_add_lock(dump, SM_LOCK_WANTED, lock);
    else if (sm_bytes_starts(line, "waiting"))
        sm_dump_add_lock(dump, use_of_wait(dump), lock);
}

/* A monitor that a thread waits on may have an owner too, but the thread does not wait for that. */
void sm_dump_read_awaited(sm_dump *dump, sm_bytes text)
{
    const bool has_owner = take_owner(dump, &text);
    if (!sm_bytes_skip(&text, "on "))
        return;
    const sm_bytes object = sm_bytes_take_word(&text);
    const bool is_parked = has_owner && sm_bytes_contains(object, "Sync@");
    sm_dump_add_object_lock(dump, is_parked ? SM_LOCK_WANTED : use_of_wait(dump), object);
}
