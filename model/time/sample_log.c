/* A block is its size in four bytes, and then samples. A sample starts with a byte of flags and
 * lengths. Its weight and the step in time follow, in as many bytes as they need, so that neither
 * takes a branch to write or read. Varints then give only what the flags say has changed since the
 * sample before, which is mostly nothing. */
#include "model/time/sample_log.h"

#include "base/os/system.h"
#include "base/text/number.h"
#include "base/text/words.h"

#include <errno.h>
#include <unistd.h>

enum { BLOCK_SIZE = 256 << 10, MEMORY_BUDGET = 8 << 20, LONGEST_SAMPLE = 100 };
enum { NEW_MEASUREMENT = 1, NEW_AMOUNTS = 2, IS_SIGHTING = 4 };
/* Two bits have the weight's length less one. Three have the step's: 0 if there is no time, and
 * 7 for a whole word. */
enum { WEIGHT_LENGTH_AT = 3, STEP_LENGTH_AT = 5, LONG_STEP = 7 };

typedef uint32_t block_size;

static inline char *put(char *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    return at;
}

/* Numbers near zero are short, whatever their sign. */
static inline uint64_t fold_sign(uint64_t number)
{
    return number << 1 ^ (0 - (number >> 63));
}

static inline uint64_t unfold_sign(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

static inline char *put_signed(char *at, uint64_t number)
{
    return put(at, fold_sign(number));
}

static inline unsigned length_of(uint64_t number)
{
    return (unsigned)(71 - __builtin_clzll(number | 1)) / 8;
}

/* SM_UNKNOWN is frequent, so it changes places with -1, which is not. */
static inline int64_t swap_unknown(int64_t amount)
{
    if (amount == SM_UNKNOWN)
        return -1;
    return amount == -1 ? SM_UNKNOWN : amount;
}

static bool write_all(int file, sm_bytes bytes, int64_t offset)
{
    while (bytes.size > 0) {
        const ssize_t written = pwrite(file, bytes.data, bytes.size, offset);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        bytes = sm_bytes_from(bytes, (size_t)written);
        offset += written;
    }
    return true;
}

static void spill(sm_sample_log *log)
{
    const int file = log->spilled > 0 ? log->file : sm_open_nameless_file();
    if (file >= 0 && write_all(file, sm_buffer_bytes(&log->newest), log->spilled)) {
        log->file = file;
        log->spilled += (int64_t)log->newest.size;
        log->newest.size = 0;
        return;
    }
    log->cannot_spill = true;
    if (file >= 0 && log->spilled == 0)
        close(file);
}

__attribute__((noinline)) static void start_block(sm_sample_log *log)
{
    if (log->newest.size > 0) {
        const block_size size = (block_size)(log->newest.size - log->open_block - sizeof size);
        memcpy(log->newest.data + log->open_block, &size, sizeof size);
    }
    if (log->newest.size >= MEMORY_BUDGET && !log->cannot_spill)
        spill(log);
    log->open_block = log->newest.size;
    sm_buffer_room(&log->newest, sizeof(block_size));
    log->newest.size += sizeof(block_size);
}

void sm_sample_log_add(sm_sample_log *log, const sm_logged_sample *sample)
{
    if (log->newest.size == 0 || log->newest.size - log->open_block >= BLOCK_SIZE)
        start_block(log);
    sm_logged_sample *last = &log->last;
    unsigned flags = sample->is_sighting ? IS_SIGHTING : 0;
    if (sample->measurement != last->measurement || sample->decimals != last->decimals)
        flags |= NEW_MEASUREMENT;
    if (sample->value != last->value || sample->events != last->events ||
        sample->nanos != last->nanos)
        flags |= NEW_AMOUNTS;

    char *const start = sm_buffer_room(&log->newest, LONGEST_SAMPLE);
    sm_store_word(start + 1, sample->weight);
    char *at = start + 1 + length_of(sample->weight);
    flags |= (length_of(sample->weight) - 1) << WEIGHT_LENGTH_AT;
    if (sample->time != SM_UNKNOWN) {
        const uint64_t step = fold_sign((uint64_t)sample->time - (uint64_t)last->time);
        const unsigned length = length_of(step) < LONG_STEP ? length_of(step) : LONG_STEP;
        sm_store_word(at, step);
        at += length + (length == LONG_STEP);
        flags |= length << STEP_LENGTH_AT;
        last->time = sample->time;
    }
    *start = (char)flags;
    if (flags & NEW_MEASUREMENT) {
        at = put(at, last->measurement = sample->measurement);
        at = put(at, (uint64_t)(last->decimals = sample->decimals));
    }
    if (flags & NEW_AMOUNTS) {
        at = put_signed(at, (uint64_t)(last->value = sample->value));
        at = put_signed(at, (uint64_t)swap_unknown(last->events = sample->events));
        at = put_signed(at, (uint64_t)swap_unknown(last->nanos = sample->nanos));
    }
    if (flags & IS_SIGHTING) {
        at = put(at, sample->sighting.who);
        at = put_signed(at, (uint64_t)swap_unknown(sample->sighting.cpu));
    }
    log->newest.size += (size_t)(at - start);
}

void sm_sample_log_free(sm_sample_log *log)
{
    if (log->spilled > 0)
        close(log->file);
    sm_buffer_free(&log->newest);
    *log = (sm_sample_log){0};
}

static inline uint64_t take(const char **at)
{
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        const unsigned char byte = (unsigned char)*(*at)++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
}

static inline uint64_t take_signed(const char **at)
{
    return unfold_sign(take(at));
}

/* Loads a whole word. There is room for that after a block's last sample. */
static inline uint64_t take_bytes(const char **at, unsigned length)
{
    const uint64_t word = sm_load_word(*at);
    *at += length;
    return word & UINT64_MAX >> (64 - 8 * length);
}

static bool read_back(sm_sample_cursor *cursor, void *into, size_t size)
{
    errno = EIO; /* for a read that falls short */
    if (pread(cursor->log->file, into, size, cursor->next_block) != (ssize_t)size) {
        cursor->failure = errno;
        return false;
    }
    cursor->next_block += (int64_t)size;
    return true;
}

__attribute__((noinline)) static bool enter_block(sm_sample_cursor *cursor)
{
    const sm_sample_log *log = cursor->log;
    block_size size;
    if (cursor->next_block < log->spilled) {
        if (!read_back(cursor, &size, sizeof size) ||
            !read_back(cursor, sm_buffer_room(&cursor->block, size + SM_WORD_SIZE), size))
            return false;
        cursor->at = cursor->block.data;
    } else {
        const size_t start = (size_t)(cursor->next_block - log->spilled);
        if (start == log->newest.size)
            return false;
        if (start == log->open_block)
            size = (block_size)(log->newest.size - start - sizeof size);
        else
            memcpy(&size, log->newest.data + start, sizeof size);
        cursor->at = log->newest.data + start + sizeof size;
        cursor->next_block += (int64_t)(sizeof size + size);
    }
    cursor->end = cursor->at + size;
    return true;
}

bool sm_sample_cursor_next(sm_sample_cursor *cursor)
{
    if (cursor->at == cursor->end && !enter_block(cursor))
        return false;
    sm_logged_sample *sample = &cursor->sample;
    const char *at = cursor->at;
    const unsigned head = (unsigned char)*at++;
    const unsigned step_length = head >> STEP_LENGTH_AT;
    sample->weight = (uint32_t)take_bytes(&at, (head >> WEIGHT_LENGTH_AT & 3) + 1);
    sample->time = SM_UNKNOWN;
    if (step_length > 0) {
        const uint64_t step = take_bytes(&at, step_length + (step_length == LONG_STEP));
        sample->time = cursor->last_time =
            (int64_t)((uint64_t)cursor->last_time + unfold_sign(step));
    }
    if (head & NEW_MEASUREMENT) {
        sample->measurement = (uint32_t)take(&at);
        sample->decimals = (int)take(&at);
    }
    if (head & NEW_AMOUNTS) {
        sample->value = (int64_t)take_signed(&at);
        sample->events = swap_unknown((int64_t)take_signed(&at));
        sample->nanos = swap_unknown((int64_t)take_signed(&at));
    }
    sample->is_sighting = head & IS_SIGHTING;
    if (sample->is_sighting) {
        sample->sighting.who = take(&at);
        sample->sighting.cpu = swap_unknown((int64_t)take_signed(&at));
    }
    cursor->at = at;
    return true;
}

sm_status sm_sample_cursor_close(sm_sample_cursor *cursor, sm_error *err)
{
    sm_buffer_free(&cursor->block);
    if (cursor->failure == 0)
        return SM_OK;
    return sm_fail(err, SM_SYSTEM, SM_NOWHERE, "cannot read the samples' temporary file: %s",
                   strerror(cursor->failure));
}
