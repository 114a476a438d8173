#include "agent/watchdog/activity.h"

#include <dlfcn.h>
#include <string.h>

#include "agent/proc.h"

enum { FRAMES_TO_LOCK = 12 };

#define LOCKS "java/util/concurrent/locks/"

static struct {
    const char *type, *name;
    jmethodID id;
} lock_methods[] = {
    {.type = LOCKS "ReentrantLock", .name = "lock"},
    {.type = LOCKS "ReentrantLock", .name = "lockInterruptibly"},
    {.type = LOCKS "ReentrantReadWriteLock$ReadLock", .name = "lock"},
    {.type = LOCKS "ReentrantReadWriteLock$ReadLock", .name = "lockInterruptibly"},
    {.type = LOCKS "ReentrantReadWriteLock$WriteLock", .name = "lock"},
    {.type = LOCKS "ReentrantReadWriteLock$WriteLock", .name = "lockInterruptibly"},
    {.type = LOCKS "StampedLock", .name = "readLock"},
    {.type = LOCKS "StampedLock", .name = "readLockInterruptibly"},
    {.type = LOCKS "StampedLock", .name = "writeLock"},
    {.type = LOCKS "StampedLock", .name = "writeLockInterruptibly"},
};

/* Returns NULL until the program has used the class. */
static jmethodID find_method(jclass type, const char *wanted)
{
    jint count = 0;
    jmethodID *methods = NULL, found = NULL;
    (*sm_vm.jvmti)->GetClassMethods(sm_vm.jvmti, type, &count, &methods);
    for (jint i = 0; i < count && !found; i++) {
        char *name = NULL;
        (*sm_vm.jvmti)->GetMethodName(sm_vm.jvmti, methods[i], &name, NULL, NULL);
        if (name && strcmp(name, wanted) == 0)
            found = methods[i];
        sm_vm_free(name);
    }
    sm_vm_free(methods);
    return found;
}

/* JNI's FindClass and GetMethodID run Java code, whose locks take a safepoint in older JVMs. */
void sm_activity_prepare(JNIEnv *jni)
{
    const void *symbol = dlsym(sm_vm.library, "JVM_FindClassFromBootLoader");
    jclass(JNICALL * find_class)(JNIEnv *, const char *);
    memcpy(&find_class, &symbol, sizeof symbol);
    for (size_t i = 0; symbol && i < SM_COUNT_OF(lock_methods); i++) {
        jclass type = lock_methods[i].id ? NULL : find_class(jni, lock_methods[i].type);
        (*jni)->ExceptionClear(jni);
        if (type) {
            lock_methods[i].id = find_method(type, lock_methods[i].name);
            (*jni)->DeleteLocalRef(jni, type);
        }
    }
}

/* Tells native code that computes from native code that waits, as in accept or epoll_wait. */
static bool sleeps_in_kernel(int tid)
{
    char text[128];
    return !sm_proc_read(tid, "stat", text, sizeof text) || sm_proc_stat_state(text) == 'S';
}

static bool is_acquiring_lock(const jvmtiStackInfo *stack)
{
    for (jint i = 0; i < stack->frame_count && i < FRAMES_TO_LOCK; i++) {
        for (size_t k = 0; k < SM_COUNT_OF(lock_methods); k++) {
            if (lock_methods[k].id && stack->frame_buffer[i].method == lock_methods[k].id)
                return true;
        }
    }
    return false;
}

sm_activity sm_activity_of(int tid, const jvmtiStackInfo *stack)
{
    if (stack->frame_count == 0 || stack->state & JVMTI_THREAD_STATE_SUSPENDED)
        return SM_RESTING;
    if (stack->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return SM_BLOCKED;
    if (stack->state & JVMTI_THREAD_STATE_WAITING)
        return is_acquiring_lock(stack) ? SM_BLOCKED : SM_RESTING;
    const bool in_native_method = stack->frame_buffer[0].location < 0;
    return in_native_method && sleeps_in_kernel(tid) ? SM_RESTING : SM_BUSY;
}

bool sm_activity_is_rest(int tid, jint state)
{
    return state & (JVMTI_THREAD_STATE_SLEEPING | JVMTI_THREAD_STATE_IN_OBJECT_WAIT) ||
           (state & JVMTI_THREAD_STATE_IN_NATIVE && sleeps_in_kernel(tid));
}

/* A native leaf is left out: a loop that calls one is in it only part of the time. */
uint64_t sm_activity_hash(const jvmtiStackInfo *stack)
{
    uint64_t hash = 0;
    for (jint i = 0; i < stack->frame_count; i++) {
        if (i > 0 || stack->frame_buffer[0].location >= 0)
            hash = (hash ^ hash >> 32 ^ (uintptr_t)stack->frame_buffer[i].method) * SM_SCRAMBLER;
    }
    return hash;
}
