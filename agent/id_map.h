/* A hash table from non-zero ids to pointers. Unlike base/, it survives running out of memory. */
#ifndef SM_AGENT_ID_MAP_H
#define SM_AGENT_ID_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sm_idmap_entry {
    uintptr_t id; /* 0 in an empty entry */
    void *value;  /* the caller's */
} sm_idmap_entry;

/* Empty when zeroed. */
typedef struct sm_idmap {
    sm_idmap_entry *entries;
    size_t capacity, count;
} sm_idmap;

void *sm_idmap_get(const sm_idmap *map, uintptr_t id);       /* NULL if absent */
bool sm_idmap_put(sm_idmap *map, uintptr_t id, void *value); /* false when out of memory */
void *sm_idmap_remove(sm_idmap *map, uintptr_t id);          /* returns the old value */
void sm_idmap_free(sm_idmap *map);

#endif
