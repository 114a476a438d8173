/* The `gcLog` option: turns the JVM's own GC log on, and off again. For the agent's own thread. */
#ifndef SM_AGENT_HOTSPOT_GC_LOG_H
#define SM_AGENT_HOTSPOT_GC_LOG_H

#include "agent/session.h"

/* Puts gc.log beside `log`, as `gcLogFrom` and `gcLog` say. JDK 8 cannot turn one on. From an
 * attach it ends with the recording; otherwise with the JVM, whose last lines describe its heap. */
void sm_gc_log_start(JNIEnv *jni, const sm_log *log, const sm_agent_options *options,
                     bool attaching);

/* Whether that made the GC log beside `log`. */
bool sm_gc_log_is_ours(const sm_log *log);

/* Says in a recording that has just begun which GC log belongs to it. */
void sm_gc_log_write_fact(sm_log *log);

/* Call when a recording ends. */
void sm_gc_log_stop(JNIEnv *jni);

#endif
