/* A hash index over items that the caller keeps in an array. Empty when zeroed.
 *
 * The index holds only hashes and ids, so the caller compares the candidates:
 *
 *     sm_probe probe = sm_index_probe(&index, hash);
 *     for (uint32_t id; (id = sm_index_next(&index, &probe)) != SM_NONE;)
 *         if (items[id] is the one)
 *             return id;
 *     sm_index_insert(&index, probe, new_id);
 *
 * sm_strings, sm_map and SM_INTERN cover the usual cases. */
#ifndef SM_BASE_INDEX_H
#define SM_BASE_INDEX_H

#include "base/memory.h"

#define SM_NONE UINT32_MAX

typedef struct sm_index {
    struct sm_slot {
        uint32_t hash;
        uint32_t id_after; /* the id plus one; 0 in an empty slot */
    } * slots;
    uint32_t mask;
    uint32_t count;
} sm_index;

typedef struct sm_probe {
    uint32_t hash;
    uint32_t at;
} sm_probe;

uint64_t sm_hash_bytes(const void *data, size_t size);

static inline uint64_t sm_hash_word(uint64_t word)
{
    word = (word ^ word >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    word = (word ^ word >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
    return word ^ word >> 32;
}

static inline sm_probe sm_index_probe(const sm_index *index, uint64_t hash)
{
    return (sm_probe){(uint32_t)hash, (uint32_t)hash & index->mask};
}

/* Starts fetching the memory that a probe for `hash` will read. */
static inline void sm_index_prefetch(const sm_index *index, uint64_t hash)
{
    if (index->slots)
        __builtin_prefetch(&index->slots[(uint32_t)hash & index->mask]);
}

/* The next id stored under the probe's hash, or SM_NONE. */
static inline uint32_t sm_index_next(const sm_index *index, sm_probe *probe)
{
    while (index->slots && index->slots[probe->at].id_after != 0) {
        const struct sm_slot slot = index->slots[probe->at];
        probe->at = (probe->at + 1) & index->mask;
        if (slot.hash == probe->hash)
            return slot.id_after - 1;
    }
    return SM_NONE;
}

void sm_index_insert(sm_index *index, sm_probe probe, size_t id);
void sm_index_free(sm_index *index);

/* The id of the item whose first `key_size` bytes equal `key`. If there is none, `count` is
 * entered and returned, and the caller appends the item. Keys are made of 32-bit words, with no
 * padding. */
static inline uint32_t sm_index_intern(sm_index *index, const void *items, size_t count,
                                       size_t item_size, const void *key, size_t key_size)
{
    /* Keys are a few words, and their size is a constant, so this loop unrolls. */
    uint64_t hash = 0;
    for (size_t at = 0; at < key_size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash << 23 | hash >> 41) * UINT64_C(0x9E3779B97F4A7C15) + word;
    }
    sm_probe probe = sm_index_probe(index, sm_hash_word(hash));
    for (uint32_t id; (id = sm_index_next(index, &probe)) != SM_NONE;) {
        if (memcmp((const char *)items + id * item_size, key, key_size) == 0)
            return id;
    }
    sm_index_insert(index, probe, count);
    return (uint32_t)count;
}

/* Sets `id` to that of the item in `array` with the same key as `item`, appending `item` if none
 * has. The key is the item's first `key_size` bytes. */
#define SM_INTERN(id, array, index, item, key_size)                                            \
    do {                                                                                       \
        (id) = sm_index_intern((index), (array)->items, (array)->count, sizeof(item), &(item), \
                               (key_size));                                                    \
        if ((id) >= (array)->count)                                                            \
            SM_PUSH(array, item);                                                              \
    } while (0)

#endif
