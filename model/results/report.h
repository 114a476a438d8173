/* What the summary.json of a report among the inputs says, besides its headlines and JVMs. */
#ifndef SM_MODEL_RESULTS_REPORT_H
#define SM_MODEL_RESULTS_REPORT_H

#include "model/findings.h"

/* All of it lies in the profile's arena. */
typedef struct sm_saved_report {
    const char *summary; /* JSON with its "gc", "counters" and "spans", to be shown again */
    const sm_finding *findings;
    size_t finding_count;
} sm_saved_report;

#endif
