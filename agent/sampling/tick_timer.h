/* A thread's CPU timer where perf is not allowed. See cpu_timer.h for the contracts. */
#ifndef SM_AGENT_SAMPLING_TICK_TIMER_H
#define SM_AGENT_SAMPLING_TICK_TIMER_H

#include <stdatomic.h>

#include "agent/sampling/intervals.h"

/* NONE    to RUNNING  as the thread starts, wakes in a hooked call, or has long been awake
 * RUNNING to IN_CALL  as it enters a hooked call, and back as it leaves
 * RUNNING to NONE     once the alarm finds it in an unseen sleep
 *
 * The thread and its signal handler both change the phase, and no one else does. */
typedef enum sm_burst_phase {
    SM_BURST_NONE,     /* the ticks sample the thread */
    SM_BURST_CHANGING, /* the thread is at work on its timer, so the handler must not be */
    SM_BURST_RUNNING,  /* the alarm samples it */
    SM_BURST_IN_CALL   /* the same, or else it is sampled as it leaves the call */
} sm_burst_phase;

/* One call of a C function that may sleep. */
typedef struct sm_call {
    int number;       /* the function's */
    bool is_shielded; /* its caller would not notice an alarm */
    int64_t began_ns; /* 0 unless a timer has taken note of it */
} sm_call;

/* A time without alarms. Each is longer than the last. */
typedef struct sm_alarm_pause {
    _Atomic int64_t until_ns, length_ns;
} sm_alarm_pause;

typedef struct sm_tick_timer {
    int tid, signal, owner;
    int ticks;         /* the id of a POSIX timer */
    _Atomic int alarm; /* the same, or negative */
    sm_intervals by_ticks, by_cpu;
    int owed; /* intervals of CPU time outside bursts, less the samples given for them */

    long sleeps_at_signal;  /* -1 before the first */
    int64_t awake_since_ns; /* the first signal that found this count */
    int64_t cpu_at_signal_ns;
    long uncounted_sleeps;     /* not yet in `skewed_ns` */
    _Atomic int64_t skewed_ns; /* CPU time just after sleeps, which only the ticks sampled */

    _Atomic sm_burst_phase phase;
    _Atomic bool has_alarm; /* it is surely set */
    int64_t started_at_ns;  /* on the monotonic clock; 0 if the thread's start was not seen */
    long sleeps;   /* how often the thread had slept when its burst began; -1 if that is unknown */
    bool is_first; /* the burst began with the thread */
    bool stays_awake; /* it did so through its last burst */
    sm_alarm_pause pause;
    uint64_t sleepless_calls, brief_calls; /* a bit for each function, by how its last call went */
} sm_tick_timer;

/* `by_cpu` goes by the thread's CPU clock. Returns false with errno set. */
bool sm_tick_timer_open(sm_tick_timer *timer, int tid, int signal, int owner, sm_intervals by_cpu);
void sm_tick_timer_close(sm_tick_timer *timer);
int sm_tick_timer_take(sm_tick_timer *timer, bool broke_a_call);

/* For good. Returns whether that frees one of the process's timers. */
bool sm_tick_timer_give_up_alarm(sm_tick_timer *timer);

/* The thread calls the rest itself. */

void sm_tick_timer_before_call(sm_tick_timer *timer, sm_call *call);

/* These two return true if a sample has come due meanwhile, for which it must signal itself. */
bool sm_tick_timer_after_call(sm_tick_timer *timer, const sm_call *call);
bool sm_tick_timer_on_start(sm_tick_timer *timer);

void sm_tick_timer_on_end(sm_tick_timer *timer);

#endif
