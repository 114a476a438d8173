/* How much the threads allocated while they were recorded.
 *
 * A jdk.ObjectAllocationSample weighs all that its thread allocated since its last sample, so the
 * first reaches back to the thread's birth, or to an earlier recording. The threads' own counts,
 * in jdk.ThreadAllocationStatistics at both ends of each chunk, tell how much of it came before. */
#ifndef SM_READERS_JFR_METRICS_ALLOCATION_H
#define SM_READERS_JFR_METRICS_ALLOCATION_H

#include "readers/jfr/context.h"

/* For one unbroken series of chunks. Empty when zeroed. */
typedef struct sm_jfr_allocation {
    SM_ARRAY(struct sm_jfr_allocator) threads; /* but no virtual ones */
    sm_map thread_of_key;
    sm_ids carriers;     /* that had allocated before, and whose first sample is still to come */
    int64_t chunk_count; /* of those whose first pass is over */
    int64_t first_count_time, first_counts_end; /* when all threads were first counted */
    bool has_counts, has_recounts;
    bool knows_beginning; /* the first counts are from the start of the first chunk */
    bool is_continuation; /* the recording began before that chunk */
    int64_t sampled;      /* in all */
} sm_jfr_allocation;

/* For the first pass: RECORDING, THREAD_START, THREAD_END, THREAD_ALLOCATION and ALLOCATION_SAMPLE.
 */
void sm_jfr_survey_allocation(sm_jfr_allocation *allocation, sm_jfr_context *context,
                              const sm_jfr_record *event);
void sm_jfr_end_allocation_survey(sm_jfr_allocation *allocation, sm_jfr_context *context);
/* Counts an event of any kind that stands for `bytes`, and gives the part of them that was
 * allocated during the recording. */
int64_t sm_jfr_count_allocation(sm_jfr_allocation *allocation, sm_jfr_context *context,
                                const sm_jfr_record *event, int64_t bytes);
/* Gives all that was allocated, or SM_UNKNOWN, and empties `allocation`. */
int64_t sm_jfr_finish_allocation(sm_jfr_allocation *allocation);

#endif
