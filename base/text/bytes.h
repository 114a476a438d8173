/* A borrowed run of bytes, and the small operations that text readers share. */
#ifndef SM_BASE_TEXT_BYTES_H
#define SM_BASE_TEXT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SM_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SM_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

/* Not ended by a NUL unless its source says so. `data` is not NULL, even when `size` is 0. */
typedef struct sm_bytes {
    const char *data;
    size_t size;
} sm_bytes;

#define SM_BYTES(literal) ((sm_bytes){"" literal, sizeof(literal) - 1})
#define SM_NOT_FOUND SIZE_MAX
/* The two arguments of a "%.*s". */
#define SM_SHOW(bytes) (int)(bytes).size, (bytes).data

static inline sm_bytes sm_bytes_of(const char *text)
{
    return (sm_bytes){text, strlen(text)};
}

/* The first `size` bytes, or all if there are fewer. */
static inline sm_bytes sm_bytes_head(sm_bytes text, size_t size)
{
    return (sm_bytes){text.data, size < text.size ? size : text.size};
}

/* What follows the first `size` bytes; empty if there are fewer. */
static inline sm_bytes sm_bytes_from(sm_bytes text, size_t size)
{
    const size_t skip = size < text.size ? size : text.size;
    return (sm_bytes){text.data + skip, text.size - skip};
}

static inline bool sm_bytes_equal(sm_bytes a, sm_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool sm_bytes_is(sm_bytes text, const char *literal)
{
    return sm_bytes_equal(text, sm_bytes_of(literal));
}

static inline bool sm_bytes_starts(sm_bytes text, const char *prefix)
{
    return sm_bytes_is(sm_bytes_head(text, strlen(prefix)), prefix);
}

static inline bool sm_bytes_ends(sm_bytes text, const char *suffix)
{
    const size_t size = strlen(suffix);
    return text.size >= size && sm_bytes_is(sm_bytes_from(text, text.size - size), suffix);
}

/* Removes `prefix` if `text` starts with it, and says whether it did. */
static inline bool sm_bytes_skip(sm_bytes *text, const char *prefix)
{
    if (!sm_bytes_starts(*text, prefix))
        return false;
    *text = sm_bytes_from(*text, strlen(prefix));
    return true;
}

/* Removes `suffix` if `text` ends with it, and says whether it did. */
static inline bool sm_bytes_drop(sm_bytes *text, const char *suffix)
{
    if (!sm_bytes_ends(*text, suffix))
        return false;
    text->size -= strlen(suffix);
    return true;
}

static inline bool sm_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool sm_is_hex_digit(char c)
{
    return sm_is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

static inline bool sm_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline uint32_t sm_load_be32(const char *at)
{
    const unsigned char *b = (const unsigned char *)at;
    return (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
}

static inline uint64_t sm_load_be64(const char *at)
{
    return (uint64_t)sm_load_be32(at) << 32 | sm_load_be32(at + 4);
}

/* Bytewise order: negative, zero or positive. */
int sm_bytes_compare(sm_bytes a, sm_bytes b);
/* Equality that ignores the case of ASCII letters. */
bool sm_bytes_is_nocase(sm_bytes text, const char *literal);
bool sm_bytes_ends_nocase(sm_bytes text, const char *suffix);

/* These give an index, or SM_NOT_FOUND. */
size_t sm_bytes_find(sm_bytes text, const char *needle);
size_t sm_bytes_find_char(sm_bytes text, char c);
size_t sm_bytes_find_last(sm_bytes text, char c);
bool sm_bytes_contains(sm_bytes text, const char *needle);
/* Whether `text` holds any of `needles`, which end with NULL. */
bool sm_bytes_contains_any(sm_bytes text, const char *const *needles);

/* A path up to and with its last slash, and what follows that. */
sm_bytes sm_path_folder(sm_bytes path);
sm_bytes sm_path_name(sm_bytes path);

sm_bytes sm_bytes_trim(sm_bytes text);
sm_bytes sm_bytes_trim_start(sm_bytes text);
sm_bytes sm_bytes_trim_end(sm_bytes text);

/* Takes what stands before the first `separator` off `text`, and the separator with it.
 * Without a separator it takes everything. */
sm_bytes sm_bytes_take_until(sm_bytes *text, char separator);
/* Takes the next run of non-blank bytes off `text`; empty when none is left. */
sm_bytes sm_bytes_take_word(sm_bytes *text);
/* Takes the next line off `text`, whether LF, CRLF or CR ends it; false when none is left. */
bool sm_bytes_take_line(sm_bytes *text, sm_bytes *line);

#endif
