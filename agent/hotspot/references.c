/* On JDK 8, JFR's OldObjectSample makes a global reference within a thread's first allocation. If
 * another thread is making one, it waits for a lock; a collection may then pass over the half-made
 * object, and the heap is corrupt. That needs no agent, but ours would make it likelier.
 *
 * So while JFR is on there, we make references one at a time, and a new thread takes a turn in the
 * same line for its first allocation. */
#include "agent/hotspot/references.h"

#include <pthread.h>

#include "agent/hotspot/java_threads.h"
#include "agent/hotspot/vmstructs.h"

/* A debugger may have suspended the thread whose turn it is. */
#define PATIENCE (200 * SM_MILLISECOND)

static const volatile bool *jfr_is_on; /* NULL unless this is JDK 8 */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

void sm_references_prepare(void)
{
    if (sm_vm_release() == 8)
        jfr_is_on = sm_vmstructs_flag("FlightRecorder");
}

/* Returns whether the caller has a turn to end. */
static bool take_turn(void)
{
    if (!jfr_is_on || !*jfr_is_on)
        return false;
    const struct timespec deadline = sm_timespec(sm_clock_ns(CLOCK_REALTIME) + PATIENCE);
    return pthread_mutex_timedlock(&turn, &deadline) == 0;
}

void sm_references_on_thread_start(JNIEnv *jni)
{
    if (!take_turn())
        return;
    jbyteArray first = (*jni)->NewByteArray(jni, 0);
    pthread_mutex_unlock(&turn);
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, first);
}

static jobject make(JNIEnv *jni, jobject object, bool is_weak)
{
    const bool has_turn = take_turn();
    jobject made =
        is_weak ? (*jni)->NewWeakGlobalRef(jni, object) : (*jni)->NewGlobalRef(jni, object);
    if (has_turn)
        pthread_mutex_unlock(&turn);
    return made;
}

jobject sm_global_reference(JNIEnv *jni, jobject object)
{
    return make(jni, object, false);
}

jweak sm_weak_reference(JNIEnv *jni, jobject object)
{
    return make(jni, object, true);
}
