/* The runs and builds that a profile's inputs keep as figures: reports, and JMH's results. */
#ifndef SM_ANALYSIS_RUNS_KEPT_H
#define SM_ANALYSIS_RUNS_KEPT_H

#include "analysis/runs/join.h"
#include "model/view/view.h"

/* Those of the profile's own build. The caller releases it. */
sm_build_parts sm_kept_parts(const sm_profile *profile, const sm_query *query, unsigned kinds);
/* A build's `filters`; empty for a query that shows all stacks under their full names. */
sm_short sm_hash_filters(const sm_query *query);

/* Adds the builds that came before the profile, if it is one report that carries them. Returns how
 * many of them lose their stacks, as these were not written with the query's filters and naming. */
size_t sm_add_earlier_builds(sm_history *history, const sm_profile *profile, const sm_query *query,
                             unsigned kinds);

/* Whether reports keep every run of the profile's stacks, as the query would show them. */
bool sm_runs_are_kept(const sm_profile *profile, const sm_query *query);
/* Whether the query has filters or naming that a report's runs were not written with. */
bool sm_query_misfits_reports(const sm_profile *profile, const sm_query *query);
/* How many runs of a metric one INPUT adds up: more than 1 only for reports. */
size_t sm_runs_within(const sm_profile *profile, uint32_t argument, const sm_metric *metric);

#endif
