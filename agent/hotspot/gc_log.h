/* The `gcLog` option: turns the JVM's own GC log on, and off again. For the agent's own thread. */
#ifndef SM_AGENT_HOTSPOT_GC_LOG_H
#define SM_AGENT_HOTSPOT_GC_LOG_H

#include "agent/session.h"

/* Has the JVM write gc.log beside `log`, unless it is JDK 8, which cannot. From an attach, that
 * ends with the recording; otherwise with the JVM, whose last lines describe its heap. */
void sm_gc_log_start(JNIEnv *jni, const sm_log *log, bool numbered, bool attaching);

/* Call when a recording ends. */
void sm_gc_log_stop(JNIEnv *jni);

#endif
