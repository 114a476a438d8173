/* The agent reaches every JVM under the command through JAVA_TOOL_OPTIONS.
 *
 * The GC log cannot go the same way, because no option suits every JDK: -Xlog stops JDK 8, and
 * -Xloggc makes later ones warn on standard output. So the agent turns the log on, except in
 * JDK 8, which needs -Xloggc, and in a `java` that we start ourselves, which can be given -Xlog
 * and then logs its heap's settings too. The agent renames either file to match its own log. */
#include "base/arena.h"
#include "cli/commands/command.h"
#include "cli/commands/recording.h"
#include "cli/messages.h"
#include "jvm/archives.h"
#include "jvm/command_line.h"
#include "jvm/folder/folder.h"
#include "jvm/folder/losses.h"
#include "jvm/folder/unpaired_logs.h"
#include "jvm/launch.h"
#include "jvm/library.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOOL_OPTIONS "JAVA_TOOL_OPTIONS"
#define LIBRARY_PATH "LD_LIBRARY_PATH"

/* JDK 8 silently ignores a longer JAVA_TOOL_OPTIONS. */
enum { JDK8_TOOL_OPTIONS_MAX = 1023 };

typedef struct recording {
    const sm_recording_settings *settings;
    const sm_texts *command;
    sm_library library;
    sm_folder folder;
    sm_previous previous;
    sm_arena texts;
    const char *gc_log; /* with %p, as a JVM is to open it */
    bool is_jdk8, writes_archive;
    const char *own_gc_log; /* the user's -Xloggc file, or "" for standard output; JDK 8 only */
    struct stat own_gc_log_before;
} recording;

static const char *find_in_variable(recording *r, const char *variable, const char *prefix)
{
    const char *value = getenv(variable);
    sm_bytes rest;
    return value && sm_java_last_option(sm_bytes_of(value), prefix, &rest)
               ? sm_arena_copy(&r->texts, rest)
               : NULL;
}

/* What follows `prefix` in the JVM option of the user's that counts, or NULL. */
static const char *find_jvm_option(recording *r, const char *prefix)
{
    const char *found = find_in_variable(r, "_JAVA_OPTIONS", prefix);
    for (size_t i = r->command->count - 1; i > 0 && !found; i--) {
        if (sm_bytes_starts(sm_bytes_of(r->command->items[i]), prefix))
            found = r->command->items[i] + strlen(prefix);
    }
    found = found ? found : find_in_variable(r, "JDK_JAVA_OPTIONS", prefix);
    return found ? found : find_in_variable(r, TOOL_OPTIONS, prefix);
}

/* JDK 8 has one GC log, and ours must not take the place of the user's. */
static const char *find_own_gc_log(recording *r)
{
    const char *file = find_jvm_option(r, "-Xloggc:");
    if (file)
        return file;
    return find_jvm_option(r, "-verbose:gc") || find_jvm_option(r, "-XX:+PrintGC") ? "" : NULL;
}

static const char *in_folder(recording *r, const char *name)
{
    return sm_arena_printf(&r->texts, "%s/%s", r->folder.path, name);
}

static sm_status check_paths(const recording *r, sm_error *err)
{
    if (strchr(r->library.path, '='))
        return sm_fail(err, SM_USAGE, SM_IN_FILE(r->library.path),
                       "a JVM cannot load an agent whose path holds '='; install it elsewhere");
    if (strstr(r->folder.path, "%p"))
        return sm_fail(err, SM_USAGE, SM_IN_FILE(r->folder.path),
                       "a JVM reads %%p in a path as its process id; name another folder with -o");
    return SM_OK;
}

static bool takes_xlog(recording *r)
{
    const char *program = r->command->items[0];
    return sm_is_java(sm_bytes_of(program)) && sm_gc_log_is(r->settings, "auto") &&
           !strpbrk(r->folder.path, "\"%") && sm_jdk_of_program(program) == SM_JDK_9_OR_LATER &&
           !find_jvm_option(r, "-Xlog:disable") && !find_jvm_option(r, "-Xlog:async");
}

/* A JVM that writes a class-data archive refuses -agentpath, as an agent might change classes. Ours
 * changes none, and goes in by -Xrun, which takes no path. */
static void add_agent(recording *r, sm_buffer *options)
{
    if (!r->writes_archive) {
        sm_buffer_add_text(options, "-agentpath:");
        sm_add_quoted(options, r->library.path);
        sm_buffer_add_char(options, '=');
        return;
    }
    sm_buffer_add_text(options, "-Xrun" SM_AGENT_NAME ":");
    const char *inherited = getenv(LIBRARY_PATH);
    const char *path = sm_arena_copy(&r->texts, sm_path_folder(sm_bytes_of(r->library.path)));
    if (inherited && *inherited)
        path = sm_arena_printf(&r->texts, "%s:%s", path, inherited);
    if (setenv(LIBRARY_PATH, path, true) != 0)
        sm_out_of_memory();
}

/* Ours come first, so that the user's own options win. */
static sm_status set_tool_options(recording *r, sm_buffer *agent, sm_error *err)
{
    const bool needs_loggc = r->is_jdk8 && !r->own_gc_log && !sm_gc_log_is(r->settings, "off");
    const char *inherited = getenv(TOOL_OPTIONS);
    sm_add_agent_option(agent, "logPath", in_folder(r, sm_part_name(SM_PART_PROFILE, 1).text));
    sm_add_agent_option(agent, "numbered", "1");
    sm_add_agent_option(agent, "gcLogFrom", needs_loggc || takes_xlog(r) ? r->gc_log : NULL);
    sm_buffer all = {0};
    add_agent(r, &all);
    sm_buffer_add_text(&all, sm_buffer_text(agent));
    if (needs_loggc) {
        sm_buffer_add_text(&all, " -XX:+PrintGCDetails -Xloggc:");
        sm_add_quoted(&all, r->gc_log);
    }
    if (inherited && *inherited)
        sm_buffer_printf(&all, " %s", inherited);
    const size_t size = all.size;
    if (setenv(TOOL_OPTIONS, sm_buffer_text(&all), true) != 0)
        sm_out_of_memory();
    sm_buffer_free(&all);
    if (r->is_jdk8 && size > JDK8_TOOL_OPTIONS_MAX)
        return sm_fail(err, SM_LIMIT, SM_NOWHERE,
                       "JDK 8 ignores a " TOOL_OPTIONS " above %d bytes, and this one would have "
                       "%zu; shorten it, or the folder's path",
                       JDK8_TOOL_OPTIONS_MAX, size);
    return SM_OK;
}

static sm_status launch(recording *r, int *exit_status, sm_error *err)
{
    sm_texts words = {0};
    SM_PUSH(&words, r->command->items[0]);
    if (takes_xlog(r))
        SM_PUSH(&words,
                sm_arena_printf(&r->texts,
                                "-Xlog:gc*:file=\"%s\":" SM_AGENT_GC_DECORATORS ":filecount=0",
                                r->gc_log));
    for (size_t i = 1; i < r->command->count; i++)
        SM_PUSH(&words, r->command->items[i]);
    SM_PUSH(&words, NULL);
    const sm_status status = sm_run_command(words.items, exit_status, err);
    SM_RELEASE(&words);
    return status;
}

static void explain_missing_gc_log(const recording *r, uint32_t jvm)
{
    const sm_short name = sm_part_name(SM_PART_GC_LOG, jvm);
    if (r->own_gc_log)
        sm_warn("there is no %s: JDK 8 has one GC log, and the command's own goes to %s", name.text,
                *r->own_gc_log ? r->own_gc_log : "standard output");
    else if (r->is_jdk8)
        sm_warn("there is no %s: that JVM has an -Xloggc of its own", name.text);
    else
        sm_warn("there is no %s; if that JVM is a JDK 8, record with --gc-log jdk8", name.text);
}

/* A file that this run did not write, or that several JVMs wrote over, is not the profile's. */
static int open_own_gc_log(const recording *r, const sm_ids *jvms)
{
    struct stat now;
    if (!r->own_gc_log || SM_LAST(jvms) != 1 ||
        sm_part_size(r->folder.fd, SM_PART_GC_LOG, 1) >= 0 || stat(r->own_gc_log, &now) != 0 ||
        memcmp(&now.st_mtim, &r->own_gc_log_before.st_mtim, sizeof now.st_mtim) == 0)
        return -1;
    return open(r->own_gc_log, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static void review_gc_logs(const recording *r, const sm_ids *jvms)
{
    const int own = open_own_gc_log(r, jvms);
    sm_error err;
    if (own >= 0 && sm_folder_receive(&r->folder, SM_PART_GC_LOG, own, &err) != SM_OK)
        sm_warn("%s", err.message);
    for (size_t i = 0; i < jvms->count; i++) {
        if (sm_part_size(r->folder.fd, SM_PART_GC_LOG, jvms->items[i]) < 0) {
            explain_missing_gc_log(r, jvms->items[i]);
            return;
        }
    }
}

static const char *explain_missing_profile(const recording *r)
{
    if (sm_disk_is_full(r->folder.fd))
        return "the disk is full";
    return "no JVM with our " TOOL_OPTIONS " began a program, or the command removed the folder. "
           "For a daemon or a container, use 'stackmill attach'";
}

static void review(recording *r)
{
    sm_ids jvms = sm_folder_jvms(r->folder.fd);
    if (jvms.count > 0 && !sm_gc_log_is(r->settings, "off"))
        review_gc_logs(r, &jvms);
    sm_folder_announce(&r->folder, r->folder.fd);
    for (size_t i = 0; i < jvms.count; i++) {
        if (sm_is_being_recorded(r->folder.fd, jvms.items[i]))
            sm_warn("a JVM outlives the command, and goes on writing %s",
                    sm_part_name(SM_PART_PROFILE, jvms.items[i]).text);
    }
    SM_RELEASE(&jvms);
}

static sm_status prepare(recording *r, sm_buffer *agent, sm_error *err)
{
    if (r->command->count == 0 || !r->settings->folder)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "record needs %s, as in: stackmill record -o run -- java -jar app.jar",
                       r->command->count == 0 ? "a command" : "-o DIR before the command");
    char program[PATH_MAX];
    if (!sm_find_program(r->command->items[0], program))
        return sm_fail_to_run(r->command->items[0], errno, err);
    SM_TRY(sm_library_load(&r->library, err));
    SM_TRY(sm_add_agent_settings(agent, r->settings, &r->library, err));
    SM_TRY(sm_folder_open(&r->folder, r->settings->folder, err));
    SM_TRY(check_paths(r, err));
    r->is_jdk8 = sm_gc_log_is(r->settings, "jdk8") || sm_jdk_of_command(r->command) == SM_JDK_8;
    r->writes_archive = !r->is_jdk8 && sm_command_writes_archive(r->command);
    r->own_gc_log = r->is_jdk8 ? find_own_gc_log(r) : NULL;
    if (r->own_gc_log)
        stat(r->own_gc_log, &r->own_gc_log_before);
    r->gc_log = in_folder(r, sm_unpaired_log_pattern().text);
    return set_tool_options(r, agent, err);
}

static sm_status record(recording *r, int *exit_status, sm_error *err)
{
    SM_TRY(sm_previous_set_aside(&r->previous, &r->folder, err));
    const sm_status status = launch(r, exit_status, err);
    const int unpaired = sm_remove_unpaired_logs(&r->folder);
    const bool has_recording = sm_previous_settle(&r->previous, &r->folder);
    if (!has_recording && status == SM_OK)
        sm_warn("%s: nothing was recorded: %s", r->folder.name, explain_missing_profile(r));
    if (has_recording && unpaired > 0)
        sm_note("left out %s without a profile, such as that of a JVM that assembles an AOT "
                "cache",
                sm_format_counted(unpaired, "GC log").text);
    sm_previous_announce(&r->previous, &r->folder);
    if (has_recording)
        review(r);
    return status;
}

static int run(sm_options *options)
{
    recording r = {.settings = &options->recording, .command = &options->arguments};
    sm_buffer agent = {0};
    sm_error err;
    int exit_status = SM_EXIT_ERROR;
    if (prepare(&r, &agent, &err) != SM_OK || record(&r, &exit_status, &err) != SM_OK)
        exit_status = sm_report_error(&err);
    sm_buffer_free(&agent);
    sm_arena_free(&r.texts);
    return exit_status;
}

const sm_command sm_command_record = {
    .name = "record",
    .arguments = "-o DIR [OPTION]... -- COMMAND...",
    .purpose = "Run a command, and record every JVM that it starts",
    .examples = "# Leave profile.hpl, gc.log and counters.tsv in the folder run\n"
                "stackmill record -o run -- java -jar app.jar\n"
                "# Waiting threads too, in each JVM of a build\n"
                "stackmill record -o run --event wall -- mvn test\n",
    .groups = SM_OPTIONS_RECORDING | SM_OPTIONS_GENERAL,
    .takes_command = true,
    .run = run};
