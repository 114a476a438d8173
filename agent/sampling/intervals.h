/* Divides a clock's time into intervals, and draws the moment of each one's sample. At even
 * distances, samples would keep hitting the same part of a program that repeats itself.
 *
 * Safe in a signal handler. */
#ifndef SM_AGENT_SAMPLING_INTERVALS_H
#define SM_AGENT_SAMPLING_INTERVALS_H

#include "agent/system.h"

typedef struct sm_intervals {
    int64_t min_ns, max_ns;
    uint64_t random;
    int64_t due_ns; /* the next sample's moment */
    int64_t end_ns; /* of its interval */
} sm_intervals;

/* A signal that comes this much before its moment is on time. */
#define SM_EARLY_SIGNAL (50 * SM_MICROSECOND)

static inline int64_t sm_intervals_mean(const sm_intervals *intervals)
{
    return (intervals->min_ns + intervals->max_ns) / 2;
}

static inline void sm_intervals_add(sm_intervals *intervals, int64_t length_ns)
{
    intervals->due_ns = intervals->end_ns + sm_random_between(&intervals->random, 1, length_ns);
    intervals->end_ns += length_ns;
}

static inline void sm_intervals_start(sm_intervals *intervals, int64_t now_ns)
{
    intervals->end_ns = now_ns;
    sm_intervals_add(intervals, sm_intervals_mean(intervals));
}

/* The number of samples that have come due since the last call. */
static inline int sm_intervals_take(sm_intervals *intervals, int64_t now_ns)
{
    int count = 0;
    for (; intervals->due_ns <= now_ns; count++)
        sm_intervals_add(
            intervals, sm_random_between(&intervals->random, intervals->min_ns, intervals->max_ns));
    return count;
}

#endif
