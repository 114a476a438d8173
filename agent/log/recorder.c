#include "agent/log/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "agent/sampling/sampler.h"

enum { FLUSH_BYTES = 256 * 1024 };

#define PROGRESS_GAP SM_SECOND

/* Virtual threads have ids past all of the registry's. */
#define VIRTUAL_THREADS (INT64_C(1) << 40)

static sm_log *out;
static sm_hpl_record_tag timer_tag; /* of the samples that a thread's CPU timer gives */
static int64_t progress_due_ns, skewed_ns;
static bool has_virtual_threads, has_noted_ticks;

static void write_cpu_time(int64_t cpu_ns)
{
    sm_record_begin(out, SM_HPL_TAG_PROGRESS);
    sm_record_time(out, sm_clock_ns(CLOCK_REALTIME));
    sm_record_number(out, (uint64_t)cpu_ns);
    sm_record_number(out, (uint64_t)skewed_ns);
    sm_record_end(out);
    progress_due_ns = sm_now_ns() + PROGRESS_GAP;
}

static void write_progress(void)
{
    if (!has_noted_ticks && sm_cpu_timers_used_ticks()) {
        sm_record_fact(out, SM_HPL_KEY_CPU_TIMER, "tick");
        has_noted_ticks = true;
    }
    write_cpu_time(sm_sampler_process_cpu_ns());
}

void sm_recorder_start(sm_log *log, const sm_agent_options *options)
{
    out = log;
    timer_tag = options->events.wall && !options->events.cpu ? SM_HPL_TAG_WALL : SM_HPL_TAG_CPU;
    has_virtual_threads = false;
    sm_frames_start(options);
    if (!sm_dictionary_start(log))
        log->error = ENOMEM;
    const unsigned char version = SM_HPL_VERSION;
    sm_log_bytes(log, SM_HPL_MAGIC, SM_HPL_MAGIC_SIZE);
    sm_log_bytes(log, &version, 1);
    log->last_time_us = 0;
    sm_record_numeric_fact(log, SM_HPL_KEY_INTERVAL, sm_agent_options_interval(options));
    has_noted_ticks = false;
    progress_due_ns = skewed_ns = 0;
}

static void write_end(const char *problem)
{
    sm_record_begin(out, SM_HPL_TAG_END);
    sm_record_string(out, problem);
    sm_record_end(out);
    sm_log_flush(out);
}

/* A failed write was cut off again, which often leaves room in the file's last block. */
static void end_failed_log(void)
{
    const int error = out->error;
    char problem[128];
    snprintf(problem, sizeof problem, "the log could not be written: %s", strerror(error));
    if (sm_log_retry(out))
        write_end(problem);
    out->error = error;
}

void sm_recorder_stop(const char *problem)
{
    write_progress();
    if (sm_log_flush(out))
        write_end(problem);
    else
        end_failed_log();
    sm_dictionary_stop();
    sm_log_close(out);
}

void sm_recorder_flush(int64_t now_ns)
{
    if (progress_due_ns == 0) /* The sampler has not started yet. */
        write_cpu_time(0);
    else if (now_ns >= progress_due_ns)
        write_progress();
    sm_log_flush(out);
}

sm_log *sm_recorder_log(void)
{
    return out;
}

void sm_recorder_lost(sm_hpl_record_tag tag, int64_t count)
{
    sm_record_begin(out, SM_HPL_TAG_DROPPED);
    sm_record_number(out, tag);
    sm_record_number(out, (uint64_t)count);
    sm_record_end(out);
}

void sm_recorder_dropped(int64_t count)
{
    if (count > 0)
        sm_recorder_lost(timer_tag, count);
}

static void define_thread(int64_t id, const char *name)
{
    sm_record_begin(out, SM_HPL_TAG_THREAD);
    sm_record_number(out, (uint64_t)id);
    sm_record_string(out, name);
    sm_record_end(out);
}

int64_t sm_recorder_thread(JNIEnv *jni, sm_thread *thread)
{
    const char *name = sm_thread_name(jni, thread);
    if (!thread->name_logged)
        define_thread(thread->id, name);
    thread->name_logged = true;
    return thread->id;
}

int64_t sm_recorder_virtual_thread(JNIEnv *jni, jthread thread, int64_t java_id)
{
    char numbered[48];
    snprintf(numbered, sizeof numbered, "virtual thread #%" PRId64, java_id);
    char *name = sm_vm_thread_name(jni, thread);
    define_thread(VIRTUAL_THREADS + java_id, name && *name ? name : numbered);
    sm_vm_free(name);
    return VIRTUAL_THREADS + java_id;
}

int64_t sm_recorder_virtual_threads(void)
{
    if (!has_virtual_threads)
        define_thread(VIRTUAL_THREADS, "virtual threads");
    has_virtual_threads = true;
    return VIRTUAL_THREADS;
}

void sm_recorder_add(const sm_log_sample *sample)
{
    const uint32_t stack = sm_dictionary_stack(sample->frames.items, sample->frames.count);
    const int64_t fields[] = {
        sample->thread,     stack,          sample->value,       sample->state,
        sample->class_name, sample->holder, sample->wait_number, sample->duration_ns};
    size_t count = SM_COUNT_OF(fields);
    while (count > 0 && fields[count - 1] == 0)
        count--;
    sm_record_begin(out, sample->tag);
    sm_record_time(out, sample->time_ns);
    for (size_t i = 0; i < count; i++)
        sm_record_number(out, (uint64_t)fields[i]);
    sm_record_end(out);
    if (out->pending_size >= FLUSH_BYTES)
        sm_log_flush(out);
}

sm_hpl_state sm_log_state(jint jvmti_state)
{
    switch (jvmti_state & JVMTI_JAVA_LANG_THREAD_STATE_MASK) {
    case JVMTI_JAVA_LANG_THREAD_STATE_RUNNABLE:
        return SM_HPL_RUNNABLE;
    case JVMTI_JAVA_LANG_THREAD_STATE_BLOCKED:
        return SM_HPL_BLOCKED;
    case JVMTI_JAVA_LANG_THREAD_STATE_WAITING:
        return SM_HPL_WAITING;
    case JVMTI_JAVA_LANG_THREAD_STATE_TIMED_WAITING:
        return SM_HPL_TIMED_WAITING;
    default:
        return SM_HPL_NO_STATE;
    }
}

void sm_recorder_write(JNIEnv *jni, sm_thread *thread, const sm_sample *sample)
{
    const int64_t id = sm_recorder_thread(jni, thread);
    skewed_ns += sm_sampler_take_skewed_ns(thread);
    sm_recorder_add(&(sm_log_sample){.tag = sample->state ? SM_HPL_TAG_WALL : timer_tag,
                                     .time_ns = sample->time_ns,
                                     .thread = id,
                                     .frames = sm_frames_of_sample(jni, thread, sample),
                                     .value = sample->weight,
                                     .state = sm_log_state(sample->state)});
}
