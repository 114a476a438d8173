/* Exact, locale-free number parsing and checked arithmetic.
 *
 * Each sm_take_ function reads from the start of `text`. On success it moves `text` past what it
 * read; on failure, overflow included, it leaves `text` alone. */
#ifndef SM_BASE_TEXT_NUMBER_H
#define SM_BASE_TEXT_NUMBER_H

#include "base/text/bytes.h"

/* Stands for a value that the input does not give. Never 0, and `null` in JSON. */
#define SM_UNKNOWN INT64_MIN

/* Digits with an optional minus sign. */
bool sm_take_int(sm_bytes *text, int64_t *value);
/* Hexadecimal digits, with no "0x". */
bool sm_take_hex(sm_bytes *text, uint64_t *value);
/* An unsigned decimal number times `unit`, rounded to the nearest: "2.5" with unit 1000 is 2500.
 * A point or a comma between digits is the decimal mark. */
bool sm_take_scaled(sm_bytes *text, int64_t unit, int64_t *value);
/* The whole of `text` as an integer. */
bool sm_parse_int(sm_bytes text, int64_t *value);
/* The whole of `text` as a finite number with an optional sign, fraction and exponent. */
bool sm_parse_double(sm_bytes text, double *value);
/* The whole of `text` as an amount with an optional K, M, G or T (powers of 1024). */
bool sm_parse_size(sm_bytes text, int64_t *value);

/* Adds to `*sum`, unless the result would not fit. */
static inline bool sm_add_checked(int64_t *sum, int64_t value)
{
    int64_t result;
    if (__builtin_add_overflow(*sum, value, &result) || result == SM_UNKNOWN)
        return false;
    *sum = result;
    return true;
}

/* The sum, held within the range of known values. For times, which inputs can set to anything. */
static inline int64_t sm_add_clamped(int64_t a, int64_t b)
{
    return sm_add_checked(&a, b) ? a : b > 0 ? INT64_MAX : -INT64_MAX;
}

/* The same where either may be unknown, and then counts for nothing. */
static inline int64_t sm_add_known(int64_t a, int64_t b)
{
    return a == SM_UNKNOWN ? b : b == SM_UNKNOWN ? a : sm_add_clamped(a, b);
}

/* The quotient, rounded to the nearest. */
static inline int64_t sm_divide_rounded(int64_t value, int64_t divisor)
{
    return value / divisor + value % divisor * 2 / divisor;
}

/* `part` as a percentage of `whole`; 0 if the whole is 0. */
static inline double sm_percent(int64_t part, int64_t whole)
{
    return whole != 0 ? 100.0 * (double)part / (double)whole : 0;
}

/* 10 to a power from 0 to 18. */
int64_t sm_power_of_ten(int exponent);

#endif
