/* Which wall-clock samples are of threads with nothing to do, for --idle. */
#ifndef SM_ANALYSIS_STALLS_IDLE_WEIGHTS_H
#define SM_ANALYSIS_STALLS_IDLE_WEIGHTS_H

#include "model/profile.h"

/* Whether it samples threads whether they run or not. */
bool sm_metric_sees_waiting(const sm_metric *metric);
/* Sets `is_idle` in the weights of such metrics. */
void sm_mark_idle_weights(sm_profile *profile);

#endif
