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

static sm_thread *hold_java_thread(void)
{
    return sm_cpu_timers_have_ticks() ? if_ticking(sm_threads_hold_caller()) : NULL;
}

void sm_bursts_on_thread_start(void)
{
    sm_thread *thread = hold_java_thread();
    if (!thread)
        return;
    if (sm_tick_timer_on_start(&thread->timer.ticks))
        sm_sampler_signal_self(thread, 0);
    sm_threads_let_go(thread);
}

void sm_bursts_on_thread_end(void)
{
    sm_thread *thread = hold_java_thread();
    if (!thread)
        return;
    sm_tick_timer_on_end(&thread->timer.ticks);
    sm_threads_let_go(thread);
}

void sm_bursts_before_call(sm_call *call)
{
    const int saved_errno = errno;
    const bool can_mask = call->how == SM_CALL_BREAKS && sm_sampler_can_mask();
    sm_thread *thread = sm_threads_try_to_hold_caller();
    bool must_mask = can_mask && !thread; /* it may have an alarm that we cannot get at */
    if (if_ticking(thread)) {
        must_mask = sm_tick_timer_before_call(&thread->timer.ticks, call, can_mask);
        sm_threads_let_go(thread);
    }
    if (must_mask)
        call->masked_signal = sm_sampler_mask();
    errno = saved_errno;
}

void sm_bursts_after_call(const sm_call *call, uintptr_t function)
{
    const int saved_errno = errno;
    sm_thread *thread = call->began_ns ? if_ticking(sm_threads_try_to_hold_caller()) : NULL;
    if (call->masked_signal)
        sm_sampler_unmask(thread, call->masked_signal, function);
    if (thread) {
        if (sm_tick_timer_after_call(&thread->timer.ticks, call))
            sm_sampler_signal_self(thread, function);
        sm_threads_let_go(thread);
    }
    errno = saved_errno;
}
