/* A recording's chunks in order. While one is in use, another core reads and indexes the next. */
#ifndef SM_READERS_JFR_FORMAT_QUEUE_H
#define SM_READERS_JFR_FORMAT_QUEUE_H

#include "base/os/threads.h"
#include "readers/jfr/format/chunk.h"

/* Ready when `in` is set and the rest is zero. Nothing else may use the input until it is closed.
 */
typedef struct sm_jfr_queue {
    sm_input *in;
    sm_jfr_catalogue catalogue;
    sm_jfr_chunk next;
    sm_error failure; /* of the next */
    bool is_fetched;  /* or is being */
    sm_task task;
} sm_jfr_queue;

/* Puts the next chunk in place of `chunk`, whose memory is used again. Call it no more after a
 * failure, or after the chunk that `is_last`. */
sm_status sm_jfr_queue_take(sm_jfr_queue *queue, sm_jfr_chunk *chunk, sm_error *err);
void sm_jfr_queue_close(sm_jfr_queue *queue);

#endif
