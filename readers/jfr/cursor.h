/* Reading JFR's primitive values. Past its end a cursor gives zeros and remembers that it failed,
 * so callers check once for each record. */
#ifndef SM_READERS_JFR_CURSOR_H
#define SM_READERS_JFR_CURSOR_H

#include "base/buffer.h"

typedef struct sm_jfr_cursor {
    const char *at, *end;
    bool has_failed;
} sm_jfr_cursor;

enum { SM_JFR_VARINT_MAX = 9 };

static inline sm_jfr_cursor sm_jfr_cursor_on(sm_bytes bytes)
{
    return (sm_jfr_cursor){bytes.data, bytes.data + bytes.size, false};
}

static inline size_t sm_jfr_left(const sm_jfr_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline uint64_t sm_jfr_fail(sm_jfr_cursor *cursor)
{
    cursor->has_failed = true;
    cursor->at = cursor->end;
    return 0;
}

/* Seven bits a byte, low bits first; a ninth byte gives all eight. */
static inline uint64_t sm_jfr_varint(sm_jfr_cursor *cursor)
{
    const unsigned char *at = (const unsigned char *)cursor->at;
    const size_t left = sm_jfr_left(cursor);
    uint64_t value = 0;
    for (size_t i = 0; i < left; i++) {
        const bool is_ninth = i == SM_JFR_VARINT_MAX - 1;
        value |= (uint64_t)(is_ninth ? at[i] : at[i] & 0x7F) << (7 * i);
        if (at[i] < 0x80 || is_ninth) {
            cursor->at += i + 1;
            return value;
        }
    }
    return sm_jfr_fail(cursor);
}

/* The number of items that follow, each of which takes at least a byte. */
static inline size_t sm_jfr_count(sm_jfr_cursor *cursor)
{
    const uint64_t count = sm_jfr_varint(cursor);
    return count <= sm_jfr_left(cursor) ? count : sm_jfr_fail(cursor);
}

/* A big-endian number of at most 8 bytes. */
uint64_t sm_jfr_fixed(sm_jfr_cursor *cursor, size_t size);
void sm_jfr_skip_varints(sm_jfr_cursor *cursor, uint64_t count);
/* Takes a string and adds it to `text`, unless that is NULL. True if the string is in the pool of
 * java.lang.String instead, under `*key`. */
bool sm_jfr_string(sm_jfr_cursor *cursor, sm_buffer *text, uint64_t *key);

#endif
