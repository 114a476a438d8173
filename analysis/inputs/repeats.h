/* Making each sample count once, however many inputs hold it. What repeats is `excluded`, and its
 * source says why. */
#ifndef SM_ANALYSIS_INPUTS_REPEATS_H
#define SM_ANALYSIS_INPUTS_REPEATS_H

#include "model/profile.h"

/* Needs the JVMs identified, and comes before the clocks are tied. */
sm_status sm_exclude_repeats(sm_profile *profile, sm_error *err);

#endif
