#include "readers/text/prefix.h"

#include "base/text/utf8.h"
#include "base/times.h"

enum { FIELD_MAX = 256 };

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static bool is_of_name(char c)
{
    return is_letter(c) || sm_is_digit(c) || c == '_' || c == '-' || c == '.' || c == '/' ||
           c == '@';
}

/* As in "2026/01/31/[$LATEST]0a1b". */
static bool is_of_stream(char c)
{
    return is_of_name(c) || c == '[' || c == '$' || c == ']';
}

static bool is_of_time(char c)
{
    return sm_is_digit(c) || c == ':' || c == '.';
}

static bool is_space(char c)
{
    return c == ' ';
}

static inline sm_bytes take_while(sm_bytes *text, bool (*fits)(char c))
{
    size_t size = 0;
    while (size < text->size && size < FIELD_MAX && fits(text->data[size]))
        size++;
    const sm_bytes taken = sm_bytes_head(*text, size);
    *text = sm_bytes_from(*text, size);
    return taken;
}

static bool take_date(sm_entry *entry)
{
    bool is_zoned;
    sm_bytes_skip(&entry->text, SM_UTF8_MARK); /* gh keeps that of each step's log */
    return entry->text.size > 4 && entry->text.data[4] == '-' &&
           sm_take_date(&entry->text, &entry->time, &is_zoned) && is_zoned;
}

static bool take_stream_and_tag(sm_entry *entry)
{
    entry->is_stderr = sm_bytes_skip(&entry->text, "stderr ");
    if (!entry->is_stderr && !sm_bytes_skip(&entry->text, "stdout "))
        return false;
    entry->is_partial = sm_bytes_skip(&entry->text, "P");
    return entry->is_partial || sm_bytes_skip(&entry->text, "F");
}

static bool take_stream_name(sm_bytes *text)
{
    const sm_bytes name = take_while(text, is_of_stream);
    return sm_bytes_find_char(name, '/') != SM_NOT_FOUND || sm_bytes_starts(name, "i-");
}

/* A line of perf script also starts with a name, but a number follows that. */
static bool take_pod(sm_bytes *text)
{
    const sm_bytes name = take_while(text, is_of_name);
    return sm_bytes_find_char(name, '-') != SM_NOT_FOUND && is_letter(name.data[0]) &&
           text->size > 1 && is_letter(text->data[1]);
}

static bool take_field(char kind, sm_entry *entry)
{
    sm_bytes *text = &entry->text;
    switch (kind) {
    case 'd':
        return take_date(entry);
    case 'z':
        return take_date(entry) && text->data[-1] == 'Z';
    case 't':
        return sm_bytes_find_char(take_while(text, is_of_time), ':') == 2;
    case 'n':
        return take_while(text, sm_is_digit).size > 0;
    case 's':
        return take_while(text, is_space).size > 0;
    case 'w':
        return take_while(text, is_of_name).size > 0;
    case 'f':
        return take_stream_name(text);
    case 'k':
        return take_pod(text);
    case 'c':
        *text = sm_bytes_from(*text, sm_bytes_find_char(*text, '\t'));
        return true;
    default:
        return take_stream_and_tag(entry);
    }
}

bool sm_take_prefix(const char *pattern, sm_entry *entry)
{
    sm_entry rest = *entry;
    for (; *pattern; pattern++) {
        if (*pattern == '%') {
            if (!take_field(*++pattern, &rest))
                return false;
        } else if (rest.text.size > 0 && rest.text.data[0] == *pattern) {
            rest.text = sm_bytes_from(rest.text, 1);
        } else if (rest.text.size > 0 || strcmp(pattern, " ") != 0) {
            return false;
        }
    }
    *entry = rest;
    return true;
}

/* Every pattern starts with a bracket or a name's character, or has a tab after its first field. */
bool sm_may_have_prefix(sm_bytes text)
{
    if (text.size == 0 || sm_is_blank(text.data[0]))
        return false;
    sm_entry trial = {.text = text};
    if (text.data[0] == '[' || sm_bytes_find_char(text, '\t') != SM_NOT_FOUND)
        return true;
    if (take_while(&trial.text, is_of_name).size == 0)
        return false;
    /* A date without a zone starts most lines of an application's. */
    const bool is_day = text.size - trial.text.size == sizeof "2026-01-31" - 1 &&
                        sm_is_digit(text.data[0]) && text.data[4] == '-';
    trial.text = text;
    return !is_day || take_date(&trial);
}
