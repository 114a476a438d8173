#include "readers/gc/unified/decorators.h"

#include "base/text/words.h"
#include "readers/gc/fields.h"

enum { USUAL_STAMP = 48, FIELD_MAX = 128, FIELDS_MAX = 12, SECONDS_AT = 17, ZONE_AT = 23 };

/* No JVM has been up for 30 years, so a larger count of milliseconds is a date. */
#define LONGEST_UPTIME (SM_DAY * 365 * 30)

/* "05.123", from a text that is long enough. */
static bool take_seconds(sm_bytes *text, int64_t *nanos)
{
    static const size_t places[] = {0, 1, 3, 4, 5};
    int64_t millis = 0;
    for (size_t i = 0; i < SM_COUNT_OF(places); i++) {
        if (!sm_is_digit(text->data[places[i]]))
            return false;
        millis = millis * 10 + (text->data[places[i]] - '0');
    }
    *nanos = millis * SM_MILLISECOND;
    *text = sm_bytes_from(*text, ZONE_AT - SECONDS_AT);
    return true;
}

/* "2026-01-31T12:00:05.123+0000". Within a minute, only the seconds need reading. */
static bool read_date(sm_gc_decorators *state, sm_bytes field, sm_gc_stamp *stamp)
{
    int64_t seconds;
    sm_bytes rest = sm_bytes_from(field, SECONDS_AT);
    const bool is_usual = field.size == SM_GC_DATE_SIZE && take_seconds(&rest, &seconds);
    if (is_usual && memcmp(field.data, state->minute_text, SECONDS_AT) == 0 &&
        memcmp(rest.data, state->minute_text + ZONE_AT, SM_GC_DATE_SIZE - ZONE_AT) == 0) {
        stamp->date = state->minute + seconds;
        stamp->is_zoned = true;
        return true;
    }
    rest = field;
    int64_t date;
    if (field.size < ZONE_AT || field.data[10] != 'T' ||
        !sm_take_date(&rest, &date, &stamp->is_zoned) || rest.size > 0)
        return false;
    stamp->date = date;
    if (is_usual && stamp->is_zoned) {
        memcpy(state->minute_text, field.data, SM_GC_DATE_SIZE);
        state->minute = date - seconds;
    }
    return true;
}

/* "812.345s" */
static inline bool read_usual_uptime(sm_bytes field, sm_gc_stamp *stamp)
{
    enum { TAIL = sizeof ".345s" - 1, WHOLE_MAX = 9 };
    if (field.size <= TAIL || field.size > TAIL + WHOLE_MAX || field.data[field.size - TAIL] != '.')
        return false;
    int64_t millis = 0;
    for (size_t at = 0; at < field.size - 1; at += 1 + (at + 1 == field.size - TAIL)) {
        if (!sm_is_digit(field.data[at]))
            return false;
        millis = millis * 10 + (field.data[at] - '0');
    }
    stamp->uptime = millis * SM_MILLISECOND;
    return true;
}

static bool read_time(sm_gc_decorators *state, sm_bytes field, sm_gc_stamp *stamp)
{
    if (!sm_bytes_ends(field, "s"))
        return read_date(state, field, stamp);
    if (read_usual_uptime(field, stamp))
        return true;
    int64_t value;
    const bool is_nanos = sm_bytes_drop(&field, "ns"),
               is_millis = !is_nanos && sm_bytes_drop(&field, "ms");
    if (!(is_nanos || is_millis ? sm_take_scaled(&field, is_nanos ? 1 : SM_MILLISECOND, &value)
                                : sm_gc_take_duration(&field, &value)) ||
        field.size > 0)
        return false;
    if (is_millis && value > LONGEST_UPTIME) {
        stamp->date = value;
        stamp->is_zoned = true;
    } else if (!is_nanos || stamp->ticks != SM_UNKNOWN) {
        stamp->uptime = value;
    } else {
        stamp->ticks = value;
    }
    return true;
}

/* Takes "[text  ]". */
static inline bool take_field(sm_bytes *line, sm_bytes *field)
{
    if (line->size < 2 || line->data[0] != '[')
        return false;
    const char *reach = line->data + (line->size < FIELD_MAX ? line->size : FIELD_MAX);
    const char *end = sm_find_byte(line->data + 1, reach, ']');
    if (end == reach)
        return false;
    *field = (sm_bytes){line->data + 1, (size_t)(end - line->data) - 1};
    *line = (sm_bytes){end + 1, line->size - field->size - 2};
    return true;
}

bool sm_gc_take_new_stamp(sm_gc_decorators *state, sm_bytes *line)
{
    state->stamp = SM_GC_NO_STAMP;
    const char *start = line->data;
    sm_bytes rest = *line, field;
    while (rest.size > 1 && sm_is_digit(rest.data[1]) && take_field(&rest, &field)) {
        while (sm_bytes_drop(&field, " ")) {
        }
        if (!read_time(state, field, &state->stamp))
            break;
        *line = rest;
    }
    const size_t size = (size_t)(line->data - start);
    state->stamp_size = size <= sizeof state->stamp_text ? size : 0;
    /* A copy of fixed size is a few instructions. */
    if (size <= USUAL_STAMP && size + line->size >= USUAL_STAMP)
        memcpy(state->stamp_text, start, USUAL_STAMP);
    else
        memcpy(state->stamp_text, start, state->stamp_size);
    return size > 0;
}

/* Whether a field is `word`, padded or not. */
static inline bool field_is(sm_bytes field, const char *word)
{
    return sm_bytes_skip(&field, word) && (field.size == 0 || field.data[0] == ' ');
}

static inline sm_gc_tags read_tags(sm_bytes field)
{
    if (field_is(field, "gc"))
        return SM_GC_TAGS_GC;
    if (sm_bytes_skip(&field, "gc,"))
        return field_is(field, "phases") ? SM_GC_TAGS_PHASES : SM_GC_TAGS_RELATED;
    return sm_bytes_starts(field, "safepoint") ? SM_GC_TAGS_RELATED : SM_GC_TAGS_UNKNOWN;
}

bool sm_gc_take_labels(sm_gc_decorators *decorators, bool has_stamp, sm_bytes *line)
{
    sm_bytes rest = *line, field;
    bool has_level = false;
    decorators->is_verbose = false;
    decorators->tags = SM_GC_TAGS_UNKNOWN;
    for (int count = 0; count < FIELDS_MAX; count++) {
        if (!take_field(&rest, &field))
            break;
        if (has_level) {
            decorators->tags = read_tags(field);
            decorators->tags =
                decorators->tags == SM_GC_TAGS_UNKNOWN ? SM_GC_TAGS_FOREIGN : decorators->tags;
        } else if ((decorators->tags = read_tags(field)) == SM_GC_TAGS_UNKNOWN) {
            decorators->is_verbose = field_is(field, "debug") || field_is(field, "trace");
            has_level = decorators->is_verbose || field_is(field, "info") ||
                        field_is(field, "warning") || field_is(field, "error");
        }
    }
    if (!(rest.size == 0 || sm_bytes_skip(&rest, " ")) ||
        !(has_stamp || has_level || decorators->tags != SM_GC_TAGS_UNKNOWN)) {
        decorators->stamp_size = 0;
        return false;
    }
    *line = rest;
    return true;
}

bool sm_gc_find_decorators(sm_gc_decorators *decorators, sm_bytes *line)
{
    enum { BRACKETS_TRIED = 16 };
    sm_bytes rest = *line;
    for (int i = 0; i < BRACKETS_TRIED && rest.size > 0; i++) {
        rest = sm_bytes_from(rest, sm_bytes_find_char(rest, '['));
        sm_bytes after = rest;
        if (after.size > 0 &&
            sm_gc_take_labels(decorators, sm_gc_take_stamp(decorators, &after), &after)) {
            *line = after;
            return true;
        }
        rest = sm_bytes_from(rest, 1);
    }
    return false;
}
