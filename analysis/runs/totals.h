/* Totals per run, of the inputs against a baseline or the history that it carries. */
#ifndef SM_ANALYSIS_RUNS_TOTALS_H
#define SM_ANALYSIS_RUNS_TOTALS_H

#include "analysis/runs/levels.h"
#include "analysis/runs/spread.h"
#include "model/results/history.h"
#include "model/view/view.h"

/* Fills an empty history with the builds before the baseline, the baseline, and the inputs, without
 * their methods. Free it even if this fails. */
sm_status sm_totals_of(sm_history *totals, const sm_profile *profile, const sm_profile *baseline,
                       const sm_query *query, sm_error *err);

static inline const sm_build *sm_totals_before(const sm_history *totals)
{
    return &totals->builds.items[totals->builds.count - 2];
}

static inline const sm_build *sm_totals_after(const sm_history *totals)
{
    return &SM_LAST(&totals->builds);
}

typedef struct sm_total_change {
    double before, after; /* NaN on a side that lacks it */
    sm_spread spread;     /* of the difference */
    size_t runs_before, runs_after;
    bool is_of_history;     /* then `runs_before` counts builds */
    sm_level_builds builds; /* those of a history that `before` stands for */
} sm_total_change;

/* `id` is a subject's, or SM_NONE. */
sm_total_change sm_change_of_total(const sm_history *totals, uint32_t id);
/* The difference that chance can give one of `family` totals. */
double sm_total_allowance(const sm_total_change *change, size_t family);

#endif
