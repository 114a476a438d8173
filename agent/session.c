#include "agent/session.h"

#include <string.h>

#include "agent/calls/redirection.h"
#include "agent/counters/task.h"
#include "agent/events/events.h"
#include "agent/hotspot/gc_log.h"
#include "agent/hotspot/methods.h"
#include "agent/log/jvm_facts.h"
#include "agent/log/recorder.h"
#include "agent/sampling/wall.h"

/* Short, so that little is lost to `kill -9` and few classes are unloaded before we name them. */
#define WRITE_GAP (100 * SM_MILLISECOND)

static sm_session current;
static bool running, failed;
static sm_agent_error failure;

static void write_queued_samples(JNIEnv *jni)
{
    sm_samples_note_libraries();
    for (const sm_sample *sample; (sample = sm_samples_peek()); sm_samples_release()) {
        sm_thread *thread = sm_threads_at(sample->thread_index);
        if (thread->id != sample->thread_id) {
            sm_recorder_dropped(sample->weight);
            continue;
        }
        sm_recorder_write(jni, thread, sample);
        if (sample->state)
            sm_wall_remember(thread, sample);
    }
    sm_recorder_dropped(sm_samples_take_dropped());
}

static int64_t start_writing(const sm_session *session)
{
    return session->start_ns + WRITE_GAP;
}

static int64_t tick_writing(const sm_session *session, int64_t now_ns)
{
    write_queued_samples(session->jni);
    const int64_t events_gap_ns = sm_events_write(session->jni, now_ns);
    sm_recorder_flush(now_ns);
    sm_methods_tick(session->jni, now_ns);
    sm_threads_scan(session->jni, now_ns);
    if (!sm_sampler_keep_signal(&failure)) {
        sm_agent_say("the recording has stopped: %s", failure.text);
        failed = true;
    }
    /* Many busy threads with deep stacks would fill the queue in a whole gap. */
    const int64_t ten_samples_ns = 10 * sm_agent_options_interval(&session->options);
    const int64_t gap_ns = events_gap_ns < WRITE_GAP ? events_gap_ns : WRITE_GAP;
    return now_ns + (ten_samples_ns < gap_ns ? ten_samples_ns : gap_ns);
}

static sm_intervals wall_intervals;

static int64_t start_wall(const sm_session *session)
{
    const sm_agent_options *options = &session->options;
    sm_wall_start();
    wall_intervals = (sm_intervals){options->interval_min_ns, options->interval_max_ns,
                                    .random = (uint64_t)session->start_ns};
    sm_intervals_start(&wall_intervals, session->start_ns);
    return options->events.wall ? wall_intervals.due_ns : SM_NEVER;
}

static int64_t tick_wall(const sm_session *session, int64_t now_ns)
{
    const int weight = sm_intervals_take(&wall_intervals, now_ns);
    write_queued_samples(session->jni);
    sm_wall_sample_all(session->jni, weight, session->options.max_frames);
    return wall_intervals.due_ns;
}

static const sm_session_task writing_task = {.start = start_writing, .tick = tick_writing};
static const sm_session_task wall_task = {.start = start_wall, .tick = tick_wall};

static const sm_session_task *const tasks[] = {
    &wall_task,
    &sm_redirection_task,
    &writing_task,
    &sm_counters_task,
};

static int64_t task_due_ns[SM_COUNT_OF(tasks)];

bool sm_session_start(JNIEnv *jni, const sm_agent_options *options, sm_log *log,
                      sm_agent_error *err)
{
    current =
        (sm_session){.jni = jni, .options = *options, .log = log, .resumed = log->size_on_disk > 0};
    sm_recorder_start(log, options);
    sm_jvm_facts_write(log);
    sm_recorder_flush(sm_now_ns());
    if (log->error) {
        sm_recorder_stop(NULL);
        return sm_agent_fail(err, SM_AGENT_LOG_FAILED, "cannot write the log %s: %s", log->path,
                             strerror(log->error));
    }
    sm_methods_start(jni);
    sm_redirection_start(options);
    if (!sm_sampler_start(jni, options, err)) {
        sm_redirection_stop();
        sm_methods_stop(jni);
        sm_recorder_stop(err->text);
        return false;
    }
    sm_events_start(jni, options);
    sm_log_flush(log);
    running = true;
    failed = false;
    current.start_ns = sm_now_ns();
    for (size_t i = 0; i < SM_COUNT_OF(tasks); i++)
        task_due_ns[i] = tasks[i]->start(&current);
    return true;
}

int64_t sm_session_tick(void)
{
    if (!running)
        return SM_NEVER;
    const int64_t now_ns = sm_now_ns(), duration_ns = current.options.duration_ns;
    const int64_t end_ns = duration_ns ? current.start_ns + duration_ns : SM_NEVER;
    int64_t next_ns = end_ns;
    for (size_t i = 0; i < SM_COUNT_OF(tasks); i++) {
        if (task_due_ns[i] <= now_ns)
            task_due_ns[i] = tasks[i]->tick(&current, now_ns);
        if (task_due_ns[i] < next_ns)
            next_ns = task_due_ns[i];
    }
    if (now_ns < end_ns && !current.log->error && !failed)
        return next_ns;
    sm_session_stop();
    return SM_NEVER;
}

void sm_session_stop(void)
{
    if (!running)
        return;
    running = false;
    sm_sampler_pause();
    write_queued_samples(current.jni);
    sm_log_flush(current.log);
    sm_events_stop(current.jni);
    for (size_t i = 0; i < SM_COUNT_OF(tasks); i++) {
        if (tasks[i]->stop)
            tasks[i]->stop(&current);
    }
    sm_gc_log_stop(current.jni);
    sm_sampler_stop(current.jni);
    sm_redirection_stop();
    sm_methods_stop(current.jni);
    sm_recorder_stop(failed ? failure.text : NULL);
    if (current.log->error)
        sm_agent_say("the recording has stopped, and the program goes on: cannot write %s: %s",
                     current.log->path, strerror(current.log->error));
}

bool sm_session_is_running(void)
{
    return running;
}
