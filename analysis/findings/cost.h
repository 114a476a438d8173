/* What some weight costs the run, and whether that is worth a finding. */
#ifndef SM_ANALYSIS_FINDINGS_COST_H
#define SM_ANALYSIS_FINDINGS_COST_H

#include "analysis/findings/ranking.h"
#include "analysis/stalls/activity.h"

typedef struct sm_cost {
    bool matters;
    sm_severity severity;
    double stake;
    int64_t nanos;    /* 0 if unknown */
    const char *text; /* the figures, as a part of a sentence */
} sm_cost;

/* What the filters keep of a metric of wall-clock samples, in which threads did that. */
sm_portions sm_portions_doing(const sm_survey *survey, const sm_metric *metric,
                              sm_activity activity);
/* The samples of running Java code: from `cpu`, or else from what stands nearest to it. They last
 * as long as the survey. */
const sm_portions *sm_running_code(sm_survey *survey);

/* Of `value` among waits: "for 2.10 s in all, in a run of 3.00 s". */
sm_cost sm_cost_of_waiting(sm_survey *survey, const sm_portions *waits, int64_t value);
/* Of `value` among sm_running_code: "41.0% of the Java code's CPU time (1.20 s)". It is a warning
 * from the share `warns_from` on. */
sm_cost sm_cost_of_running(sm_survey *survey, int64_t value, double warns_from);

/* The percentage of a fully busy machine that other processes used; else, or if unknown, 0. */
double sm_load_of_others(const sm_survey *survey);

#endif
