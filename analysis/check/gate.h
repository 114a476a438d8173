/* The gate of --max-regression: did a method rise by more than the limit and the noise? */
#ifndef SM_ANALYSIS_CHECK_GATE_H
#define SM_ANALYSIS_CHECK_GATE_H

#include "analysis/compare/noise.h"

/* From best to worst. */
typedef enum sm_verdict { SM_VERDICT_PASS, SM_VERDICT_INCONCLUSIVE, SM_VERDICT_FAIL } sm_verdict;

/* Percentages, as in analysis/compare/noise.h. */
typedef struct sm_rise {
    uint32_t symbol;
    double before, after;
    double noise; /* the rise that chance could explain */
} sm_rise;

typedef struct sm_gate {
    sm_verdict verdict;
    /* Where the failure arises, the greatest first. Otherwise the one method that comes nearest to
     * failing, if there is one. */
    SM_ARRAY(sm_rise) rises;
    size_t methods; /* that were compared */
    size_t family;  /* those of them that the noise allows for */
    /* If inconclusive: about how many runs a side would settle it, or 0 if over SM_GATE_MOST_RUNS.
     */
    size_t runs_needed;
} sm_gate;

enum { SM_GATE_MOST_RUNS = 1000 };

/* The noise must be known. `limit` is in points. */
sm_gate sm_gate_judge(const sm_diff *diff, const sm_noise *noise, double limit);
void sm_gate_free(sm_gate *gate);

#endif
