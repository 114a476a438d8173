/* Every kind of finding, and the test that looks for it. */
#ifndef SM_ANALYSIS_FINDINGS_TABLE_H
#define SM_ANALYSIS_FINDINGS_TABLE_H

#include "model/profile.h"

/* Runs each test on a profile that is otherwise finished. */
void sm_findings_find(sm_profile *profile);

#endif
