#include "agent/events/open_waits.h"

#include <stdlib.h>
#include <string.h>

#include "agent/events/waits.h"
#include "agent/hotspot/references.h"
#include "agent/watchdog/signal_stacks.h"

#define SCAN_GAP (250 * SM_MILLISECOND)
#define LONG_WAIT (500 * SM_MILLISECOND)
/* What a scan may spend on taking stacks, and what the last one may. */
#define STACKS_TIME (5 * SM_MILLISECOND)
#define LAST_STACKS_TIME SM_SECOND

typedef struct open_wait {
    struct open_wait *next;
    const sm_lock_wait *wait; /* adopted, or `inherited` */
    sm_lock_wait inherited;   /* one that began before the recording, and so has no slot */
    sm_log_sample sample;     /* its frames are ours, and none until they could be taken */
    int64_t last_holder;      /* a lock is free for a moment before its waiter wakes */
    bool is_written;          /* as it is now */
} open_wait;

static open_wait *waits;
static int64_t wait_count, scan_due_ns;
static int frame_limit;

/* The registry's entry of a thread that has not ended, or NULL. */
static sm_thread *waiter_of(const sm_lock_wait *wait)
{
    sm_thread *thread = wait->tid ? sm_threads_find(wait->tid) : NULL;
    return thread && thread->live && thread->java ? thread : NULL;
}

static void describe(JNIEnv *jni, open_wait *open)
{
    const sm_lock_wait *wait = open->wait;
    sm_thread *thread = wait->tid ? sm_threads_find(wait->tid) : NULL;
    jclass type = wait->lock ? (*jni)->GetObjectClass(jni, wait->lock) : NULL;
    open->sample = (sm_log_sample){.time_ns = sm_epoch_of(wait->start_ns),
                                   .state = wait->state,
                                   .class_name = sm_class_text(type),
                                   .wait_number = ++wait_count};
    (*jni)->DeleteLocalRef(jni, type);
    if (wait->tid == 0)
        open->sample.thread = sm_recorder_virtual_thread(jni, wait->virtual_thread, wait->java_id);
    else if (thread)
        open->sample.thread = sm_recorder_thread(jni, thread);
    open->next = waits;
    waits = open;
}

static void adopt_waits(JNIEnv *jni, int64_t before_ns)
{
    size_t cursor = 0;
    for (const sm_lock_wait *wait; (wait = sm_waits_adopt(&cursor, before_ns));) {
        open_wait *open = calloc(1, sizeof *open);
        if (open) {
            open->wait = wait;
            sm_thread *holder = sm_holder_thread(wait->holder, wait->start_ns);
            open->last_holder = holder ? sm_recorder_thread(jni, holder) : 0;
            describe(jni, open);
        } else {
            sm_waits_release(jni, wait);
            sm_inbox_lose(SM_HPL_TAG_LOCK);
        }
    }
}

typedef struct monitor_query {
    const sm_thread *thread;
    const sm_monitor **monitor;
} monitor_query;

static bool read_pending_monitor(const sm_thread *thread, const void *argument)
{
    const monitor_query *query = argument;
    if (thread == query->thread && thread->live)
        *query->monitor = sm_pending_monitor(thread->vm_thread);
    return false;
}

/* Sets `monitor`, or `lock` to a local reference, and the state. False if the thread waits for no
 * lock, or its wait has a slot. */
static bool find_unseen_wait(JNIEnv *jni, const sm_thread *thread, sm_lock_wait *wait)
{
    *wait = (sm_lock_wait){.java_id = thread->java_id, .tid = thread->tid};
    const jint state = sm_vm_thread_state(thread->java);
    wait->state = sm_log_state(state);
    if (wait->state == SM_HPL_BLOCKED)
        sm_threads_search(read_pending_monitor, &(monitor_query){thread, &wait->monitor});
    else if (state & JVMTI_THREAD_STATE_PARKED)
        wait->lock = sm_blocker_of(jni, thread->java);
    const bool is_lock = wait->lock && sm_blocker_is_lock(jni, wait->lock, &wait->holder);
    return (wait->monitor || is_lock) && !sm_waits_include(thread->java_id);
}

void sm_open_waits_start(JNIEnv *jni, int max_frames)
{
    frame_limit = max_frames;
    wait_count = scan_due_ns = 0;
    int cursor = 0;
    for (const sm_thread *thread; (thread = sm_threads_next(&cursor));) {
        sm_lock_wait found = {0};
        open_wait *open =
            thread->java && find_unseen_wait(jni, thread, &found) ? calloc(1, sizeof *open) : NULL;
        if (open) {
            open->inherited = found;
            open->inherited.lock = sm_global_reference(jni, found.lock);
            open->inherited.start_ns = sm_now_ns();
            open->wait = &open->inherited;
            describe(jni, open);
        }
        (*jni)->DeleteLocalRef(jni, found.lock);
    }
}

/* When the wait ended, or 0. Of an inherited one that is known only to within a scan. */
static int64_t end_of(JNIEnv *jni, const open_wait *open)
{
    const sm_lock_wait *wait = open->wait;
    if (wait != &open->inherited)
        return sm_waits_end_of(wait);
    const sm_thread *thread = waiter_of(wait);
    sm_lock_wait now = {0};
    const bool goes_on = thread && find_unseen_wait(jni, thread, &now) &&
                         now.monitor == wait->monitor &&
                         (*jni)->IsSameObject(jni, now.lock, wait->lock);
    (*jni)->DeleteLocalRef(jni, now.lock);
    return goes_on ? 0 : sm_now_ns();
}

static jint take_stack(const sm_lock_wait *wait, jvmtiFrameInfo **frames)
{
    const sm_thread *thread = waiter_of(wait);
    if (thread && !sm_vm_has_stack_handshakes()) {
        sm_signal_stack stack = {.tid = thread->tid, .vm_thread = thread->vm_thread};
        sm_signal_stacks_take(&stack, 1);
        *frames = stack.frames;
        return stack.depth;
    }
    jthread java = wait->virtual_thread;
    if (!java && thread)
        java = thread->java;
    jint depth = 0;
    *frames = malloc(((size_t)frame_limit + 1) * sizeof **frames);
    if (java && *frames)
        (*sm_vm.jvmti)->GetStackTrace(sm_vm.jvmti, java, 0, frame_limit + 1, *frames, &depth);
    return depth;
}

static void add_stack(JNIEnv *jni, open_wait *open)
{
    jvmtiFrameInfo *frames;
    const jint depth = take_stack(open->wait, &frames);
    if (depth > 0 && end_of(jni, open) == 0) {
        const bool is_cut = depth > frame_limit || depth == SM_SIGNAL_STACK_FRAMES;
        const sm_log_frames named =
            sm_frames_of_trace(jni, frames, depth > frame_limit ? frame_limit : depth, is_cut);
        sm_log_frame *kept = malloc(named.count * sizeof *kept);
        if (kept) {
            memcpy(kept, named.items, named.count * sizeof *kept);
            open->sample.frames = (sm_log_frames){kept, named.count};
            open->is_written = false;
        }
    }
    free(frames);
}

/* Only a virtual thread that waits itself has a name in the log. */
static int64_t log_id_of(JNIEnv *jni, sm_holder holder)
{
    sm_thread *thread = sm_holder_thread(holder, SM_NEVER);
    if (thread)
        return sm_recorder_thread(jni, thread);
    for (const open_wait *open = waits; open && holder.java_id; open = open->next) {
        if (open->wait->java_id == holder.java_id)
            return open->sample.thread;
    }
    return 0;
}

/* Call just after seeing that the wait goes on, which keeps its monitor in being. */
static void update_holder(JNIEnv *jni, open_wait *open)
{
    const sm_lock_wait *wait = open->wait;
    sm_holder holder = {0};
    if (wait->state == SM_HPL_BLOCKED) {
        jobject object = (*jni)->NewLocalRef(jni, wait->lock);
        if (end_of(jni, open) == 0)
            holder = sm_monitor_holder(wait->monitor, object, true);
        (*jni)->DeleteLocalRef(jni, object);
    } else if (wait->lock) {
        sm_blocker_is_lock(jni, wait->lock, &holder);
    }
    /* A waiter holds its monitor a moment before its wait is seen to end. */
    const int64_t id = log_id_of(jni, holder);
    if (id == open->sample.holder || id == open->sample.thread)
        return;
    open->sample.holder = id;
    open->last_holder = id ? id : open->last_holder;
    open->is_written = false;
}

static void drop(JNIEnv *jni, open_wait **link)
{
    open_wait *open = *link;
    *link = open->next;
    if (open->wait != &open->inherited)
        sm_waits_release(jni, open->wait);
    else if (open->inherited.lock)
        (*jni)->DeleteGlobalRef(jni, open->inherited.lock);
    free((void *)open->sample.frames.items);
    free(open);
}

/* A wait that is still open once all holders are read was open when each of them was, and a thread
 * that waits cannot give up a lock. So a ring among those that are written is a real one. */
static void scan(JNIEnv *jni, int64_t began_before_ns, int64_t stacks_time_ns)
{
    adopt_waits(jni, began_before_ns);
    const int64_t deadline_ns = sm_now_ns() + stacks_time_ns;
    for (open_wait *open = waits; open; open = open->next) {
        if (!open->sample.frames.items && sm_now_ns() < deadline_ns)
            add_stack(jni, open);
        if (end_of(jni, open) == 0)
            update_holder(jni, open);
    }
    for (open_wait **link = &waits; *link;) {
        open_wait *open = *link;
        const int64_t end_ns = end_of(jni, open);
        open->sample.tag = end_ns ? SM_HPL_TAG_LOCK : SM_HPL_TAG_OPEN_WAIT;
        open->sample.value = end_ns ? end_ns - open->wait->start_ns : 0;
        open->sample.holder = end_ns ? open->last_holder : open->sample.holder;
        if (end_ns || !open->is_written)
            sm_recorder_add(&open->sample);
        open->is_written = true;
        if (end_ns)
            drop(jni, link);
        else
            link = &open->next;
    }
}

void sm_open_waits_tick(JNIEnv *jni, int64_t now_ns)
{
    if (now_ns < scan_due_ns)
        return;
    scan_due_ns = now_ns + SCAN_GAP;
    scan(jni, now_ns - LONG_WAIT, STACKS_TIME);
}

void sm_open_waits_stop(JNIEnv *jni)
{
    scan(jni, sm_now_ns(), LAST_STACKS_TIME);
    while (waits)
        drop(jni, &waits);
}
