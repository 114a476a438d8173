/* A map from 64-bit keys to 32-bit ids. Empty when zeroed. Entries stay in the order they came. */
#ifndef SM_BASE_MAP_H
#define SM_BASE_MAP_H

#include "base/index.h"

typedef struct sm_map_entry {
    uint64_t key;
    uint32_t value;
} sm_map_entry;

typedef struct sm_map {
    SM_ARRAY(sm_map_entry) entries;
    sm_index index;
} sm_map;

/* Two ids as one key. */
static inline uint64_t sm_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The key's value, or SM_NONE. */
uint32_t sm_map_get(const sm_map *map, uint64_t key);
/* Where the key's value is kept, holding SM_NONE if the key is new. Lasts until the next key. */
uint32_t *sm_map_at(sm_map *map, uint64_t key);
void sm_map_free(sm_map *map);

#endif
