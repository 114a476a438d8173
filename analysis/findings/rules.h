/* The tests behind the findings. Each looks at a finished profile, and adds what it finds. */
#ifndef SM_ANALYSIS_FINDINGS_RULES_H
#define SM_ANALYSIS_FINDINGS_RULES_H

#include "model/profile.h"

void sm_find_gc_trouble(sm_profile *profile);
void sm_find_deadlocks(sm_profile *profile);
void sm_find_stalls(sm_profile *profile);
void sm_find_lost_samples(sm_profile *profile);

#endif
