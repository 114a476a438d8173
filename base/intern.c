#include "base/intern.h"

static uint32_t find(const sm_strings *strings, sm_bytes text, sm_probe *probe)
{
    *probe = sm_index_probe(&strings->index, sm_hash_bytes(text.data, text.size));
    for (uint32_t at; (at = sm_index_next(&strings->index, probe)) != SM_NONE;) {
        if (sm_bytes_equal(strings->texts.items[at], text))
            return at + 1;
    }
    return SM_NONE;
}

uint32_t sm_strings_find(const sm_strings *strings, sm_bytes text)
{
    sm_probe probe;
    return text.size == 0 ? 0 : find(strings, text, &probe);
}

uint32_t sm_intern(sm_strings *strings, sm_bytes text)
{
    if (text.size == 0)
        return 0;
    sm_probe probe;
    const uint32_t id = find(strings, text, &probe);
    if (id != SM_NONE)
        return id;
    sm_index_insert(&strings->index, probe, strings->texts.count);
    SM_PUSH(&strings->texts, (sm_bytes){sm_arena_copy(&strings->arena, text), text.size});
    return (uint32_t)strings->texts.count;
}

static int compare_ids(const void *a, const void *b, void *strings)
{
    return sm_bytes_compare(sm_string(strings, *(const uint32_t *)a),
                            sm_string(strings, *(const uint32_t *)b));
}

uint32_t *sm_strings_ranks(const sm_strings *strings)
{
    const uint32_t count = sm_strings_count(strings);
    uint32_t *order = SM_NEW(uint32_t, count);
    for (uint32_t id = 0; id < count; id++)
        order[id] = id;
    sm_sort(order, count, sizeof *order, compare_ids, (void *)strings);
    uint32_t *ranks = SM_NEW(uint32_t, count);
    for (uint32_t place = 0; place < count; place++)
        ranks[order[place]] = place;
    free(order);
    return ranks;
}

void sm_strings_free(sm_strings *strings)
{
    SM_RELEASE(&strings->texts);
    sm_index_free(&strings->index);
    sm_arena_free(&strings->arena);
}
