/* Samples of allocated objects, from JDK 11, for the events alloc and live. */
#ifndef SM_AGENT_EVENTS_ALLOCATIONS_H
#define SM_AGENT_EVENTS_ALLOCATIONS_H

#include "agent/events/inbox.h"

/* JVMTI's callback. */
void JNICALL sm_allocations_on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                      jclass type, jlong size);

/* Call on each Java thread as it starts. */
void sm_allocations_on_thread_start(void);

/* The bytes that a sampled object stands for, if the gaps between samples are exponential. */
int64_t sm_allocation_weight(int64_t size, int64_t mean_gap);

/* The rest is for the agent's own thread. */

/* Returns NULL, or why this JVM gives no such samples. `follows` is for the event live. */
const char *sm_allocations_start(bool follows);
void sm_allocations_tick(int64_t now_ns);
void sm_allocations_stop(void);

#endif
