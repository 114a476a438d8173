/* A signed profile: the inputs' weights, and the baseline's negated, as pprof's -diff_base has
 * them. */
#ifndef SM_ANALYSIS_COMPARE_SIGNED_H
#define SM_ANALYSIS_COMPARE_SIGNED_H

#include "analysis/compare/diff.h"

/* Holds the query's metric as metric 0 and, with `all_metrics`, the other sampled ones that both
 * sides have. The filter is applied, and the baseline's weights carry the label pprof::base.
 *
 * With the usual basis the weights are as measured. With another, the inputs' are brought to the
 * baseline's scale, as -normalize does. The caller frees `*result`, even if this fails. */
sm_status sm_signed_profile(const sm_profile *profile, const sm_baseline *baseline,
                            const sm_query *query, sm_profile **result, sm_error *err);

#endif
