/* The steps of sm_counters_finish, in their order. */
#ifndef SM_ANALYSIS_COUNTERS_STEPS_H
#define SM_ANALYSIS_COUNTERS_STEPS_H

#include "model/profile.h"

/* Sorts the points, sets their amounts, and warns of resets and negative counts. */
void sm_series_settle(sm_profile *profile, sm_series *series);
/* Drops the rows that sm_counters_find_overlaps found, but not a gauge's levels above their peak.
 */
void sm_series_drop_overlap(const sm_counter *counter, sm_series *series);
/* Gives each run that has only threads' series one for the whole: their sum. */
void sm_counter_add_wholes(sm_profile *profile, uint32_t id);
/* Drops what an earlier series of the same JVM holds too, and adds the step from one that has
 * just ended. */
void sm_counter_drop_repeats(sm_profile *profile, const sm_counter *counter);
/* Drops the points outside --from and --to, and returns what they added up to. */
int64_t sm_series_clip(const sm_profile *profile, sm_series *series);
/* Sets the figures. */
sm_status sm_counter_measure(sm_profile *profile, sm_counter *counter, sm_error *err);
/* Adds the metric thread;counter. `outside` is the total that --from and --to left out. */
sm_status sm_counter_grow_tree(sm_profile *profile, sm_counter *counter, int64_t outside,
                               sm_error *err);
/* Counts what sm_counter_drop_repeats dropped as excluded from that metric. */
void sm_counter_note_repeats(sm_profile *profile, const sm_counter *counter);

/* Series of one run stand together. This is where the run that starts at `first` ends. */
size_t sm_counter_run_end(const sm_counters *counters, const sm_counter *counter, size_t first);
/* The sum of its amounts, held within 64 bits; SM_UNKNOWN if it has none. */
int64_t sm_series_total(const sm_series *series);

#endif
