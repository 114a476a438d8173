#include "readers/text/unwrap.h"

#include "base/limit.h"
#include "base/text/number.h"
#include "readers/text/json_entry.h"
#include "readers/text/prefix.h"

/* A CI server's timestamps may stand before kubectl's prefix, and that before its timestamps. */
enum { PREFIXES_MAX = 3 };
/* Docker splits lines at this size. */
enum { PART_SIZE = 16 * 1024 };

static const sm_wrapping *remove_json(sm_unwrapper *unwrapper, sm_entry *entry)
{
    sm_bytes line = entry->text;
    const sm_wrapping *row = NULL;
    const bool is_object = sm_bytes_starts(line, "{\"") || sm_bytes_starts(line, "{ \"");
    unwrapper->is_broken =
        is_object && !sm_take_json_entry(&line, &row, entry, &unwrapper->message);
    if (!row)
        return NULL;
    if (row->traits & SM_WRAPPING_KEEPS_LINE_END) {
        /* Collectors that forward these entries drop every line end. */
        const bool has_end = sm_bytes_ends(entry->text, "\n");
        unwrapper->has_line_ends |= has_end;
        entry->is_partial = !has_end && (unwrapper->has_line_ends || entry->text.size >= PART_SIZE);
    }
    return row;
}

/* The size of the "#011" that `text` starts with, or 0. */
static size_t read_escape(sm_bytes text, char *meant)
{
    if (text.size < 4 || !sm_bytes_starts(text, "#0") || text.data[2] < '0' || text.data[2] > '3' ||
        text.data[3] < '0' || text.data[3] > '7')
        return 0;
    *meant = (char)((text.data[2] - '0') * 8 + text.data[3] - '0');
    return 4;
}

static sm_bytes unescape(sm_buffer *room, sm_bytes text)
{
    room->size = 0;
    while (text.size > 0) {
        char next = text.data[0];
        const size_t size = read_escape(text, &next);
        sm_buffer_add_char(room, next);
        text = sm_bytes_from(text, size > 0 ? size : 1);
    }
    return sm_buffer_bytes(room);
}

static const sm_wrapping *remove_prefix(const sm_unwrapper *unwrapper, bool is_outermost,
                                        sm_entry *entry)
{
    if (!sm_may_have_prefix(entry->text))
        return NULL;
    for (const sm_wrapping *row = sm_wrappings; row->prefix; row++) {
        const bool is_usual = row == unwrapper->usual && is_outermost;
        sm_entry inside = *entry;
        if ((row->traits & SM_WRAPPING_IS_VAGUE && !is_usual) ||
            !sm_take_prefix(row->prefix, &inside))
            continue;
        if (row->traits & SM_WRAPPING_IS_DATE && sm_bytes_trim(inside.text).size == 0 &&
            (entry->time != SM_UNKNOWN || unwrapper->is_after_undated))
            return NULL;
        if (entry->time != SM_UNKNOWN)
            inside.time = entry->time;
        *entry = inside;
        return row;
    }
    return NULL;
}

/* A part of a line may start with anything. */
static bool is_part(const sm_unwrapper *unwrapper, const sm_entry *entry)
{
    return entry->is_partial || unwrapper->parts[entry->is_stderr].size > 0;
}

sm_entry sm_unwrap_entry(sm_unwrapper *unwrapper, sm_bytes line)
{
    sm_entry entry = {.text = line, .time = SM_UNKNOWN};
    const sm_wrapping *outermost = remove_json(unwrapper, &entry);
    unsigned traits = 0;
    for (int i = 0; i < PREFIXES_MAX && !(outermost && is_part(unwrapper, &entry)); i++) {
        const sm_wrapping *row = remove_prefix(unwrapper, !outermost, &entry);
        if (!row)
            break;
        outermost = outermost ? outermost : row;
        traits |= row->traits;
    }
    if (traits & SM_WRAPPING_ESCAPES && sm_bytes_contains(entry.text, "#0"))
        entry.text = unescape(&unwrapper->unescaped, entry.text);
    unwrapper->found = outermost;
    unwrapper->is_after_undated = entry.time == SM_UNKNOWN;
    return entry;
}

static void make_ready(sm_unwrapper *unwrapper, sm_bytes text)
{
    sm_bytes_drop(&text, "\n");
    unwrapper->rest = text;
    unwrapper->is_ready = true;
}

void sm_unwrapper_add(sm_unwrapper *unwrapper, const sm_entry *entry)
{
    sm_buffer *start = &unwrapper->parts[entry->is_stderr];
    if (start->size == 0 && !entry->is_partial) {
        make_ready(unwrapper, entry->text);
        return;
    }
    sm_buffer_add(start, entry->text);
    if (entry->is_partial && (int64_t)start->size <= sm_limit_value(SM_LIMIT_LINE))
        return;
    unwrapper->joined.size = 0;
    sm_buffer_add(&unwrapper->joined, sm_buffer_bytes(start));
    start->size = 0;
    make_ready(unwrapper, sm_buffer_bytes(&unwrapper->joined));
}

void sm_unwrap(sm_unwrapper *unwrapper, sm_bytes line)
{
    const sm_entry entry = sm_unwrap_entry(unwrapper, line);
    sm_unwrapper_add(unwrapper, &entry);
}

void sm_unwrap_end(sm_unwrapper *unwrapper)
{
    unwrapper->joined.size = 0;
    for (size_t i = 0; i < SM_COUNT_OF(unwrapper->parts); i++) {
        if (unwrapper->parts[i].size == 0)
            continue;
        sm_buffer_add(&unwrapper->joined, sm_buffer_bytes(&unwrapper->parts[i]));
        sm_buffer_add_char(&unwrapper->joined, '\n');
        unwrapper->parts[i].size = 0;
        make_ready(unwrapper, sm_buffer_bytes(&unwrapper->joined));
    }
}

bool sm_unwrapper_take(sm_unwrapper *unwrapper, sm_bytes *line)
{
    if (!unwrapper->is_ready)
        return false;
    const size_t size = unwrapper->rest.size;
    *line = sm_bytes_take_until(&unwrapper->rest, '\n');
    unwrapper->is_ready = line->size < size;
    sm_bytes_drop(line, "\r");
    return true;
}

void sm_unwrapper_free(sm_unwrapper *unwrapper)
{
    sm_buffer_free(&unwrapper->message);
    sm_buffer_free(&unwrapper->unescaped);
    sm_buffer_free(&unwrapper->joined);
    for (size_t i = 0; i < SM_COUNT_OF(unwrapper->parts); i++)
        sm_buffer_free(&unwrapper->parts[i]);
}
