/* What changed in one metric, method by method. */
#ifndef SM_ANALYSIS_COMPARE_CHANGES_H
#define SM_ANALYSIS_COMPARE_CHANGES_H

#include "analysis/compare/noise.h"
#include "analysis/compare/origins.h"
#include "model/view/methods.h"

typedef struct sm_changes {
    sm_diff diff;             /* never reversed, and with no thread roots */
    sm_methods before, after; /* by symbol */
    sm_ids ranked;            /* symbols, by the size of the change in self, then in total */
    sm_origins grown, shrunk;
    sm_noise noise; /* known only for shares */
    double spread;  /* standard errors on either side of a 95% confidence interval */
} sm_changes;

/* A method's figures, on the diff's scale. */
typedef struct sm_change {
    double before, after;
} sm_change;

/* Finds at most `origins` each way. Free it even if this fails. */
sm_status sm_changes_build(sm_changes *changes, const sm_profile *profile,
                           const sm_baseline *baseline, const sm_query *query, size_t origins,
                           sm_error *err);
void sm_changes_free(sm_changes *changes);

sm_change sm_change_in_self(const sm_changes *changes, uint32_t symbol);
sm_change sm_change_in_total(const sm_changes *changes, uint32_t symbol);
/* Half the 95% confidence interval of the change in a method's total, in points; NaN if unknown. */
double sm_change_margin(const sm_changes *changes, uint32_t symbol);
/* Whether chance could give some method a change as great as this one's, as the gate reckons it. */
bool sm_change_may_be_noise(const sm_changes *changes, uint32_t symbol);

#endif
