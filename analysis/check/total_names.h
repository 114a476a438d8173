/* Which totals the NAME of --max-increase means. For this folder. */
#ifndef SM_ANALYSIS_CHECK_TOTAL_NAMES_H
#define SM_ANALYSIS_CHECK_TOTAL_NAMES_H

#include "base/error.h"
#include "model/results/history.h"

/* The subjects that both sides of `totals` have under that name, which the caller releases. It may
 * replace `*wanted` by the name that stands in for it. The error lists the names there are. */
sm_status sm_find_totals(const sm_history *totals, const char **wanted, sm_ids *found,
                         sm_error *err);
bool sm_names_total(const char *wanted, const sm_subject *subject);

#endif
