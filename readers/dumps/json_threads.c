#include "readers/dumps/json_threads.h"

#include "readers/dumps/locks.h"

static sm_bytes bytes_of(const json_t *string)
{
    return json_is_string(string)
               ? (sm_bytes){json_string_value(string), json_string_length(string)}
               : SM_BYTES("");
}

static sm_bytes text_of(const json_t *object, const char *key)
{
    return bytes_of(json_object_get(object, key));
}

/* Ids are strings in the first version of the format, and numbers after it. */
static int64_t id_of(const json_t *value)
{
    int64_t id;
    if (json_is_integer(value))
        return json_integer_value(value);
    return sm_parse_int(bytes_of(value), &id) ? id : SM_UNKNOWN;
}

static void add_locks(sm_dump *dump, const json_t *thread)
{
    const json_t *parked = json_object_get(thread, "parkBlocker");
    sm_dump_add_object_lock(dump, SM_LOCK_RELEASED, text_of(thread, "waitingOn"));
    sm_dump_add_object_lock(dump, SM_LOCK_WANTED, text_of(thread, "blockedOn"));
    sm_dump_add_object_lock(dump, SM_LOCK_WANTED, text_of(parked, "object"));
    SM_LAST(&dump->threads).owner = id_of(json_object_get(parked, "owner"));
    const json_t *owned = json_object_get(thread, "monitorsOwned");
    for (size_t i = 0; i < json_array_size(owned); i++) {
        const json_t *locks = json_object_get(json_array_get(owned, i), "locks");
        for (size_t j = 0; j < json_array_size(locks); j++)
            sm_dump_add_object_lock(dump, SM_LOCK_HELD, bytes_of(json_array_get(locks, j)));
    }
}

static sm_status add_jcmd_thread(sm_dump *dump, const json_t *thread, sm_position where,
                                 sm_error *err)
{
    SM_TRY(sm_dump_start_thread(dump, text_of(thread, "name"),
                                id_of(json_object_get(thread, "tid")), SM_BYTES(""), err));
    sm_dump_set_state(dump, text_of(thread, "state"));
    const json_t *stack = json_object_get(thread, "stack");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const sm_bytes frame = bytes_of(json_array_get(stack, i));
        bool is_frame;
        SM_TRY(sm_frame_parser_add(&dump->frames, frame, where, &is_frame, err));
        if (!is_frame)
            sm_sink_unparsed(dump->out, where, frame);
    }
    add_locks(dump, thread);
    return SM_OK;
}

static void add_held_locks(sm_dump *dump, const json_t *locks)
{
    sm_buffer object = {0};
    for (size_t i = 0; i < json_array_size(locks); i++) {
        const json_t *lock = json_array_get(locks, i);
        object.size = 0;
        sm_buffer_printf(&object, "%.*s@%x", SM_SHOW(text_of(lock, "className")),
                         (unsigned)json_integer_value(json_object_get(lock, "identityHashCode")));
        sm_dump_add_object_lock(dump, SM_LOCK_HELD, sm_buffer_bytes(&object));
    }
    sm_buffer_free(&object);
}

static sm_status add_jmx_thread(sm_dump *dump, const json_t *thread, sm_position where,
                                sm_error *err)
{
    SM_TRY(sm_dump_start_thread(dump, text_of(thread, "threadName"),
                                id_of(json_object_get(thread, "threadId")), SM_BYTES(""), err));
    sm_dump_set_state(dump, text_of(thread, "threadState"));
    sm_sink_sees(dump->out, SM_SEES_DEADLOCKS);
    const json_t *stack = json_object_get(thread, "stackTrace");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frame = json_array_get(stack, i);
        const bool is_native = json_is_true(json_object_get(frame, "nativeMethod"));
        const int64_t line =
            is_native ? SM_NATIVE_LINE : json_integer_value(json_object_get(frame, "lineNumber"));
        SM_TRY(sm_frame_parser_add_parts(
            &dump->frames, text_of(frame, "className"), text_of(frame, "methodName"),
            is_native ? SM_BYTES("") : text_of(frame, "fileName"), line, where, err));
    }
    const int64_t owner = id_of(json_object_get(thread, "lockOwnerId"));
    sm_buffer awaited = {0};
    sm_buffer_printf(&awaited, "on %.*s", SM_SHOW(text_of(thread, "lockName")));
    if (owner > 0)
        sm_buffer_printf(&awaited, ", owner #%lld", (long long)owner);
    sm_dump_read_awaited(dump, sm_buffer_bytes(&awaited));
    sm_buffer_free(&awaited);
    add_held_locks(dump, json_object_get(thread, "lockedMonitors"));
    add_held_locks(dump, json_object_get(thread, "lockedSynchronizers"));
    return SM_OK;
}

sm_status sm_dump_add_json_thread(sm_dump *dump, const json_t *thread, sm_position where,
                                  sm_error *err)
{
    if (json_object_get(thread, "threadName"))
        return add_jmx_thread(dump, thread, where, err);
    return add_jcmd_thread(dump, thread, where, err);
}
