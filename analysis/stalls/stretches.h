/* Stretches of samples in which a thread stays in one stack.
 *
 * A stuck thread is now and then sampled elsewhere, so a stretch has a score. Each matching sample
 * adds 1 and each other sample, a stray, takes 9. The stretch ends when the score is below zero. */
#ifndef SM_ANALYSIS_STALLS_STRETCHES_H
#define SM_ANALYSIS_STALLS_STRETCHES_H

#include "base/times.h"
#include "model/stacks.h"

/* Samples of one thread in one place. Times are on `clock` until the stretches are collected. */
typedef struct sm_stretch {
    uint64_t who;
    uint32_t clock;
    uint32_t timeline;
    uint32_t stack, state; /* what is compared */
    uint32_t weight;       /* the most usual of the samples' weights */
    int64_t votes;         /* its lead over the others */
    sm_range range;
    int64_t samples, strays;
    int64_t cpu_first, cpu_last; /* from dumps: the thread's CPU time, or SM_UNKNOWN */
    int64_t on_cpu;              /* the time that CPU samples stand for, or SM_UNKNOWN */
    int64_t gap;                 /* the longest silence that does not end it */
    /* Nothing is known of the thread just before, or just after, so another stretch may continue
     * it. */
    bool is_open_before, is_open_after;
} sm_stretch;

typedef SM_ARRAY(sm_stretch) sm_stretches;

/* A stretch in progress. It has no samples when zeroed. */
typedef struct sm_candidate {
    sm_stretch stretch;
    int64_t score;
    int64_t pending; /* strays since its last sample */
} sm_candidate;

/* One thread's stretches in progress. With two, the next stretch starts while the last may yet go
 * on. */
typedef struct sm_candidates {
    sm_candidate both[2];
} sm_candidates;

/* Where stretches go when they end. */
typedef struct sm_stretch_store {
    const sm_stacks *stacks;
    int64_t threshold;
    sm_stretches stretches;
} sm_stretch_store;

/* The part of a stack that is compared: all but its native leaves. SM_ROOT for a failed walk. */
uint32_t sm_stretch_stack(const sm_stacks *stacks, uint32_t stack);
/* Whether they have the same state, and the same methods in the same order. */
bool sm_stretches_match(const sm_stacks *stacks, const sm_stretch *a, const sm_stretch *b);
/* Whether a waiting thread used the CPU between two dumps, and so did get its lock at times. */
bool sm_stretch_has_worked(const sm_stacks *stacks, const sm_stretch *earlier,
                           const sm_stretch *later);
void sm_stretch_join(sm_stretch *stretch, const sm_stretch *more);

/* Takes the thread's next sample, or next few equal ones. */
void sm_candidates_add(sm_candidates *candidates, const sm_stretch *next, sm_stretch_store *store);
/* Ends the stretches in progress, because nothing more is known of the thread. */
void sm_candidates_close(sm_candidates *candidates, sm_stretch_store *store);

#endif
