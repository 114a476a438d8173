/* Signals a thread once in each interval of its CPU time. */
#ifndef SM_AGENT_SAMPLING_CPU_TIMER_H
#define SM_AGENT_SAMPLING_CPU_TIMER_H

#include <signal.h>
#include <stdatomic.h>

#include "agent/options.h"
#include "agent/sampling/tick_timer.h"

typedef enum sm_cpu_timer_kind {
    SM_CPU_TIMER_NONE,
    SM_CPU_TIMER_PERF, /* perf's task clock, which fires at the very moment */
    SM_CPU_TIMER_TICK  /* POSIX timers, which mostly go by the ticks of the scheduler */
} sm_cpu_timer_kind;

/* Closed when zeroed. */
typedef struct sm_cpu_timer {
    _Atomic sm_cpu_timer_kind kind;
    int descriptor;         /* perf's */
    sm_intervals intervals; /* perf's, in the thread's CPU time */
    sm_tick_timer ticks;
} sm_cpu_timer;

/* Call at the start and the end of a recording, while no timer is open. */
void sm_cpu_timers_configure(const sm_agent_options *options);
void sm_cpu_timers_stop(void);

/* Whether any timer of the recording goes by ticks; and whether such a one has fired, which holds
 * past its end. */
bool sm_cpu_timers_have_ticks(void);
bool sm_cpu_timers_used_ticks(void);

/* Starts a timer whose signals belong to `owner`, which is not negative. Returns 0, or an errno:
 * EINVAL says that the thread has ended.
 *
 * With `earlier`, the thread's time counts from its birth, and `*earlier` is set to the number of
 * samples that are due already. */
int sm_cpu_timer_open(sm_cpu_timer *timer, int tid, int signal, int owner, int *earlier);
void sm_cpu_timer_close(sm_cpu_timer *timer);

/* These two are for a signal handler. */

/* The owner of the timer that sent a signal, or -1. Anyone can send a signal: check the answer. */
int sm_cpu_timer_owner(const siginfo_t *info);

/* The number of samples that have come due since the last call. Sets the timer for the next. */
int sm_cpu_timer_take(sm_cpu_timer *timer, bool broke_a_call);

#endif
