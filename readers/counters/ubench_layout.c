#include "readers/counters/ubench_layout.h"

#include <strings.h>

/* Every byte of a long log comes here, so four letters are compared at once, in lower case. */
static bool may_start_event(const char *at)
{
    const uint32_t four = sm_load_be32(at) | 0x20202020;
    const uint32_t three = four >> 8;
    return three == sm_load_be32("\0sys") || three == sm_load_be32("\0jvm") ||
           four == sm_load_be32("papi") || four == sm_load_be32("perf") ||
           four == sm_load_be32("forc");
}

size_t sm_ubench_event_at(sm_bytes name)
{
    /* Short, because a fixed width cuts names. may_start_event knows their first letters. */
    static const char *const starts[] = {"SYS:wall", "SYS:thr",  "SYS:for",   "SYS_WALL",
                                         "JVM:comp", "JVM_COMP", "PAPI:",     "PAPI_",
                                         "PAPI/",    "perf::",   "forced-con"};
    for (size_t at = 0; at + 5 <= name.size; at++) {
        if (!may_start_event(name.data + at))
            continue;
        for (size_t i = 0; i < SM_COUNT_OF(starts); i++) {
            if (strlen(starts[i]) <= name.size - at &&
                strncasecmp(name.data + at, starts[i], strlen(starts[i])) == 0)
                return at;
        }
    }
    return SM_NOT_FOUND;
}

static sm_bytes separator_of(const sm_ubench_layout *layout)
{
    return (sm_bytes){layout->separator, layout->separator_size};
}

/* A value that fills its width touches the one before it, and a longer one pushes on the rest. */
static void split_at_ends(const sm_ubench_layout *layout, sm_bytes line, sm_row *row)
{
    line = sm_bytes_trim_end(line);
    row->count = 0;
    if (line.size < SM_LAST(&layout->ends))
        return;
    size_t excess = line.size - SM_LAST(&layout->ends);
    for (size_t i = 0; i < layout->ends.count; i++) {
        size_t size = layout->ends.items[i] - (i > 0 ? layout->ends.items[i - 1] : 0);
        for (; excess > 0 && line.data[0] != ' ' && sm_is_digit(line.data[size]); excess--)
            size++;
        SM_PUSH(row, sm_bytes_trim_start(sm_bytes_head(line, size)));
        line = sm_bytes_from(line, size);
        if (SM_LAST(row).size == 0 || sm_bytes_find_char(SM_LAST(row), ' ') != SM_NOT_FOUND)
            excess = SIZE_MAX;
        if (excess == SIZE_MAX)
            break;
    }
    row->count = excess == 0 ? row->count : 0;
}

bool sm_ubench_split(const sm_ubench_layout *layout, sm_bytes line, sm_row *row)
{
    const sm_bytes separator = separator_of(layout);
    sm_row_split(row, line, separator);
    if (row->count < layout->width && layout->ends.count > 0)
        split_at_ends(layout, line, row);
    /* Empty cells at the end still have their separators. */
    const sm_bytes end = sm_bytes_from(line, line.size - separator.size);
    if (separator.size > 0 && sm_bytes_equal(end, separator) && row->count * 2 >= layout->width) {
        while (row->count < layout->width)
            SM_PUSH(row, SM_BYTES(""));
    }
    size_t numbers = 0, texts = 0;
    for (size_t i = 0; row->count == layout->width && i < row->count; i++) {
        const sm_cell_kind kind = sm_cell_kind_of(row->items[i]);
        numbers += sm_is_number_cell(kind);
        texts += kind == SM_CELL_TEXT;
    }
    /* Without separators, words among numbers are more likely the program's own output. */
    return numbers > 0 && texts <= (separator.size > 0 ? numbers : 0);
}

/* Names are not quoted, so where ":" is the separator, SYS:thread-time has fallen apart. */
static void mend_names(sm_row *names)
{
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        const sm_bytes part = names->items[i];
        sm_bytes *last = kept > 0 ? &names->items[kept - 1] : NULL;
        if (last &&
            (part.size == 0 || sm_bytes_ends(*last, ":") || sm_bytes_ends_nocase(*last, "SYS") ||
             sm_bytes_ends_nocase(*last, "JVM") || sm_bytes_ends_nocase(*last, "PAPI")))
            last->size = (size_t)(part.data - last->data) + part.size;
        else
            names->items[kept++] = part;
    }
    names->count = kept;
}

static bool try_separator(sm_ubench_layout *layout, sm_bytes separator, sm_bytes header,
                          sm_bytes line, sm_row *names)
{
    if (separator.size > sizeof layout->separator)
        return false;
    memcpy(layout->separator, separator.data, separator.size);
    layout->separator_size = separator.size;
    layout->ends.count = 0;
    sm_row_split(names, header.size > 0 ? header : line, separator);
    if (header.size > 0 && sm_bytes_is(separator, ":"))
        mend_names(names);
    layout->width = names->count;
    for (size_t i = 0; header.size > 0 && i < names->count; i++) {
        if (sm_is_number_cell(sm_cell_kind_of(names->items[i])))
            return false;
        if (separator.size == 0)
            SM_PUSH(&layout->ends,
                    (size_t)(names->items[i].data - header.data) + names->items[i].size);
    }
    sm_row row = {0};
    const bool fits =
        (names->count > 1 || separator.size == 0) && sm_ubench_split(layout, line, &row);
    SM_RELEASE(&row);
    return fits;
}

/* What stands between the first two numbers. */
static sm_bytes separator_in(sm_bytes line)
{
    int64_t first;
    line = sm_bytes_trim_start(line);
    sm_take_int(&line, &first);
    size_t size = 0;
    while (size < line.size && !sm_is_digit(line.data[size]) && line.data[size] != '-')
        size++;
    return sm_bytes_trim(sm_bytes_head(line, size));
}

bool sm_ubench_find_layout(sm_ubench_layout *layout, sm_bytes header, sm_bytes line, sm_row *names)
{
    const sm_bytes usual = sm_usual_separator(header.size > 0 ? header : line);
    const sm_bytes other = separator_in(line);
    return (usual.size > 0 && try_separator(layout, usual, header, line, names)) ||
           (other.size > 0 && !sm_bytes_is(other, ".") &&
            try_separator(layout, other, header, line, names)) ||
           try_separator(layout, SM_BYTES(""), header, line, names);
}
