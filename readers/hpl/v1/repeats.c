#include "readers/hpl/v1/repeats.h"

#include "base/limit.h"
#include "base/vector.h"
#include "readers/hpl/v1/record.h"
#include "readers/io/input.h"

enum {
    KNOWN_BUDGET = 24 << 20, /* past this all is forgotten, and the frequent stacks soon return */
    CANDIDATES_MAX = 8,      /* the hash is quick rather than strong, so collisions are bounded */
    AHEAD = 8,               /* samples between the hashing of one and its numbering */
    GUESSES_MAX = 256,       /* at the first record of a block */
};

/* Its bytes follow it. */
typedef struct entry {
    uint32_t size, number;
} entry;

/* A sample on its way through sm_hpl_find_repeats. */
typedef struct passing {
    sm_bytes key; /* its frames, or for a failed walk its tag, depth and thread */
    uint64_t hash;
} passing;

void sm_hpl_repeats_free(sm_hpl_repeats *repeats)
{
    sm_buffer_free(&repeats->known);
    sm_index_free(&repeats->index);
}

static void forget(sm_hpl_repeats *repeats)
{
    repeats->known.size = 0;
    sm_index_free(&repeats->index);
    repeats->count = 0;
    repeats->era++;
}

/* An entry's id is its offset in units of its size. */
static entry *entry_at(const sm_hpl_repeats *repeats, size_t id)
{
    return (entry *)(void *)repeats->known.data + id;
}

static uint32_t add_entry(sm_hpl_repeats *repeats, const passing *sample, bool is_findable)
{
    if (repeats->known.size > KNOWN_BUDGET)
        forget(repeats);
    const size_t id = repeats->known.size / sizeof(entry);
    const size_t size = (2 + sample->key.size / sizeof(entry)) * sizeof(entry);
    sm_buffer_room(&repeats->known, size);
    repeats->known.size += size;
    entry *added = entry_at(repeats, id);
    *added = (entry){(uint32_t)sample->key.size, repeats->count++};
    memcpy(added + 1, sample->key.data, sample->key.size);
    if (is_findable)
        sm_index_insert(&repeats->index, sm_index_probe(&repeats->index, sample->hash), id);
    return added->number;
}

static inline uint32_t number_of(sm_hpl_repeats *repeats, const passing *sample)
{
    sm_probe probe = sm_index_probe(&repeats->index, sample->hash);
    int candidates = 0;
    for (uint32_t id; (id = sm_index_next(&repeats->index, &probe)) != SM_NONE; candidates++) {
        const entry *known = entry_at(repeats, id);
        if (sm_bytes_equal((sm_bytes){(const char *)(known + 1), known->size}, sample->key))
            return known->number;
    }
    return add_entry(repeats, sample, candidates < CANDIDATES_MAX);
}

/* The end of `depth` frame records, or NULL if they are not all there, unbroken, before `end`. */
static inline const char *skip_frames(const char *at, const char *end, int32_t depth)
{
    enum { STEP = SM_HPL_LINE_FRAME_SIZE, RUN = 4 };
    while (depth > 0) {
        /* Most frames have a line. */
        while (depth >= RUN && end - at >= SM_FETCH_DISTANCE && at[0] == SM_HPL_LINE_FRAME &&
               at[STEP] == SM_HPL_LINE_FRAME && at[2 * STEP] == SM_HPL_LINE_FRAME &&
               at[3 * STEP] == SM_HPL_LINE_FRAME) {
            __builtin_prefetch(at + SM_FETCH_DISTANCE);
            at += RUN * STEP;
            depth -= RUN;
        }
        for (; depth > 0 && end - at >= STEP && *at == SM_HPL_LINE_FRAME; depth--)
            at += STEP;
        if (depth-- == 0)
            break;
        if (end - at < SM_HPL_FRAME_SIZE || *at != SM_HPL_FRAME)
            return NULL;
        at += SM_HPL_FRAME_SIZE;
    }
    return at;
}

/* Sets all of `seen` but its era and number. */
static inline bool take_sample(sm_bytes piece, size_t start, sm_hpl_seen *seen, sm_bytes *key)
{
    const sm_bytes bytes = {piece.data + start, piece.size - start};
    sm_hpl_record record;
    if (bytes.size == 0 || !sm_hpl_is_sample(bytes.data[0]) ||
        sm_hpl_parse_sample(bytes, &record) != SM_OK ||
        record.depth > sm_limit_value(SM_LIMIT_DEPTH))
        return false;
    const char *frames = bytes.data + record.size;
    const char *end = bytes.data + bytes.size;
    const char *next = skip_frames(frames, end, record.depth);
    if (!next || next == end || sm_hpl_is_method(*next))
        return false;
    *key = record.depth > 0 ? (sm_bytes){frames, (size_t)(next - frames)}
                            : (sm_bytes){bytes.data, SM_HPL_SAMPLE_SIZE};
    seen->thread = record.id;
    seen->time = record.time;
    seen->start = (uint32_t)start;
    seen->size = (uint32_t)(next - bytes.data);
    return true;
}

/* Of a key that is too short for a vector, the first and last word say enough. */
static inline uint64_t hash_of(const sm_vector_loops *loops, sm_bytes key)
{
    if (key.size >= SM_VECTOR_SIZE)
        return loops->hash(key);
    const uint64_t last = sm_load_be64(key.data + key.size - sizeof last);
    const uint64_t middle = sm_load_be64(key.data + (key.size - sizeof last) / 2);
    return sm_hash_word(sm_hash_word(sm_load_be64(key.data)) + middle * 31 + last);
}

static inline void prefetch_entry(const sm_hpl_repeats *repeats, const passing *sample)
{
    sm_probe probe = sm_index_probe(&repeats->index, sample->hash);
    const uint32_t id = sm_index_next(&repeats->index, &probe);
    if (id == SM_NONE)
        return;
    const size_t start = id * sizeof(entry);
    const size_t wanted = start + sizeof(entry) + sample->key.size;
    const size_t end = wanted < repeats->known.size ? wanted : repeats->known.size;
    for (size_t at = start; at < end; at += SM_CACHE_LINE)
        __builtin_prefetch(repeats->known.data + at, 0, 2);
    __builtin_prefetch(repeats->known.data + end - 1, 0, 2);
}

static inline void finish_sample(sm_hpl_repeats *repeats, const passing *sample, sm_hpl_seen *seen)
{
    seen->number = number_of(repeats, sample);
    seen->era = repeats->era;
}

/* Waiting for memory would take most of the time. So a sample's slot in the index is fetched when
 * it is hashed, its entry some samples later, and then it is compared. */
size_t sm_hpl_find_repeats(sm_hpl_repeats *repeats, sm_bytes piece, size_t start, sm_buffer *found)
{
    enum { ENTRY_AFTER = AHEAD / 4, SAMPLES_MAX = 1 << 15 };
    const sm_vector_loops *loops = sm_fastest_loops();
    piece = sm_bytes_head(piece, UINT32_MAX);
    sm_hpl_seen *seen = (void *)sm_buffer_room(found, SAMPLES_MAX * sizeof *seen);
    passing ring[AHEAD];
    size_t taken = 0, done = 0;
    for (passing *next = ring;
         taken < SAMPLES_MAX && take_sample(piece, start, &seen[taken], &next->key);
         next = &ring[taken % AHEAD]) {
        start += seen[taken++].size;
        next->hash = hash_of(loops, next->key);
        sm_index_prefetch(&repeats->index, next->hash);
        if (taken > ENTRY_AFTER)
            prefetch_entry(repeats, &ring[(taken - 1 - ENTRY_AFTER) % AHEAD]);
        if (taken - done == AHEAD) {
            finish_sample(repeats, &ring[done % AHEAD], &seen[done]);
            done++;
        }
    }
    for (; done < taken; done++)
        finish_sample(repeats, &ring[done % AHEAD], &seen[done]);
    found->size += taken * sizeof *seen;
    return start;
}

/* Bytes within a record may pass for one sample, but hardly for several in a row. */
static bool starts_samples(sm_bytes block, size_t start)
{
    enum { SAMPLES_TO_CONVINCE = 3 };
    sm_hpl_seen seen;
    sm_bytes key;
    for (int i = 0; i < SAMPLES_TO_CONVINCE; i++, start += seen.size) {
        if (!take_sample(block, start, &seen, &key))
            return false;
    }
    return true;
}

static size_t guess_start(sm_bytes block)
{
    int guesses = 0;
    for (size_t at = 0; at < block.size && guesses < GUESSES_MAX; at++) {
        if (!sm_hpl_is_sample(block.data[at]))
            continue;
        if (starts_samples(block, at))
            return at;
        guesses++;
    }
    return block.size;
}

void sm_hpl_preview_repeats(void *repeats, sm_bytes block, sm_buffer *found)
{
    sm_hpl_record record;
    sm_error unused;
    for (size_t at = guess_start(block); at < block.size; at += record.size) {
        if (sm_hpl_is_sample(block.data[at]))
            at = sm_hpl_find_repeats(repeats, block, at, found);
        if (sm_hpl_parse(sm_bytes_from(block, at), &record, SM_NOWHERE, &unused) != SM_OK)
            return;
    }
}
