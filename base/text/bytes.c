#include "base/text/bytes.h"

#include "base/os/system.h"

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
    enum { SHORT = 256 };
    if (text.size == 0)
        return SM_NOT_FOUND;
    const size_t size = strlen(needle);
    const char *at = text.data, *end = text.data + text.size;
    /* memmem first builds a table, which takes longer than searching a name or a line. */
    if (text.size > SHORT || size == 0) {
        at = memmem(at, text.size, needle, size);
    } else {
        while ((at = memchr(at, needle[0], (size_t)(end - at))) != NULL &&
               ((size_t)(end - at) < size || memcmp(at, needle, size) != 0))
            at++;
    }
    return index_of(text, at);
}

size_t sm_bytes_find_char(sm_bytes text, char c)
{
    return text.size > 0 ? index_of(text, memchr(text.data, c, text.size)) : SM_NOT_FOUND;
}

size_t sm_bytes_find_last(sm_bytes text, char c)
{
    return text.size > 0 ? index_of(text, sm_last_byte(text.data, c, text.size)) : SM_NOT_FOUND;
}

bool sm_bytes_contains(sm_bytes text, const char *needle)
{
    return sm_bytes_find(text, needle) != SM_NOT_FOUND;
}

bool sm_bytes_contains_any(sm_bytes text, const char *const *needles)
{
    while (*needles && !sm_bytes_contains(text, *needles))
        needles++;
    return *needles != NULL;
}

sm_bytes sm_path_folder(sm_bytes path)
{
    return sm_bytes_head(path, sm_bytes_find_last(path, '/') + 1);
}

sm_bytes sm_path_name(sm_bytes path)
{
    return sm_bytes_from(path, sm_path_folder(path).size);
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

/* It looks a stretch at a time, lest a text with only CRs be searched to its end for each line. */
static size_t line_length(sm_bytes text)
{
    enum { STRETCH = 512 };
    for (size_t at = 0; at < text.size; at += STRETCH) {
        const sm_bytes stretch = sm_bytes_head(sm_bytes_from(text, at), STRETCH);
        const size_t lf = sm_bytes_find_char(stretch, '\n');
        const size_t cr = sm_bytes_find_char(sm_bytes_head(stretch, lf), '\r');
        if (lf != SM_NOT_FOUND || cr != SM_NOT_FOUND)
            return at + (cr < lf ? cr : lf);
    }
    return text.size;
}

bool sm_bytes_take_line(sm_bytes *text, sm_bytes *line)
{
    if (text->size == 0)
        return false;
    const size_t size = line_length(*text);
    *line = sm_bytes_head(*text, size);
    *text = sm_bytes_from(*text, size);
    sm_bytes_skip(text, "\r");
    sm_bytes_skip(text, "\n");
    return true;
}
