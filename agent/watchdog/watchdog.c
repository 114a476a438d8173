/* Ten times in each watchdog period, a look takes the stacks of the watched threads that have run.
 * Between looks, glances at the state of the busy ones catch a short rest between two tasks.
 *
 * JVMTI takes stacks at a safepoint. Where compiled loops have none, that would hold every other
 * thread until the longest loop has ended. A watch that is given at start gives loops safepoints;
 * one that comes later takes stacks by signal. */
#include "agent/watchdog/watchdog.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/counted_loops.h"
#include "agent/hotspot/java_threads.h"
#include "agent/hotspot/references.h"
#include "agent/hotspot/thread_roles.h"
#include "agent/id_map.h"
#include "agent/session.h"
#include "agent/watchdog/activity.h"
#include "agent/watchdog/pattern.h"
#include "agent/watchdog/report.h"
#include "agent/watchdog/signal_stacks.h"

enum { LOOKS_PER_PERIOD = 10, GLANCES_PER_LOOK = 10, FRAMES_COMPARED = 256 };

/* The CPU time in which a thread can leave a signal handler and wait again. */
#define RETURN_TO_WAIT_NS 10000

typedef struct watched {
    struct watched *next;
    int tid;
    sm_vm_thread *vm_thread;
    jthread java; /* a global reference */
    int64_t cpu_ns;
    jint state;
    bool has_run;    /* since the last look, so its stack must be taken again */
    bool has_worked; /* for longer than a waiting thread needs to check on its lock */

    sm_activity activity;
    uint64_t stack_hash;
    int64_t active_since_ns, unchanged_since_ns;
    int64_t report_after_ns; /* from active_since_ns */
    bool called_stuck;

    /* Of stacks that are taken by signal. */
    sm_signal_stack stack; /* the last one */
    bool is_unseen;        /* this look got none, so it may not judge */
} watched;

static struct {
    int64_t period_ns; /* 0 when off */
    int64_t exit_after_ns, end_ns, look_gap_ns, look_due_ns, glance_due_ns;
    bool has_pattern;
    regex_t pattern;
    bool by_signal;
    watched *threads;
} watch;

static sm_agent_options given_at_start;

static void free_threads(JNIEnv *jni, watched *thread)
{
    for (watched *next; thread; thread = next) {
        next = thread->next;
        if (thread->java)
            (*jni)->DeleteGlobalRef(jni, thread->java);
        free(thread->stack.frames);
        free(thread);
    }
}

void sm_watchdog_prepare(const sm_agent_options *options)
{
    given_at_start = *options;
    sm_loops_add_safepoints();
}

bool sm_watchdog_check_attach(const sm_agent_options *options, sm_agent_error *err)
{
    if (!options->watchdog_ns || sm_loops_have_safepoints())
        return true;
    if (!options->start)
        return sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                             "this JVM's loops have no safepoints, so an attached watchdog needs a "
                             "recording; leave out start=0");
    return sm_signal_stacks_prepare() ||
           sm_agent_fail(err, SM_AGENT_NO_SIGNAL,
                         "other code handles SIGURG and SIGWINCH, and the watchdog needs one");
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
    watch.by_signal = !sm_vm.starting && options != &given_at_start && !sm_loops_have_safepoints();
    watch.look_gap_ns = watch.period_ns / LOOKS_PER_PERIOD;
    if (watch.look_gap_ns > SM_SECOND)
        watch.look_gap_ns = SM_SECOND;
    if (watch.look_gap_ns < 10 * SM_MILLISECOND)
        watch.look_gap_ns = 10 * SM_MILLISECOND;
}

void sm_watchdog_stop(JNIEnv *jni)
{
    if (given_at_start.watchdog_ns)
        sm_watchdog_start(jni, &given_at_start, SM_NEVER);
    else
        forget_watch(jni);
}

static void note_change(watched *thread, int64_t now_ns)
{
    thread->unchanged_since_ns = now_ns;
    thread->called_stuck = false;
}

static void note_stack(watched *thread, const jvmtiStackInfo *stack, int64_t now_ns)
{
    const sm_activity now_doing = sm_activity_of(thread->tid, stack);
    const uint64_t hash = sm_activity_hash(stack);
    if (thread->activity == SM_RESTING) {
        thread->active_since_ns = now_ns;
        thread->report_after_ns = watch.period_ns;
    }
    /* A thread that is found at a busy lock each time may well have held it in between. */
    if (now_doing != thread->activity || hash != thread->stack_hash ||
        (now_doing == SM_BLOCKED && thread->has_worked))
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
        old->stack.frames = NULL;
    } else {
        entry.java = sm_global_reference(jni, java);
    }
    const int64_t cpu_ns = sm_clock_ns(sm_thread_clock(entry.tid));
    const bool only_answered = entry.stack.frames && cpu_ns >= entry.stack.cpu_ns &&
                               cpu_ns - entry.stack.cpu_ns < RETURN_TO_WAIT_NS;
    const bool has_stood = cpu_ns == entry.cpu_ns || (only_answered && entry.cpu_ns >= 0);
    entry.has_run =
        entry.java && (!has_stood || entry.is_unseen || sm_vm_thread_state(java) != entry.state);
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
static void take_stacks_at_safepoint(jthread *room, int64_t now_ns)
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
            thread->activity = SM_RESTING;
    }
    sm_vm_free(stacks);
}

static void signal_threads(watched **threads, int count, int64_t now_ns)
{
    sm_signal_stack stacks[SM_SIGNAL_STACKS_AT_ONCE];
    jint states[SM_SIGNAL_STACKS_AT_ONCE];
    for (int i = 0; i < count; i++) {
        stacks[i] = (sm_signal_stack){.tid = threads[i]->tid, .vm_thread = threads[i]->vm_thread};
        states[i] = sm_vm_thread_state(threads[i]->java);
    }
    sm_signal_stacks_take(stacks, count);
    for (int i = 0; i < count; i++) {
        watched *thread = threads[i];
        free(thread->stack.frames);
        thread->stack = stacks[i];
        thread->is_unseen = stacks[i].depth < 0 || sm_vm_thread_state(thread->java) != states[i];
        const jvmtiStackInfo stack = {thread->java, states[i], stacks[i].frames, stacks[i].depth};
        if (!thread->is_unseen)
            note_stack(thread, &stack, now_ns);
        else if (stacks[i].depth >= 0)
            note_change(thread, now_ns);
    }
}

/* A resting thread is spared the signal, which can cut a wait in native code short. */
static void take_stacks_by_signal(int64_t now_ns)
{
    watched *batch[SM_SIGNAL_STACKS_AT_ONCE];
    int count = 0;
    for (watched *thread = watch.threads; thread; thread = thread->next) {
        if (thread->has_run && sm_activity_is_rest(thread->tid, sm_vm_thread_state(thread->java)))
            thread->activity = SM_RESTING;
        else if (thread->has_run)
            batch[count++] = thread;
        if (count == SM_SIGNAL_STACKS_AT_ONCE || (count > 0 && !thread->next)) {
            signal_threads(batch, count, now_ns);
            count = 0;
        }
    }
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
        sm_watch_report(jni, thread->java, thread->state, watch.by_signal ? &thread->stack : NULL,
                        stuck, stuck ? unchanged_ns : active_ns);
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
    sm_activity_prepare(jni);
    if (watch.by_signal)
        take_stacks_by_signal(now_ns);
    else
        take_stacks_at_safepoint(all, now_ns); /* Our own thread is in `all` and never watched. */
    sm_vm_free(all);
    bool fatal = false;
    for (watched *thread = watch.threads; thread; thread = thread->next)
        fatal |= thread->activity != SM_RESTING && !thread->is_unseen && judge(jni, thread, now_ns);
    if (fatal)
        end_jvm();
}

/* Returns whether any thread is still busy or blocked. */
static bool glance(int64_t now_ns)
{
    bool any = false;
    for (watched *thread = watch.threads; thread; thread = thread->next) {
        if (thread->activity == SM_RESTING)
            continue;
        const jint state = sm_vm_thread_state(thread->java);
        const bool has_parked = thread->activity == SM_BUSY && state & JVMTI_THREAD_STATE_WAITING;
        if (has_parked || sm_activity_is_rest(thread->tid, state)) {
            thread->activity = SM_RESTING;
            thread->cpu_ns = -1;
        } else if ((state ^ thread->state) & JVMTI_JAVA_LANG_THREAD_STATE_MASK) {
            note_change(thread, now_ns);
        }
        any |= thread->activity != SM_RESTING;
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
    if (watch.period_ns &&
        (now_ns >= watch.end_ns || (watch.by_signal && !sm_session_is_running())))
        sm_watchdog_stop(jni);
    if (!watch.period_ns)
        return SM_NEVER;
    if (now_ns >= watch.look_due_ns) {
        if (now_ns - watch.look_due_ns > watch.look_gap_ns)
            discount_pause(now_ns - watch.look_due_ns);
        look(jni, now_ns);
        /* The wait for answers to signals is no pause of the JVM's. */
        watch.look_due_ns = (watch.by_signal ? sm_now_ns() : now_ns) + watch.look_gap_ns;
        watch.glance_due_ns = now_ns + watch.look_gap_ns / GLANCES_PER_LOOK;
    } else if (now_ns >= watch.glance_due_ns) {
        watch.glance_due_ns =
            glance(now_ns) ? now_ns + watch.look_gap_ns / GLANCES_PER_LOOK : SM_NEVER;
    }
    return watch.glance_due_ns < watch.look_due_ns ? watch.glance_due_ns : watch.look_due_ns;
}
