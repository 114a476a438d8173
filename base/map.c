#include "base/map.h"

static sm_map_entry *find(const sm_map *map, uint64_t key, sm_probe *probe)
{
    *probe = sm_index_probe(&map->index, sm_hash_word(key));
    for (uint32_t id; (id = sm_index_next(&map->index, probe)) != SM_NONE;) {
        if (map->entries.items[id].key == key)
            return &map->entries.items[id];
    }
    return NULL;
}

uint32_t sm_map_get(const sm_map *map, uint64_t key)
{
    sm_probe probe;
    const sm_map_entry *entry = find(map, key, &probe);
    return entry ? entry->value : SM_NONE;
}

uint32_t *sm_map_at(sm_map *map, uint64_t key)
{
    sm_probe probe;
    sm_map_entry *entry = find(map, key, &probe);
    if (entry)
        return &entry->value;
    sm_index_insert(&map->index, probe, map->entries.count);
    SM_PUSH(&map->entries, (sm_map_entry){key, SM_NONE});
    return &SM_LAST(&map->entries).value;
}

void sm_map_free(sm_map *map)
{
    SM_RELEASE(&map->entries);
    sm_index_free(&map->index);
}
