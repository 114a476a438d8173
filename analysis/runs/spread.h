/* How far a difference between runs can be chance. */
#ifndef SM_ANALYSIS_RUNS_SPREAD_H
#define SM_ANALYSIS_RUNS_SPREAD_H

#include <stddef.h>

/* Both are standard errors of the difference, and neither is below its sampling error. */
typedef struct sm_spread {
    double measured; /* from the runs at hand */
    size_t freedom;  /* the degrees behind `measured`; 0 with one run a side */
    double usual;    /* from how much runs of unchanged code usually vary */
} sm_spread;

/* The difference that unchanged code exceeds, in one direction, with that chance.
 *
 * Many runs give it by Student's t. A few say so little that t would let nothing stand out, so the
 * usual variation stands in for them, unless they show more than half of it. */
double sm_spread_allowance(sm_spread spread, double chance);

/* The same in two steps, for many differences with one chance and freedom. */
typedef struct sm_bar {
    double student, normal; /* in standard errors; `student` is infinite with no freedom */
} sm_bar;

sm_bar sm_bar_of(size_t freedom, double chance);
double sm_bar_allowance(sm_bar bar, double measured, double usual);

/* The variance that a share has from run to run besides sampling error. Shares are from 0 to 1.
 * `jvm_share` is that of the JVM's own work, which varies most and pushes the rest about. */
double sm_usual_share_variance(double share, double jvm_share);

/* The usual standard deviations of a run's totals, as parts of them. docs/comparing.md has them. */
#define SM_USUAL_TIME 0.06
#define SM_USUAL_ALLOCATION 0.01
#define SM_USUAL_OTHER 0.15
/* The share of the JVM's own work, where it is not known. */
#define SM_USUAL_JVM_SHARE 0.2
/* Samples come in bursts, so their counts vary by this many times the variance of fair draws. */
#define SM_USUAL_SAMPLING 2.0

#endif
