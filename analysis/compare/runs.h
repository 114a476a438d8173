/* Over how many runs, that is INPUTs, a total was added up. Each is at least 1. */
#ifndef SM_ANALYSIS_COMPARE_RUNS_H
#define SM_ANALYSIS_COMPARE_RUNS_H

#include "model/profile.h"

size_t sm_count_gc_inputs(const sm_profile *profile);
size_t sm_count_counter_inputs(const sm_profile *profile, const sm_counter *counter);

#endif
