/* Whether the JDK's execution samples, times their period, are a time.
 *
 * In each period the JDK takes one round of samples, of at most five threads in Java code. A full
 * round may have missed any number of others. And where the threads outnumber the processors, a
 * round waits for each to run, and takes many periods. */
#ifndef SM_READERS_JFR_METRICS_SAMPLER_H
#define SM_READERS_JFR_METRICS_SAMPLER_H

#include "readers/jfr/context.h"

/* For one chunk. Empty when zeroed. */
typedef struct sm_jfr_sampler {
    SM_ARRAY(int64_t) times;
    SM_ARRAY(int64_t) thread_samples;
    sm_map thread_of_key;
    int64_t loads, full_loads; /* readings of the machine's processors */
} sm_jfr_sampler;

/* For the first pass: EXECUTION_SAMPLE and CPU_LOAD. */
void sm_jfr_survey_sampler(sm_jfr_sampler *sampler, const sm_jfr_chunk *chunk,
                           const sm_jfr_record *event);
/* Whether that is so for more than a tenth of the samples. `period` may be SM_UNKNOWN. */
bool sm_jfr_sampler_fell_behind(sm_jfr_sampler *sampler, int64_t period);
/* Empties `sampler`. */
void sm_jfr_sampler_free(sm_jfr_sampler *sampler);

#endif
