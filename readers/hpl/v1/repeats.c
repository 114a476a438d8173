#include "readers/hpl/v1/repeats.h"

#include "base/limit.h"
#include "base/vector.h"
#include "readers/hpl/v1/record.h"

enum {
    KNOWN_MAX = 1 << 17, /* past this all is forgotten, and the frequent stacks soon return */
    GUESSES_MAX = 256,   /* at the first record of a block */
};

void sm_hpl_repeats_free(sm_hpl_repeats *repeats)
{
    SM_RELEASE(&repeats->known);
    sm_index_free(&repeats->index);
}

static inline uint32_t number_of(sm_hpl_repeats *repeats, const sm_fingerprint *print)
{
    sm_probe probe = sm_index_probe(&repeats->index, print->low);
    for (uint32_t id; (id = sm_index_next(&repeats->index, &probe)) != SM_NONE;) {
        const sm_fingerprint *known = &repeats->known.items[id];
        if (known->low == print->low && known->high == print->high)
            return id;
    }
    if (repeats->known.count == KNOWN_MAX) {
        sm_hpl_repeats_free(repeats);
        repeats->era++;
    }
    sm_index_insert(&repeats->index, probe, repeats->known.count);
    SM_PUSH(&repeats->known, *print);
    return (uint32_t)repeats->known.count - 1;
}

/* The end of `depth` frame records, or NULL if they are not all there, unbroken, before `end`. */
static inline const char *skip_frames(const char *at, const char *end, int32_t depth)
{
    enum { STEP = SM_HPL_LINE_FRAME_SIZE, RUN = 4 };
    while (depth > 0) {
        /* Most frames have a line. */
        while (depth >= RUN && end - at >= RUN * STEP && at[0] == SM_HPL_LINE_FRAME &&
               at[STEP] == SM_HPL_LINE_FRAME && at[2 * STEP] == SM_HPL_LINE_FRAME &&
               at[3 * STEP] == SM_HPL_LINE_FRAME) {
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

/* Sets all of `seen` but its era and number. The key is its frames, or for a failed walk its tag,
 * depth and thread. */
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

/* Samples are looked up a batch at a time, so that the waits for memory overlap. */
size_t sm_hpl_find_repeats(sm_hpl_repeats *repeats, sm_bytes piece, size_t start, sm_buffer *found)
{
    enum { BATCH = 64 };
    const sm_vector_loops *loops = sm_fastest_loops();
    piece = sm_bytes_head(piece, UINT32_MAX);
    for (size_t count = BATCH; count == BATCH; found->size += count * sizeof(sm_hpl_seen)) {
        sm_hpl_seen *seen = (void *)sm_buffer_room(found, BATCH * sizeof *seen);
        sm_fingerprint prints[BATCH];
        sm_bytes key;
        for (count = 0; count < BATCH && take_sample(piece, start, &seen[count], &key); count++) {
            prints[count] = loops->fingerprint(key);
            sm_index_prefetch(&repeats->index, prints[count].low);
            start += seen[count].size;
        }
        for (size_t i = 0; i < count; i++) {
            seen[i].number = number_of(repeats, &prints[i]);
            seen[i].era = repeats->era;
        }
    }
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
