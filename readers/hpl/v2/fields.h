/* Takes the fields of one record. schema/hpl.h has the encoding. */
#ifndef SM_READERS_HPL_V2_FIELDS_H
#define SM_READERS_HPL_V2_FIELDS_H

#include "base/error.h"
#include "schema/hpl.h"

/* After a fault every field reads 0, so a caller takes them all and then checks once. */
typedef struct sm_hpl_fields {
    sm_bytes rest;
    const char *fault; /* the first thing that was wrong, or NULL */
} sm_hpl_fields;

static inline void sm_hpl_fault(sm_hpl_fields *fields, const char *fault)
{
    if (!fields->fault)
        fields->fault = fault;
    fields->rest.size = 0;
}

/* Nine bytes at most, so it is never negative. */
static inline int64_t sm_hpl_number(sm_hpl_fields *fields)
{
    uint64_t value = 0;
    for (size_t i = 0; i < fields->rest.size && i < 9; i++) {
        const unsigned char byte = (unsigned char)fields->rest.data[i];
        value |= (uint64_t)(byte & 0x7F) << 7 * i;
        if (byte < 0x80) {
            fields->rest = sm_bytes_from(fields->rest, i + 1);
            return (int64_t)value;
        }
    }
    if (fields->rest.size > 0)
        sm_hpl_fault(fields, "a number has no end");
    return 0;
}

static inline int64_t sm_hpl_signed(sm_hpl_fields *fields)
{
    const int64_t number = sm_hpl_number(fields);
    return number % 2 == 0 ? number / 2 : -(number / 2) - 1;
}

static inline sm_bytes sm_hpl_string(sm_hpl_fields *fields)
{
    const size_t size = (size_t)sm_hpl_number(fields);
    if (size > fields->rest.size || size > SM_HPL_STRING_MAX)
        sm_hpl_fault(fields, "a string is too long");
    const sm_bytes text = sm_bytes_head(fields->rest, size);
    fields->rest = sm_bytes_from(fields->rest, size);
    return text;
}

#endif
