/* Runs: comparing, growing and ending them. */
#ifndef SM_ANALYSIS_STALLS_STRETCHES_H
#define SM_ANALYSIS_STALLS_STRETCHES_H

#include "analysis/stalls/tracking.h"

/* A run in progress. It has no samples when zeroed. */
typedef struct sm_contender {
    sm_run run;
    int64_t credit;  /* earned by its samples and spent by strays; it ends in debt */
    int64_t pending; /* strays since its last sample */
} sm_contender;

/* One thread's runs in progress. With two, the next run starts while the last may yet go on. */
typedef struct sm_contest {
    sm_contender contenders[2];
} sm_contest;

/* Where runs go when they end. */
typedef struct sm_run_store {
    const sm_stacks *stacks;
    int64_t threshold;
    sm_runs runs;
} sm_run_store;

/* The part of a stack that is compared: all but its native leaves. SM_ROOT for a failed walk. */
uint32_t sm_run_stack(const sm_stacks *stacks, uint32_t stack);
/* Whether they have the same state, and the same methods in the same order. */
bool sm_runs_match(const sm_stacks *stacks, const sm_run *a, const sm_run *b);
/* Whether a waiting thread used the CPU between two dumps, and so did get its lock at times. */
bool sm_run_has_worked(const sm_stacks *stacks, const sm_run *earlier, const sm_run *later);
void sm_run_join(sm_run *run, const sm_run *more);

/* Takes the thread's next sample, or next few equal ones. */
void sm_contest_add(sm_contest *contest, const sm_run *next, sm_run_store *store);
/* Ends the runs in progress, because nothing more is known of the thread. */
void sm_contest_close(sm_contest *contest, sm_run_store *store);

#endif
