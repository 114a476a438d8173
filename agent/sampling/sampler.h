/* Has each thread take samples in a signal handler, on its own CPU timer or on request. */
#ifndef SM_AGENT_SAMPLING_SAMPLER_H
#define SM_AGENT_SAMPLING_SAMPLER_H

#include "agent/sampling/samples.h"

/* It is off in the child of a fork. */
bool sm_sampler_is_on(void);

/* Has the calling thread look at its timer at once. A sample is then for the call of `function`. */
void sm_sampler_signal_self(sm_thread *thread, uintptr_t function);

/* Our signal, or 0 if there is none. The second also gives 0 if it must reach threads that wait. */
int sm_sampler_signal(void);
int sm_sampler_signal_to_mask(void);

/* A sample that the mask has held back is for the call of `function`. */
void sm_sampler_unmask(int signal, uintptr_t function);

/* Whether one of our signals found `result` in the calling thread's register for the result of a
 * system call. If such a call has just returned that, the signal came during it. Only signals since
 * the last call of either function count. Just after a recording, it assumes that one did. */
bool sm_sampler_came_with(int64_t result);
void sm_sampler_forget_signals(void);

/* The rest is for the agent's own thread. */

/* Starts the registry of threads too. Without the event cpu, Java threads get no timer. */
bool sm_sampler_start(JNIEnv *jni, const sm_agent_options *options, sm_agent_error *err);

/* No sample is taken after this returns. Those in the queue can still be read. */
void sm_sampler_pause(void);
void sm_sampler_stop(JNIEnv *jni);

/* Moves to another signal if someone has replaced our handler. */
bool sm_sampler_keep_signal(sm_agent_error *err);

/* Makes a Java thread take a sample of itself, whether it runs or waits. */
void sm_sampler_request(sm_thread *thread, int weight, jint state);

/* The CPU time that the process has used from the last start until now, or until the pause. */
int64_t sm_sampler_process_cpu_ns(void);

/* The thread's CPU time since the last call whose samples may favour some of its methods. */
int64_t sm_sampler_take_skewed_ns(sm_thread *thread);

#endif
