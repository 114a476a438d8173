/* Every thread of the process during a recording: Java threads from JVMTI, those of native code
 * from a hook, and the rest from /proc.
 *
 * Only the agent's own thread frees entries, so it may keep using one until its next scan. */
#ifndef SM_AGENT_SAMPLING_THREADS_H
#define SM_AGENT_SAMPLING_THREADS_H

#include <pthread.h>
#include <stdatomic.h>

#include "agent/hotspot/java_threads.h"
#include "agent/hotspot/thread_roles.h"
#include "agent/hotspot/vm.h"
#include "agent/sampling/cpu_timer.h"

enum { SM_KERNEL_NAME_SIZE = 17 };

/* A thread that joins or leaves the JVM ends as one entry and goes on as another. */
typedef struct sm_thread {
    /* Fixed while the entry is in use. */
    int64_t id; /* in the log; never used twice */
    int tid;
    int index;               /* for sm_threads_at */
    jthread java;            /* a global reference, or NULL for a thread that runs no Java */
    sm_vm_thread *vm_thread; /* NULL when `java` is */
    int64_t java_id;         /* 0 when `java` is NULL */
    sm_stack_range stack;    /* empty then */
    int64_t added_at_ns;

    _Atomic bool live;                   /* false once the thread has ended, or left the JVM */
    _Atomic bool present;                /* true from the hook `added` to the hook `gone` */
    _Atomic pthread_t self;              /* 0 until the thread has looked for its entry */
    char last_name[SM_KERNEL_NAME_SIZE]; /* a native thread's, which it sets as it ends */

    /* The sampler's. */
    sm_cpu_timer timer;
    int due; /* samples by the timer that are not yet taken */
    int64_t rests_until_ns;
    _Atomic int64_t masked_ns; /* of samples that the program's own signal mask held back */
    _Atomic int requested;     /* wall samples asked for and not yet taken */
    _Atomic jint requested_state;
    _Atomic uintptr_t belated_call;      /* as in sm_sample */
    _Atomic uint64_t results_at_signals; /* for sm_sampler_came_with */

    /* The agent's own thread's. */
    char *name;                  /* through sm_thread_name */
    _Atomic sm_thread_role role; /* which the sampler reads too */
    int64_t named_at_ns;
    bool name_logged;
    bool has_lifelong_root;      /* a sample has shown it under main or run */
    struct sm_wall_memory *wall; /* freed with the entry */
    int scans_missed, scans_ended;
    bool in_use;
    struct sm_thread *next_free;
} sm_thread;

/* Both are called with the registry locked. `unseen` says that a thread was born after the
 * recording began, and had no entry yet. A thread runs on for a while after it has left the JVM, so
 * `gone` comes only once it has died, has another entry, or the recording ends. A native thread
 * that tells of its end is gone at once. */
typedef struct sm_thread_hooks {
    void (*added)(sm_thread *thread, bool unseen);
    void (*gone)(sm_thread *thread);
} sm_thread_hooks;

/* JVMTI's callbacks. */
void JNICALL sm_threads_on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread java);
void JNICALL sm_threads_on_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread java);

/* The same for a thread that runs no Java, which calls them itself. */
void sm_threads_on_native_start(void);
void sm_threads_on_native_end(void);

/* The entry at `index`, in use or not, or NULL. Safe in a signal handler. */
sm_thread *sm_threads_at(int index);

/* The newest entry in use for which `matches` is true, or NULL. That is called with the registry
 * locked, so it may read the JavaThread of a live entry. */
sm_thread *sm_threads_search(bool (*matches)(const sm_thread *thread, const void *argument),
                             const void *argument);

/* For a signal handler: the entry at `index` if it is present and the caller's own, or else NULL.
 * It is not freed until it is let go, however long the caller is kept from running. */
sm_thread *sm_threads_hold_own(int index);
void sm_threads_let_go(const sm_thread *thread);

/* The same for a Java thread that does not know its index, outside a handler. */
sm_thread *sm_threads_hold_caller(void);

/* The same for any thread, even in a handler, and mostly without a system call. It never waits, so
 * it may give NULL for a thread that has not asked lately. It goes by pthread_self: a new native
 * thread may get the entry of one that has just died, and the child of a vfork gets its parent's.
 */
sm_thread *sm_threads_try_to_hold_caller(void);

/* The rest is for the agent's own thread. */
bool sm_threads_start(JNIEnv *jni, const sm_thread_hooks *hooks, sm_agent_error *err);
void sm_threads_stop(JNIEnv *jni);

/* Finds new and vanished threads, and frees entries that ended before the previous scan. */
void sm_threads_scan(JNIEnv *jni, int64_t now_ns);

/* Calls `gone`, then `added`, for every thread that is present. */
void sm_threads_renew(void);

/* The latest entry of a kernel thread, live or not, or NULL. */
sm_thread *sm_threads_find(int tid);

/* Iterates over the live threads: start with `*cursor` at 0, and stop at NULL. */
sm_thread *sm_threads_next(int *cursor);

/* The name, at most a second old, in modified UTF-8. It lasts until the next call for this thread.
 * Also sets `role`, which is SM_ROLE_JAVA unless the thread is the JVM's or ours. */
const char *sm_thread_name(JNIEnv *jni, sm_thread *thread);

#endif
