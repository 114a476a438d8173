#include "jvm/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 };

static bool is_program(const char *file, char path[PATH_MAX])
{
    struct stat about;
    if (!realpath(file, path) || stat(path, &about) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(about.st_mode) && access(path, X_OK) == 0;
}

bool sm_find_program(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return is_program(name, path);
    const char *search = getenv("PATH");
    for (const char *at = search ? search : "/bin:/usr/bin";; at++) {
        const int size = (int)strcspn(at, ":");
        char file[PATH_MAX];
        if (snprintf(file, sizeof file, "%.*s%s%s", size, at, size ? "/" : "", name) < PATH_MAX &&
            is_program(file, path))
            return true;
        at += size;
        if (*at == '\0')
            break;
    }
    errno = ENOENT;
    return false;
}

static bool holds(sm_bytes home, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%.*s/%s", SM_SHOW(home), name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

/* Modules came with unified logging, in JDK 9. */
static sm_jdk_age jdk_of_home(sm_bytes home)
{
    if (holds(home, "lib/modules") && holds(home, "bin/java"))
        return SM_JDK_9_OR_LATER;
    return holds(home, "lib/rt.jar") || holds(home, "jre/lib/rt.jar") ? SM_JDK_8 : SM_JDK_UNKNOWN;
}

sm_jdk_age sm_jdk_of_program(const char *program)
{
    char path[PATH_MAX];
    if (!sm_find_program(program, path))
        return SM_JDK_UNKNOWN;
    sm_bytes home = {path, (size_t)(strrchr(path, '/') - path)};
    /* /usr/lib/modules is the kernel's. */
    const bool is_tool = sm_bytes_drop(&home, "/bin") && !sm_bytes_is(home, "/usr") && home.size;
    return is_tool ? jdk_of_home(home) : SM_JDK_UNKNOWN;
}

/* Finds a JDK 8 in such words as `JAVA_HOME=/opt/jdk8` and `cd app && /opt/jdk8/bin/java Main`. */
static sm_jdk_age jdk_of_argument(const char *argument)
{
    sm_jdk_age age = SM_JDK_UNKNOWN;
    char *words = sm_copy(sm_bytes_of(argument)), *rest;
    static const char separators[] = " \t\n=;&|()'\"";
    for (const char *word = strtok_r(words, separators, &rest); word && age == SM_JDK_UNKNOWN;
         word = strtok_r(NULL, separators, &rest)) {
        if (strchr(word, '/'))
            age = jdk_of_home(sm_bytes_of(word)) == SM_JDK_8 ? SM_JDK_8 : sm_jdk_of_program(word);
    }
    free(words);
    return age;
}

sm_jdk_age sm_jdk_of_command(const sm_texts *command)
{
    sm_jdk_age age = sm_jdk_of_program(command->items[0]);
    for (size_t i = 1; i < command->count && age == SM_JDK_UNKNOWN; i++)
        age = jdk_of_argument(command->items[i]);
    const char *home = getenv("JAVA_HOME");
    if (age == SM_JDK_UNKNOWN && home && *home)
        age = jdk_of_home(sm_bytes_of(home));
    return age == SM_JDK_UNKNOWN ? sm_jdk_of_program("java") : age;
}

void sm_add_quoted(sm_buffer *out, const char *text)
{
    const char *quote = strpbrk(text, " \t\n\v\f\r'\"$&()*;<>?[]`|\\") ? "'" : "";
    sm_buffer_add_text(out, quote);
    for (; *text; text++) {
        if (*text == '\'')
            sm_buffer_add_text(out, "'\"'\"");
        sm_buffer_add_char(out, *text);
    }
    sm_buffer_add_text(out, quote);
}

sm_status sm_fail_to_run(const char *name, int cause, sm_error *err)
{
    const bool not_found = cause == ENOENT && !strchr(name, '/');
    return sm_fail(err, SM_SYSTEM, SM_IN_FILE(name), "cannot run it: %s",
                   not_found ? "there is no such command on the PATH" : strerror(cause));
}

/* The command starts with the signal mask and handling that we were given. A failure's errno goes
 * into `report`. */
static _Noreturn void become(const char *const *command, const sigset_t *mask,
                             const struct sigaction *on_child, int report)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that we cannot pass on ourselves */
    sigaction(SIGCHLD, on_child, NULL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(command[0], (char *const *)command);
    const int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0);
}

/* A terminal signals the whole process group, so the command has had those already. Only its
 * hangup goes to the session's leader alone. */
static bool needs_passing_on(const siginfo_t *info, pid_t child)
{
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGHUP && getsid(0) == getpid();
    return info->si_signo != SIGCHLD && info->si_pid != child;
}

static int wait_for(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) > 0 && needs_passing_on(&info, child))
            kill(child, info.si_signo);
    }
    return WIFSIGNALED(status) ? SHELL_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

sm_status sm_run_command(const char *const *command, int *exit_status, sm_error *err)
{
    /* SIGPIPE is among them so that a closed standard error cannot cost us the exit status. */
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    sigset_t signals, mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < SM_COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return sm_fail_to_run(command[0], errno, err);
    /* While SIGCHLD is ignored, the kernel throws exit statuses away. */
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    const pid_t child = fork();
    if (child == 0)
        become(command, &mask, &on_child, report[1]);
    int cause = errno;
    close(report[1]);
    const bool runs = child > 0 && read(report[0], &cause, sizeof cause) <= 0;
    close(report[0]);
    if (child > 0)
        *exit_status = wait_for(child, &signals);
    return runs ? SM_OK : sm_fail_to_run(command[0], cause, err);
}
