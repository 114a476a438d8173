/* Interned strings with dense ids. Empty when zeroed. Id 0 is always the empty string. */
#ifndef SM_BASE_INTERN_H
#define SM_BASE_INTERN_H

#include "base/arena.h"
#include "base/index.h"

typedef struct sm_strings {
    SM_ARRAY(sm_bytes) texts; /* the string with id n is at n - 1 */
    sm_index index;
    sm_arena arena;
} sm_strings;

uint32_t sm_intern(sm_strings *strings, sm_bytes text);
/* The id of `text`, or SM_NONE if it was never interned. */
uint32_t sm_strings_find(const sm_strings *strings, sm_bytes text);
/* For each id, its place in bytewise order. The caller frees it. */
uint32_t *sm_strings_ranks(const sm_strings *strings);
void sm_strings_free(sm_strings *strings);

/* Ids run from 0 to one less than this. */
static inline uint32_t sm_strings_count(const sm_strings *strings)
{
    return (uint32_t)strings->texts.count + 1;
}

/* The text is followed by a NUL, and lasts as long as the table. */
static inline sm_bytes sm_string(const sm_strings *strings, uint32_t id)
{
    return id == 0 ? SM_BYTES("") : strings->texts.items[id - 1];
}

#endif
