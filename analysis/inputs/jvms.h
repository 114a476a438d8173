/* Which inputs are of one JVM. */
#ifndef SM_ANALYSIS_INPUTS_JVMS_H
#define SM_ANALYSIS_INPUTS_JVMS_H

#include "model/profile.h"

/* Makes one entry of the notes that inputs made of one JVM, and points their clocks at it. */
void sm_jvms_identify(sm_profile *profile);

#endif
