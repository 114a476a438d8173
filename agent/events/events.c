#include "agent/events/events.h"

#include <stdio.h>

#include "agent/events/allocations.h"
#include "agent/events/live.h"
#include "agent/events/open_waits.h"
#include "agent/events/parks.h"
#include "agent/events/spans.h"
#include "agent/events/waits.h"

enum { MANY_BYTES = 256 * 1024 };

/* One thread's spans can fill the inbox in some tens of milliseconds. */
#define SPANS_GAP (20 * SM_MILLISECOND)
#define BUSY_GAP (5 * SM_MILLISECOND)

static sm_agent_events recorded;
static uint32_t recording; /* the inbox's number; 0 if it could not be opened */
static bool told_of_virtual_threads, has_spans, has_virtual_spans;

static void say_missing(const char *what, const char *why)
{
    char text[256];
    snprintf(text, sizeof text, "%s: %s", what, why);
    sm_record_fact(sm_recorder_log(), SM_HPL_KEY_MISSING, text);
}

static void start_allocations(const sm_agent_events *wanted)
{
    sm_collector collector;
    const bool follows = wanted->live && sm_collector_inspect(&collector);
    if (follows)
        sm_live_start(&collector);
    else if (wanted->live)
        say_missing("live", "this JVM does not show its count of collections");
    if (!wanted->alloc && !follows)
        return;
    const char *problem = sm_allocations_start(follows);
    if (problem && wanted->alloc)
        say_missing(follows ? "alloc and live" : "alloc", problem);
    else if (problem)
        say_missing("live", problem);
    recorded.alloc = wanted->alloc && !problem;
    recorded.live = follows && !problem;
}

static void start_locks(JNIEnv *jni, int max_frames)
{
    const char *problem = sm_waits_start(jni);
    if (problem) {
        say_missing("lock", problem);
        return;
    }
    recorded.lock = true;
    if (!sm_parks_intercept(jni))
        say_missing("lock, for java.util.concurrent", "this JVM's parks cannot be timed");
    sm_open_waits_start(jni, max_frames);
}

void sm_events_start(JNIEnv *jni, const sm_agent_options *options)
{
    const sm_agent_events *wanted = &options->events;
    recorded = (sm_agent_events){.cpu = wanted->cpu, .wall = wanted->wall};
    told_of_virtual_threads = has_spans = has_virtual_spans = false;
    recording = sm_inbox_open(options->max_frames) ? sm_inbox_recording() : 0;
    if (recording)
        start_allocations(wanted);
    else
        say_missing("lock, alloc, live and spans", "no memory");
    if (recording && wanted->lock)
        start_locks(jni, options->max_frames);
    char list[SM_EVENT_LIST_SIZE];
    sm_agent_events_list(&recorded, list);
    sm_record_fact(sm_recorder_log(), SM_HPL_KEY_EVENT, list);
    if (!*list)
        sm_agent_say("this JVM gives none of the events that were asked for; the log says why");
}

static void write_sample(JNIEnv *jni, sm_sample_message *message, const jvmtiFrameInfo *frames)
{
    sm_log_sample sample = {.tag = message->head.tag,
                            .time_ns = sm_epoch_of(message->head.time_ns),
                            .thread = sm_message_thread(jni, &message->head),
                            .value = message->value,
                            .state = message->state,
                            .class_name = sm_class_text(message->type)};
    sm_thread *holder = sm_holder_thread(message->holder, message->head.time_ns);
    if (holder)
        sample.holder = sm_recorder_thread(jni, holder);
    if (message->duration_ns != message->value)
        sample.duration_ns = message->duration_ns;
    sample.frames = sm_frames_of_trace(jni, frames, message->depth, message->truncated);
    if (sample.tag != SM_HPL_TAG_ALLOC || recorded.alloc)
        sm_recorder_add(&sample);
    if (message->object.size > 0)
        sm_live_follow(jni, &sample, message->object);
    message->object = (sm_live_object){0};
}

static void write_span(JNIEnv *jni, const sm_message *message)
{
    if (message->tid == 0 && !has_virtual_spans)
        say_missing("spans, on virtual threads", "only their durations can be measured");
    has_virtual_spans |= message->tid == 0;
    has_spans = true;
    sm_span_write(jni, message);
}

static void take_message(JNIEnv *jni, const sm_message *message)
{
    if (message->tag == SM_HPL_TAG_SPAN) {
        if (message->recording == recording)
            write_span(jni, message);
        return;
    }
    const sm_sample_message *posted = (const sm_sample_message *)message;
    sm_sample_message sample = *posted;
    if (message->recording == recording)
        write_sample(jni, &sample, posted->frames);
    sm_sample_message_release(jni, &sample);
}

/* A virtual thread that parks leaves its carrier, and never reaches Unsafe.park. */
static void tell_of_virtual_threads(void)
{
    if (told_of_virtual_threads || !sm_vm_has_virtual_threads())
        return;
    told_of_virtual_threads = true;
    say_missing("lock, for virtual threads",
                "the JVM does not tell of their waits for java.util.concurrent locks");
}

int64_t sm_events_write(JNIEnv *jni, int64_t now_ns)
{
    if (!recording)
        return SM_NEVER;
    const size_t size = sm_inbox_drain(jni, take_message);
    if (recorded.alloc || recorded.live)
        sm_allocations_tick(now_ns);
    if (recorded.live)
        sm_live_tick(jni, now_ns);
    if (recorded.lock) {
        sm_waits_tick(now_ns);
        sm_open_waits_tick(jni, now_ns);
        tell_of_virtual_threads();
    }
    if (size > MANY_BYTES)
        return BUSY_GAP;
    return has_spans ? SPANS_GAP : SM_NEVER;
}

void sm_events_stop(JNIEnv *jni)
{
    if (!recording)
        return;
    if (recorded.alloc || recorded.live)
        sm_allocations_stop();
    if (recorded.lock) {
        sm_open_waits_stop(jni);
        sm_waits_stop(jni);
        tell_of_virtual_threads();
    }
    sm_inbox_close();
    sm_inbox_drain(jni, take_message);
    const char *problem = recorded.live ? sm_live_stop(jni) : NULL;
    if (problem)
        say_missing("live", problem);
}
