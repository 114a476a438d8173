#include "readers/jfr/format/chunk.h"

#include "base/limit.h"

#include <inttypes.h>

enum {
    MAJOR_AT = 4,
    SIZE_AT = 8,
    CHECKPOINT_AT = 16,
    METADATA_AT = 24,
    START_AT = 32,
    DURATION_AT = 40,
    START_TICKS_AT = 48,
    FREQUENCY_AT = 56,
    STATE_AT = 64
};

enum { METADATA_TYPE, CHECKPOINT_TYPE };

enum { LARGE_CHUNK = 1 << 20 };

static int64_t header_number(sm_bytes header, size_t at)
{
    return (int64_t)sm_load_be64(header.data + at);
}

static sm_status check_header(sm_bytes header, sm_position where, sm_error *err)
{
    const sm_bytes magic = sm_bytes_head(SM_JFR_MAGIC, header.size);
    if (!sm_bytes_equal(sm_bytes_head(header, magic.size), magic))
        return sm_fail(err, SM_DAMAGED, where, "no JFR chunk starts here");
    if (header.size < SM_JFR_HEADER_SIZE)
        return sm_fail(err, SM_TRUNCATED, where, "the chunk is cut off inside its header");
    const uint32_t version = sm_load_be32(header.data + MAJOR_AT);
    if (version >> 16 != 1 && version >> 16 != 2)
        return sm_fail(err, SM_MALFORMED, where, "JFR format %u.%u is not read%s", version >> 16,
                       version & 0xFFFF,
                       version >> 16 == 0 ? "; it is that of Oracle's JDK 7 and 8" : "");
    if (header_number(header, SIZE_AT) == 0 || header_number(header, CHECKPOINT_AT) == 0 ||
        header_number(header, METADATA_AT) == 0)
        return sm_fail(err, SM_TRUNCATED, where,
                       "the chunk is unfinished: its recorder was still running, or was killed");
    if (header_number(header, SIZE_AT) < SM_JFR_HEADER_SIZE)
        return sm_fail(err, SM_MALFORMED, where, "the chunk's size, %" PRId64 ", is impossible",
                       header_number(header, SIZE_AT));
    return SM_OK;
}

static sm_status take_bytes(sm_input *in, sm_jfr_chunk *chunk, sm_error *err)
{
    const sm_bytes header = sm_input_peek(in, SM_JFR_HEADER_SIZE);
    SM_TRY(check_header(header, chunk->where, err));
    const int64_t size = header_number(header, SIZE_AT);
    const int64_t most = sm_limit_value(SM_LIMIT_BLOCK);
    /* A large chunk is read straight into its own memory. */
    const bool is_large = size > LARGE_CHUNK;
    if (is_large)
        sm_input_exchange_memory(in, &chunk->memory);
    const size_t held = sm_input_peek(in, (size_t)(size < most ? size : most) + 1).size;
    chunk->is_last = held <= (uint64_t)size;
    if (held < (uint64_t)size && held <= (uint64_t)most)
        return sm_fail(err, SM_TRUNCATED, chunk->where,
                       "the chunk is unfinished or cut off: it has %zu of its %" PRId64 " bytes",
                       held, size);
    SM_TRY(sm_input_take(in, (uint64_t)size, &chunk->bytes, err));
    if (is_large) {
        sm_input_exchange_memory(in, &chunk->memory);
    } else {
        chunk->memory.size = 0;
        sm_buffer_add(&chunk->memory, chunk->bytes);
        chunk->bytes = sm_buffer_bytes(&chunk->memory);
    }
    return SM_OK;
}

static sm_status find_record(const sm_jfr_chunk *chunk, uint64_t offset, uint64_t wanted,
                             sm_jfr_cursor *fields, sm_error *err)
{
    sm_jfr_cursor records = sm_jfr_cursor_on(sm_bytes_from(chunk->bytes, offset));
    uint64_t type;
    if (offset >= SM_JFR_HEADER_SIZE && sm_jfr_take_record(&records, &type, fields) &&
        type == wanted)
        return SM_OK;
    return sm_fail(err, SM_MALFORMED, chunk->where,
                   "the chunk has no whole %s at its offset %" PRId64 ", where one should be",
                   wanted == METADATA_TYPE ? "metadata" : "checkpoint", (int64_t)offset);
}

/* Checkpoints are met newest first, and a key keeps its newest value. */
static sm_status index_pools(sm_jfr_chunk *chunk, sm_jfr_cursor *cursor, sm_error *err)
{
    const sm_position where = sm_jfr_position(chunk, cursor->at);
    for (size_t pools = sm_jfr_count(cursor); pools > 0 && !cursor->has_failed; pools--) {
        const uint64_t id = sm_jfr_varint(cursor);
        const sm_jfr_type *type = sm_jfr_type_of(&chunk->types, id);
        size_t left = sm_jfr_count(cursor);
        if (!type && left > 0)
            return sm_fail(err, SM_MALFORMED, sm_jfr_position(chunk, cursor->at),
                           "a constant pool is of type %" PRIu64 ", which the metadata lacks", id);
        for (; left > 0 && !cursor->has_failed; left--) {
            uint32_t *index =
                sm_map_at(&chunk->contents.items[type->index].pool, sm_jfr_varint(cursor));
            const char *start = cursor->at;
            sm_jfr_record unused;
            sm_jfr_decode(&chunk->types, type, cursor, &unused);
            if (*index == SM_NONE) {
                *index = (uint32_t)chunk->entries.count;
                SM_PUSH(&chunk->entries, (sm_jfr_entry){start, cursor->at, SM_NONE, SM_NONE});
            }
        }
    }
    if (cursor->has_failed)
        return sm_fail(err, SM_MALFORMED, where, "a checkpoint's constant pools run past its end");
    return SM_OK;
}

static sm_status read_checkpoints(sm_jfr_chunk *chunk, sm_error *err)
{
    uint64_t offset = (uint64_t)header_number(chunk->bytes, CHECKPOINT_AT);
    for (size_t seen = 0;;) {
        sm_jfr_cursor cursor;
        SM_TRY(find_record(chunk, offset, CHECKPOINT_TYPE, &cursor, err));
        seen += (size_t)(cursor.end - chunk->bytes.data) - offset;
        if (seen > chunk->bytes.size)
            return sm_fail(err, SM_MALFORMED, sm_jfr_position(chunk, cursor.at),
                           "the chunk's checkpoints form a cycle");
        sm_jfr_skip_varints(&cursor, 2); /* its time and duration */
        const uint64_t delta = sm_jfr_varint(&cursor);
        sm_jfr_fixed(&cursor, 1);
        SM_TRY(index_pools(chunk, &cursor, err));
        if (delta == 0)
            return SM_OK;
        offset += delta;
    }
}

static sm_status find_types(sm_jfr_catalogue *catalogue, sm_jfr_chunk *chunk, sm_error *err)
{
    sm_jfr_cursor cursor;
    SM_TRY(find_record(chunk, (uint64_t)header_number(chunk->bytes, METADATA_AT), METADATA_TYPE,
                       &cursor, err));
    sm_jfr_skip_varints(&cursor, 3); /* its time, duration and id */
    const sm_bytes metadata = {cursor.at, sm_jfr_left(&cursor)};
    struct sm_jfr_described *found = NULL;
    struct sm_jfr_described *oldest = catalogue->recent;
    for (size_t i = 0; i < SM_COUNT_OF(catalogue->recent) && !found; i++) {
        struct sm_jfr_described *known = &catalogue->recent[i];
        if (known->serial != 0 && sm_bytes_equal(sm_buffer_bytes(&known->metadata), metadata))
            found = known;
        if (known->last_use < oldest->last_use)
            oldest = known;
    }
    catalogue->uses++;
    if (!found) {
        found = oldest;
        found->serial = found->metadata.size = 0;
        sm_jfr_types_free(&found->types);
        SM_TRY(sm_jfr_read_types(&found->types, cursor, sm_jfr_position(chunk, cursor.at), err));
        sm_buffer_add(&found->metadata, metadata);
        found->serial = catalogue->uses;
    }
    found->last_use = catalogue->uses;
    chunk->types = found->types;
    chunk->types_serial = found->serial;
    return SM_OK;
}

/* Passes over the records that are of the type `id`, and counts them. */
static int64_t skip_records(sm_jfr_cursor *records, uint64_t id)
{
    int64_t count = 0;
    sm_jfr_cursor rest = *records;
    sm_jfr_cursor fields;
    for (uint64_t next; sm_jfr_take_record(&rest, &next, &fields) && next == id; count++)
        records->at = rest.at;
    return count;
}

static sm_status index_events(sm_jfr_chunk *chunk, sm_error *err)
{
    sm_jfr_cursor records = sm_jfr_cursor_on(sm_bytes_from(chunk->bytes, SM_JFR_HEADER_SIZE));
    while (sm_jfr_left(&records) > 0) {
        const char *start = records.at;
        uint64_t id;
        sm_jfr_cursor fields;
        if (!sm_jfr_take_record(&records, &id, &fields))
            return sm_fail(err, SM_MALFORMED, sm_jfr_position(chunk, start),
                           "a record's size is too small, or past the end of its chunk");
        const int64_t count = 1 + skip_records(&records, id);
        const sm_jfr_type *type = id > CHECKPOINT_TYPE ? sm_jfr_type_of(&chunk->types, id) : NULL;
        if (!type)
            continue;
        chunk->contents.items[type->index].event_count += count;
        if (type->role >= SM_JFR_FIRST_CONTEXT_EVENT)
            SM_PUSH(&chunk->batches, (sm_jfr_batch){type, start, records.at});
    }
    return SM_OK;
}

/* The next chunk most often needs as much room, so a pool that was well filled keeps its own. */
static void empty_pool(sm_map *pool)
{
    if (pool->index.count <= pool->index.mask / 16) {
        sm_map_free(pool);
        return;
    }
    memset(pool->index.slots, 0, ((size_t)pool->index.mask + 1) * sizeof *pool->index.slots);
    pool->entries.count = pool->index.count = 0;
}

static void empty_chunk(sm_jfr_chunk *chunk)
{
    for (size_t i = 0; i < chunk->contents.count; i++) {
        empty_pool(&chunk->contents.items[i].pool);
        chunk->contents.items[i].event_count = 0;
    }
    chunk->entries.count = chunk->batches.count = 0;
    chunk->fault.status = SM_OK;
}

sm_status sm_jfr_take_chunk(sm_input *in, sm_jfr_catalogue *catalogue, sm_jfr_chunk *chunk,
                            sm_error *err)
{
    empty_chunk(chunk);
    chunk->where = sm_input_position(in);
    SM_TRY(take_bytes(in, chunk, err));
    const sm_bytes header = chunk->bytes;
    const int64_t start = header_number(header, START_AT);
    const int64_t duration = header_number(header, DURATION_AT);
    chunk->range = (sm_range){start, sm_add_clamped(start, duration > 0 ? duration : 0)};
    chunk->start_ticks = header_number(header, START_TICKS_AT);
    chunk->ticks_per_second = header_number(header, FREQUENCY_AT);
    chunk->is_finished = header.data[STATE_AT] == 0;
    if (chunk->ticks_per_second <= 0 || start < 0)
        return sm_fail(err, SM_MALFORMED, chunk->where,
                       "the chunk's start time or ticks per second is impossible");
    SM_TRY(find_types(catalogue, chunk, err));
    SM_EXTEND(&chunk->contents, chunk->types.list.count);
    SM_TRY(read_checkpoints(chunk, err));
    return index_events(chunk, err);
}

void sm_jfr_exchange_chunks(sm_jfr_chunk *a, sm_jfr_chunk *b)
{
    const sm_jfr_chunk kept = *a;
    *a = *b;
    *b = kept;
}

void sm_jfr_chunk_free(sm_jfr_chunk *chunk)
{
    for (size_t i = 0; i < chunk->contents.count; i++)
        sm_map_free(&chunk->contents.items[i].pool);
    SM_RELEASE(&chunk->contents);
    SM_RELEASE(&chunk->entries);
    SM_RELEASE(&chunk->batches);
    sm_buffer_free(&chunk->scratch);
    sm_buffer_free(&chunk->memory);
}

void sm_jfr_catalogue_free(sm_jfr_catalogue *catalogue)
{
    for (size_t i = 0; i < SM_COUNT_OF(catalogue->recent); i++) {
        sm_buffer_free(&catalogue->recent[i].metadata);
        sm_jfr_types_free(&catalogue->recent[i].types);
    }
}

const sm_jfr_type *sm_jfr_pool_of(const sm_jfr_chunk *chunk, const sm_jfr_type *type,
                                  sm_jfr_field field)
{
    const sm_jfr_step *step = sm_jfr_step_of(&chunk->types, type, field);
    return step && step->form == SM_JFR_AS_KEY ? &chunk->types.list.items[step->type] : NULL;
}

void sm_jfr_open(const sm_jfr_chunk *chunk, const sm_jfr_type *pool, const sm_jfr_entry *entry,
                 sm_jfr_record *record)
{
    sm_jfr_cursor cursor = {entry->start, chunk->bytes.data + chunk->bytes.size, false};
    sm_jfr_decode(&chunk->types, pool, &cursor, record);
}
