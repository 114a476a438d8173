/* Reading JFR's primitive values. Past its end a cursor gives zeros and remembers that it failed,
 * so callers check once for each record. */
#ifndef SM_READERS_JFR_FORMAT_CURSOR_H
#define SM_READERS_JFR_FORMAT_CURSOR_H

#include "base/text/buffer.h"
#include "base/text/words.h"

typedef struct sm_jfr_cursor {
    const char *at, *end;
    bool has_failed;
} sm_jfr_cursor;

enum { SM_JFR_VARINT_MAX = 9 };
#define SM_JFR_MORE_BITS UINT64_C(0x8080808080808080)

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
__attribute__((always_inline)) static inline uint64_t sm_jfr_varint(sm_jfr_cursor *cursor)
{
    const unsigned char *at = (const unsigned char *)cursor->at;
    const size_t left = sm_jfr_left(cursor);
    /* Lengths vary at random, so the usual case has no branch that depends on one. */
    uint64_t word = left >= 8 ? sm_load_word(cursor->at) : SM_JFR_MORE_BITS;
    const uint64_t ends = ~word & SM_JFR_MORE_BITS;
    if (ends != 0) {
        cursor->at += (unsigned)__builtin_ctzll(ends) / 8 + 1;
        word &= (ends ^ (ends - 1)) & ~SM_JFR_MORE_BITS;
        word = (word & UINT64_C(0x007F007F007F007F)) | (word & UINT64_C(0x7F007F007F007F00)) >> 1;
        word = (word & UINT64_C(0x00003FFF00003FFF)) | (word & UINT64_C(0x3FFF00003FFF0000)) >> 2;
        return (word & 0x0FFFFFFF) | (word >> 32) << 28;
    }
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

/* The size of the next `count` varints, and their bytes padded with zeros. 0 unless they are short
 * and far enough from the end. */
static inline size_t sm_jfr_peek_varints(const sm_jfr_cursor *cursor, uint32_t count,
                                         uint64_t bytes[2])
{
    if (sm_jfr_left(cursor) < 16 || count > 16)
        return 0;
    const uint64_t low = sm_load_word(cursor->at);
    const uint64_t high = sm_load_word(cursor->at + 8);
    uint64_t ends = sm_varint_ends(sm_top_bits(low) | sm_top_bits(high) << 8) & 0xFFFF;
    while (count-- > 1)
        ends &= ends - 1;
    if (ends == 0)
        return 0;
    const unsigned last = (unsigned)__builtin_ctzll(ends);
    const uint64_t through_last = UINT64_MAX >> (56 - last % 8 * 8);
    const uint64_t is_long = -(uint64_t)(last / 8); /* a mask, as a branch would be mispredicted */
    bytes[0] = low & (through_last | is_long);
    bytes[1] = high & through_last & is_long;
    return last + 1;
}

/* The number of items that follow, each of which takes at least a byte. */
static inline size_t sm_jfr_count(sm_jfr_cursor *cursor)
{
    const uint64_t count = sm_jfr_varint(cursor);
    return count <= sm_jfr_left(cursor) ? count : sm_jfr_fail(cursor);
}

/* A big-endian number of at most 8 bytes. */
static inline uint64_t sm_jfr_fixed(sm_jfr_cursor *cursor, size_t size)
{
    if (size > sm_jfr_left(cursor))
        return sm_jfr_fail(cursor);
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | (unsigned char)*cursor->at++;
    return value;
}

void sm_jfr_skip_varints(sm_jfr_cursor *cursor, uint64_t count);
/* Takes a string and adds it to `text`, unless that is NULL. True if the string is in the pool of
 * java.lang.String instead, under `*key`. */
bool sm_jfr_string(sm_jfr_cursor *cursor, sm_buffer *text, uint64_t *key);

#endif
