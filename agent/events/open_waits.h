/* Writes waits for locks while they go on, with their stacks and holders. A log then shows a
 * deadlock, even if its JVM is killed. For the agent's own thread, while waits.h is started. */
#ifndef SM_AGENT_EVENTS_OPEN_WAITS_H
#define SM_AGENT_EVENTS_OPEN_WAITS_H

#include "agent/hotspot/vm.h"

/* Finds the threads that wait already. Their waits count from now. */
void sm_open_waits_start(JNIEnv *jni, int max_frames);

void sm_open_waits_tick(JNIEnv *jni, int64_t now_ns);

/* Writes every wait that is under way, however short so far. */
void sm_open_waits_stop(JNIEnv *jni);

#endif
