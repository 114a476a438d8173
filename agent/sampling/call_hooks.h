/* Stands between every library and the C functions in which a thread may sleep, to tell bursts.h.
 * It does so only while a timer goes by ticks. */
#ifndef SM_AGENT_SAMPLING_CALL_HOOKS_H
#define SM_AGENT_SAMPLING_CALL_HOOKS_H

#include "agent/session.h"

extern const sm_session_task sm_call_hooks_task;

/* JVMTI's callback, which comes between the loading of a JNI library and its first call. */
void JNICALL sm_call_hooks_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                   void *address, void **new_address);

/* Whether this is the code of a hook, which is no part of the program's stack. */
bool sm_is_call_hook(uintptr_t address);

#endif
