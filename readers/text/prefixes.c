#include "readers/text/prefixes.h"

#include "base/times.h"
#include "base/utf8.h"

#include <jansson.h>

enum { PREFIX_MAX = 160, PREFIXES_MAX = 6 };

/* Docker's json-file driver, journalctl -o json, and the exports of log collectors. */
static bool unwrap_json(sm_bytes *line, sm_buffer *scratch)
{
    if (!sm_bytes_starts(*line, "{\"") && !sm_bytes_starts(*line, "{ \""))
        return false;
    json_t *record = json_loadb(line->data, line->size, 0, NULL);
    const json_t *text = json_object_get(record, "log");
    text = text ? text : json_object_get(record, "MESSAGE");
    text = text ? text : json_object_get(record, "message");
    const bool is_wrapped = json_is_string(text);
    if (is_wrapped) {
        scratch->size = 0;
        sm_buffer_add(scratch, (sm_bytes){json_string_value(text), json_string_length(text)});
        *line = sm_bytes_trim_end(sm_buffer_bytes(scratch));
    }
    json_decref(record);
    return is_wrapped;
}

static bool skip_colour(sm_bytes *line)
{
    if (!sm_bytes_starts(*line, "\033["))
        return false;
    const size_t end = sm_bytes_find_char(sm_bytes_head(*line, PREFIX_MAX), 'm');
    if (end != SM_NOT_FOUND)
        *line = sm_bytes_from(*line, end + 1);
    return end != SM_NOT_FOUND;
}

/* "2026-01-31T12:00:00.123456789Z ", and the "stdout F " of a container runtime. The JVM's own
 * dates have a colon after them. */
static bool skip_date(sm_bytes *line)
{
    sm_bytes rest = *line;
    int64_t date;
    bool is_zoned;
    if (!sm_take_date(&rest, &date, &is_zoned) || !is_zoned || !sm_bytes_skip(&rest, " "))
        return false;
    if (sm_bytes_skip(&rest, "stdout ") || sm_bytes_skip(&rest, "stderr "))
        rest = sm_bytes_from(rest, 2);
    *line = rest;
    return true;
}

/* Skips to after `end`, if that comes early and before anything that the JVM would write. */
static bool skip_through(sm_bytes *line, const char *end)
{
    const size_t at = sm_bytes_find(sm_bytes_head(*line, PREFIX_MAX), end);
    const sm_bytes prefix = sm_bytes_head(*line, at);
    if (at == SM_NOT_FOUND || sm_bytes_contains(prefix, "GC(") ||
        sm_bytes_contains(prefix, "[GC") || sm_bytes_contains(prefix, "->") ||
        sm_bytes_contains(prefix, "]["))
        return false;
    *line = sm_bytes_from(*line, at + strlen(end));
    return true;
}

/* "Jan 31 12:00:00 host java[812]: " */
static bool skip_journal(sm_bytes *line)
{
    const size_t at = sm_bytes_find(sm_bytes_head(*line, PREFIX_MAX), "]: ");
    return at != SM_NOT_FOUND && at > 0 && sm_is_digit(line->data[at - 1]) &&
           skip_through(line, "]: ");
}

/* "Jan 31 12:00:00 host java: ", as syslog writes it without a process id. */
static bool skip_syslog(sm_bytes *line)
{
    enum { STAMP_SIZE = sizeof "Jan 31 12:00:00 " - 1 };
    const char *at = line->data;
    if (line->size < STAMP_SIZE || at[3] != ' ' || at[6] != ' ' || at[9] != ':' || at[12] != ':' ||
        at[15] != ' ')
        return false;
    sm_bytes rest = sm_bytes_from(*line, STAMP_SIZE);
    sm_bytes_take_until(&rest, ' ');
    if (!sm_bytes_ends(sm_bytes_take_until(&rest, ' '), ":"))
        return false;
    *line = rest;
    return true;
}

sm_bytes sm_gc_unwrap(sm_bytes line, sm_buffer *scratch)
{
    unwrap_json(&line, scratch);
    for (int i = 0; i < PREFIXES_MAX; i++) {
        const bool has_bar =
            memchr(line.data, '|', line.size < PREFIX_MAX ? line.size : PREFIX_MAX);
        if (!skip_colour(&line) && !skip_date(&line) && !skip_journal(&line) &&
            !skip_syslog(&line) && !sm_gc_skip_build_stamp(&line) &&
            !(has_bar && (skip_through(&line, "| ") || skip_through(&line, "|\033[0m "))) &&
            !(sm_bytes_starts(line, "[pod/") && skip_through(&line, "] ")) &&
            !sm_bytes_skip(&line, SM_UTF8_MARK))
            break;
    }
    return line;
}
