/* Reading chunks, one after another, into a sink.
 *
 * Events come in any order, so there are two passes over each chunk. The first reads those that
 * tell how to take the others, and the second reads the rest. */
#ifndef SM_READERS_JFR_RECORDING_H
#define SM_READERS_JFR_RECORDING_H

#include "readers/jfr/counters.h"
#include "readers/jfr/gc/gc.h"
#include "readers/jfr/metrics/allocation.h"
#include "readers/jfr/metrics/live.h"
#include "readers/jfr/metrics/samples.h"
#include "readers/jfr/unread.h"

typedef struct sm_jfr_recording {
    sm_jfr_context context;
    sm_jfr_chunk kept; /* the one before, for sm_jfr_keep_chunk */
    sm_jfr_samples samples;
    sm_jfr_unread unread;
    bool has_one_metric; /* of the chunk at hand, only the one that the outputs show is read */
    bool makes_counters[SM_JFR_ROLE_COUNT];
    int64_t lost_bytes;
    int64_t dump_count;
    /* Of the JVM's run at hand: */
    bool is_in_run;
    int64_t first_tick; /* in wall time */
    int64_t last_end;
    sm_jfr_gc gc;
    sm_jfr_allocation allocation;
    int64_t allocated; /* before the last gap between chunks */
    sm_jfr_live live;
    sm_jfr_counters counters;
} sm_jfr_recording;

/* It must stay where it is until it is closed. */
void sm_jfr_recording_open(sm_jfr_recording *file, sm_sink *out);
/* Reads the chunk that the caller has put in `file->context.chunk`. With `has_one_metric` it is
 * then moved to `kept`, and an older one is left in its place. */
sm_status sm_jfr_read_chunk(sm_jfr_recording *file, sm_error *err);
/* The same for a chunk whose events have all been read before. The next may name its stacks. */
void sm_jfr_pass_chunk(sm_jfr_recording *file);
/* Ends the last JVM's run, and frees all. */
sm_status sm_jfr_recording_close(sm_jfr_recording *file, sm_error *err);

#endif
