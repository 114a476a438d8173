#include "agent/sampling/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "agent/hotspot/references.h"
#include "agent/id_map.h"
#include "agent/proc.h"

enum { THREAD_LIMIT = 1 << 17, HINT_COUNT = 8191 };

/* Never unmapped, because a late signal may still name an entry. */
static sm_thread *entries;
static _Atomic int entry_count;

/* Apart from the entries, which are wiped when freed. Each has a cache line to itself. */
static struct {
    _Alignas(64) _Atomic int count;
} holds[THREAD_LIMIT];

/* No JNI or JVMTI call is made under the lock: a debugger could suspend its holder there. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const sm_thread_hooks *hooks; /* NULL between recordings */
static sm_idmap by_tid;              /* the latest entry of each kernel thread */
static sm_thread *free_entries;
static int64_t last_id;
static _Atomic bool knows_old_threads; /* all from before the recording have an entry */

static int64_t listed_at_ns;

static pthread_key_t own_entry; /* the entry that a thread last found to be its own */

/* Likely the caller's entry. Unlike a key's value, this can be set without allocating. */
static sm_thread *_Atomic *own_hint(void)
{
    static sm_thread *_Atomic hints[HINT_COUNT];
    return &hints[(uintptr_t)pthread_self() % HINT_COUNT];
}

static sm_thread *remember_as_own(sm_thread *held)
{
    if (held) {
        held->self = pthread_self();
        *own_hint() = held;
    }
    return held;
}

static void end_entry(sm_thread *thread)
{
    thread->live = false;
    if (atomic_exchange(&thread->present, false))
        hooks->gone(thread);
}

static sm_thread *take_entry(void)
{
    sm_thread *thread = free_entries;
    if (thread) {
        free_entries = thread->next_free;
    } else if (entry_count < THREAD_LIMIT) {
        thread = &entries[entry_count];
        thread->index = entry_count++;
    }
    return thread;
}

static void return_entry(sm_thread *thread)
{
    *thread = (sm_thread){.index = thread->index, .next_free = free_entries};
    free_entries = thread;
}

static sm_thread *add_entry(int tid, jthread java, sm_vm_thread *vm_thread)
{
    sm_thread *earlier = sm_idmap_get(&by_tid, (uintptr_t)tid);
    sm_thread *thread = take_entry();
    if (!thread)
        return NULL;
    if (!sm_idmap_put(&by_tid, (uintptr_t)tid, thread)) {
        return_entry(thread);
        return NULL;
    }
    if (earlier)
        end_entry(earlier);
    thread->id = ++last_id;
    thread->tid = tid;
    thread->java = java;
    thread->vm_thread = vm_thread;
    thread->in_use = true;
    thread->present = true;
    thread->live = true;
    if (tid == sm_current_tid())
        remember_as_own(thread);
    hooks->added(thread, knows_old_threads && !earlier);
    return thread;
}

static void add_java_thread(JNIEnv *jni, jthread java, sm_vm_thread *vm_thread, int tid)
{
    jthread kept = sm_global_reference(jni, java);
    if (!kept)
        return;
    const int64_t java_id = sm_vm_java_id(jni, java);
    const sm_stack_range stack = sm_vm_thread_stack(vm_thread);
    pthread_mutex_lock(&lock);
    const sm_thread *known = sm_idmap_get(&by_tid, (uintptr_t)tid);
    const bool is_new = !known || !known->live || known->vm_thread != vm_thread;
    sm_thread *added = hooks && is_new ? add_entry(tid, kept, vm_thread) : NULL;
    if (added) {
        added->java_id = java_id;
        added->stack = stack;
        added->added_at_ns = sm_now_ns();
    }
    pthread_mutex_unlock(&lock);
    if (!added)
        (*jni)->DeleteGlobalRef(jni, kept);
}

void JNICALL sm_threads_on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread java)
{
    (void)jvmti;
    add_java_thread(jni, java, sm_vm_current_thread(), sm_current_tid());
}

void JNICALL sm_threads_on_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread java)
{
    (void)jvmti, (void)jni, (void)java;
    const int tid = sm_current_tid();
    pthread_mutex_lock(&lock);
    sm_thread *thread = sm_idmap_get(&by_tid, (uintptr_t)tid);
    if (thread)
        thread->live = false;
    pthread_mutex_unlock(&lock);
}

void sm_threads_on_native_start(void)
{
    pthread_mutex_lock(&lock);
    if (hooks)
        add_entry(sm_current_tid(), NULL, NULL);
    pthread_mutex_unlock(&lock);
}

void sm_threads_on_native_end(void)
{
    pthread_mutex_lock(&lock);
    sm_thread *thread = sm_idmap_get(&by_tid, (uintptr_t)sm_current_tid());
    if (thread && thread->live && !thread->java) {
        prctl(PR_GET_NAME, thread->last_name);
        end_entry(thread);
    }
    pthread_mutex_unlock(&lock);
}

static void add_running_java_threads(JNIEnv *jni)
{
    jint count;
    jthread *threads;
    if ((*sm_vm.jvmti)->GetAllThreads(sm_vm.jvmti, &count, &threads) != JVMTI_ERROR_NONE)
        return;
    sm_vm_expect_references(jni, count);
    for (jint i = 0; i < count; i++) {
        sm_vm_thread *vm_thread;
        int tid;
        if (sm_vm_identify(jni, threads[i], &vm_thread, &tid))
            add_java_thread(jni, threads[i], vm_thread, tid);
        (*jni)->DeleteLocalRef(jni, threads[i]);
    }
    sm_vm_free(threads);
}

static void note_kernel_thread(JNIEnv *jni, int tid)
{
    pthread_mutex_lock(&lock);
    sm_thread *known = sm_idmap_get(&by_tid, (uintptr_t)tid), *added = NULL;
    /* A thread that left the JVM a while ago and still runs is a native one now. */
    if (!known || (!known->live && known->scans_ended > 0))
        added = add_entry(tid, NULL, NULL);
    else
        known->scans_missed = 0;
    pthread_mutex_unlock(&lock);
    if (added) {
        /* The name is gone when the thread is, but a young thread may yet change it. */
        sm_thread_name(jni, added);
        added->named_at_ns = 0;
    }
}

static void list_kernel_threads(JNIEnv *jni)
{
    DIR *tasks = opendir(SM_PROC_THREADS);
    if (!tasks)
        return;
    int cursor = 0;
    for (sm_thread *thread; (thread = sm_threads_next(&cursor));)
        thread->scans_missed++;
    for (int tid; (tid = sm_proc_next_thread(tasks));)
        note_kernel_thread(jni, tid);
    closedir(tasks);
    /* A listing can skip a thread while others come and go, so ask its clock too. */
    cursor = 0;
    for (sm_thread *thread; (thread = sm_threads_next(&cursor));) {
        if (thread->scans_missed > 0 && sm_clock_ns(sm_thread_clock(thread->tid)) < 0) {
            pthread_mutex_lock(&lock);
            end_entry(thread);
            pthread_mutex_unlock(&lock);
        }
    }
}

/* Frees the entries that have been ended for `scans` calls. Returns the number of live ones.
 *
 * A thread that has left the JVM keeps its entry until it dies or a listing finds it. It would
 * otherwise pass for a new one, and all its CPU time would be counted again. */
static size_t free_ended_entries(JNIEnv *jni, int scans)
{
    size_t live = 0;
    for (int i = 0; i < entry_count; i++) {
        sm_thread *thread = &entries[i];
        if (thread->live) {
            live++;
            continue;
        }
        pthread_mutex_lock(&lock);
        const bool ended = thread->in_use && !thread->live;
        const bool expired =
            ended && ++thread->scans_ended >= scans && !thread->present && holds[i].count == 0;
        if (ended && thread->present && sm_clock_ns(sm_thread_clock(thread->tid)) < 0)
            end_entry(thread);
        jthread java = expired ? thread->java : NULL;
        if (expired) {
            if (sm_idmap_get(&by_tid, (uintptr_t)thread->tid) == thread)
                sm_idmap_remove(&by_tid, (uintptr_t)thread->tid);
            free(thread->name);
            free(thread->wall);
            return_entry(thread);
        }
        pthread_mutex_unlock(&lock);
        if (java)
            (*jni)->DeleteGlobalRef(jni, java);
    }
    return live;
}

void sm_threads_scan(JNIEnv *jni, int64_t now_ns)
{
    /* Listing thousands of threads is slow. The folder's link count tells whether we know all. */
    const size_t live = free_ended_entries(jni, 3);
    struct stat tasks;
    const bool all_known = sm_stat_path(SM_PROC_THREADS, &tasks) && tasks.st_nlink == live + 2;
    const int64_t gap_ns = all_known ? SM_SECOND + (int64_t)live * SM_MILLISECOND
                                     : (int64_t)live * SM_MILLISECOND / 10;
    if (now_ns - listed_at_ns < gap_ns)
        return;
    listed_at_ns = now_ns;
    list_kernel_threads(jni);
}

bool sm_threads_start(JNIEnv *jni, const sm_thread_hooks *new_hooks, sm_agent_error *err)
{
    if (!entries && pthread_key_create(&own_entry, NULL) == 0)
        entries = sm_map_memory(THREAD_LIMIT * sizeof *entries);
    if (!entries)
        return sm_agent_fail(err, SM_AGENT_NO_RESOURCES, "no memory for the table of threads");
    pthread_mutex_lock(&lock);
    hooks = new_hooks;
    pthread_mutex_unlock(&lock);
    sm_vm_set_event(JVMTI_EVENT_THREAD_END, true);
    sm_vm_set_event(JVMTI_EVENT_THREAD_START, true);
    add_running_java_threads(jni);
    list_kernel_threads(jni);
    knows_old_threads = true;
    return true;
}

void sm_threads_stop(JNIEnv *jni)
{
    sm_vm_set_event(JVMTI_EVENT_THREAD_START, false);
    sm_vm_set_event(JVMTI_EVENT_THREAD_END, false);
    pthread_mutex_lock(&lock);
    for (int i = 0; i < entry_count; i++)
        end_entry(&entries[i]);
    hooks = NULL;
    knows_old_threads = false;
    sm_idmap_free(&by_tid);
    pthread_mutex_unlock(&lock);
    free_ended_entries(jni, 1);
}

void sm_threads_renew(void)
{
    pthread_mutex_lock(&lock);
    for (sm_thread *thread = entries; thread < entries + entry_count; thread++) {
        if (thread->present) {
            hooks->gone(thread);
            hooks->added(thread, false);
        }
    }
    pthread_mutex_unlock(&lock);
}

sm_thread *sm_threads_at(int index)
{
    return index >= 0 && index < entry_count ? &entries[index] : NULL;
}

sm_thread *sm_threads_find(int tid)
{
    pthread_mutex_lock(&lock);
    sm_thread *thread = sm_idmap_get(&by_tid, (uintptr_t)tid);
    pthread_mutex_unlock(&lock);
    return thread;
}

sm_thread *sm_threads_search(bool (*matches)(const sm_thread *thread, const void *argument),
                             const void *argument)
{
    sm_thread *found = NULL;
    pthread_mutex_lock(&lock);
    for (sm_thread *thread = entries; thread < entries + entry_count; thread++) {
        if (thread->in_use && (!found || thread->id > found->id) && matches(thread, argument))
            found = thread;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static sm_thread *hold_if_present(sm_thread *thread)
{
    if (!thread)
        return NULL;
    holds[thread - entries].count++;
    if (thread->present)
        return thread;
    sm_threads_let_go(thread);
    return NULL;
}

sm_thread *sm_threads_hold_own(int index)
{
    sm_thread *thread = hold_if_present(sm_threads_at(index));
    if (!thread || thread->tid == sm_current_tid())
        return remember_as_own(thread);
    sm_threads_let_go(thread);
    return NULL;
}

sm_thread *sm_threads_try_to_hold_caller(void)
{
    sm_thread *thread = hold_if_present(*own_hint());
    if (thread && thread->self == pthread_self())
        return thread;
    if (thread)
        sm_threads_let_go(thread);
    const int tid = sm_current_tid();
    if (pthread_mutex_trylock(&lock) != 0)
        return NULL;
    thread = hold_if_present(sm_idmap_get(&by_tid, (uintptr_t)tid));
    pthread_mutex_unlock(&lock);
    return remember_as_own(thread);
}

static sm_thread *hold_java_thread(sm_thread *thread, const sm_vm_thread *vm_thread)
{
    if (!thread)
        return NULL;
    holds[thread - entries].count++;
    if (thread->live && thread->vm_thread == vm_thread)
        return thread;
    sm_threads_let_go(thread);
    return NULL;
}

sm_thread *sm_threads_hold_caller(void)
{
    const sm_vm_thread *vm_thread = sm_vm_current_thread();
    if (!vm_thread || !knows_old_threads)
        return NULL;
    sm_thread *thread = hold_java_thread(pthread_getspecific(own_entry), vm_thread);
    if (thread)
        return thread;
    thread = sm_threads_find(sm_vm_thread_tid(vm_thread));
    pthread_setspecific(own_entry, thread);
    return remember_as_own(hold_java_thread(thread, vm_thread));
}

void sm_threads_let_go(const sm_thread *thread)
{
    holds[thread - entries].count--;
}

sm_thread *sm_threads_next(int *cursor)
{
    while (*cursor < entry_count) {
        sm_thread *thread = &entries[(*cursor)++];
        if (thread->live)
            return thread;
    }
    return NULL;
}
