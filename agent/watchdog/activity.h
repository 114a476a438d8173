/* What a thread is doing, as its state and its stack show. */
#ifndef SM_AGENT_WATCHDOG_ACTIVITY_H
#define SM_AGENT_WATCHDOG_ACTIVITY_H

#include "agent/hotspot/vm.h"

typedef enum sm_activity { SM_RESTING, SM_BUSY, SM_BLOCKED } sm_activity;

/* Call before each look, as the program may have begun to use another kind of lock. */
void sm_activity_prepare(JNIEnv *jni);

sm_activity sm_activity_of(int tid, const jvmtiStackInfo *stack);

/* Whether a JVMTI state alone shows a rest. Only a stack tells a park for work from one for a lock.
 */
bool sm_activity_is_rest(int tid, jint state);

/* The same for stacks that have the same methods. */
uint64_t sm_activity_hash(const jvmtiStackInfo *stack);

#endif
