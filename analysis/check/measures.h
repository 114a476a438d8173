/* Measuring one rule. For this folder. */
#ifndef SM_ANALYSIS_CHECK_MEASURES_H
#define SM_ANALYSIS_CHECK_MEASURES_H

#include "analysis/check/check.h"

typedef struct sm_trial {
    const sm_evidence *evidence;
    sm_outcome *outcome; /* its rule, limit and unit are set */
    sm_arena *arena;
} sm_trial;

/* Each fills in the outcome. Its error says only why the inputs cannot answer. */
typedef sm_status sm_measure(sm_trial *trial, sm_error *err);
sm_measure sm_measure_gc, sm_measure_counter, sm_measure_stalls, sm_measure_share,
    sm_measure_regression, sm_measure_increase;

/* These say why a rule on stacks cannot be answered. `side` is such as "the inputs hold". */
sm_status sm_expect_stacks(const sm_evidence *evidence, sm_error *err);
sm_status sm_expect_weight(const sm_view *view, const char *side, sm_error *err);

#define sm_cannot(err, ...) sm_fail((err), SM_USAGE, SM_NOWHERE, __VA_ARGS__)
#define sm_trial_note(trial, ...) \
    SM_PUSH(&(trial)->outcome->notes, sm_arena_printf((trial)->arena, __VA_ARGS__))

/* Sets the verdict and both texts, for a limit from above or, with `is_floor`, from below. */
void sm_trial_settle(sm_trial *trial, double measured, bool is_floor);
/* Notes why the rule cannot pass, and makes a pass inconclusive. A failure stands. */
void sm_trial_doubt(sm_trial *trial, const char *format, ...) SM_PRINTF(2, 3);
/* Doubts the rule for each loss of one of these sm_loss_subject flags. */
void sm_trial_weigh_losses(sm_trial *trial, unsigned subjects, bool reads_baseline);
/* Doubts the rule if a file of ours among the inputs, or in the baseline, was made with filters
 * that hide more of these subjects than the check's own. sm_trial_weigh_losses calls it. */
void sm_trial_weigh_filters(sm_trial *trial, const sm_profile *side, unsigned subjects);
/* Doubts a pass if the stacks that `holds` marks, with all weight whose methods are not known, are
 * more of the query's metric than the limit. */
sm_status sm_trial_weigh_hidden(sm_trial *trial, const bool *holds, sm_error *err);
/* Doubts a pass if that weight alone is most of the metric. Cut stacks and the timer's errors count
 * if it `needs_shares`. */
sm_status sm_trial_weigh_unseen(sm_trial *trial, bool needs_shares, sm_error *err);
/* Makes a pass or a failure inconclusive if the limit lies between these, which is where the errors
 * of a CPU timer leave the measured figure. */
void sm_trial_bound_by_timing(sm_trial *trial, double least, double most);
#define SM_TIMING_REMEDY "The summary's findings say how to record CPU time better."
/* The same for a rise of a method's share in points, where the total has become `growth` times
 * the baseline's, and for a rise of that total in percent. */
void sm_trial_weigh_timing_of_shares(sm_trial *trial, const char *metric, double growth);
void sm_trial_weigh_timing_of_total(sm_trial *trial, const char *metric);
/* Doubts --no-stalls unless the threads of each JVM were watched for long enough, blocked or not.
 */
void sm_trial_weigh_watches(sm_trial *trial);
/* Notes where the JDK, flags or limits differ. `totals` are those of analysis/runs/totals.h. */
void sm_trial_note_sides(sm_trial *trial, const sm_history *totals);

#endif
