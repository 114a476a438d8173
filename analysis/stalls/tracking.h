/* Following each thread from sample to sample, to find the stretches that it spends in one stack.
 */
#ifndef SM_ANALYSIS_STALLS_TRACKING_H
#define SM_ANALYSIS_STALLS_TRACKING_H

#include "analysis/stalls/stretches.h"
#include "model/profile.h"

/* Gives every stretch of the sample log that may be long enough, on its timeline, and notes how
 * long threads were watched. The caller releases them even if this fails. */
sm_status sm_track_threads(sm_profile *profile, sm_stretches *stretches, sm_error *err);

#endif
