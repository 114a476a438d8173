#include "readers/hpl/v1/tally.h"

#include "base/limit.h"
#include "readers/io/input.h"

enum {
    KNOWN_BUDGET = 32 << 20, /* past this all is forgotten, and the frequent stacks soon return */
    CANDIDATES_MAX = 8,      /* the hash is quick rather than strong, so collisions are bounded */
    AHEAD = 16,              /* samples between the hashing of one and its counting */
};

typedef struct entry {
    uint64_t size; /* of the bytes that follow */
    uint64_t thread;
    uint64_t context;
    int64_t held; /* samples of that thread that the model does not have yet */
    int64_t period;
    uint32_t stack, labels, metric;
    uint32_t weight; /* that it was last added to */
} entry;

/* A sample on its way through sm_hpl_tally_samples. */
typedef struct passing {
    sm_bytes key; /* its frames, or for a failed walk its tag, depth and thread */
    uint64_t hash;
    uint64_t thread;
    int64_t time;
    int32_t depth;
    uint32_t likely_entry; /* or SM_NONE */
} passing;

void sm_hpl_tally_init(sm_hpl_tally *tally, sm_sink *out)
{
    *tally = (sm_hpl_tally){.out = out,
                            .symbols = {.profile = out->profile},
                            .facts = SM_HPL_NO_FACTS,
                            .context = 1,
                            .loops = sm_fastest_loops()};
}

void sm_hpl_tally_free(sm_hpl_tally *tally)
{
    sm_hpl_symbols_clear(&tally->symbols);
    sm_buffer_free(&tally->known);
    sm_index_free(&tally->index);
}

/* An entry's id is its offset in units of its alignment. */
static entry *entry_at(const sm_hpl_tally *tally, size_t id)
{
    return (entry *)(void *)(tally->known.data + id * _Alignof(entry));
}

static size_t units_of(size_t key_size)
{
    return (sizeof(entry) + key_size + _Alignof(entry) - 1) / _Alignof(entry);
}

static sm_status hand_over(sm_hpl_tally *tally, entry *known, int64_t time, sm_error *err)
{
    const int64_t count = known->held;
    if (count == 0)
        return SM_OK;
    known->held = 0;
    const sm_sample sample = {known->stack, known->labels, known->metric,
                              count,        count,         sm_sample_nanos(count, 0, known->period),
                              time};
    tally->out->weight = known->weight;
    SM_TRY(sm_sink_add(tally->out, &sample, err));
    known->weight = tally->out->weight;
    return SM_OK;
}

sm_status sm_hpl_tally_flush(sm_hpl_tally *tally, sm_error *err)
{
    for (size_t id = 0; id * _Alignof(entry) < tally->known.size;) {
        entry *known = entry_at(tally, id);
        SM_TRY(hand_over(tally, known, SM_UNKNOWN, err));
        id += units_of(known->size);
    }
    tally->known.size = 0;
    sm_index_free(&tally->index);
    return SM_OK;
}

sm_status sm_hpl_tally_define(sm_hpl_tally *tally, const sm_hpl_record *record, sm_position where,
                              sm_error *err)
{
    if (sm_hpl_is_method(record->tag) && !sm_hpl_is_fact(record))
        return sm_hpl_define_method(&tally->symbols, record) ? sm_hpl_tally_flush(tally, err)
                                                             : SM_OK;
    tally->context++;
    if (record->tag == SM_HPL_THREAD) {
        sm_hpl_define_thread(&tally->symbols, record);
        return SM_OK;
    }
    sm_hpl_apply_fact(&tally->facts, record, where, tally->out);
    if (!sm_bytes_is(record->owner, SM_HPL_KEY_VERSION))
        return SM_OK;
    sm_hpl_symbols_clear(&tally->symbols); /* another log starts here */
    return sm_hpl_tally_flush(tally, err);
}

static sm_status add_entry(sm_hpl_tally *tally, const passing *sample, bool is_findable,
                           entry **added, sm_error *err)
{
    if (tally->known.size > KNOWN_BUDGET)
        SM_TRY(sm_hpl_tally_flush(tally, err));
    const size_t id = tally->known.size / _Alignof(entry);
    const size_t size = units_of(sample->key.size) * _Alignof(entry);
    sm_buffer_room(&tally->known, size);
    tally->known.size += size;
    *added = entry_at(tally, id);
    **added =
        (entry){.size = sample->key.size,
                .stack = sample->depth > 0 ? sm_hpl_stack(&tally->symbols, sample->key)
                                           : sm_hpl_failed_stack(&tally->symbols, sample->depth)};
    memcpy(*added + 1, sample->key.data, sample->key.size);
    if (is_findable)
        sm_index_insert(&tally->index, sm_index_probe(&tally->index, sample->hash), id);
    return SM_OK;
}

static inline sm_status find_entry(sm_hpl_tally *tally, const passing *sample, entry **found,
                                   sm_error *err)
{
    sm_probe probe = sm_index_probe(&tally->index, sample->hash);
    int candidates = 0;
    for (uint32_t id; (id = sm_index_next(&tally->index, &probe)) != SM_NONE; candidates++) {
        *found = entry_at(tally, id);
        if (sm_bytes_equal((sm_bytes){(const char *)(*found + 1), (*found)->size}, sample->key))
            return SM_OK;
    }
    return add_entry(tally, sample, candidates < CANDIDATES_MAX, found, err);
}

static sm_status change_thread(sm_hpl_tally *tally, entry *known, uint64_t thread, sm_error *err)
{
    SM_TRY(hand_over(tally, known, SM_UNKNOWN, err));
    if (tally->facts.metric == SM_NONE)
        sm_hpl_settle_facts(&tally->facts, tally->out);
    known->thread = thread;
    known->context = tally->context;
    known->labels = sm_hpl_labels(&tally->symbols, thread, tally->facts.state);
    known->metric = tally->facts.metric;
    known->period = tally->facts.period;
    return SM_OK;
}

static inline sm_status count_sample(sm_hpl_tally *tally, const passing *sample, sm_error *err)
{
    entry *known;
    SM_TRY(find_entry(tally, sample, &known, err));
    if (known->thread != sample->thread || known->context != tally->context)
        SM_TRY(change_thread(tally, known, sample->thread, err));
    if (sample->time == SM_UNKNOWN) {
        known->held++;
        return SM_OK;
    }
    if (tally->out->clock == SM_NONE)
        sm_sink_start_clock(tally->out, SM_CLOCK_WALL);
    if (!sm_sink_needs_times(tally->out)) {
        sm_sink_cover(tally->out, sample->time);
        known->held++;
        return SM_OK;
    }
    SM_TRY(hand_over(tally, known, SM_UNKNOWN, err));
    known->held = 1;
    return hand_over(tally, known, sample->time, err);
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

static inline bool take_sample(const sm_hpl_tally *tally, sm_bytes *bytes, passing *sample)
{
    sm_hpl_record record;
    if (bytes->size == 0 || !sm_hpl_is_sample(bytes->data[0]) ||
        sm_hpl_parse_sample(*bytes, &record) != SM_OK ||
        record.depth > sm_limit_value(SM_LIMIT_DEPTH))
        return false;
    const char *frames = bytes->data + record.size;
    const char *end = bytes->data + bytes->size;
    const char *next = skip_frames(frames, end, record.depth);
    if (!next || next == end || sm_hpl_is_method(*next))
        return false;
    sample->key = record.depth > 0 ? (sm_bytes){frames, (size_t)(next - frames)}
                                   : sm_bytes_head(*bytes, SM_HPL_SAMPLE_SIZE);
    sample->hash = sample->key.size < SM_VECTOR_SIZE
                       ? sm_hash_bytes(sample->key.data, sample->key.size)
                       : tally->loops->hash(sample->key);
    sample->thread = record.id;
    sample->time = record.time;
    sample->depth = record.depth;
    *bytes = (sm_bytes){next, (size_t)(end - next)};
    return true;
}

static inline void prefetch_entry(const sm_hpl_tally *tally, passing *sample)
{
    sm_probe probe = sm_index_probe(&tally->index, sample->hash);
    const uint32_t id = sample->likely_entry = sm_index_next(&tally->index, &probe);
    if (id == SM_NONE)
        return;
    const size_t start = id * _Alignof(entry);
    const size_t wanted = start + sizeof(entry) + sample->key.size;
    const size_t end = wanted < tally->known.size ? wanted : tally->known.size;
    for (size_t at = start; at < end; at += SM_CACHE_LINE)
        __builtin_prefetch(tally->known.data + at, 0, 2);
    __builtin_prefetch(tally->known.data + end - 1, 0, 2);
}

/* The entry may have been forgotten since, and then this fetches some other weight or none. */
static inline void prefetch_weight(const sm_hpl_tally *tally, const passing *sample)
{
    const sm_profile *profile = tally->out->profile;
    if ((size_t)sample->likely_entry * _Alignof(entry) + sizeof(entry) > tally->known.size)
        return;
    const uint32_t weight = entry_at(tally, sample->likely_entry)->weight;
    if (weight < profile->weights.count) {
        __builtin_prefetch(&profile->weights.items[weight]);
        __builtin_prefetch(&profile->weights.items[weight].run);
    }
}

/* Waiting for memory would take most of the time. So a sample's slot in the index is fetched
 * when it is hashed, its entry some samples later, then its weight, and then it is counted. */
sm_status sm_hpl_tally_samples(sm_hpl_tally *tally, sm_bytes *bytes, sm_error *err)
{
    enum { ENTRY_AFTER = AHEAD / 4, WEIGHT_AFTER = AHEAD * 3 / 4 };
    const bool needs_weights = sm_sink_needs_times(tally->out);
    passing ring[AHEAD];
    size_t taken = 0;
    size_t counted = 0;
    while (take_sample(tally, bytes, &ring[taken % AHEAD])) {
        sm_index_prefetch(&tally->index, ring[taken++ % AHEAD].hash);
        if (taken > ENTRY_AFTER)
            prefetch_entry(tally, &ring[(taken - 1 - ENTRY_AFTER) % AHEAD]);
        if (needs_weights && taken > WEIGHT_AFTER)
            prefetch_weight(tally, &ring[(taken - 1 - WEIGHT_AFTER) % AHEAD]);
        if (taken - counted == AHEAD)
            SM_TRY(count_sample(tally, &ring[counted++ % AHEAD], err));
    }
    while (counted < taken)
        SM_TRY(count_sample(tally, &ring[counted++ % AHEAD], err));
    return SM_OK;
}
