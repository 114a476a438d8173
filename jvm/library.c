#include "jvm/library.h"

#include "base/os/system.h"
#include "base/text/format.h"

#include <dlfcn.h>
#include <errno.h>

static sm_status find_library(char path[PATH_MAX], sm_error *err)
{
    char folder[PATH_MAX];
    if (!sm_program_folder(folder))
        return sm_fail(err, SM_SYSTEM, SM_IN_FILE("/proc/self/exe"),
                       "%s; mount /proc, through which the agent is found", strerror(errno));
    /* The build tree has lib/, whatever an installation calls that folder. */
    static const char *const places[] = {"../lib/stackmill", SM_AGENT_FROM_PROGRAM};
    sm_buffer place = {0};
    bool found = false;
    for (size_t i = 0; i < SM_COUNT_OF(places) && !found; i++) {
        place.size = 0;
        sm_buffer_printf(&place, "%s/%s/%s", folder, places[i], SM_AGENT_LIBRARY);
        found = realpath(sm_buffer_text(&place), path) != NULL;
    }
    if (!found)
        sm_error_set(err, SM_SYSTEM, SM_IN_FILE(sm_buffer_text(&place)),
                     "the agent is missing; install it with this program, from a build that "
                     "found a JDK");
    sm_buffer_free(&place);
    return found ? SM_OK : SM_SYSTEM;
}

sm_status sm_library_load(sm_library *library, sm_error *err)
{
    SM_TRY(find_library(library->path, err));
    void *handle = dlopen(library->path, RTLD_NOW | RTLD_LOCAL);
    library->services = handle ? dlsym(handle, SM_AGENT_SERVICES) : NULL;
    if (!library->services)
        return sm_fail(err, SM_SYSTEM, SM_NOWHERE,
                       "cannot load the agent: %s; install the one that was built with this "
                       "program",
                       dlerror());
    return SM_OK;
}

/* What comes out needs no quotes in JAVA_TOOL_OPTIONS. */
static void add_escaped(sm_buffer *options, const char *text, const char *special)
{
    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;
        if (byte <= ' ' || byte == '"' || byte == '\'' || strchr(special, byte))
            sm_buffer_printf(options, "%%%02X", byte);
        else
            sm_buffer_add_char(options, *text);
    }
}

void sm_add_agent_option(sm_buffer *options, const char *name, const char *value)
{
    if (!value)
        return;
    sm_buffer_printf(options, "%s%s=", options->size > 0 ? "," : "", name);
    add_escaped(options, value, ",%");
}

static void add_time(sm_buffer *options, const char *name, int64_t nanos)
{
    if (nanos > 0)
        sm_add_agent_option(options, name, sm_format("%ss", sm_format_fixed(nanos, 9).text).text);
}

bool sm_gc_log_is(const sm_recording_settings *settings, const char *choice)
{
    return strcmp(settings->gc_log ? settings->gc_log : "auto", choice) == 0;
}

static sm_status check_settings(const sm_recording_settings *settings, sm_error *err)
{
    if (!sm_gc_log_is(settings, "auto") && !sm_gc_log_is(settings, "jdk8") &&
        !sm_gc_log_is(settings, "off"))
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "--gc-log '%s': expected auto, jdk8 or off",
                       settings->gc_log);
    if (!settings->watchdog && (settings->watch_threads || settings->watchdog_exit))
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "--watch-threads and --watchdog-exit need --watchdog D");
    for (size_t i = 0; i < settings->agent_options.count; i++) {
        for (sm_bytes rest = sm_bytes_of(settings->agent_options.items[i]); rest.size > 0;) {
            sm_bytes option = sm_bytes_take_until(&rest, ',');
            const sm_bytes name = sm_bytes_take_until(&option, '=');
            if (sm_bytes_is(name, "logPath") || sm_bytes_is(name, "numbered"))
                return sm_fail(err, SM_USAGE, SM_NOWHERE,
                               "--agent-option %.*s: the files are named by -o DIR", SM_SHOW(name));
        }
    }
    return SM_OK;
}

sm_status sm_add_agent_settings(sm_buffer *options, const sm_recording_settings *settings,
                                const sm_library *library, sm_error *err)
{
    SM_TRY(check_settings(settings, err));
    /* Not last: an unknown word after it would be taken for one more counter. */
    sm_add_agent_option(options, "counters", settings->counters ? settings->counters : "default");
    sm_add_agent_option(options, "gcLog", sm_gc_log_is(settings, "off") ? "0" : "1");
    sm_add_agent_option(options, "event", settings->event);
    add_time(options, "interval", settings->interval);
    add_time(options, "countersInterval", settings->counters_interval);
    add_time(options, "duration", settings->duration);
    add_time(options, "watchdog", settings->watchdog);
    add_time(options, "watchdogExit", settings->watchdog_exit);
    sm_add_agent_option(options, "watchThreads", settings->watch_threads);
    for (size_t i = 0; i < settings->agent_options.count; i++) {
        sm_buffer_add_char(options, ',');
        add_escaped(options, settings->agent_options.items[i], "");
    }
    char problem[sizeof err->message];
    if (!library->services->check_options(sm_buffer_text(options), problem, sizeof problem))
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "%s", problem);
    return SM_OK;
}
