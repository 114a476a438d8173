/* A summary.json as one build, for reports that have no runs.json or are given without it. */
#ifndef SM_READERS_REPORT_FIGURES_H
#define SM_READERS_REPORT_FIGURES_H

#include "readers/report/json.h"

/* Gives the sink's source its benchmarks, and a history of one build that has no methods. */
void sm_read_reported_figures(sm_sink *out, const json_t *summary);

#endif
