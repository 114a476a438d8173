#include "agent/log/modified_utf8.h"

#include <string.h>

/* The size of the sequence at `at`, which may encode a surrogate; 0 if it is malformed. */
static size_t decode(const unsigned char *at, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t size = *at >= 0xF5 ? 0 : *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : *at >= 0xC0 ? 2 : 0;
    *character = *at & (0x7Fu >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (at[i] & 0x3Fu);
    }
    return *character >= least[size] && *character <= 0x10FFFF ? size : 0;
}

size_t sm_wide_character(const unsigned char *at, char plain[SM_CHARACTER_SIZE])
{
    uint32_t high, low;
    const size_t size = decode(at, &high);
    memset(plain, 0, SM_CHARACTER_SIZE);
    if (high >> 11 != 0xD800 >> 11) {
        memcpy(plain, at, size);
        return size;
    }
    if (size != 3 || high >= 0xDC00 || decode(at + 3, &low) != 3 || low >> 10 != 0xDC00 >> 10)
        return 0;
    const uint32_t whole = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
    plain[0] = (char)(0xF0 | whole >> 18);
    for (int i = 1; i < 4; i++)
        plain[i] = (char)(0x80 | (whole >> (18 - 6 * i) & 0x3F));
    return 6;
}
