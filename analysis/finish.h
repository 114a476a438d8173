/* From what the inputs said to a profile that can be shown. */
#ifndef SM_ANALYSIS_FINISH_H
#define SM_ANALYSIS_FINISH_H

#include "model/profile.h"

/* Ties the clocks, and works out all that needs every input. */
sm_status sm_profile_finish(sm_profile *profile, sm_error *err);

#endif
