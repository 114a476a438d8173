/* Finding the threads that did not move on. Both need the clocks tied. */
#ifndef SM_ANALYSIS_STALLS_STALLS_H
#define SM_ANALYSIS_STALLS_STALLS_H

#include "model/profile.h"

/* Adds a span for each stall that the sample log, or a long wait for a lock, shows. */
sm_status sm_stalls_find(sm_profile *profile, sm_error *err);
/* Lists them, longest first, once the spans are in their final order. */
void sm_stalls_rank(sm_profile *profile);

/* Keeps the deadlocks that were seen within --from and --to, each once. */
void sm_deadlocks_group(sm_profile *profile);

#endif
