/* Chunks that a file holds twice, as when two dumps of one recording are joined.
 *
 * A recorder only appends to a chunk, so one that was copied while it grew is the start of its
 * later self. What is there twice is read into a profile of its own, only to weigh it. */
#ifndef SM_READERS_JFR_COPIES_H
#define SM_READERS_JFR_COPIES_H

#include "model/sink.h"
#include "readers/jfr/format/chunk.h"

/* Empty when zeroed. */
typedef struct sm_jfr_copies {
    sm_map ids; /* by a hash of a chunk's start */
    SM_ARRAY(struct sm_jfr_original) originals;
} sm_jfr_copies;

/* How many of the chunk's first bytes an earlier chunk had too; mostly 0. */
size_t sm_jfr_copied_size(sm_jfr_copies *copies, const sm_jfr_chunk *chunk);
void sm_jfr_copies_free(sm_jfr_copies *copies);

/* Moves the events within the first `size` bytes to the result, which borrows all else from the
 * chunk until sm_jfr_end_copy. */
sm_jfr_chunk sm_jfr_split_copy(sm_jfr_chunk *chunk, size_t size);
void sm_jfr_end_copy(sm_jfr_chunk *copy);

/* Counts all the weight in `copied` as excluded from the same metrics of `out`. */
void sm_jfr_exclude_copies(sm_sink *out, const sm_profile *copied);

#endif
