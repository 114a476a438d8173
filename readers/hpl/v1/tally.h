/* Counting a log's samples.
 *
 * Most samples repeat an earlier one's frame records byte for byte. Those bytes are kept with the
 * stack that they gave, so a repeat costs one hash and one comparison. Where nothing needs each
 * sample's own time, repeats are counted here too, and reach the model as one sum. */
#ifndef SM_READERS_HPL_V1_TALLY_H
#define SM_READERS_HPL_V1_TALLY_H

#include "base/vector.h"
#include "readers/hpl/v1/facts.h"
#include "readers/hpl/v1/symbols.h"

/* Set it up with sm_hpl_tally_init. */
typedef struct sm_hpl_tally {
    sm_sink *out;
    sm_hpl_symbols symbols;
    sm_hpl_facts facts;
    uint64_t context; /* changes whenever a thread's samples may come to mean something else */
    sm_buffer known;  /* entries, each followed by its bytes */
    sm_index index;
    const sm_vector_loops *loops;
} sm_hpl_tally;

void sm_hpl_tally_init(sm_hpl_tally *tally, sm_sink *out);
void sm_hpl_tally_free(sm_hpl_tally *tally);

/* Takes in a method, thread or fact record. */
sm_status sm_hpl_tally_define(sm_hpl_tally *tally, const sm_hpl_record *record, sm_position where,
                              sm_error *err);

/* Counts the samples that `*bytes` starts with, and takes them off it. It stops before one that
 * is cut, has a method defined in or after it, or is not followed by at least one more byte. */
sm_status sm_hpl_tally_samples(sm_hpl_tally *tally, sm_bytes *bytes, sm_error *err);

/* Hands the counts that are still held to the model, and forgets the known bytes. */
sm_status sm_hpl_tally_flush(sm_hpl_tally *tally, sm_error *err);

#endif
