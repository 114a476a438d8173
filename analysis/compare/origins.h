/* Where changes arise. A method that grows makes all of its callers grow, so each stack's change is
 * put down to one frame only: the innermost that changed in about as great a ratio as any above. */
#ifndef SM_ANALYSIS_COMPARE_ORIGINS_H
#define SM_ANALYSIS_COMPARE_ORIGINS_H

#include "analysis/compare/diff.h"

typedef struct sm_origin_of_change {
    uint32_t symbol;
    double change; /* of the stacks that are put down to it, as a figure of the diff's scale */
} sm_origin_of_change;

/* The greatest change first. The caller releases it. */
typedef SM_ARRAY(sm_origin_of_change) sm_origins;

/* Up to `most` methods where growth arises, or with a `direction` of -1, shrinking. Only suspects,
 * given by symbol, are named; NULL stands for all. */
sm_origins sm_origins_of(const sm_diff *diff, int direction, const bool *is_suspect, size_t most);
/* Those of the suspects, given by symbol, that grew by more than `least` on their own account. The
 * greatest is always among them. */
sm_origins sm_origins_among(const sm_diff *diff, const bool *is_suspect, double least);
/* The one caller under which most of a method's growth arose, or SM_NONE. For a method that is not
 * the application's, that is the application's nearest frame above it, if there is one. */
uint32_t sm_origin_caller(const sm_diff *diff, uint32_t symbol);

/* Whether a share, in percent, changed mostly because another one did. */
bool sm_only_moved_aside(double before, double after, double other_before, double other_after);

#endif
