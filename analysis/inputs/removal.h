/* Taking what some inputs said out of a profile again. */
#ifndef SM_ANALYSIS_INPUTS_REMOVAL_H
#define SM_ANALYSIS_INPUTS_REMOVAL_H

#include "model/profile.h"

/* `clock` may be SM_NONE. */
typedef bool (*sm_input_test)(const sm_profile *profile, uint32_t source, uint32_t clock,
                              const void *context);

/* Removes the GC events, counters, spans, deadlocks and times of the inputs that `is_removed`
 * chooses, and what they said of each metric. Their samples are the caller's to count and remove.
 * It must come before the clocks are tied. */
void sm_remove_inputs(sm_profile *profile, sm_input_test is_removed, const void *context);

#endif
