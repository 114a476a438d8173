/* A thread's CPU timer where perf is not allowed. See cpu_timer.h for the contracts. */
#ifndef SM_AGENT_SAMPLING_TICK_TIMER_H
#define SM_AGENT_SAMPLING_TICK_TIMER_H

#include <stdatomic.h>

#include "agent/sampling/intervals.h"

typedef enum sm_burst_phase {
    SM_BURST_NONE,     /* the ticks sample the thread */
    SM_BURST_CHANGING, /* the thread is at work on its timer, so the handler must not be */
    SM_BURST_RUNNING,  /* the alarm samples it */
    SM_BURST_PARKED    /* it is sampled as it leaves the park */
} sm_burst_phase;

typedef struct sm_tick_timer {
    int tid, signal, owner;
    int ticks;         /* the id of a POSIX timer */
    _Atomic int alarm; /* the same, or negative */
    sm_intervals by_ticks, by_cpu;
    int owed; /* intervals of CPU time outside bursts, less the samples given for them */
    _Atomic sm_burst_phase phase;
    _Atomic int64_t alarm_at_ns; /* on the monotonic clock; 0 once it is cancelled */
    int64_t parked_at_ns, last_park_ns;
    long sleeps;   /* how often the thread had slept when its burst began; -1 if that is unknown */
    bool is_first; /* the burst began with the thread */
    bool stays_awake; /* it did so through its last burst */
} sm_tick_timer;

/* `by_cpu` goes by the thread's CPU clock. Returns false with errno set. */
bool sm_tick_timer_open(sm_tick_timer *timer, int tid, int signal, int owner, sm_intervals by_cpu);
void sm_tick_timer_close(sm_tick_timer *timer);
int sm_tick_timer_take(sm_tick_timer *timer);

/* The thread calls these itself: when it has started or left a park, and before it parks or ends.
 * Begin returns true if an interval has ended in the park, for which it must signal itself. */
bool sm_tick_timer_begin_burst(sm_tick_timer *timer, bool is_first);
void sm_tick_timer_end_burst(sm_tick_timer *timer, bool is_last);

#endif
