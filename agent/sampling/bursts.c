#include "agent/sampling/bursts.h"

#include <errno.h>

#include "agent/sampling/sampler.h"

/* The entry, still held, if its timer goes by ticks. */
static sm_thread *if_ticking(sm_thread *held)
{
    if (!held || held->timer.kind == SM_CPU_TIMER_TICK)
        return held;
    sm_threads_let_go(held);
    return NULL;
}

static sm_thread *hold_caller(void)
{
    if (!sm_cpu_timers_have_ticks())
        return NULL;
    return if_ticking(sm_vm_current_thread() ? sm_threads_hold_caller()
                                             : sm_threads_try_to_hold_caller());
}

void sm_bursts_on_thread_start(void)
{
    sm_thread *thread = hold_caller();
    if (!thread)
        return;
    if (sm_tick_timer_on_start(&thread->timer.ticks))
        sm_sampler_signal_self(thread, 0);
    sm_threads_let_go(thread);
}

void sm_bursts_on_thread_end(void)
{
    sm_thread *thread = hold_caller();
    if (!thread)
        return;
    sm_tick_timer_on_end(&thread->timer.ticks);
    sm_threads_let_go(thread);
}

void sm_bursts_before_call(sm_call *call)
{
    if (!sm_cpu_timers_have_ticks())
        return;
    const int saved_errno = errno;
    sm_thread *thread = if_ticking(sm_threads_try_to_hold_caller());
    if (thread) {
        sm_tick_timer_before_call(&thread->timer.ticks, call);
        sm_threads_let_go(thread);
    }
    errno = saved_errno;
}

void sm_bursts_after_call(const sm_call *call, uintptr_t function)
{
    if (call->began_ns == 0)
        return;
    const int saved_errno = errno;
    sm_thread *thread = if_ticking(sm_threads_try_to_hold_caller());
    if (thread) {
        if (sm_tick_timer_after_call(&thread->timer.ticks, call))
            sm_sampler_signal_self(thread, function);
        sm_threads_let_go(thread);
    }
    errno = saved_errno;
}
