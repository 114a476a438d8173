#include "agent/control/commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/control/companions.h"
#include "agent/control/port.h"
#include "agent/hotspot/gc_log.h"
#include "agent/session.h"
#include "agent/watchdog/watchdog.h"

static sm_agent_options settings;
static sm_log log_file = {.fd = -1};
static sm_log_mode next_mode;      /* how the next recording opens settings.log_path */
static bool watchdog_was_attached; /* so it ends with the attach */
static bool program_steers;        /* not where an attach has started the recording */
static bool is_warm_up;            /* the recording began with the JVM, and nobody has steered it */

/* The control port's settings, while those of an attach are in force. */
static struct {
    bool is_set;
    sm_agent_options settings;
    sm_log_mode next_mode;
    int log_number;
} aside;

static bool open_log(sm_agent_error *err)
{
    if (log_file.fd >= 0)
        return true;
    if (!sm_open_with_companions(&log_file, &settings, next_mode, err))
        return false;
    memcpy(settings.log_path, log_file.path, sizeof settings.log_path);
    return true;
}

static bool start_recording(JNIEnv *jni, sm_agent_error *err)
{
    if (!open_log(err))
        return false;
    next_mode = SM_LOG_APPEND;
    is_warm_up = false;
    return sm_session_start(jni, &settings, &log_file, err);
}

static bool adopt(const sm_agent_options *options, sm_agent_error *err)
{
    sm_log_close(&log_file);
    log_file.error = 0;
    settings = *options;
    next_mode = options->numbered ? SM_LOG_NUMBERED : SM_LOG_REPLACE;
    if (!*options->log_path)
        snprintf(settings.log_path, sizeof settings.log_path, "log-%d-%" PRId64 ".hpl",
                 (int)getpid(), sm_clock_ns(CLOCK_REALTIME) / SM_MILLISECOND);
    else if (!sm_expand_pid(options->log_path, "", settings.log_path))
        return sm_agent_fail(err, SM_AGENT_BAD_OPTION, "agent option logPath is too long");
    return !options->port || sm_control_listen(options, err);
}

bool sm_agent_load(const sm_agent_options *options, sm_agent_error *err)
{
    if (options->stop || options->status)
        return sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                             "agent options stop and status are for attaching; to load the agent "
                             "without recording, use start=0");
    if (options->watchdog_ns)
        sm_watchdog_prepare(options);
    if (!adopt(options, err))
        return false;
    /* An agent that only waits leaves no empty file under a name that nobody chose. */
    if ((!options->start && !*options->log_path) || open_log(err))
        return true;
    if (err->code != SM_AGENT_LOG_IN_USE)
        return false;
    /* Most likely our parent, whose options we inherited. */
    next_mode = SM_LOG_NUMBERED;
    if (!open_log(err))
        return false;
    sm_agent_say("another JVM is writing %s, so this one writes %s", options->log_path,
                 log_file.path);
    return true;
}

static bool begin(JNIEnv *jni, bool attaching, sm_agent_error *err)
{
    if (!sm_control_start(err) || (settings.start && !start_recording(jni, err)))
        return false;
    program_steers = !attaching || !settings.start;
    is_warm_up = !attaching && settings.start;
    if (log_file.fd >= 0)
        sm_gc_log_start(jni, &log_file, &settings, attaching);
    if (sm_session_is_running())
        sm_gc_log_write_fact(&log_file);
    if (settings.watchdog_ns) {
        const bool ends = attaching && settings.duration_ns;
        sm_watchdog_start(jni, &settings, ends ? sm_now_ns() + settings.duration_ns : SM_NEVER);
        watchdog_was_attached = attaching;
    }
    return true;
}

bool sm_agent_begin(JNIEnv *jni, sm_request *request)
{
    return begin(jni, false, &request->error);
}

static bool check_recording(sm_agent_error *err)
{
    if (log_file.error)
        return sm_agent_fail(err, SM_AGENT_LOG_FAILED, "cannot write %s: %s", log_file.path,
                             strerror(log_file.error));
    return sm_session_is_running() ||
           sm_agent_fail(err, SM_AGENT_NOT_RECORDING, "the agent is not recording");
}

static void set_port_settings_aside(const sm_agent_options *next)
{
    if (next->port) {
        aside.is_set = false;
    } else if (settings.port) {
        aside.is_set = true;
        aside.settings = settings;
        aside.next_mode = next_mode;
        aside.log_number = log_file.number;
    }
}

static void restore_port_settings(void)
{
    if (!aside.is_set || sm_session_is_running())
        return;
    aside.is_set = false;
    settings = aside.settings;
    next_mode = aside.next_mode;
    log_file.number = aside.log_number;
}

bool sm_agent_attach(JNIEnv *jni, sm_request *request)
{
    sm_agent_error *err = &request->error;
    if (request->options.stop && watchdog_was_attached) {
        sm_watchdog_stop(jni);
        watchdog_was_attached = false;
    }
    if (request->options.stop || request->options.status) {
        if (!check_recording(err))
            return false;
        if (request->options.stop)
            sm_session_stop();
        return !log_file.error || check_recording(err);
    }
    if (sm_session_is_running())
        return sm_agent_fail(err, SM_AGENT_ALREADY_RECORDING,
                             "the agent is already recording into %s", log_file.path);
    if (!sm_watchdog_check_attach(&request->options, err))
        return false;
    set_port_settings_aside(&request->options);
    return adopt(&request->options, err) && (!settings.start || open_log(err)) &&
           begin(jni, true, err);
}

bool sm_agent_program_starts(JNIEnv *jni, sm_request *request)
{
    if (is_warm_up && sm_session_is_running()) {
        sm_session_stop();
        if (!open_log(&request->error))
            return false;
        sm_log_empty(&log_file);
    }
    if (!program_steers || sm_session_is_running())
        return check_recording(&request->error);
    if (!start_recording(jni, &request->error))
        return false;
    sm_gc_log_write_fact(&log_file);
    return true;
}

bool sm_agent_program_stops(JNIEnv *jni, sm_request *request)
{
    (void)jni, (void)request;
    if (program_steers)
        sm_session_stop();
    return true;
}

bool sm_agent_finish(JNIEnv *jni, sm_request *request)
{
    (void)jni, (void)request;
    sm_session_stop();
    sm_service_retire();
    return true;
}

bool sm_agent_abandon(JNIEnv *jni, sm_request *request)
{
    sm_agent_finish(jni, request);
    if (settings.numbered && *log_file.path)
        sm_remove_with_companions(&log_file);
    return true;
}

static bool change_setting(const sm_control_line *line, sm_agent_error *err)
{
    sm_agent_options changed = settings;
    if (sm_session_is_running())
        return sm_agent_fail(err, SM_AGENT_ALREADY_RECORDING, "stop the recording before 'set'");
    if (!sm_control_set(&changed, line, err))
        return false;
    if (strcmp(changed.log_path, settings.log_path) != 0) {
        if (!sm_log_may_create(changed.log_path, err))
            return false;
        sm_log_close(&log_file);
        next_mode = SM_LOG_CREATE;
    }
    settings = changed;
    return true;
}

bool sm_agent_obey(JNIEnv *jni, sm_request *request)
{
    char text[sizeof request->text];
    memcpy(text, request->text, sizeof text);
    request->text[0] = '\0';
    sm_control_line line;
    if (!sm_control_parse(text, &line, &request->error))
        return false;
    restore_port_settings();
    switch (line.verb) {
    case SM_CONTROL_GET:
        return sm_control_get(&settings, &line, request->text, &request->error);
    case SM_CONTROL_SET:
        return change_setting(&line, &request->error);
    case SM_CONTROL_START:
        if (sm_session_is_running())
            break;
        if (!start_recording(jni, &request->error))
            return false;
        sm_gc_log_write_fact(&log_file);
        break;
    case SM_CONTROL_STOP:
        sm_session_stop();
        break;
    case SM_CONTROL_STATUS:
        snprintf(request->text, sizeof request->text, "%s,%s\n",
                 sm_session_is_running() ? "started" : "stopped", settings.log_path);
        break;
    }
    return true;
}
