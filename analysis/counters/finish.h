/* From the readings of counters to their figures and call trees. */
#ifndef SM_ANALYSIS_COUNTERS_FINISH_H
#define SM_ANALYSIS_COUNTERS_FINISH_H

#include "model/profile.h"

/* Finds the rows that two files hold of a JVM that they do not name. Before the clocks are tied. */
void sm_counters_find_overlaps(sm_profile *profile);
/* Applies --from and --to, so the clocks must be tied. */
sm_status sm_counters_finish(sm_profile *profile, sm_error *err);

#endif
