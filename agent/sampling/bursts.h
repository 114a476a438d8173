/* Tells a thread's timer when a burst of its work begins and ends, for tick_timer.c. The thread
 * calls these itself. They do nothing unless its timer goes by ticks. */
#ifndef SM_AGENT_SAMPLING_BURSTS_H
#define SM_AGENT_SAMPLING_BURSTS_H

/* The thread must have its entry in the registry. */
void sm_bursts_on_thread_start(void);
void sm_bursts_on_thread_end(void);

void sm_bursts_before_park(void);
void sm_bursts_after_park(void);

#endif
