/* The GC figures, counters and spans of a profile's own events, run by run. For this folder. */
#ifndef SM_ANALYSIS_RUNS_FIGURES_H
#define SM_ANALYSIS_RUNS_FIGURES_H

#include "model/results/history.h"
#include "model/view/view.h"

/* Adds them to the history's last build. Percentiles, rates and peaks have one value for all runs.
 */
sm_status sm_measure_figures(sm_history *history, const sm_profile *profile, const sm_query *query,
                             sm_error *err);

#endif
