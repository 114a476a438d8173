#include "readers/jfr/copies.h"

/* So much of each end tells a chunk from another that starts in the same nanosecond. */
enum { HASHED_HEAD = 64, HASHED_TAIL = 256 << 10 };

typedef struct sm_jfr_original {
    size_t size;
    uint64_t tail;
    bool is_finished;
} original;

static uint64_t hash_tail(const sm_jfr_chunk *chunk, size_t size)
{
    const size_t body = size - SM_JFR_HEADER_SIZE, hashed = body < HASHED_TAIL ? body : HASHED_TAIL;
    return sm_hash_bytes(chunk->bytes.data + size - hashed, hashed);
}

size_t sm_jfr_copied_size(sm_jfr_copies *copies, const sm_jfr_chunk *chunk)
{
    const size_t size = chunk->bytes.size;
    const sm_bytes head =
        sm_bytes_head(sm_bytes_from(chunk->bytes, SM_JFR_HEADER_SIZE), HASHED_HEAD);
    uint32_t *id = sm_map_at(&copies->ids, sm_hash_bytes(head.data, head.size) +
                                               sm_hash_word((uint64_t)chunk->range.first));
    const original seen = {size, hash_tail(chunk, size), chunk->is_finished};
    if (*id == SM_NONE) {
        *id = (uint32_t)copies->originals.count;
        SM_PUSH(&copies->originals, seen);
        return 0;
    }
    original *earlier = &copies->originals.items[*id];
    if (size < earlier->size)
        return chunk->is_finished ? 0 : size;
    const bool is_same = (size == earlier->size || !earlier->is_finished) &&
                         hash_tail(chunk, earlier->size) == earlier->tail;
    const size_t copied = is_same ? earlier->size : 0;
    *earlier = seen;
    return copied;
}

void sm_jfr_copies_free(sm_jfr_copies *copies)
{
    sm_map_free(&copies->ids);
    SM_RELEASE(&copies->originals);
}

sm_jfr_chunk sm_jfr_split_copy(sm_jfr_chunk *chunk, size_t size)
{
    sm_jfr_chunk copy = *chunk;
    copy.is_last = true; /* so that nothing is remembered for later chunks */
    copy.types.by_role[SM_JFR_STACK_TRACE] = NULL; /* weighing needs no stacks */
    copy.scratch = (sm_buffer){0};
    memset(&copy.batches, 0, sizeof copy.batches);
    size_t kept = 0;
    for (size_t i = 0; i < chunk->batches.count; i++) {
        const sm_jfr_batch batch = chunk->batches.items[i];
        sm_jfr_cursor records = {batch.start, batch.end, false}, fields;
        uint64_t id;
        while (records.at < chunk->bytes.data + size && sm_jfr_left(&records) > 0)
            sm_jfr_take_record(&records, &id, &fields);
        if (records.at > batch.start)
            SM_PUSH(&copy.batches, (sm_jfr_batch){batch.type, batch.start, records.at});
        if (records.at < batch.end)
            chunk->batches.items[kept++] = (sm_jfr_batch){batch.type, records.at, batch.end};
    }
    chunk->batches.count = kept;
    return copy;
}

void sm_jfr_end_copy(sm_jfr_chunk *copy)
{
    /* These are ids of the other profile. */
    for (size_t i = 0; i < copy->entries.count; i++)
        copy->entries.items[i].text = copy->entries.items[i].meaning = SM_NONE;
    SM_RELEASE(&copy->batches);
    sm_buffer_free(&copy->scratch);
    *copy = (sm_jfr_chunk){0};
}

void sm_jfr_exclude_copies(sm_sink *out, const sm_profile *copied)
{
    for (size_t i = 0; i < copied->metrics.count; i++) {
        const sm_metric *metric = &copied->metrics.items[i];
        for (uint32_t id = 0; id < out->profile->metrics.count; id++) {
            const sm_metric *own = &out->profile->metrics.items[id];
            /* No weight of a recording is negative, so their bound is their sum. */
            if (strcmp(own->name, metric->name) == 0 && strcmp(own->unit, metric->unit) == 0)
                sm_sink_exclude(out, id, sm_add_clamped(metric->value_bound, metric->excluded),
                                "chunks that the file holds twice");
        }
    }
}
