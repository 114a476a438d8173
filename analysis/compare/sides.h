/* What the runs of one side of a diff say of each method. For noise.c. */
#ifndef SM_ANALYSIS_COMPARE_SIDES_H
#define SM_ANALYSIS_COMPARE_SIDES_H

#include "analysis/compare/diff.h"
#include "analysis/runs/levels.h"

typedef struct sm_side_runs {
    sm_level *methods;
    size_t runs;      /* or the builds of a history */
    size_t each;      /* for a history, the runs of its last build; else 0 */
    double whole;     /* the mean of the runs' totals; 100 for shares */
    double jvm_share; /* from 0 to 1 */
    double samples;   /* of one run, as their harmonic mean; NaN if unknown */
} sm_side_runs;

/* `point` is what one percent is as a figure of the diff's scale. Each method's shares are mixed
 * into its entry of `fingerprints`. The caller frees `methods`. */
sm_side_runs sm_measure_side(const sm_diff *diff, const sm_view *view, double point,
                             uint64_t *fingerprints);

#endif
