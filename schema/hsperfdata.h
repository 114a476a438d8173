/* hsperfdata, version 2: the counters that a JVM keeps in memory that it shares through a file. */
#ifndef SM_SCHEMA_HSPERFDATA_H
#define SM_SCHEMA_HSPERFDATA_H

#include <stdint.h>
#include <string.h>

/* Offsets in the header. */
enum {
    SM_HSPERFDATA_BYTE_ORDER = 4,
    SM_HSPERFDATA_MAJOR = 5,
    SM_HSPERFDATA_FIRST_ENTRY = 24,
    SM_HSPERFDATA_ENTRY_COUNT = 28,
    SM_HSPERFDATA_HEADER_SIZE = 32
};
/* Offsets in an entry, which starts with its length. */
enum {
    SM_HSPERFDATA_NAME = 4,
    SM_HSPERFDATA_VECTOR = 8,
    SM_HSPERFDATA_TYPE = 12,
    SM_HSPERFDATA_UNIT = 14,
    SM_HSPERFDATA_KIND = 15,
    SM_HSPERFDATA_DATA = 16,
    SM_HSPERFDATA_ENTRY_SIZE = 20
};

static inline size_t sm_hsperfdata_number(const char *at)
{
    uint32_t number;
    memcpy(&number, at, sizeof number);
    return number;
}

/* Where the value of a counter is, in the `size` bytes of a JVM of this machine; or NULL. `type` is
 * 'J' for an aligned 64-bit number, and 'B' for a text, of which the first byte is there. */
static inline const char *sm_hsperfdata_find(const char *memory, size_t size, const char *name,
                                             char type)
{
    if (size < SM_HSPERFDATA_HEADER_SIZE)
        return NULL;
    const size_t name_size = strlen(name) + 1, value_size = type == 'J' ? sizeof(int64_t) : 1;
    size_t at = sm_hsperfdata_number(memory + SM_HSPERFDATA_FIRST_ENTRY);
    size_t left = sm_hsperfdata_number(memory + SM_HSPERFDATA_ENTRY_COUNT);
    for (; left > 0 && at <= size - SM_HSPERFDATA_ENTRY_SIZE; left--) {
        const char *entry = memory + at;
        const size_t length = sm_hsperfdata_number(entry);
        const size_t name_at = sm_hsperfdata_number(entry + SM_HSPERFDATA_NAME);
        const size_t value_at = sm_hsperfdata_number(entry + SM_HSPERFDATA_DATA);
        if (length < SM_HSPERFDATA_ENTRY_SIZE || length > size - at)
            break;
        if (entry[SM_HSPERFDATA_TYPE] == type && name_at + name_size <= length &&
            value_at + value_size <= length && (at + value_at) % value_size == 0 &&
            memcmp(entry + name_at, name, name_size) == 0)
            return entry + value_at;
        at += length;
    }
    return NULL;
}

#endif
