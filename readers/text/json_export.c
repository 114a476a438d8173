#include "readers/text/json_export.h"

#include "base/limit.h"
#include "readers/text/json_entry.h"

/* The keys of the entries' array, in a document that is not the array itself. */
static const char *const array_keys[] = {"\"events\"", "\"logEvents\"", "\"hits\"", "\"results\""};

static bool is_array_key_at_end(sm_bytes text)
{
    text = sm_bytes_trim_end(text);
    if (!sm_bytes_drop(&text, ":"))
        return false;
    for (size_t i = 0; i < SM_COUNT_OF(array_keys); i++) {
        if (sm_bytes_ends(sm_bytes_trim_end(text), array_keys[i]))
            return true;
    }
    return false;
}

static const sm_wrapping *wrapping_of_document(sm_bytes head)
{
    enum { ENTRIES_TRIED = 16 }; /* some have no text */
    head = sm_bytes_trim_start(head);
    const size_t bracket = sm_bytes_find_char(head, '[');
    if (bracket != 0 &&
        !(sm_bytes_starts(head, "{") && is_array_key_at_end(sm_bytes_head(head, bracket))))
        return NULL;
    head = sm_bytes_from(head, bracket + 1);
    sm_buffer room = {0};
    const sm_wrapping *wrapping = NULL;
    for (int i = 0; i < ENTRIES_TRIED && !wrapping; i++) {
        sm_entry entry;
        head = sm_bytes_trim_start(head);
        if (!sm_bytes_starts(head, "{") || !sm_take_json_entry(&head, &wrapping, &entry, &room))
            break;
        head = sm_bytes_trim_start(head);
        sm_bytes_skip(&head, ",");
    }
    sm_buffer_free(&room);
    return wrapping && wrapping->time ? wrapping : NULL;
}

const sm_wrapping *sm_json_export_recognise(sm_bytes head)
{
    enum { LINES_TRIED = 4 }; /* a title or a prompt may stand above it */
    const sm_wrapping *wrapping = wrapping_of_document(head);
    sm_bytes line;
    for (int i = 1; i < LINES_TRIED && !wrapping && sm_bytes_take_line(&head, &line); i++)
        wrapping = sm_bytes_is(line, "{") ? NULL : wrapping_of_document(head);
    return wrapping;
}

/* Goes on to the next object in an array. False if there is none, or none within the few keys that
 * end one page and start the next. */
static bool find_entry(sm_json_export *export, sm_input *in)
{
    enum { REACH = 16 * 1024 };
    const int64_t end = in->offset + REACH;
    for (sm_bytes held; in->offset < end && (held = sm_input_peek(in, 1)).size > 0;
         sm_input_consume(in, 1)) {
        const char next = held.data[0];
        if (next == '{' && export->is_in_array)
            return true;
        if (next == '[' || next == ']')
            export->is_in_array = next == '[';
    }
    return false;
}

/* Looks at more and more of the input until the object is whole. */
static bool take_object(sm_json_export *export, sm_input *in, const sm_wrapping **wrapping,
                        sm_entry *entry)
{
    for (size_t wanted = 4096;;) {
        const sm_bytes held = sm_input_peek(in, wanted);
        sm_bytes rest = held;
        if (sm_take_json_entry(&rest, wrapping, entry, &export->message)) {
            sm_input_consume(in, held.size - rest.size);
            return true;
        }
        if (held.size < wanted || (int64_t)held.size > sm_limit_value(SM_LIMIT_LINE))
            return false;
        wanted = 2 * held.size;
    }
}

bool sm_json_export_take(sm_json_export *export, sm_input *in, sm_entry *entry, sm_error *err)
{
    const sm_wrapping *wrapping = NULL;
    while (find_entry(export, in) && take_object(export, in, &wrapping, entry)) {
        if (wrapping)
            return true;
    }
    if (export->is_in_array || sm_input_peek(in, 1).size > 0)
        sm_error_set(err, SM_DAMAGED, sm_input_position(in),
                     "the export is cut off here, or is not valid JSON; any later entries were not "
                     "read");
    return false;
}
