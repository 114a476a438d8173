/* A profile as one build of a history. Each INPUT is a run, and a report holds its own runs. */
#ifndef SM_ANALYSIS_RUNS_MEASURE_H
#define SM_ANALYSIS_RUNS_MEASURE_H

#include "analysis/runs/kept.h"

/* Adds a build with the subjects of those `kinds`. The query gives filters and naming. */
sm_status sm_measure_build(sm_history *history, const sm_profile *profile, const sm_query *query,
                           unsigned kinds, sm_error *err);

#endif
