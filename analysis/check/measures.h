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
    sm_measure_regression;

/* These say why a rule on stacks cannot be answered. `side` is such as "the inputs hold". */
sm_status sm_expect_stacks(const sm_evidence *evidence, sm_error *err);
sm_status sm_expect_weight(const sm_view *view, const char *side, sm_error *err);

#define sm_cannot(err, ...) sm_fail((err), SM_USAGE, SM_NOWHERE, __VA_ARGS__)
#define sm_trial_note(trial, ...) \
    SM_PUSH(&(trial)->outcome->notes, sm_arena_printf((trial)->arena, __VA_ARGS__))

/* Sets the verdict and both texts, for a limit from above or, with `is_floor`, from below. */
void sm_trial_settle(sm_trial *trial, double measured, bool is_floor);

#endif
