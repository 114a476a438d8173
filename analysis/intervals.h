/* Samples that were taken at different intervals. */
#ifndef SM_ANALYSIS_INTERVALS_H
#define SM_ANALYSIS_INTERVALS_H

#include "model/profile.h"

/* Where the inputs of a metric have different periods, makes each sample count as many samples of
 * the shortest period as fill its own. Every share is then a share of time, and `events` still
 * tells how many samples were taken. */
void sm_weigh_by_time(sm_profile *profile);

#endif
