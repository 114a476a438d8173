#include "base/index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SIZE = 64 };

uint64_t sm_hash_bytes(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

static void place(sm_index *index, struct sm_slot slot)
{
    uint32_t at = slot.hash & index->mask;
    while (index->slots[at].id_after != 0)
        at = (at + 1) & index->mask;
    index->slots[at] = slot;
}

static void grow(sm_index *index)
{
    const sm_index old = *index;
    if (old.mask >= UINT32_MAX / 2)
        sm_out_of_memory();
    index->mask = old.slots ? old.mask * 2 + 1 : FIRST_SIZE - 1;
    index->slots = SM_NEW(struct sm_slot, (size_t)index->mask + 1);
    for (size_t i = 0; old.slots && i <= old.mask; i++) {
        if (old.slots[i].id_after != 0)
            place(index, old.slots[i]);
    }
    free(old.slots);
}

void sm_index_insert(sm_index *index, sm_probe probe, size_t id)
{
    if (id >= SM_NONE - 1)
        sm_out_of_memory();
    if (!index->slots || index->count >= index->mask - index->mask / 3)
        grow(index);
    place(index, (struct sm_slot){probe.hash, (uint32_t)id + 1});
    index->count++;
}

void sm_index_free(sm_index *index)
{
    free(index->slots);
    *index = (sm_index){0};
}
