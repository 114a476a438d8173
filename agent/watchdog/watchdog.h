/* Reports threads that stay busy or blocked. For the agent's own thread. */
#ifndef SM_AGENT_WATCHDOG_WATCHDOG_H
#define SM_AGENT_WATCHDOG_WATCHDOG_H

#include "agent/hotspot/vm.h"
#include "agent/options.h"

/* For a watch that is given at start. Call it before the JVM's compilers run. */
void sm_watchdog_prepare(const sm_agent_options *options);

/* Whether the watch that an attach asks for, if any, can be kept without holding up the JVM. */
bool sm_watchdog_check_attach(const sm_agent_options *options, sm_agent_error *err);

/* Replaces any earlier watch. It ends by itself at `end_ns`. */
void sm_watchdog_start(JNIEnv *jni, const sm_agent_options *options, int64_t end_ns);

/* Goes back to the watch that was given at start, if any. */
void sm_watchdog_stop(JNIEnv *jni);

/* Does what is due, and returns when to call again. With watchdogExit it may not return. */
int64_t sm_watchdog_tick(JNIEnv *jni);

#endif
