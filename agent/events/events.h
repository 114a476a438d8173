/* The events that the JVM announces, or the program does: alloc, live, lock and spans. For the
 * agent's own thread, within a recording whose registry of threads is open. */
#ifndef SM_AGENT_EVENTS_EVENTS_H
#define SM_AGENT_EVENTS_EVENTS_H

#include "agent/hotspot/vm.h"
#include "agent/options.h"

/* Starts those that `options` name, and says in the log which are recorded and which cannot be. */
void sm_events_start(JNIEnv *jni, const sm_agent_options *options);

/* Writes what has arrived. Call it before each scan of the threads. Returns the longest time
 * until the next call, or SM_NEVER. */
int64_t sm_events_write(JNIEnv *jni, int64_t now_ns);

void sm_events_stop(JNIEnv *jni);

#endif
