/* Tells a thread's timer when a burst of its work may begin and end, for tick_timer.c. The thread
 * calls these itself. They do nothing unless its timer goes by ticks. */
#ifndef SM_AGENT_SAMPLING_BURSTS_H
#define SM_AGENT_SAMPLING_BURSTS_H

#include "agent/sampling/tick_timer.h"

/* The thread must have its entry in the registry. */
void sm_bursts_on_thread_start(void);
void sm_bursts_on_thread_end(void);

/* Around a call that may sleep. They keep errno, and are safe in a signal handler. */
void sm_bursts_before_call(sm_call *call);
void sm_bursts_after_call(const sm_call *call, uintptr_t function);

#endif
