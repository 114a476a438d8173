#include "agent/id_map.h"

#include <stdlib.h>

#include "agent/system.h"

static size_t home_of(const sm_idmap *map, uintptr_t id)
{
    return (size_t)(id * SM_SCRAMBLER >> 32) & (map->capacity - 1);
}

/* The entry that holds `id`, or the empty one where it would go. */
static sm_idmap_entry *probe(const sm_idmap *map, uintptr_t id)
{
    size_t at = home_of(map, id);
    while (map->entries[at].id != 0 && map->entries[at].id != id)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static bool grow(sm_idmap *map)
{
    sm_idmap larger = {.capacity = map->capacity ? map->capacity * 2 : 256, .count = map->count};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].id != 0)
            *probe(&larger, map->entries[i].id) = map->entries[i];
    }
    free(map->entries);
    *map = larger;
    return true;
}

void *sm_idmap_get(const sm_idmap *map, uintptr_t id)
{
    return map->capacity ? probe(map, id)->value : NULL;
}

bool sm_idmap_put(sm_idmap *map, uintptr_t id, void *value)
{
    if (map->count * 4 >= map->capacity * 3 && !grow(map))
        return false;
    sm_idmap_entry *entry = probe(map, id);
    map->count += entry->id == 0;
    *entry = (sm_idmap_entry){id, value};
    return true;
}

void *sm_idmap_remove(sm_idmap *map, uintptr_t id)
{
    sm_idmap_entry *entry = map->capacity ? probe(map, id) : NULL;
    if (!entry || entry->id == 0)
        return NULL;
    void *value = entry->value;
    /* Later entries move into the hole unless that would put them before their home. */
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].id != 0; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].id)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole] = (sm_idmap_entry){0};
    map->count--;
    return value;
}

void sm_idmap_free(sm_idmap *map)
{
    free(map->entries);
    *map = (sm_idmap){0};
}
