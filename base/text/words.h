/* Looking at eight bytes at a time, for texts so short that a call would cost more than it saves.
 */
#ifndef SM_BASE_TEXT_WORDS_H
#define SM_BASE_TEXT_WORDS_H

#include "base/text/bytes.h"

enum { SM_WORD_SIZE = 8 };
#define SM_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (uint8_t)(value))

/* The first byte is the lowest. */
static inline uint64_t sm_load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

static inline void sm_store_word(char *at, uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    memcpy(at, &word, sizeof word);
}

/* Marks the first byte that is below `bound`, and none before it. */
static inline uint64_t sm_mark_below(uint64_t word, uint8_t bound)
{
    return (word - SM_EACH_BYTE(bound)) & ~word & SM_EACH_BYTE(0x80);
}

/* The index of the first byte that is not zero. There must be one. */
static inline size_t sm_first_marked(uint64_t marks)
{
    return (size_t)__builtin_ctzll(marks) / 8;
}

/* The first byte that is less than `spread` from `c` when the two are XORed, or else `end`. */
static inline const char *sm_find_near(const char *at, const char *end, char c, uint8_t spread)
{
    for (; end - at >= SM_WORD_SIZE; at += SM_WORD_SIZE) {
        const uint64_t marks = sm_mark_below(sm_load_word(at) ^ SM_EACH_BYTE(c), spread);
        if (marks != 0)
            return at + sm_first_marked(marks);
    }
    while (at < end && (uint8_t)(*at ^ c) >= spread)
        at++;
    return at;
}

static inline const char *sm_find_byte(const char *at, const char *end, char c)
{
    return sm_find_near(at, end, c, 1);
}

static inline const char *sm_find_digit(const char *at, const char *end)
{
    return sm_find_near(at, end, '0', 10);
}

/* Bit n is the top bit of byte n. */
static inline unsigned sm_top_bits(uint64_t word)
{
    return (unsigned)((word & SM_EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56);
}

/* Where varints end, among bytes whose top bits are `more`. The bits stop before one that has more
 * than eight bytes, because formats differ in how that ends. */
static inline uint64_t sm_varint_ends(uint64_t more)
{
    uint64_t long_runs = more & more >> 1;
    long_runs &= long_runs >> 2;
    long_runs &= long_runs >> 4;
    return ~more & ~long_runs & (long_runs - 1);
}

#endif
