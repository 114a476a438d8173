#include "render/flame/labels.h"

#include "base/text/utf8.h"

enum {
    LONGEST_LABEL = 8192, /* bytes of a name that are looked at */
    FIRST_WIDE_CHARACTER = 0x2E80,
    LEAST_OF_CLASS = 5 /* columns without which a cut class name says nothing */
};

#define ELLIPSIS "…"

/* Where the last part of a qualified name starts, or 0 if it has only one. */
static size_t last_part(sm_bytes name, bool at_slashes)
{
    for (size_t at = name.size; at > 1; at--) {
        const char c = name.data[at - 1];
        if (c == '.' || (c == '/' && at_slashes) || (c == ':' && name.data[at - 2] == ':'))
            return at;
    }
    return 0;
}

/* The class before a separator at the end of `prefix`, with a hidden class's "/0x1234". */
static size_t owner_part(sm_bytes prefix)
{
    if (!sm_bytes_drop(&prefix, "::"))
        prefix.size--;
    const size_t owner = last_part(prefix, true);
    if (owner > 0 && owner < prefix.size && sm_is_digit(prefix.data[owner]))
        return last_part(sm_bytes_head(prefix, owner - 1), true);
    return owner;
}

/* The length of "libc.so.6." in "libc.so.6.memcpy", or 0. */
static size_t library_length(sm_bytes name)
{
    sm_bytes rest = name;
    sm_bytes_take_until(&rest, '.');
    while (rest.size > 0 && sm_is_digit(rest.data[0]))
        sm_bytes_take_until(&rest, '.');
    if (!sm_bytes_skip(&rest, "so.") && !sm_bytes_skip(&rest, "dll.") &&
        !sm_bytes_skip(&rest, "dylib."))
        return 0;
    while (rest.size > 0 && sm_is_digit(rest.data[0]))
        sm_bytes_take_until(&rest, '.');
    return name.size - rest.size;
}

sm_name_parts sm_flame_split_name(sm_bytes name)
{
    name = sm_bytes_head(name, LONGEST_LABEL);
    const sm_name_parts plain = {.end = name.size};
    const sm_bytes qualified = sm_bytes_head(name, sm_bytes_find_char(name, '('));
    if (sm_bytes_starts(name, "[") || sm_bytes_find_char(qualified, ' ') != SM_NOT_FOUND)
        return plain;
    const size_t method = last_part(qualified, false);
    const sm_bytes tail = sm_bytes_from(qualified, method);
    /* The dots in libc.so.6 and sort.part.0 part nothing. */
    if (method == 0 || tail.size == 0 || sm_is_digit(tail.data[0]) || sm_bytes_is(tail, "so"))
        return plain;
    /* A library's name is dropped whole, as a package is. */
    const size_t owner = owner_part(sm_bytes_head(name, method));
    const size_t library = library_length(sm_bytes_head(name, method));
    return (sm_name_parts){owner > library ? owner : library, method, qualified.size};
}

static size_t take_columns(sm_bytes *text)
{
    return sm_utf8_take(text) >= FIRST_WIDE_CHARACTER ? 2 : 1;
}

size_t sm_text_columns(sm_bytes text)
{
    if (sm_is_printable_ascii(text))
        return text.size;
    size_t columns = 0;
    while (text.size > 0)
        columns += take_columns(&text);
    return columns;
}

/* Adds `text`, with its end cut off if it needs more than `columns`. */
static void add_fitted_text(sm_buffer *out, sm_bytes text, size_t columns)
{
    if (sm_text_columns(text) <= columns) {
        sm_buffer_add(out, text);
        return;
    }
    size_t size = 0;
    sm_bytes rest = text;
    for (size_t used = take_columns(&rest); used < columns; used += take_columns(&rest))
        size = text.size - rest.size;
    sm_buffer_add(out, sm_bytes_head(text, size));
    sm_buffer_add_text(out, ELLIPSIS);
}

void sm_flame_add_label(sm_buffer *out, sm_bytes name, size_t columns)
{
    const sm_name_parts parts = sm_flame_split_name(name);
    name = sm_bytes_head(name, LONGEST_LABEL);
    sm_bytes with_class = sm_bytes_from(sm_bytes_head(name, parts.end), parts.owner);
    const sm_bytes choices[] = {name, sm_bytes_from(name, parts.owner), with_class};
    for (size_t i = 0; i < SM_COUNT_OF(choices); i++) {
        if (sm_text_columns(choices[i]) <= columns) {
            sm_buffer_add(out, choices[i]);
            return;
        }
    }
    const sm_bytes method = sm_bytes_from(sm_bytes_head(name, parts.end), parts.method);
    const size_t method_columns = sm_text_columns(method);
    if (method_columns + LEAST_OF_CLASS <= columns) {
        with_class.size -= method.size;
        add_fitted_text(out, with_class, columns - method_columns);
    }
    add_fitted_text(out, method, columns);
}
