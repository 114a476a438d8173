/* The stacks on either side of a change, made again from the boxes that the builds keep. Each side
 * is the mean of a few builds, and so is less noisy than any one. */
#ifndef SM_ANALYSIS_TREND_ACROSS_H
#define SM_ANALYSIS_TREND_ACROSS_H

#include "analysis/compare/diff.h"
#include "analysis/trend/changes.h"

/* Two changes with equal ones have the same diff. */
typedef struct sm_sides_of_change {
    const char *metric; /* NULL if there are no stacks to compare */
    sm_stretch_of_builds before, after;
    sm_basis basis; /* shares for a method, and absolute weights for a total */
} sm_sides_of_change;

sm_sides_of_change sm_sides_of(const sm_trend *trend, const sm_trend_change *change);
bool sm_sides_equal(const sm_sides_of_change *a, const sm_sides_of_change *b);

typedef struct sm_across {
    sm_profile *before, *after;
    sm_diff diff;
} sm_across;

/* The sides must have a metric. Free the result even if this fails. */
sm_status sm_across_build(sm_across *across, const sm_history *history,
                          const sm_sides_of_change *sides, sm_error *err);
void sm_across_free(sm_across *across);

#endif
