/* Divides a clock's time into sampling intervals. Safe in a signal handler. */
#ifndef SM_AGENT_SAMPLING_INTERVALS_H
#define SM_AGENT_SAMPLING_INTERVALS_H

#include "agent/system.h"

typedef struct sm_intervals {
    int64_t min_ns, max_ns;
    uint64_t random;
    int64_t due_ns; /* when the next one ends */
} sm_intervals;

/* A signal that comes this much before its interval ends is on time. */
#define SM_EARLY_SIGNAL (50 * SM_MICROSECOND)

static inline int64_t sm_intervals_mean(const sm_intervals *intervals)
{
    return (intervals->min_ns + intervals->max_ns) / 2;
}

/* The first has a random length, so that every moment has the same chance of ending one. */
static inline void sm_intervals_start(sm_intervals *intervals, int64_t now_ns)
{
    intervals->due_ns =
        now_ns + sm_random_between(&intervals->random, 1, sm_intervals_mean(intervals));
}

/* The number that have ended since the last call. */
static inline int sm_intervals_take(sm_intervals *intervals, int64_t now_ns)
{
    int count = 0;
    for (; intervals->due_ns <= now_ns; count++)
        intervals->due_ns +=
            sm_random_between(&intervals->random, intervals->min_ns, intervals->max_ns);
    return count;
}

#endif
