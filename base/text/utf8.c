#include "base/text/utf8.h"

enum { CONTROL_PICTURES = 0x2400, DELETE_PICTURE = 0x2421 };

static bool is_surrogate(uint32_t character)
{
    return character >= 0xD800 && character <= 0xDFFF;
}

/* The length of the shortest-form sequence that starts `text`, or 0. Surrogates pass. */
static size_t decode(sm_bytes text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    const size_t size = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || text.size < size)
        return 0;
    *character &= 0x7Fu >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3Fu);
    }
    return *character >= least[size] && *character <= 0x10FFFF ? size : 0;
}

uint32_t sm_utf8_take(sm_bytes *text)
{
    uint32_t character;
    const size_t size = decode(*text, &character);
    const bool valid = size > 0 && !is_surrogate(character);
    *text = sm_bytes_from(*text, valid ? size : 1);
    return valid ? character : SM_REPLACEMENT_CHARACTER;
}

void sm_utf8_add(sm_buffer *out, uint32_t character)
{
    if (character < 0x80) {
        sm_buffer_add_char(out, (char)character);
        return;
    }
    const unsigned trailing = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    sm_buffer_add_char(out, (char)(0xFF80u >> trailing | character >> 6 * trailing));
    for (unsigned i = trailing; i-- > 0;)
        sm_buffer_add_char(out, (char)(0x80 | (character >> 6 * i & 0x3F)));
}

bool sm_utf8_is_valid(sm_bytes text)
{
    while (text.size > 0) {
        uint32_t character;
        const size_t size = decode(text, &character);
        if (size == 0 || is_surrogate(character))
            return false;
        text = sm_bytes_from(text, size);
    }
    return true;
}

size_t sm_utf8_length(sm_bytes text)
{
    size_t length = 0;
    for (; text.size > 0; length++)
        sm_utf8_take(&text);
    return length;
}

sm_bytes sm_utf8_head(sm_bytes text, size_t characters)
{
    sm_bytes rest = text;
    for (; characters > 0 && rest.size > 0; characters--)
        sm_utf8_take(&rest);
    return sm_bytes_head(text, text.size - rest.size);
}

static uint32_t take_modified(sm_bytes *text)
{
    uint32_t high, low;
    if (sm_bytes_skip(text, "\xC0\x80"))
        return 0;
    if (decode(*text, &high) != 3 || !is_surrogate(high))
        return sm_utf8_take(text);
    *text = sm_bytes_from(*text, 3);
    if (high >= 0xDC00 || text->size == 0 || decode(*text, &low) != 3 || low < 0xDC00 ||
        low > 0xDFFF)
        return SM_REPLACEMENT_CHARACTER;
    *text = sm_bytes_from(*text, 3);
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

void sm_utf8_add_valid(sm_buffer *out, sm_bytes text)
{
    while (text.size > 0)
        sm_utf8_add(out, take_modified(&text));
}

static uint32_t printable(uint32_t character)
{
    if (character < 0x20)
        return CONTROL_PICTURES + character;
    if (character == 0x7F)
        return DELETE_PICTURE;
    const bool is_control = character >= 0x80 && character <= 0x9F;
    const bool breaks_or_reorders = (character >= 0x2028 && character <= 0x202E) ||
                                    (character >= 0x2066 && character <= 0x2069);
    if (is_control || breaks_or_reorders || character == 0xFFFE || character == 0xFFFF)
        return SM_REPLACEMENT_CHARACTER;
    return character;
}

void sm_utf8_add_printable(sm_buffer *out, sm_bytes text)
{
    while (text.size > 0)
        sm_utf8_add(out, printable(sm_utf8_take(&text)));
}

#define NO_BREAK_SPACE "\xC2\xA0"

/* Whether the no-break space at `at` stands between a digit and exactly three more. */
static bool may_group_digits(sm_bytes line, size_t at)
{
    const sm_bytes rest = sm_bytes_from(line, at + strlen(NO_BREAK_SPACE));
    size_t digits = 0;
    while (digits < rest.size && digits < 4 && sm_is_digit(rest.data[digits]))
        digits++;
    return at > 0 && sm_is_digit(line.data[at - 1]) && digits == 3;
}

/* A web page turns every space into a no-break one, and a spreadsheet only those within numbers. */
static bool has_lost_its_spaces(sm_bytes line)
{
    if (sm_bytes_find_char(line, ' ') != SM_NOT_FOUND)
        return false;
    for (size_t at = 0; at < line.size; at++) {
        if (sm_bytes_starts(sm_bytes_from(line, at), NO_BREAK_SPACE) && !may_group_digits(line, at))
            return true;
    }
    return false;
}

sm_bytes sm_utf8_as_seen(sm_buffer *room, sm_bytes line)
{
    while (line.size > 0 && line.data[0] == '\0')
        line = sm_bytes_from(line, 1);
    sm_bytes_skip(&line, SM_UTF8_MARK);
    if (sm_bytes_find_char(line, '\x1B') == SM_NOT_FOUND &&
        sm_bytes_find_char(line, '\xC2') == SM_NOT_FOUND)
        return line;
    room->size = 0;
    const bool keeps_groups = !has_lost_its_spaces(line);
    for (size_t at = 0, end; at < line.size; at = end) {
        const sm_bytes rest = sm_bytes_from(line, at);
        end = at + 1;
        if (sm_bytes_starts(rest, NO_BREAK_SPACE) &&
            !(keeps_groups && may_group_digits(line, at))) {
            sm_buffer_add_char(room, ' ');
            end++;
        } else if (sm_bytes_starts(rest, "\x1B[")) {
            for (end++; end < line.size && (sm_is_digit(line.data[end]) || line.data[end] == ';');)
                end++;
            end++;
        } else {
            sm_buffer_add_char(room, rest.data[0]);
        }
    }
    return sm_buffer_bytes(room);
}
