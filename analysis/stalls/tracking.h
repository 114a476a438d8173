/* Following each thread from sample to sample, to find the runs that it spends in one stack. */
#ifndef SM_ANALYSIS_STALLS_TRACKING_H
#define SM_ANALYSIS_STALLS_TRACKING_H

#include "model/sink.h"

/* Samples of one thread in one place. Times are on `clock` until the runs are collected. */
typedef struct sm_run {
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
    /* Nothing is known of the thread just before, or just after, so another run may continue it. */
    bool is_open_before, is_open_after;
} sm_run;

typedef SM_ARRAY(sm_run) sm_runs;

/* Notes a timed sample that was added to `weight`. */
void sm_track(const sm_sink *sink, const sm_sample *sample, uint32_t weight);
/* Every run that may be long enough, on its timeline. The caller releases them. */
sm_runs sm_tracking_collect(sm_profile *profile);
void sm_tracking_free(struct sm_tracking *tracking);

#endif
