/* Finds who holds a lock by reading HotSpot's memory. JVMTI would stop every thread to tell. */
#ifndef SM_AGENT_EVENTS_HOLDERS_H
#define SM_AGENT_EVENTS_HOLDERS_H

#include "agent/sampling/threads.h"

/* As a lock names it. Both are 0 if it is unknown. */
typedef struct sm_holder {
    int64_t java_id;
    uintptr_t address; /* a JavaThread, or a place on its stack */
} sm_holder;

/* HotSpot's ObjectMonitor. It lasts while a thread waits for it. */
typedef struct sm_monitor sm_monitor;

/* Call once the JVM is live, before any of the others. */
void sm_holders_prepare(JNIEnv *jni);

/* The monitor that a live thread waits to enter, or NULL. */
const sm_monitor *sm_pending_monitor(sm_vm_thread *thread);

/* Whether monitors are held by virtual threads themselves, and not by their carriers. */
bool sm_monitors_know_virtual_threads(void);

/* `object` is a local reference to the monitor's object, or NULL. From JDK 21 a monitor may not
 * name its holder yet; `searches` then allows a look at every thread. */
sm_holder sm_monitor_holder(const sm_monitor *monitor, jobject object, bool searches);

/* Whether a thread that parks for `blocker` waits for a lock, and not for work or a signal. If so,
 * sets its holder, which is unknown for a lock that is held for reading. */
bool sm_blocker_is_lock(JNIEnv *jni, jobject blocker, sm_holder *holder);

/* A local reference to what a thread is parked for, or NULL. */
jobject sm_blocker_of(JNIEnv *jni, jthread thread);

/* The thread that was meant at `time_ns`, on the monotonic clock; or NULL. For the agent's own. */
sm_thread *sm_holder_thread(sm_holder holder, int64_t time_ns);

#endif
