/* Making text from an input safe to pass on. */
#ifndef SM_BASE_TEXT_UTF8_H
#define SM_BASE_TEXT_UTF8_H

#include "base/text/buffer.h"

#define SM_REPLACEMENT_CHARACTER 0xFFFDu
#define SM_UTF8_MARK "\xEF\xBB\xBF" /* the byte order mark */

/* Takes one character off `text`, which must not be empty. A byte that starts no valid
 * character is taken alone, as SM_REPLACEMENT_CHARACTER. */
uint32_t sm_utf8_take(sm_bytes *text);
void sm_utf8_add(sm_buffer *out, uint32_t character);

/* Whether it is ASCII with no control character, which most names are. */
static inline bool sm_is_printable_ascii(sm_bytes text)
{
    bool is_printable = true;
    for (size_t i = 0; i < text.size; i++)
        is_printable &= (unsigned char)(text.data[i] - ' ') < 0x7F - ' ';
    return is_printable;
}

bool sm_utf8_is_valid(sm_bytes text);
/* The number of characters. */
size_t sm_utf8_length(sm_bytes text);
/* The first `characters` characters, or all if there are fewer. */
sm_bytes sm_utf8_head(sm_bytes text, size_t characters);

/* Adds `text` as valid UTF-8. The JVM's modified forms (NUL as C0 80, surrogate pairs) are
 * decoded, and every other bad byte becomes U+FFFD. */
void sm_utf8_add_valid(sm_buffer *out, sm_bytes text);

/* Adds `text` as valid UTF-8 that XML allows and that cannot steer a terminal: control characters
 * become their Unicode pictures, and those without one U+FFFD. */
void sm_utf8_add_printable(sm_buffer *out, sm_bytes text);

/* A line as a person saw it in a terminal or on a web page. Colour codes, and zero bytes and a byte
 * order mark at its start, are dropped. No-break spaces become spaces unless they group digits.
 * The result is part of `line`, or lasts until `room` next changes. */
sm_bytes sm_utf8_as_seen(sm_buffer *room, sm_bytes line);

#endif
