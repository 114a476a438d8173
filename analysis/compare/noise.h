/* How far each method moves by chance. docs/comparing.md gives the method.
 *
 * Figures are percentages, callees included: of each run's own total where shares are compared, and
 * otherwise of the baseline's total. Every run counts the same, however long it was. */
#ifndef SM_ANALYSIS_COMPARE_NOISE_H
#define SM_ANALYSIS_COMPARE_NOISE_H

#include "analysis/compare/diff.h"
#include "analysis/runs/spread.h"

typedef struct sm_estimate {
    double before, after; /* the means of the runs */
    sm_spread spread;     /* of their difference */
    uint64_t fingerprint; /* equal for methods that weigh the same in every run */
} sm_estimate;

typedef struct sm_noise {
    SM_ARRAY(sm_estimate) methods;  /* by the diff's symbols */
    size_t runs_before, runs_after; /* that have weight after filters */
    bool is_of_history;             /* those before are builds, and those after count as one */
    /* False if a side is empty, or both are single runs with no count of samples. */
    bool is_known;
    double point; /* what one percent is as a figure of the diff's scale */
} sm_noise;

sm_noise sm_noise_of(const sm_diff *diff);
void sm_noise_free(sm_noise *noise);

/* The degrees of freedom for a margin from so many runs on both sides together, as
 * analysis/runs/student.h takes them. */
size_t sm_noise_freedom(size_t runs);
/* How many methods could have moved by more than `points` in either direction. Those that always
 * weigh the same, such as a chain of callers, count once. At least 1. */
size_t sm_noise_family(const sm_noise *noise, double points);
/* How far one of `family` methods must move, for chance to be ruled out. */
double sm_noise_allowance(sm_spread spread, size_t family);
/* "1 run against a history of 12 builds" */
sm_short sm_format_sides(size_t runs_before, size_t runs_after, bool is_of_history);
/* A sentence on where the noise was taken from. */
const char *sm_noise_words(size_t runs_before, size_t runs_after, bool is_of_history);

#endif
