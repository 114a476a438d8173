/* Signals a thread each time that it has used an interval of CPU time. */
#ifndef SM_AGENT_SAMPLING_CPU_TIMER_H
#define SM_AGENT_SAMPLING_CPU_TIMER_H

#include <signal.h>
#include <stdatomic.h>

#include "agent/options.h"

typedef enum sm_cpu_timer_kind {
    SM_CPU_TIMER_NONE,
    SM_CPU_TIMER_PERF, /* perf's task clock, which fires at the very moment */
    SM_CPU_TIMER_TICK  /* a POSIX timer, which fires at a tick of the scheduler */
} sm_cpu_timer_kind;

/* Closed when zeroed. */
typedef struct sm_cpu_timer {
    _Atomic sm_cpu_timer_kind kind;
    int tid;
    int handle;            /* perf's descriptor, or the POSIX timer's id */
    int64_t due_ns;        /* the CPU time at which the next interval ends */
    int64_t tick_error_ns; /* add this to the time by ticks to get that CPU time */
    uint64_t random;
} sm_cpu_timer;

/* Call at the start of a recording, while no timer is open. */
void sm_cpu_timers_configure(const sm_agent_options *options);

/* Whether any timer since then has fired by ticks. */
bool sm_cpu_timers_used_ticks(void);

/* Starts a timer whose signals belong to `owner`, which is not negative. Returns 0, or an errno:
 * EINVAL says that the thread has ended.
 *
 * With `earlier`, the thread's time counts from its birth, and `*earlier` is set to the number of
 * intervals that have ended already. */
int sm_cpu_timer_open(sm_cpu_timer *timer, int tid, int signal, int owner, int *earlier);
void sm_cpu_timer_close(sm_cpu_timer *timer);

/* These two are for a signal handler. */

/* The owner of the timer that sent a signal, or -1. Anyone can send a signal: check the answer. */
int sm_cpu_timer_owner(const siginfo_t *info);

/* The number of intervals that have ended since the last call. Sets the timer for the next. */
int sm_cpu_timer_take(sm_cpu_timer *timer);

#endif
