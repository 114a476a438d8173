/* Which of the methods that changed are the causes. For this folder. */
#ifndef SM_ANALYSIS_TREND_CAUSES_H
#define SM_ANALYSIS_TREND_CAUSES_H

#include "analysis/trend/changes.h"

/* Drops the changes of methods that only call one that changed, or whose shares only moved aside
 * for it. */
sm_status sm_keep_causes(sm_trend *trend, sm_error *err);

#endif
