#include "base/bytes.h"

#include <strings.h>

int sm_bytes_compare(sm_bytes a, sm_bytes b)
{
    const size_t shared = a.size < b.size ? a.size : b.size;
    const int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

bool sm_bytes_is_nocase(sm_bytes text, const char *literal)
{
    return text.size == strlen(literal) && strncasecmp(text.data, literal, text.size) == 0;
}

bool sm_bytes_ends_nocase(sm_bytes text, const char *suffix)
{
    const size_t size = strlen(suffix);
    return text.size >= size && sm_bytes_is_nocase(sm_bytes_from(text, text.size - size), suffix);
}

static size_t index_of(sm_bytes text, const char *found)
{
    return found ? (size_t)(found - text.data) : SM_NOT_FOUND;
}

size_t sm_bytes_find(sm_bytes text, const char *needle)
{
    if (text.size == 0)
        return SM_NOT_FOUND;
    return index_of(text, memmem(text.data, text.size, needle, strlen(needle)));
}

size_t sm_bytes_find_char(sm_bytes text, char c)
{
    return text.size > 0 ? index_of(text, memchr(text.data, c, text.size)) : SM_NOT_FOUND;
}

size_t sm_bytes_find_last(sm_bytes text, char c)
{
    return text.size > 0 ? index_of(text, memrchr(text.data, c, text.size)) : SM_NOT_FOUND;
}

bool sm_bytes_contains(sm_bytes text, const char *needle)
{
    return sm_bytes_find(text, needle) != SM_NOT_FOUND;
}

sm_bytes sm_bytes_trim_start(sm_bytes text)
{
    size_t blanks = 0;
    while (blanks < text.size && sm_is_blank(text.data[blanks]))
        blanks++;
    return sm_bytes_from(text, blanks);
}

sm_bytes sm_bytes_trim_end(sm_bytes text)
{
    while (text.size > 0 && sm_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

sm_bytes sm_bytes_trim(sm_bytes text)
{
    return sm_bytes_trim_end(sm_bytes_trim_start(text));
}

sm_bytes sm_bytes_take_until(sm_bytes *text, char separator)
{
    const sm_bytes taken = sm_bytes_head(*text, sm_bytes_find_char(*text, separator));
    *text = sm_bytes_from(*text, taken.size + 1);
    return taken;
}

sm_bytes sm_bytes_take_word(sm_bytes *text)
{
    const sm_bytes rest = sm_bytes_trim_start(*text);
    size_t size = 0;
    while (size < rest.size && !sm_is_blank(rest.data[size]))
        size++;
    *text = sm_bytes_from(rest, size);
    return sm_bytes_head(rest, size);
}

bool sm_bytes_take_line(sm_bytes *text, sm_bytes *line)
{
    if (text->size == 0)
        return false;
    size_t size = 0;
    while (size < text->size && text->data[size] != '\n' && text->data[size] != '\r')
        size++;
    *line = sm_bytes_head(*text, size);
    *text = sm_bytes_from(*text, size);
    sm_bytes_skip(text, "\r");
    sm_bytes_skip(text, "\n");
    return true;
}
