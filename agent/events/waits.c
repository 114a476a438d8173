#include "agent/events/waits.h"

#include "agent/events/thinning.h"
#include "agent/hotspot/references.h"

enum { SLOT_COUNT = 1 << 15, PROBES = 16, LEAST_STEP_NS = 1 << 14 };

/* A slot's key is 0 while it is free, or else its thread's id and one of these. Only the thread
 * moves it into and out of BUSY, and on to ENDED. Only the agent adopts it, and frees it after. */
enum { BUSY, WAITING, ADOPTED, ENDED, PHASE_COUNT };

typedef struct slot {
    sm_lock_wait wait;
    _Atomic int64_t end_ns;
} slot;

/* Never unmapped: a thread may be waiting when the recording ends. */
static struct {
    _Atomic int64_t keys[SLOT_COUNT];
    slot slots[SLOT_COUNT];
} * table;

static _Atomic bool is_on;
static sm_thinning thinning;

static int64_t key_of(int64_t java_id, int phase)
{
    return java_id * PHASE_COUNT + phase;
}

static bool move(size_t at, int64_t from, int64_t to)
{
    return table->keys[at] == from && atomic_compare_exchange_strong(&table->keys[at], &from, to);
}

/* Ids mostly follow each other. The odd factor gives their keys a cache line each. */
static size_t probe(int64_t java_id, int attempt)
{
    return ((size_t)java_id * 9 + (size_t)attempt) % SLOT_COUNT;
}

static void release_references(JNIEnv *jni, const sm_lock_wait *wait)
{
    if (wait->lock)
        (*jni)->DeleteGlobalRef(jni, wait->lock);
    if (wait->virtual_thread)
        (*jni)->DeleteGlobalRef(jni, wait->virtual_thread);
}

/* Fills in the rest of `wait`, and returns its thread's id; 0 if it is not timed. */
static int64_t begin(JNIEnv *jni, jthread thread, jobject lock, sm_lock_wait wait)
{
    wait.java_id = sm_vm_java_id(jni, thread);
    wait.recording = sm_inbox_recording();
    if (wait.java_id <= 0)
        return 0;
    for (int attempt = 0; attempt < PROBES; attempt++) {
        const size_t at = probe(wait.java_id, attempt);
        if (!move(at, 0, key_of(wait.java_id, BUSY)))
            continue;
        if (sm_vm_is_virtual(jni, thread))
            wait.virtual_thread = sm_global_reference(jni, thread);
        if (!wait.virtual_thread || !sm_monitors_know_virtual_threads())
            wait.tid = sm_vm_thread_tid(sm_vm_current_thread());
        wait.lock = sm_global_reference(jni, lock);
        wait.start_ns = sm_now_ns();
        table->slots[at].wait = wait;
        table->keys[at] = key_of(wait.java_id, WAITING);
        return wait.java_id;
    }
    sm_inbox_lose(SM_HPL_TAG_LOCK);
    return 0;
}

/* After a monitor's wait this runs with the monitor held, so most waits must cost little here. */
static void post(JNIEnv *jni, const sm_lock_wait *wait, int64_t end_ns)
{
    const int64_t duration_ns = end_ns - wait->start_ns;
    const int64_t value = sm_thinning_offer(&thinning, wait->java_id, duration_ns);
    if (value == 0 || !wait->lock || (*jni)->ExceptionCheck(jni))
        return;
    jclass type = (*jni)->GetObjectClass(jni, wait->lock);
    const sm_sample_message sample = {{SM_HPL_TAG_LOCK, wait->recording, wait->tid, wait->start_ns},
                                      .value = value,
                                      .state = wait->state,
                                      .type = sm_global_reference(jni, type),
                                      .holder = wait->holder,
                                      .duration_ns = duration_ns};
    (*jni)->DeleteLocalRef(jni, type);
    sm_thinning_pay(&thinning, sm_inbox_post_sample(jni, &sample));
}

void sm_waits_end(JNIEnv *jni, int64_t java_id)
{
    const int64_t end_ns = sm_now_ns();
    for (int attempt = 0; attempt < PROBES; attempt++) {
        const size_t at = probe(java_id, attempt);
        if (move(at, key_of(java_id, WAITING), key_of(java_id, BUSY))) {
            const sm_lock_wait wait = table->slots[at].wait;
            table->keys[at] = 0;
            if (is_on)
                post(jni, &wait, end_ns);
            release_references(jni, &wait);
            return;
        }
        if (table->keys[at] == key_of(java_id, ADOPTED)) {
            table->slots[at].end_ns = end_ns;
            move(at, key_of(java_id, ADOPTED), key_of(java_id, ENDED));
            return;
        }
    }
}

void JNICALL sm_waits_on_contended(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object)
{
    (void)jvmti;
    if (!is_on || !thread)
        return;
    const sm_monitor *monitor = sm_pending_monitor(sm_vm_current_thread());
    const bool waits_are_few = thinning.budget.step == LEAST_STEP_NS;
    begin(jni, thread, object,
          (sm_lock_wait){.monitor = monitor,
                         .state = SM_HPL_BLOCKED,
                         .holder = sm_monitor_holder(monitor, object, waits_are_few)});
}

void JNICALL sm_waits_on_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object)
{
    (void)jvmti, (void)object;
    if (thread)
        sm_waits_end(jni, sm_vm_java_id(jni, thread));
}

/* The local references go when the park returns. */
int64_t sm_waits_begin_park(JNIEnv *jni, bool is_timed)
{
    jthread thread = NULL;
    if (is_on)
        (*sm_vm.jvmti)->GetCurrentThread(sm_vm.jvmti, &thread);
    jobject blocker = thread ? sm_blocker_of(jni, thread) : NULL;
    sm_lock_wait wait = {.state = is_timed ? SM_HPL_TIMED_WAITING : SM_HPL_WAITING};
    if (!blocker || !sm_blocker_is_lock(jni, blocker, &wait.holder))
        return 0;
    return begin(jni, thread, blocker, wait);
}

const sm_lock_wait *sm_waits_adopt(size_t *cursor, int64_t time_ns)
{
    while (*cursor < SLOT_COUNT) {
        const size_t at = (*cursor)++;
        const int64_t key = table->keys[at];
        if (key % PHASE_COUNT == WAITING && table->slots[at].wait.start_ns < time_ns &&
            move(at, key, key - WAITING + ADOPTED))
            return &table->slots[at].wait;
    }
    return NULL;
}

static size_t index_of(const sm_lock_wait *adopted)
{
    return (size_t)((const slot *)adopted - table->slots);
}

int64_t sm_waits_end_of(const sm_lock_wait *adopted)
{
    const size_t at = index_of(adopted);
    return table->keys[at] % PHASE_COUNT == ENDED ? table->slots[at].end_ns : 0;
}

void sm_waits_release(JNIEnv *jni, const sm_lock_wait *adopted)
{
    release_references(jni, adopted);
    table->keys[index_of(adopted)] = 0;
}

bool sm_waits_include(int64_t java_id)
{
    for (int attempt = 0; attempt < PROBES; attempt++) {
        const int64_t key = table->keys[probe(java_id, attempt)];
        if (key / PHASE_COUNT == java_id && key % PHASE_COUNT != ENDED)
            return true;
    }
    return false;
}

/* Nothing would tell us the end of these. */
static void release_all(JNIEnv *jni)
{
    size_t cursor = 0;
    for (const sm_lock_wait *wait; (wait = sm_waits_adopt(&cursor, SM_NEVER));)
        sm_waits_release(jni, wait);
}

const char *sm_waits_start(JNIEnv *jni)
{
    const jvmtiCapabilities wanted = {.can_generate_monitor_events = 1};
    if ((*sm_vm.jvmti)->AddCapabilities(sm_vm.jvmti, &wanted) != JVMTI_ERROR_NONE)
        return "this JVM does not tell of contended monitors";
    if (!table && !(table = sm_map_memory(sizeof *table)))
        return "no memory";
    sm_holders_prepare(jni);
    release_all(jni);
    sm_thinning_start(&thinning, LEAST_STEP_NS, sm_now_ns());
    is_on = true;
    sm_vm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, true);
    sm_vm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, true);
    return NULL;
}

void sm_waits_tick(int64_t now_ns)
{
    sm_budget_adjust(&thinning.budget, now_ns);
}

void sm_waits_stop(JNIEnv *jni)
{
    is_on = false;
    sm_vm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, false);
    sm_vm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, false);
    release_all(jni);
}
