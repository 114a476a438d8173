/* Times waits for locks, on the threads that wait.
 *
 * A wait has a slot, found by the Java id of its thread, because a virtual thread can end a wait on
 * another carrier. A short wait is posted to the inbox when it ends. The agent's thread adopts a
 * long one, and from then on owns its slot: see open_waits.h. */
#ifndef SM_AGENT_EVENTS_WAITS_H
#define SM_AGENT_EVENTS_WAITS_H

#include "agent/events/inbox.h"

typedef struct sm_lock_wait {
    int64_t java_id;
    int tid;                /* as in sm_message */
    jthread virtual_thread; /* a global reference, or NULL */
    jobject lock;           /* a global reference, or NULL */
    const sm_monitor *monitor;
    sm_hpl_state state;
    sm_holder holder; /* when it began */
    uint32_t recording;
    int64_t start_ns; /* on the monotonic clock */
} sm_lock_wait;

/* JVMTI's callbacks. */
void JNICALL sm_waits_on_contended(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object);
void JNICALL sm_waits_on_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object);

/* Around a park of the calling thread. Begin returns what to pass to end, or 0 if it is no wait for
 * a lock. */
int64_t sm_waits_begin_park(JNIEnv *jni, bool is_timed);
void sm_waits_end(JNIEnv *jni, int64_t java_id);

/* The rest is for the agent's own thread. */

/* Returns NULL, or why waits cannot be recorded. */
const char *sm_waits_start(JNIEnv *jni);
void sm_waits_tick(int64_t now_ns);
void sm_waits_stop(JNIEnv *jni);

/* Adopts the next wait that began before `time_ns`, from `*cursor` on, which starts at 0. Returns
 * NULL when there are no more. The result lasts until it is released. */
const sm_lock_wait *sm_waits_adopt(size_t *cursor, int64_t time_ns);

/* When an adopted wait ended, or 0. */
int64_t sm_waits_end_of(const sm_lock_wait *adopted);
void sm_waits_release(JNIEnv *jni, const sm_lock_wait *adopted);

/* Whether a thread is in a wait that has a slot. */
bool sm_waits_include(int64_t java_id);

#endif
