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
    sm_origins clearly_grown, clearly_shrunk; /* among the methods that `is_clear` marks */
    bool *is_clear; /* by symbol: chance could not give it such a change, or the noise is unknown */
    sm_noise noise;
    double spread; /* standard errors on either side of a 95% confidence interval */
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
/* The same as the gate has it: the mean of the runs, or a history's level. */
sm_change sm_change_in_runs(const sm_changes *changes, uint32_t symbol);
/* Half the 95% confidence interval of that change; NaN if unknown. */
double sm_change_margin(const sm_changes *changes, uint32_t symbol);

#endif
