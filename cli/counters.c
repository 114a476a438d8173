/* The agent's library tries each counter in this process, as it would in a JVM. Those that only a
 * JVM has are tried by recording one. */
#include "schema/counters.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/disk.h"
#include "cli/files.h"
#include "cli/jvm/answers.h"
#include "cli/jvm/folder.h"
#include "cli/jvm/launch.h"
#include "cli/jvm/library.h"
#include "cli/messages.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROW "%-28s %-6s %-42s %s%s\n"

typedef struct survey {
    sm_library library;
    bool has_tried_jvm;
    const char *jvm_problem; /* with every counter of the JVM's */
    sm_buffer jvm_table;     /* the counters.tsv of the trial */
} survey;

static void run_silently(char *const *words)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        sm_out_of_memory();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    pid_t child;
    if (posix_spawn(&child, words[0], &actions, NULL, words, environ) == 0)
        waitpid(child, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
}

static void record_jvm(survey *s, char *java, const char *folder)
{
    sm_buffer agent = {0}, log = {0};
    sm_buffer_printf(&agent, "-agentpath:%s=counters=none", s->library.path);
    sm_agent_counter counter;
    for (size_t i = 0; s->library.services->describe_counter(i, &counter); i++) {
        if (counter.needs_jvm)
            sm_buffer_printf(&agent, "+%s", counter.name);
    }
    sm_buffer_printf(&log, "%s/%s", folder, sm_part_name(SM_PART_PROFILE, 1).text);
    sm_add_agent_option(&agent, "logPath", sm_buffer_text(&log));
    sm_buffer_text(&agent);
    run_silently((char *[]){java, agent.data, "-version", NULL});
    unlink(log.data);
    log.size = 0;
    sm_buffer_printf(&log, "%s/%s", folder, SM_COUNTERS_FILE);
    sm_read_and_close(open(sm_buffer_text(&log), O_RDONLY | O_CLOEXEC), &s->jvm_table);
    unlink(log.data);
    sm_buffer_free(&agent);
    sm_buffer_free(&log);
}

static const char *try_jvm(survey *s)
{
    char java[PATH_MAX];
    const char *home = getenv("JAVA_HOME"), *temporary = getenv("TMPDIR");
    sm_buffer path = {0};
    sm_buffer_printf(&path, "%s/bin/java", home ? home : "");
    const bool has_java =
        (home && sm_find_program(sm_buffer_text(&path), java)) || sm_find_program("java", java);
    path.size = 0;
    sm_buffer_printf(&path, "%s/stackmill-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    const bool has_folder = has_java && mkdtemp(path.data);
    if (has_folder) {
        record_jvm(s, java, path.data);
        rmdir(path.data);
    }
    sm_buffer_free(&path);
    if (!has_java)
        return "it needs a JVM, and there is no java in JAVA_HOME or on the PATH";
    return has_folder ? NULL : "a JVM cannot be tried without a writable TMPDIR";
}

static const char *try_in_jvm(survey *s, const char *name)
{
    if (!s->has_tried_jvm)
        s->jvm_problem = try_jvm(s);
    s->has_tried_jvm = true;
    if (s->jvm_problem)
        return s->jvm_problem;
    if (sm_table_has_counter(sm_buffer_bytes(&s->jvm_table), name))
        return NULL;
    return "the default java did not give it, as with -XX:-UsePerfData";
}

static void write_row(survey *s, sm_output *out, const char *name)
{
    sm_agent_counter counter;
    const char *problem = s->library.services->try_counter(name, &counter);
    if (counter.needs_jvm)
        problem = try_in_jvm(s, counter.name);
    sm_buffer shown = {0};
    sm_utf8_add_printable(&shown, sm_bytes_of(counter.name));
    sm_buffer_add_text(&shown, counter.is_default ? " *" : "");
    sm_output_printf(out, ROW, sm_buffer_text(&shown), counter.unit, counter.description,
                     problem ? "no: " : "supported",
                     problem             ? problem
                     : counter.user_only ? ", outside the kernel only"
                                         : "");
    sm_buffer_free(&shown);
}

static sm_status write_table(survey *s, const sm_texts *names, sm_error *err)
{
    sm_output out;
    SM_TRY(sm_library_load(&s->library, err));
    SM_TRY(sm_file_open("-", &out, err));
    sm_output_printf(&out, ROW, "NAME", "UNIT", "DESCRIPTION", "ON THIS MACHINE", "");
    for (size_t i = 0; i < names->count; i++)
        write_row(s, &out, names->items[i]);
    if (names->count == 0) {
        sm_agent_counter counter;
        for (size_t i = 0; s->library.services->describe_counter(i, &counter); i++)
            write_row(s, &out, counter.name);
        sm_output_text(&out, "\n* is recorded by default. Any event that papi_avail or "
                             "papi_native_avail lists can be named as PAPI:name.\n");
    }
    return sm_file_close("-", &out, err);
}

static int run(sm_options *options)
{
    survey s = {0};
    sm_error err;
    const sm_status status = write_table(&s, &options->arguments, &err);
    sm_buffer_free(&s.jvm_table);
    return status == SM_OK ? SM_EXIT_DONE : sm_report_error(&err);
}

const sm_command sm_command_counters = {
    .name = "counters",
    .arguments = "[NAME]...",
    .purpose = "List the counters that can be recorded, and try each on this machine",
    .examples = "# What can --counters take here?\n"
                "stackmill counters\n"
                "# Try one of PAPI's events\n"
                "stackmill counters PAPI:PAPI_L2_TCM\n",
    .groups = SM_OPTIONS_GENERAL,
    .run = run};
