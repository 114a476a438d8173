/* JVMTI has no event for a thread that parks, so the agent stands in front of Unsafe.park. */
#ifndef SM_AGENT_EVENTS_PARKS_H
#define SM_AGENT_EVENTS_PARKS_H

#include "agent/hotspot/vm.h"

/* Does so once, for good: binding a native method again leaks its compiled wrapper (JDK-8369219).
 * Returns whether it is done. */
bool sm_parks_intercept(JNIEnv *jni);

#endif
