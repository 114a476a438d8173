/* Finding the threads that stayed in one stack. */
#ifndef SM_ANALYSIS_STALLS_STALLS_H
#define SM_ANALYSIS_STALLS_STALLS_H

#include "model/profile.h"

/* Fills the list of stalls, once the clocks are tied. */
void sm_stalls_finish(sm_profile *profile);

#endif
