/* The sample log: every sample in the order of its reading, at a few bytes each.
 *
 * Windows, buckets and stalls depend on where a sample lies among all inputs, which is known only
 * when the last is read. They come from this log, so no input is read twice. It is made of blocks,
 * which go to a nameless file once they take more than a budget of memory. */
#ifndef SM_MODEL_TIME_SAMPLE_LOG_H
#define SM_MODEL_TIME_SAMPLE_LOG_H

#include "base/error.h"
#include "base/text/buffer.h"

/* What a thread dump tells of a thread, besides its sample. */
typedef struct sm_sighting {
    uint64_t who; /* the same in every dump of that thread, in whichever file */
    int64_t cpu;  /* the nanoseconds of CPU time that it has used, or SM_UNKNOWN */
} sm_sighting;

/* The fields are those of sm_sample. */
typedef struct sm_logged_sample {
    uint32_t weight;      /* an index into the profile's weights */
    uint32_t measurement; /* and one into its measurements, which gives source and clock */
    int64_t time;
    int64_t value, events, nanos;
    int decimals; /* of `value`: its metric's when it was logged */
    bool is_sighting;
    sm_sighting sighting;
} sm_logged_sample;

/* Empty when zeroed. */
typedef struct sm_sample_log {
    sm_buffer newest;      /* the blocks that are in memory */
    size_t open_block;     /* where the last of them starts */
    int64_t spilled;       /* bytes of older blocks in the file */
    int file;              /* valid if `spilled` is not 0 */
    bool cannot_spill;     /* no file can be written, so all stays in memory */
    sm_logged_sample last; /* that the next one is encoded against */
} sm_sample_log;

void sm_sample_log_add(sm_sample_log *log, const sm_logged_sample *sample);
void sm_sample_log_free(sm_sample_log *log);

/* Reads a log, which must not change meanwhile:
 *
 *     sm_sample_cursor cursor = {.log = log};
 *     while (sm_sample_cursor_next(&cursor))
 *         use(&cursor.sample);
 *     SM_TRY(sm_sample_cursor_close(&cursor, err)); */
typedef struct sm_sample_cursor {
    const sm_sample_log *log;
    sm_logged_sample sample;
    int64_t last_time;
    int64_t next_block; /* its offset, counting the file and then the memory */
    const char *at, *end;
    sm_buffer block; /* from the file */
    int failure;     /* an errno, or 0 */
} sm_sample_cursor;

bool sm_sample_cursor_next(sm_sample_cursor *cursor);
/* Fails if the file could not be read back. */
sm_status sm_sample_cursor_close(sm_sample_cursor *cursor, sm_error *err);

#endif
