#include "agent/events/inbox.h"

#include <stdlib.h>
#include <string.h>

#include "agent/sampling/queue.h"

enum { INBOX_BYTES = 4 << 20, TAG_LIMIT = 128, PATIENCE_MS = 250 };

static sm_queue queue;
static _Atomic uint32_t recording;
static _Atomic int frame_limit;
static _Atomic int64_t lost[TAG_LIMIT];

uint32_t sm_inbox_recording(void)
{
    return recording;
}

void sm_inbox_lose(sm_hpl_record_tag tag)
{
    lost[tag]++;
}

void *sm_inbox_reserve(const sm_message *head, size_t size)
{
    sm_message *message = sm_queue_reserve(&queue, size);
    if (message)
        *message = *head;
    else
        sm_inbox_lose(head->tag);
    return message;
}

void sm_inbox_await_room(void)
{
    static _Atomic uint64_t given_up_at = UINT64_MAX; /* the tail that did not move */
    const struct timespec moment = sm_timespec(SM_MILLISECOND);
    for (int waited_ms = 0;; waited_ms++) {
        const uint64_t tail = queue.tail;
        if (queue.head - tail < INBOX_BYTES / 4 * 3 || tail == given_up_at || !recording)
            return;
        if (waited_ms >= PATIENCE_MS)
            given_up_at = tail;
        nanosleep(&moment, NULL);
    }
}

jint sm_inbox_post_sample(JNIEnv *jni, const sm_sample_message *sample)
{
    /* One frame more than is kept shows that the stack was cut. */
    const jint limit = frame_limit;
    jvmtiFrameInfo *frames = malloc(((size_t)limit + 1) * sizeof *frames);
    jint depth = 0;
    if (frames)
        (*sm_vm.jvmti)->GetStackTrace(sm_vm.jvmti, NULL, 0, limit + 1, frames, &depth);
    const jint kept = depth < limit ? depth : limit;
    const size_t frames_size = (size_t)kept * sizeof *frames;
    sm_sample_message *posted = sm_inbox_reserve(&sample->head, sizeof *posted + frames_size);
    if (posted) {
        *posted = *sample;
        posted->depth = kept;
        posted->truncated = depth > kept;
        if (frames)
            memcpy(posted->frames, frames, frames_size);
        sm_queue_commit(posted);
    } else {
        sm_sample_message_release(jni, sample);
    }
    free(frames);
    return depth;
}

bool sm_inbox_open(int max_frames)
{
    static uint32_t recordings;
    if (!queue.memory && !sm_queue_init(&queue, INBOX_BYTES))
        return false;
    for (size_t tag = 0; tag < TAG_LIMIT; tag++)
        lost[tag] = 0;
    frame_limit = max_frames;
    recording = ++recordings;
    return true;
}

void sm_inbox_close(void)
{
    recording = 0;
}

size_t sm_inbox_drain(JNIEnv *jni, void (*take)(JNIEnv *jni, const sm_message *message))
{
    /* What arrives meanwhile waits, or busy threads could keep this one here. */
    const uint64_t start = queue.tail, end = queue.head;
    for (const sm_message *message; queue.tail < end && (message = sm_queue_peek(&queue));
         sm_queue_release(&queue))
        take(jni, message);
    for (size_t tag = 0; tag < TAG_LIMIT; tag++) {
        if (lost[tag] > 0)
            sm_recorder_lost((sm_hpl_record_tag)tag, atomic_exchange(&lost[tag], 0));
    }
    return (size_t)(end - start);
}

void sm_sample_message_release(JNIEnv *jni, const sm_sample_message *sample)
{
    if (sample->type)
        (*jni)->DeleteGlobalRef(jni, sample->type);
    sm_live_object_release(jni, sample->object);
}

static bool may_have_posted(const sm_thread *thread, const void *argument)
{
    const sm_message *message = argument;
    return thread->tid == message->tid && thread->java && thread->added_at_ns <= message->time_ns;
}

/* A kernel thread may be another thread by now, as main becomes DestroyJavaVM. */
int64_t sm_message_thread(JNIEnv *jni, const sm_message *message)
{
    if (message->tid == 0)
        return sm_recorder_virtual_threads();
    sm_thread *thread = sm_threads_find(message->tid);
    if (!thread || !may_have_posted(thread, message))
        thread = sm_threads_search(may_have_posted, message);
    return thread ? sm_recorder_thread(jni, thread) : 0;
}

uint32_t sm_class_text(jclass type)
{
    char *signature = NULL;
    if (type)
        (*sm_vm.jvmti)->GetClassSignature(sm_vm.jvmti, type, &signature, NULL);
    const uint32_t text = sm_dictionary_text(signature);
    sm_vm_free(signature);
    return text;
}
