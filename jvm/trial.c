#include "jvm/trial.h"

#include "base/os/disk.h"
#include "base/times.h"
#include "jvm/folder/folder.h"
#include "jvm/interrupt.h"
#include "jvm/launch.h"
#include "schema/counters.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns false if it was interrupted. */
static bool wait_for(pid_t child)
{
    bool is_interrupted = false;
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (sm_nap(5 * SM_MILLISECOND))
            continue;
        kill(child, is_interrupted ? SIGKILL : SIGTERM);
        is_interrupted = true;
    }
    return !is_interrupted;
}

static bool run_silently(char *const *words)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&actions) != 0 || posix_spawnattr_init(&attributes) != 0)
        sm_out_of_memory();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    const bool runs = posix_spawn(&child, words[0], &actions, &attributes, words, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return !runs || wait_for(child);
}

static bool record_jvm(sm_jvm_trial *trial, const sm_library *library, char *java,
                       const char *folder)
{
    sm_buffer agent = {0}, file = {0};
    sm_buffer_printf(&agent, "-agentpath:%s=counters=none", library->path);
    sm_agent_counter counter;
    for (size_t i = 0; library->services->describe_counter(i, &counter); i++) {
        if (counter.needs_jvm)
            sm_buffer_printf(&agent, "+%s", counter.name);
    }
    sm_buffer_printf(&file, "%s/%s", folder, sm_part_name(SM_PART_PROFILE, 1).text);
    sm_add_agent_option(&agent, "logPath", sm_buffer_text(&file));
    sm_buffer_text(&agent);
    const bool has_ended = run_silently((char *[]){java, agent.data, "-version", NULL});
    unlink(file.data);
    file.size = 0;
    sm_buffer_printf(&file, "%s/%s", folder, SM_COUNTERS_FILE);
    sm_read_and_close(open(sm_buffer_text(&file), O_RDONLY | O_CLOEXEC), &trial->table);
    unlink(file.data);
    sm_buffer_free(&agent);
    sm_buffer_free(&file);
    return has_ended;
}

static bool find_java(char java[PATH_MAX])
{
    const char *home = getenv("JAVA_HOME");
    sm_buffer path = {0};
    sm_buffer_printf(&path, "%s/bin/java", home ? home : "");
    const bool found =
        (home && sm_find_program(sm_buffer_text(&path), java)) || sm_find_program("java", java);
    sm_buffer_free(&path);
    return found;
}

sm_status sm_jvm_trial_run(sm_jvm_trial *trial, const sm_library *library, sm_error *err)
{
    char java[PATH_MAX];
    if (!find_java(java)) {
        trial->problem = "it needs a JVM, and there is no java in JAVA_HOME or on the PATH";
        return SM_OK;
    }
    const char *temporary = getenv("TMPDIR");
    sm_buffer folder = {0};
    sm_buffer_printf(&folder, "%s/stackmill-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    sm_hold_interrupts();
    bool has_ended = true;
    if (mkdtemp(folder.data)) {
        has_ended = record_jvm(trial, library, java, folder.data);
        rmdir(folder.data);
    } else {
        trial->problem = "a JVM cannot be tried without a writable TMPDIR";
    }
    sm_release_interrupts();
    sm_buffer_free(&folder);
    return has_ended ? SM_OK : sm_fail(err, SM_SYSTEM, SM_NOWHERE, "interrupted");
}
