/* Every kind of finding, and the test that looks for it. */
#ifndef SM_ANALYSIS_FINDINGS_TABLE_H
#define SM_ANALYSIS_FINDINGS_TABLE_H

#include "model/view/view.h"

/* Runs each test on what the query's filter keeps of a finished profile, and adds what its readers
 * found. Free the findings even if this fails. */
sm_status sm_findings_find(const sm_profile *profile, const sm_query *query, sm_findings *findings,
                           sm_error *err);

#endif
