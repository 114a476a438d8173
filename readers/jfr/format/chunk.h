/* One chunk of a recording: its header, types, constant pools and events. */
#ifndef SM_READERS_JFR_FORMAT_CHUNK_H
#define SM_READERS_JFR_FORMAT_CHUNK_H

#include "base/times.h"
#include "model/stacks.h"
#include "readers/io/input.h"
#include "readers/jfr/format/types.h"

#define SM_JFR_MAGIC SM_BYTES("FLR\0")
enum { SM_JFR_HEADER_SIZE = 68 };

/* An entry of a constant pool. It is decoded when it is first wanted. */
typedef struct sm_jfr_entry {
    const char *start, *end;
    uint32_t text;    /* these two are SM_NONE until they are worked out */
    uint32_t meaning; /* an id of the model, whose kind depends on the pool */
} sm_jfr_entry;

/* The metadata of recent chunks, which the next one most often repeats. Empty when zeroed. */
typedef struct sm_jfr_catalogue {
    struct sm_jfr_described {
        sm_buffer metadata;
        sm_jfr_types types;
        uint64_t serial;
        uint64_t last_use; /* the oldest goes first, so those of chunks in memory stay */
    } recent[8];
    uint64_t uses;
} sm_jfr_catalogue;

/* What a chunk holds of one type. */
typedef struct sm_jfr_content {
    sm_map pool; /* from a key to one of the chunk's entries */
    int64_t event_count;
} sm_jfr_content;

/* Events of one type that follow each other. */
typedef struct sm_jfr_batch {
    const sm_jfr_type *type;
    const char *start, *end;
} sm_jfr_batch;

/* Empty when zeroed. */
typedef struct sm_jfr_chunk {
    sm_bytes bytes; /* within `memory` */
    sm_buffer memory;
    sm_position where;
    bool is_finished;
    bool is_last;
    sm_range range; /* in wall time */
    int64_t start_ticks;
    int64_t ticks_per_second;
    sm_jfr_types types;    /* borrowed from the catalogue */
    uint64_t types_serial; /* equal for chunks with the same metadata */
    SM_ARRAY(sm_jfr_entry) entries;
    SM_ARRAY(sm_jfr_content) contents; /* by the index of a type */
    SM_ARRAY(sm_jfr_batch) batches;    /* but none of a type that is not read */
    sm_stacks *stacks;                 /* where its texts are interned; for its user to set */
    sm_buffer scratch;
    /* The first fault that a look-up met. Those give no status, so this is checked after them. */
    sm_error fault;
} sm_jfr_chunk;

/* Takes the next chunk into the memory of an earlier one, and indexes its pools and events. It
 * touches nothing but its arguments. SM_TRUNCATED if the chunk was never completed. */
sm_status sm_jfr_take_chunk(sm_input *in, sm_jfr_catalogue *catalogue, sm_jfr_chunk *chunk,
                            sm_error *err);
void sm_jfr_exchange_chunks(sm_jfr_chunk *a, sm_jfr_chunk *b);
void sm_jfr_chunk_free(sm_jfr_chunk *chunk);
void sm_jfr_catalogue_free(sm_jfr_catalogue *catalogue);

static inline sm_position sm_jfr_position(const sm_jfr_chunk *chunk, const char *at)
{
    return (sm_position){chunk->where.file, chunk->where.offset + (at - chunk->bytes.data), 0};
}

/* Takes a record off `records`: its type's id, and a cursor on its fields. False if its size is
 * impossible. */
__attribute__((always_inline)) static inline bool
sm_jfr_take_record(sm_jfr_cursor *records, uint64_t *type, sm_jfr_cursor *fields)
{
    *fields = *records;
    /* Each record waits for the size of the last, so the usual forms of a small one come first: a
     * byte, or that padded to four. */
    const uint64_t head = sm_jfr_left(fields) >= 8 ? sm_load_word(fields->at) : SM_JFR_MORE_BITS;
    uint64_t size = head & 0x7F;
    if ((head & 0x8080) == 0) {
        *type = head >> 8 & 0x7F;
        fields->at += 2;
    } else if ((head & UINT64_C(0x80FFFFFF80)) == 0x808080) {
        *type = head >> 32 & 0x7F;
        fields->at += 5;
    } else {
        size = sm_jfr_varint(fields);
        *type = sm_jfr_varint(fields);
    }
    if (fields->has_failed || size > sm_jfr_left(records) ||
        size < (uint64_t)(fields->at - records->at))
        return false;
    fields->end = records->at += size;
    return true;
}

/* Ticks as nanoseconds. It divides as the JDK's parser does, so that the two agree exactly. */
static inline int64_t sm_jfr_nanos(const sm_jfr_chunk *chunk, uint64_t ticks)
{
    if (chunk->ticks_per_second == SM_SECOND && (int64_t)ticks != SM_UNKNOWN)
        return (int64_t)ticks;
    const double nanos = (double)(int64_t)ticks / ((double)chunk->ticks_per_second / 1e9);
    return nanos > 9e18 ? INT64_MAX : nanos < -9e18 ? -INT64_MAX : (int64_t)nanos;
}

static inline int64_t sm_jfr_wall_time(const sm_jfr_chunk *chunk, uint64_t ticks)
{
    return sm_add_clamped(chunk->range.first,
                          sm_jfr_nanos(chunk, ticks - (uint64_t)chunk->start_ticks));
}

/* When an event began, in wall time. */
static inline int64_t sm_jfr_time(const sm_jfr_chunk *chunk, const sm_jfr_record *event)
{
    return sm_jfr_wall_time(chunk, sm_jfr_get(event, SM_JFR_START));
}

/* A field that is a size or a count, or a length in ticks. One that is negative counts as 0. */
static inline int64_t sm_jfr_amount(const sm_jfr_record *record, sm_jfr_field field)
{
    const uint64_t value = sm_jfr_get(record, field);
    return value <= INT64_MAX ? (int64_t)value : 0;
}

static inline int64_t sm_jfr_duration(const sm_jfr_chunk *chunk, const sm_jfr_record *record,
                                      sm_jfr_field field)
{
    return sm_jfr_nanos(chunk, (uint64_t)sm_jfr_amount(record, field));
}

static inline const sm_jfr_content *sm_jfr_content_of(const sm_jfr_chunk *chunk,
                                                      const sm_jfr_type *type)
{
    return &chunk->contents.items[type->index];
}

/* NULL if the pool, which may be NULL itself, has no such key. */
static inline sm_jfr_entry *sm_jfr_find(const sm_jfr_chunk *chunk, const sm_jfr_type *pool,
                                        uint64_t key)
{
    const uint32_t index = pool ? sm_map_get(&sm_jfr_content_of(chunk, pool)->pool, key) : SM_NONE;
    return index != SM_NONE ? &chunk->entries.items[index] : NULL;
}

/* The type that a field's keys point into; NULL if `type` has no such field of keys. */
const sm_jfr_type *sm_jfr_pool_of(const sm_jfr_chunk *chunk, const sm_jfr_type *type,
                                  sm_jfr_field field);
void sm_jfr_open(const sm_jfr_chunk *chunk, const sm_jfr_type *pool, const sm_jfr_entry *entry,
                 sm_jfr_record *record);

/* The string id of a field's text, through any pools: a symbol's, a class's name, a GC cause.
 * 0 if there is none. */
uint32_t sm_jfr_text_id(sm_jfr_chunk *chunk, const sm_jfr_record *record, sm_jfr_field field);
/* The same for an entry of a pool. */
uint32_t sm_jfr_entry_text(sm_jfr_chunk *chunk, const sm_jfr_type *pool, uint64_t key);

static inline sm_bytes sm_jfr_text(sm_jfr_chunk *chunk, const sm_jfr_record *record,
                                   sm_jfr_field field)
{
    return sm_stacks_text(chunk->stacks, sm_jfr_text_id(chunk, record, field));
}

#endif
