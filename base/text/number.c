#include "base/text/number.h"

#include <math.h>
#include <stdlib.h>

static bool take_digits(sm_bytes *text, int64_t *value)
{
    int64_t result = 0;
    size_t at = 0;
    for (; at < text->size && sm_is_digit(text->data[at]); at++) {
        if (__builtin_mul_overflow(result, 10, &result) ||
            __builtin_add_overflow(result, text->data[at] - '0', &result))
            return false;
    }
    if (at == 0)
        return false;
    *text = sm_bytes_from(*text, at);
    *value = result;
    return true;
}

bool sm_take_int(sm_bytes *text, int64_t *value)
{
    sm_bytes rest = *text;
    const bool negative = sm_bytes_skip(&rest, "-");
    if (!take_digits(&rest, value))
        return false;
    if (negative)
        *value = -*value;
    *text = rest;
    return true;
}

bool sm_take_hex(sm_bytes *text, uint64_t *value)
{
    uint64_t result = 0;
    size_t at = 0;
    for (; at < text->size && sm_is_hex_digit(text->data[at]); at++) {
        const char c = text->data[at];
        if (result >> 60 != 0)
            return false;
        result = result << 4 | (uint64_t)(sm_is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
    }
    if (at == 0)
        return false;
    *text = sm_bytes_from(*text, at);
    *value = result;
    return true;
}

/* Takes the mark and digits of a fraction, if one is next, and gives it times `unit`. */
static int64_t take_fraction(sm_bytes *text, int64_t unit)
{
    if (text->size < 2 || (text->data[0] != '.' && text->data[0] != ',') ||
        !sm_is_digit(text->data[1]))
        return 0;
    int64_t digits = 0;
    int64_t divisor = 1;
    size_t at = 1;
    for (; at < text->size && sm_is_digit(text->data[at]); at++) {
        if (at <= 18) {
            digits = digits * 10 + (text->data[at] - '0');
            divisor *= 10;
        }
    }
    *text = sm_bytes_from(*text, at);
    int64_t product;
    if (!__builtin_mul_overflow(digits, unit, &product) && product < INT64_MAX / 2)
        return (product + divisor / 2) / divisor;
    return llroundl((long double)digits * (long double)unit / (long double)divisor);
}

bool sm_take_scaled(sm_bytes *text, int64_t unit, int64_t *value)
{
    sm_bytes rest = *text;
    int64_t result;
    if (!take_digits(&rest, &result) || __builtin_mul_overflow(result, unit, &result) ||
        !sm_add_checked(&result, take_fraction(&rest, unit)))
        return false;
    *text = rest;
    *value = result;
    return true;
}

bool sm_parse_int(sm_bytes text, int64_t *value)
{
    return sm_take_int(&text, value) && text.size == 0;
}

bool sm_parse_double(sm_bytes text, double *value)
{
    char copy[64];
    if (text.size == 0 || text.size >= sizeof copy)
        return false;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    /* strtod would also take blanks, hexadecimal, "inf" and "nan". The locale is always "C". */
    if (strspn(copy, "0123456789+-.eE") != text.size)
        return false;
    char *end;
    *value = strtod(copy, &end);
    return end == copy + text.size && isfinite(*value);
}

bool sm_parse_size(sm_bytes text, int64_t *value)
{
    static const char *const suffixes[] = {"K", "M", "G", "T"};
    int64_t unit = 1;
    if (!sm_bytes_drop(&text, "iB"))
        sm_bytes_drop(&text, "B");
    for (size_t i = 0; i < SM_COUNT_OF(suffixes) && unit == 1; i++) {
        if (sm_bytes_ends_nocase(text, suffixes[i])) {
            unit = INT64_C(1) << (10 * (i + 1));
            text.size--;
        }
    }
    /* A comma here is more likely a thousands separator than a decimal mark. */
    return sm_bytes_find_char(text, ',') == SM_NOT_FOUND && sm_take_scaled(&text, unit, value) &&
           text.size == 0;
}

int64_t sm_power_of_ten(int exponent)
{
    int64_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}
