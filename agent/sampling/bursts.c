#include "agent/sampling/bursts.h"

#include "agent/sampling/sampler.h"

static sm_thread *hold_caller(void)
{
    sm_thread *thread = sm_cpu_timers_have_ticks() ? sm_threads_hold_caller() : NULL;
    if (!thread || thread->timer.kind == SM_CPU_TIMER_TICK)
        return thread;
    sm_threads_let_go(thread);
    return NULL;
}

static void begin(bool is_first)
{
    sm_thread *thread = hold_caller();
    if (!thread)
        return;
    if (sm_tick_timer_begin_burst(&thread->timer.ticks, is_first))
        sm_sampler_signal_self(thread);
    sm_threads_let_go(thread);
}

static void end(bool is_last)
{
    sm_thread *thread = hold_caller();
    if (!thread)
        return;
    sm_tick_timer_end_burst(&thread->timer.ticks, is_last);
    sm_threads_let_go(thread);
}

void sm_bursts_on_thread_start(void)
{
    begin(true);
}

void sm_bursts_on_thread_end(void)
{
    end(true);
}

void sm_bursts_before_park(void)
{
    end(false);
}

void sm_bursts_after_park(void)
{
    begin(false);
}
