/* Counting a log's samples.
 *
 * The first sample with some frames and thread goes to the model at once, so that the model's
 * order is the log's. Its repeats are counted here, and reach the model as one sum. */
#ifndef SM_READERS_HPL_V1_TALLY_H
#define SM_READERS_HPL_V1_TALLY_H

#include "readers/hpl/v1/facts.h"
#include "readers/hpl/v1/repeats.h"
#include "readers/hpl/v1/symbols.h"

/* The counts for the numbers of one sm_hpl_repeats. */
typedef struct sm_hpl_counts {
    uint32_t era;
    SM_ARRAY(struct sm_hpl_count) by_number;
} sm_hpl_counts;

enum { SM_HPL_USUAL_DEPTH_LIMIT = 128 };

/* Set it up with sm_hpl_tally_init. */
typedef struct sm_hpl_tally {
    sm_sink *out;
    sm_hpl_symbols symbols;
    sm_hpl_facts facts;
    uint64_t context;  /* changes whenever a sample may come to mean something else */
    uint64_t meanings; /* the context in which that last happened to frames */
    sm_hpl_repeats repeats;
    sm_buffer found;
    sm_hpl_counts own, previewed;
    /* honest-profiler cuts stacks at its limit without a mark, where our agent leaves one. */
    bool is_ours;
    int32_t deepest;
    int64_t samples, samples_at_limit;
} sm_hpl_tally;

void sm_hpl_tally_init(sm_hpl_tally *tally, sm_sink *out);
void sm_hpl_tally_free(sm_hpl_tally *tally);

/* Takes in a method, thread or fact record. */
void sm_hpl_tally_define(sm_hpl_tally *tally, const sm_hpl_record *record, sm_position where);

/* Counts the samples that `*bytes` starts with, as far as sm_hpl_find_repeats goes, and takes them
 * off it. */
sm_status sm_hpl_tally_samples(sm_hpl_tally *tally, sm_bytes *bytes, sm_error *err);
/* Counts samples that a preview found in `block`. */
sm_status sm_hpl_tally_previewed(sm_hpl_tally *tally, const char *block, const sm_hpl_seen *seen,
                                 size_t count, sm_error *err);

/* Hands the counts that are still held to the model. */
sm_status sm_hpl_tally_flush(sm_hpl_tally *tally, sm_error *err);

#endif
