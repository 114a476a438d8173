/* A trend: where the builds of a history step or drift. docs/trends.md gives the method. */
#ifndef SM_ANALYSIS_TREND_TREND_H
#define SM_ANALYSIS_TREND_TREND_H

#include "analysis/trend/changes.h"

/* With a `metric`, only its methods are followed. Free the trend even if this fails. */
sm_status sm_trend_find(sm_trend *trend, const sm_history *history, const char *metric,
                        sm_error *err);
void sm_trend_free(sm_trend *trend);

/* Each build's mean of a subject; NaN where it is unknown. The caller frees it. */
double *sm_trend_series(const sm_history *history, uint32_t id);

#endif
