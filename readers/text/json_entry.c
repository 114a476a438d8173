#include "readers/text/json_entry.h"

#include "base/times.h"

#include <jansson.h>

/* Where exports keep an entry's fields, if not at its top. */
static const char *const holders[] = {"result", "_source", "jsonPayload"};

/* Where applications' loggers keep an exception: a field, and perhaps one within it. */
static const char *const trace_fields[][2] = {{"stack_trace"},
                                              {"stackTrace"},
                                              {"stacktrace"},
                                              {"exception"},
                                              {"error.stack_trace"},
                                              {"error", "stack_trace"},
                                              {"exception", "stacktrace"}};

int64_t sm_entry_time(sm_bytes text)
{
    int64_t time;
    bool is_zoned;
    return sm_parse_int(text, &time) || sm_take_date(&text, &time, &is_zoned) ? time : SM_UNKNOWN;
}

static const json_t *field_of(const json_t *object, const char *name)
{
    const json_t *field = json_object_get(object, name);
    for (size_t i = 0; !field && i < SM_COUNT_OF(holders); i++)
        field = json_object_get(json_object_get(object, holders[i]), name);
    return field;
}

static sm_bytes text_of(const json_t *value)
{
    if (!json_is_string(value))
        return SM_BYTES("");
    return (sm_bytes){json_string_value(value), json_string_length(value)};
}

static sm_bytes trace_of(const json_t *object)
{
    for (size_t i = 0; i < SM_COUNT_OF(trace_fields); i++) {
        const json_t *trace = field_of(object, trace_fields[i][0]);
        if (trace_fields[i][1])
            trace = json_object_get(trace, trace_fields[i][1]);
        if (text_of(trace).size > 0)
            return text_of(trace);
    }
    return SM_BYTES("");
}

/* The exception's lines follow the message's, as they would in a plain log. */
static void add_trace(sm_buffer *text, sm_bytes trace)
{
    if (trace.size == 0 || sm_bytes_equal(sm_buffer_bytes(text), trace))
        return;
    if (text->size > 0 && !sm_bytes_ends(sm_buffer_bytes(text), "\n"))
        sm_buffer_add_char(text, '\n');
    sm_buffer_add(text, trace);
}

static const sm_wrapping *read_entry(const json_t *object, sm_entry *entry, sm_buffer *room)
{
    for (const sm_wrapping *row = sm_wrappings; row->name; row++) {
        const json_t *message = row->message ? field_of(object, row->message) : NULL;
        const json_t *time = message && row->time ? field_of(object, row->time) : NULL;
        if (!json_is_string(message) || (row->time && !time))
            continue;
        room->size = 0;
        sm_buffer_add(room, text_of(message));
        add_trace(room, trace_of(object));
        *entry = (sm_entry){
            .text = sm_buffer_bytes(room),
            .time = json_is_integer(time) ? json_integer_value(time) : sm_entry_time(text_of(time)),
            .is_stderr = sm_bytes_is(text_of(field_of(object, "stream")), "stderr")};
        return row;
    }
    return NULL;
}

bool sm_take_json_entry(sm_bytes *text, const sm_wrapping **wrapping, sm_entry *entry,
                        sm_buffer *room)
{
    json_error_t end;
    json_t *object =
        json_loadb(text->data, text->size, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &end);
    if (!object)
        return false;
    *text = sm_bytes_from(*text, (size_t)end.position);
    *wrapping = read_entry(object, entry, room);
    json_decref(object);
    return true;
}
