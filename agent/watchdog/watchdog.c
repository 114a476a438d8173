/* Ten times in each watchdog period, a look takes the stacks of the watched threads that have run.
 * Between looks, glances at the state of the busy ones catch a short rest between two tasks. */
#include "agent/watchdog/watchdog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/thread_roles.h"
#include "agent/hotspot/vmstructs.h"
#include "agent/id_map.h"
#include "agent/proc.h"
#include "agent/session.h"
#include "agent/watchdog/pattern.h"
#include "agent/watchdog/report.h"

enum { LOOKS_PER_PERIOD = 10, GLANCES_PER_LOOK = 10, FRAMES_COMPARED = 256, FRAMES_TO_LOCK = 12 };

typedef enum { RESTING, BUSY, BLOCKED } activity;

typedef struct watched {
    struct watched *next;
    int tid;
    sm_vm_thread *vm_thread;
    jthread java; /* a global reference */
    int64_t cpu_ns;
    jint state;
    bool has_run;    /* since the last look, so its stack must be taken again */
    bool has_worked; /* for longer than a waiting thread needs to check on its lock */

    activity activity;
    uint64_t stack_hash;
    int64_t active_since_ns, unchanged_since_ns;
    int64_t report_after_ns; /* from active_since_ns */
    bool called_stuck;
} watched;

static const struct {
    const char *type, *name, *signature;
} lock_methods[] = {
    {"ReentrantLock", "lock", "()V"},
    {"ReentrantLock", "lockInterruptibly", "()V"},
    {"ReentrantReadWriteLock$ReadLock", "lock", "()V"},
    {"ReentrantReadWriteLock$ReadLock", "lockInterruptibly", "()V"},
    {"ReentrantReadWriteLock$WriteLock", "lock", "()V"},
    {"ReentrantReadWriteLock$WriteLock", "lockInterruptibly", "()V"},
    {"StampedLock", "readLock", "()J"},
    {"StampedLock", "readLockInterruptibly", "()J"},
    {"StampedLock", "writeLock", "()J"},
    {"StampedLock", "writeLockInterruptibly", "()J"},
};

static struct {
    int64_t period_ns; /* 0 when off */
    int64_t exit_after_ns, end_ns, look_gap_ns, look_due_ns, glance_due_ns;
    bool has_pattern;
    regex_t pattern;
    jmethodID lock_ids[SM_COUNT_OF(lock_methods)];
    watched *threads;
} watch;

static sm_agent_options given_at_start;

static void find_lock_methods(JNIEnv *jni)
{
    for (size_t i = 0; i < SM_COUNT_OF(lock_methods); i++) {
        char name[96];
        snprintf(name, sizeof name, "java/util/concurrent/locks/%s", lock_methods[i].type);
        jclass type = (*jni)->FindClass(jni, name);
        if (type)
            watch.lock_ids[i] =
                (*jni)->GetMethodID(jni, type, lock_methods[i].name, lock_methods[i].signature);
        (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, type);
    }
}

static void free_threads(JNIEnv *jni, watched *thread)
{
    for (watched *next; thread; thread = next) {
        next = thread->next;
        if (thread->java)
            (*jni)->DeleteGlobalRef(jni, thread->java);
        free(thread);
    }
}

/* Otherwise a look holds every other thread until the longest loop has ended. */
static void make_loops_stop_at_safepoints(void)
{
    /* The values that G1 sets. JDK 8 has only the first flag. */
    static const struct {
        const char *name;
        uint32_t value; /* for the low half of a flag that is zero */
    } strips[] = {{"LoopStripMiningIter", 1000}, {"LoopStripMiningIterShortLoop", 100}};
    bool *polls = sm_vmstructs_flag("UseCountedLoopSafepoints");
    if (!polls || *polls)
        return;
    *polls = true;
    for (size_t i = 0; i < SM_COUNT_OF(strips); i++) {
        void *flag = sm_vmstructs_flag(strips[i].name);
        if (flag)
            memcpy(flag, &strips[i].value, sizeof strips[i].value);
    }
}

void sm_watchdog_prepare(const sm_agent_options *options)
{
    given_at_start = *options;
    make_loops_stop_at_safepoints();
}

static void forget_watch(JNIEnv *jni)
{
    free_threads(jni, watch.threads);
    if (watch.has_pattern)
        regfree(&watch.pattern);
    memset(&watch, 0, sizeof watch);
}

void sm_watchdog_start(JNIEnv *jni, const sm_agent_options *options, int64_t end_ns)
{
    forget_watch(jni);
    sm_agent_error err;
    watch.has_pattern = *options->watch_threads != '\0';
    if (watch.has_pattern &&
        !sm_agent_pattern_compile(&watch.pattern, options->watch_threads, &err)) {
        watch.has_pattern = false;
        sm_agent_say("the watchdog is off: %s", err.text);
        return;
    }
    watch.period_ns = options->watchdog_ns;
    watch.exit_after_ns = options->watchdog_exit_ns;
    watch.end_ns = end_ns;
    watch.look_gap_ns = watch.period_ns / LOOKS_PER_PERIOD;
    if (watch.look_gap_ns > SM_SECOND)
        watch.look_gap_ns = SM_SECOND;
    if (watch.look_gap_ns < 10 * SM_MILLISECOND)
        watch.look_gap_ns = 10 * SM_MILLISECOND;
    find_lock_methods(jni);
}

void sm_watchdog_stop(JNIEnv *jni)
{
    if (given_at_start.watchdog_ns)
        sm_watchdog_start(jni, &given_at_start, SM_NEVER);
    else
        forget_watch(jni);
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
        for (size_t k = 0; k < SM_COUNT_OF(watch.lock_ids); k++) {
            if (stack->frame_buffer[i].method == watch.lock_ids[k])
                return true;
        }
    }
    return false;
}

static activity activity_of(const watched *thread, const jvmtiStackInfo *stack)
{
    if (stack->frame_count == 0 || stack->state & JVMTI_THREAD_STATE_SUSPENDED)
        return RESTING;
    if (stack->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return BLOCKED;
    if (stack->state & JVMTI_THREAD_STATE_WAITING)
        return is_acquiring_lock(stack) ? BLOCKED : RESTING;
    const bool in_native_method = stack->frame_buffer[0].location < 0;
    return in_native_method && sleeps_in_kernel(thread->tid) ? RESTING : BUSY;
}

/* By method. A native leaf is left out: a loop that calls one is in it only part of the time. */
static uint64_t hash_stack(const jvmtiStackInfo *stack)
{
    uint64_t hash = 0;
    for (jint i = 0; i < stack->frame_count; i++) {
        if (i > 0 || stack->frame_buffer[0].location >= 0)
            hash = (hash ^ hash >> 32 ^ (uintptr_t)stack->frame_buffer[i].method) *
                   UINT64_C(0x9E3779B97F4A7C15);
    }
    return hash;
}

static void note_change(watched *thread, int64_t now_ns)
{
    thread->unchanged_since_ns = now_ns;
    thread->called_stuck = false;
}

static void note_stack(watched *thread, const jvmtiStackInfo *stack, int64_t now_ns)
{
    const activity now_doing = activity_of(thread, stack);
    const uint64_t hash = hash_stack(stack);
    if (thread->activity == RESTING) {
        thread->active_since_ns = now_ns;
        thread->report_after_ns = watch.period_ns;
    }
    /* A thread that is found at a busy lock each time may well have held it in between. */
    if (now_doing != thread->activity || hash != thread->stack_hash ||
        (now_doing == BLOCKED && thread->has_worked))
        note_change(thread, now_ns);
    thread->activity = now_doing;
    thread->stack_hash = hash;
    thread->state = stack->state;
}

static bool is_watched(JNIEnv *jni, jthread java)
{
    char *name = sm_vm_thread_name(jni, java);
    const bool wanted = name && sm_role_of(name, true) == SM_ROLE_JAVA &&
                        (!watch.has_pattern || regexec(&watch.pattern, name, 0, NULL, 0) == 0);
    sm_vm_free(name);
    return wanted;
}

/* Makes a thread's new entry, which takes over from its entry in `earlier`. */
static watched *renew_entry(JNIEnv *jni, jthread java, const sm_idmap *earlier)
{
    watched entry = {.cpu_ns = -1};
    if (!is_watched(jni, java) || !sm_vm_identify(jni, java, &entry.vm_thread, &entry.tid))
        return NULL;
    watched *old = sm_idmap_get(earlier, (uintptr_t)entry.tid), *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    if (old && old->java && (*jni)->IsSameObject(jni, old->java, java)) {
        entry = *old;
        old->java = NULL;
    } else {
        entry.java = (*jni)->NewGlobalRef(jni, java);
    }
    const int64_t cpu_ns = sm_clock_ns(sm_thread_clock(entry.tid));
    entry.has_run =
        entry.java && (cpu_ns != entry.cpu_ns || sm_vm_thread_state(java) != entry.state);
    entry.has_worked = cpu_ns - entry.cpu_ns > SM_MILLISECOND + watch.look_gap_ns / 100;
    entry.cpu_ns = cpu_ns;
    *thread = entry;
    return thread;
}

static void list_threads(JNIEnv *jni, const jthread *all, jint count)
{
    sm_idmap earlier = {0};
    for (watched *thread = watch.threads; thread; thread = thread->next)
        sm_idmap_put(&earlier, (uintptr_t)thread->tid, thread);
    watched *old = watch.threads;
    watch.threads = NULL;
    for (jint i = count - 1; i >= 0; i--) {
        watched *thread = renew_entry(jni, all[i], &earlier);
        if (thread) {
            thread->next = watch.threads;
            watch.threads = thread;
        }
        (*jni)->DeleteLocalRef(jni, all[i]);
    }
    sm_idmap_free(&earlier);
    free_threads(jni, old);
}

/* All in one call, which stops the JVM once. `room` holds as many threads as are watched. */
static void take_stacks(jthread *room, int64_t now_ns)
{
    jint count = 0;
    for (const watched *thread = watch.threads; thread; thread = thread->next) {
        if (thread->has_run)
            room[count++] = thread->java;
    }
    if (count == 0)
        return;
    /* For a list of one, newer JVMs take another path, which fails on a thread that is ending. */
    (*sm_vm.jvmti)->GetCurrentThread(sm_vm.jvmti, &room[count++]);
    jvmtiStackInfo *stacks = NULL;
    if ((*sm_vm.jvmti)
            ->GetThreadListStackTraces(sm_vm.jvmti, count, room, FRAMES_COMPARED, &stacks) !=
        JVMTI_ERROR_NONE)
        stacks = NULL;
    const jvmtiStackInfo *stack = stacks;
    for (watched *thread = watch.threads; thread; thread = thread->next) {
        if (thread->has_run && stacks)
            note_stack(thread, stack++, now_ns);
        else if (thread->has_run)
            thread->activity = RESTING;
    }
    sm_vm_free(stacks);
}

static void end_jvm(void)
{
    sm_agent_say("a thread is stuck and watchdogExit is set: ending the JVM with status %d",
                 SM_AGENT_WATCHDOG_STATUS);
    sm_session_stop();
    /* An orderly exit would wait for shutdown hooks, which may need the stuck thread's locks. */
    _exit(SM_AGENT_WATCHDOG_STATUS);
}

/* Reports the thread if that is due. Returns whether it has been stuck for too long. */
static bool judge(JNIEnv *jni, watched *thread, int64_t now_ns)
{
    const int64_t active_ns = now_ns - thread->active_since_ns;
    const int64_t unchanged_ns = now_ns - thread->unchanged_since_ns;
    const bool stuck = unchanged_ns >= watch.period_ns;
    const bool fatal = stuck && watch.exit_after_ns && unchanged_ns >= watch.exit_after_ns;
    const bool due = active_ns >= thread->report_after_ns;
    /* A thread that nobody named may be meant to work all the time. */
    if (stuck ? due || fatal || !thread->called_stuck : due && watch.has_pattern)
        sm_watch_report(jni, thread->java, thread->state, stuck, stuck ? unchanged_ns : active_ns);
    thread->called_stuck = stuck;
    while (thread->report_after_ns <= active_ns)
        thread->report_after_ns *= 2;
    return fatal;
}

static void look(JNIEnv *jni, int64_t now_ns)
{
    jint count;
    jthread *all;
    if ((*sm_vm.jvmti)->GetAllThreads(sm_vm.jvmti, &count, &all) != JVMTI_ERROR_NONE)
        return;
    sm_vm_expect_references(jni, count);
    list_threads(jni, all, count);
    take_stacks(all, now_ns); /* Our own thread is in `all` and never watched. */
    sm_vm_free(all);
    bool fatal = false;
    for (watched *thread = watch.threads; thread; thread = thread->next)
        fatal |= thread->activity != RESTING && judge(jni, thread, now_ns);
    if (fatal)
        end_jvm();
}

/* Returns whether any thread is still busy or blocked. */
static bool glance(int64_t now_ns)
{
    bool any = false;
    for (watched *thread = watch.threads; thread; thread = thread->next) {
        if (thread->activity == RESTING)
            continue;
        const jint state = sm_vm_thread_state(thread->java);
        const jint waits_unparked = JVMTI_THREAD_STATE_SLEEPING | JVMTI_THREAD_STATE_IN_OBJECT_WAIT;
        /* Whether a park was for a lock or for work, only its stack could tell. */
        const bool rests =
            thread->activity == BUSY ? state & JVMTI_THREAD_STATE_WAITING : state & waits_unparked;
        if (rests || (state & JVMTI_THREAD_STATE_IN_NATIVE && sleeps_in_kernel(thread->tid))) {
            thread->activity = RESTING;
            thread->cpu_ns = -1;
        } else if ((state ^ thread->state) & JVMTI_JAVA_LANG_THREAD_STATE_MASK) {
            note_change(thread, now_ns);
        }
        any |= thread->activity != RESTING;
    }
    return any;
}

/* No thread could move while the JVM stood still, as under SIGSTOP or in a long collection. */
static void discount_pause(int64_t pause_ns)
{
    for (watched *thread = watch.threads; thread; thread = thread->next) {
        thread->active_since_ns += pause_ns;
        thread->unchanged_since_ns += pause_ns;
    }
}

int64_t sm_watchdog_tick(JNIEnv *jni)
{
    const int64_t now_ns = watch.period_ns ? sm_now_ns() : 0;
    if (watch.period_ns && now_ns >= watch.end_ns)
        sm_watchdog_stop(jni);
    if (!watch.period_ns)
        return SM_NEVER;
    if (now_ns >= watch.look_due_ns) {
        if (now_ns - watch.look_due_ns > watch.look_gap_ns)
            discount_pause(now_ns - watch.look_due_ns);
        look(jni, now_ns);
        watch.look_due_ns = now_ns + watch.look_gap_ns;
        watch.glance_due_ns = now_ns + watch.look_gap_ns / GLANCES_PER_LOOK;
    } else if (now_ns >= watch.glance_due_ns) {
        watch.glance_due_ns =
            glance(now_ns) ? now_ns + watch.look_gap_ns / GLANCES_PER_LOOK : SM_NEVER;
    }
    return watch.glance_due_ns < watch.look_due_ns ? watch.glance_due_ns : watch.look_due_ns;
}
