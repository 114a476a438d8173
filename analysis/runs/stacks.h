/* The sampled metrics of a profile, run by run. For this folder. */
#ifndef SM_ANALYSIS_RUNS_STACKS_H
#define SM_ANALYSIS_RUNS_STACKS_H

#include "model/results/history.h"
#include "model/view/view.h"

/* Adds each metric's totals to the history's last build and, `with_methods`, its heavier methods
 * and the wider boxes of its flame graph. */
sm_status sm_measure_stacks(sm_history *history, const sm_profile *profile, const sm_query *query,
                            bool with_methods, sm_error *err);

/* How many samples a weight of `events` events stands for; NaN if that is unknown. */
double sm_samples_behind(const sm_metric *metric, int64_t weight, int64_t events);
/* Collapsed stacks and perf maps can have a line number or parameters in a method's name. This
 * shortens the view's symbols, which may then be alike, and no longer end in a NUL. */
void sm_trim_method_names(sm_view *view, bool keeps_parameters);

#endif
