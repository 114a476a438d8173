#include "agent/commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/control.h"
#include "agent/gclog.h"
#include "agent/session.h"
#include "agent/watchdog.h"

static sm_agent_options settings;
static sm_log log_file = {.fd = -1};
static sm_log_mode next_mode;      /* how the next recording opens settings.log_path */
static bool watchdog_was_attached; /* so it ends with the attach */

/* The control port's settings, while those of an attach are in force. */
static struct {
    bool is_set;
    sm_agent_options settings;
    sm_log_mode next_mode;
    int log_number;
} aside;

/* The JVM names its GC log by process id, which JDK 8 writes as "pid123". It keeps writing to the
 * file under the new name. */
static void pair_gc_log(void)
{
    char from[PATH_MAX], to[PATH_MAX];
    if (!*settings.gc_log_from || !sm_log_companion(&log_file, "gc.log", to))
        return;
    if (sm_expand_pid(settings.gc_log_from, "", from) && rename(from, to) == 0)
        return;
    if (sm_expand_pid(settings.gc_log_from, "pid", from))
        rename(from, to);
}

static bool open_log(sm_agent_error *err)
{
    if (log_file.fd >= 0)
        return true;
    if (!sm_log_open(&log_file, settings.log_path, next_mode, err))
        return false;
    memcpy(settings.log_path, log_file.path, sizeof settings.log_path);
    return true;
}

static bool start_recording(JNIEnv *jni, sm_agent_error *err)
{
    const int number = log_file.number;
    if (!open_log(err))
        return false;
    if (next_mode == SM_LOG_APPEND)
        log_file.number = number;
    next_mode = SM_LOG_APPEND;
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

bool sm_command_load(const sm_agent_options *options, sm_agent_error *err)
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
    if (log_file.fd >= 0)
        pair_gc_log();
    if (!sm_control_start(err) || (settings.start && !start_recording(jni, err)))
        return false;
    if (settings.gc_log && log_file.fd >= 0)
        sm_gc_log_start(jni, &log_file, settings.numbered, attaching);
    if (settings.watchdog_ns) {
        const bool ends = attaching && settings.duration_ns;
        sm_watchdog_start(jni, &settings, ends ? sm_now_ns() + settings.duration_ns : SM_NEVER);
        watchdog_was_attached = attaching;
    }
    return true;
}

bool sm_command_begin(JNIEnv *jni, sm_request *request)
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

bool sm_command_attach(JNIEnv *jni, sm_request *request)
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
    set_port_settings_aside(&request->options);
    return adopt(&request->options, err) && (!settings.start || open_log(err)) &&
           begin(jni, true, err);
}

bool sm_command_finish(JNIEnv *jni, sm_request *request)
{
    (void)jni, (void)request;
    sm_session_stop();
    sm_service_retire();
    return true;
}

/* Milliseconds, with a fraction only where there is one. printf's %g would follow the locale. */
static const char *format_interval(int64_t ns, char text[32])
{
    int length =
        snprintf(text, 32, "%" PRId64 ".%06" PRId64, ns / SM_MILLISECOND, ns % SM_MILLISECOND);
    while (text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
    return text;
}

static bool fail_unknown_setting(const char *name, sm_agent_error *err)
{
    return sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                         "'%.100s' is not interval, intervalMin, intervalMax, maxFrames or logPath",
                         name);
}

static bool get_setting(const char *name, sm_request *request)
{
    char min[32], max[32];
    format_interval(settings.interval_min_ns, min);
    format_interval(settings.interval_max_ns, max);
    if (strcmp(name, "interval") == 0)
        snprintf(request->text, sizeof request->text, "%s %s\n", min, max);
    else if (strcmp(name, "intervalMin") == 0)
        snprintf(request->text, sizeof request->text, "%s\n", min);
    else if (strcmp(name, "intervalMax") == 0)
        snprintf(request->text, sizeof request->text, "%s\n", max);
    else if (strcmp(name, "maxFrames") == 0)
        snprintf(request->text, sizeof request->text, "%d\n", settings.max_frames);
    else if (strcmp(name, "logPath") == 0)
        snprintf(request->text, sizeof request->text, "%s\n", settings.log_path);
    else
        return fail_unknown_setting(name, &request->error);
    return true;
}

/* Ends `text` after its first word, and returns the rest. */
static char *split_word(char *text)
{
    char *rest = text + strcspn(text, " ");
    if (*rest)
        *rest++ = '\0';
    return rest + strspn(rest, " ");
}

static bool set_interval(const char *name, char *value, sm_agent_error *err)
{
    sm_agent_options changed = settings;
    const char *second = strcmp(name, "interval") == 0 ? split_word(value) : "";
    if (!sm_agent_options_set(&changed, name, value, err) ||
        (*second && !sm_agent_options_set(&changed, "intervalMax", second, err)))
        return false;
    /* The two ends are set one at a time, so the other gives way. */
    if (changed.interval_min_ns > changed.interval_max_ns) {
        if (*second)
            return sm_agent_fail(err, SM_AGENT_BAD_OPTION, "the shorter interval comes first");
        if (strcmp(name, "intervalMin") == 0)
            changed.interval_max_ns = changed.interval_min_ns;
        else
            changed.interval_min_ns = changed.interval_max_ns;
    }
    settings = changed;
    return true;
}

static bool set_log_path(const char *path, sm_agent_error *err)
{
    if (strcmp(path, settings.log_path) == 0)
        return true;
    if (!sm_log_may_replace(path, err) || !sm_agent_options_set(&settings, "logPath", path, err))
        return false;
    sm_log_close(&log_file);
    next_mode = SM_LOG_REPLACE_LOG;
    return true;
}

static bool set_setting(char *name, sm_agent_error *err)
{
    char *value = split_word(name);
    if (sm_session_is_running())
        return sm_agent_fail(err, SM_AGENT_ALREADY_RECORDING, "stop the recording before `set`");
    if (strncmp(name, "interval", strlen("interval")) == 0)
        return set_interval(name, value, err);
    if (strcmp(name, "maxFrames") == 0)
        return sm_agent_options_set(&settings, name, value, err);
    if (strcmp(name, "logPath") == 0)
        return set_log_path(value, err);
    return fail_unknown_setting(name, err);
}

bool sm_command_text(JNIEnv *jni, sm_request *request)
{
    char verb[sizeof request->text];
    memcpy(verb, request->text, sizeof verb);
    char *rest = split_word(verb);
    request->text[0] = '\0';
    restore_port_settings();
    if (strcmp(verb, "get") == 0)
        return get_setting(rest, request);
    if (strcmp(verb, "set") == 0)
        return set_setting(rest, &request->error);
    if (strcmp(verb, "start") == 0)
        return sm_session_is_running() || start_recording(jni, &request->error);
    if (strcmp(verb, "stop") == 0)
        sm_session_stop();
    else if (strcmp(verb, "status") == 0)
        snprintf(request->text, sizeof request->text, "%s,%s\n",
                 sm_session_is_running() ? "started" : "stopped", settings.log_path);
    else
        return sm_agent_fail(&request->error, SM_AGENT_BAD_OPTION,
                             "the commands are start, stop, status, get NAME and set NAME VALUE");
    return true;
}
