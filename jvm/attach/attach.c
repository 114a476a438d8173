#include "jvm/attach/attach.h"

#include "base/os/disk.h"
#include "jvm/attach/answers.h"
#include "jvm/command_line.h"
#include "jvm/interrupt.h"
#include "schema/hsperfdata.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define STEP (20 * SM_MILLISECOND)
#define LAUNCH_PATIENCE (2 * SM_SECOND)  /* from a process's start until it has loaded libjvm */
#define LISTEN_PATIENCE (10 * SM_SECOND) /* from our signal until it listens */
#define ANSWER_PATIENCE (75 * SM_SECOND) /* above the agent's own */

enum { ARGUMENT_MAX = 1023, ANSWER_MAX = 4096 };

/* Sleeps a little, unless there is no point in waiting. */
static sm_status pause_for(sm_hotspot *jvm, sm_error *err)
{
    if (!sm_nap(STEP))
        return sm_fail(err, SM_SYSTEM, SM_NOWHERE, "interrupted; nothing was recorded");
    if (!sm_process_refresh(&jvm->process))
        return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm),
                       "it has ended; record a short program with 'stackmill record'");
    return SM_OK;
}

static sm_status check_process(const sm_hotspot *jvm, sm_error *err)
{
    const sm_process *process = &jvm->process;
    if (process->group_pid != process->pid)
        return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm), "that is a thread; attach to its process, %d",
                       process->group_pid);
    if (geteuid() != 0 && process->uid != geteuid())
        return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm),
                       "it belongs to the user %s; attach as that user, or as root",
                       sm_process_user(process));
    if (geteuid() != 0 && process->gid != getegid())
        return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm),
                       "it runs in the group %u; attach in that group, as with sg, or as root",
                       (unsigned)process->gid);
    return SM_OK;
}

static sm_status find_jvm_library(sm_hotspot *jvm, sm_buffer *path, sm_error *err)
{
    while (!sm_process_find_mapping(&jvm->process, SM_JVM_LIBRARY, path)) {
        if (errno == EACCES || errno == EPERM)
            return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm),
                           "we may not look into it; attach as root, with CAP_SYS_PTRACE");
        if (sm_process_age(&jvm->process) > LAUNCH_PATIENCE)
            return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm),
                           "%s is not a JVM, so it was left alone; 'stackmill attach' lists the "
                           "JVMs",
                           jvm->process.name);
        SM_TRY(pause_for(jvm, err));
    }
    /* Later releases have lib/server/, with no folder for the processor. */
    jvm->is_jdk8 = sm_bytes_contains(sm_buffer_bytes(path), "/lib/amd64/") ||
                   sm_bytes_contains(sm_buffer_bytes(path), "/lib/aarch64/");
    if (sm_process_find_mapping(&jvm->process, "/libj9vm", path))
        return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm),
                       "it is OpenJ9, and the agent needs HotSpot; run the program on that");
    return SM_OK;
}

/* Returns a connection, or -1. A socket that another process left or made does not count. */
static int connect_to(const sm_hotspot *jvm)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/.java_pid%d", jvm->tmp_fd,
             jvm->process.own_pid);
    if (!sm_process_become(&jvm->process))
        return -1;
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof address) == 0)
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    sm_process_revert();
    if (peer.pid == jvm->process.pid)
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static bool is_listening(const sm_hotspot *jvm)
{
    const int fd = connect_to(jvm);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

/* Whether `on` is among the JVM's options as far as we can see them, and `off` is not. */
static bool has_option(const sm_hotspot *jvm, const char *on, const char *off)
{
    sm_buffer command = {0}, environment = {0};
    sm_process_read(&jvm->process, "cmdline", &command);
    sm_process_read(&jvm->process, "environ", &environment);
    const sm_bytes words = sm_buffer_bytes(&command), variables = sm_buffer_bytes(&environment);
    const bool has =
        sm_java_has_option(words, variables, on) && !sm_java_has_option(words, variables, off);
    sm_buffer_free(&command);
    sm_buffer_free(&environment);
    return has;
}

/* The JVM's own word, which covers options from files too: '1', '0', or 0 if it gives none. */
static char published_attachability(const sm_hotspot *jvm)
{
    sm_buffer text = {0};
    char answer = 0;
    if (sm_process_find_mapping(&jvm->process, "/hsperfdata_", &text) &&
        sm_bytes_ends(sm_buffer_bytes(&text), sm_format("/%d", jvm->process.own_pid).text) &&
        sm_read_and_close(
            sm_process_open_path(&jvm->process, sm_buffer_text(&text), O_RDONLY | O_NONBLOCK),
            &text)) {
        const char *value = sm_hsperfdata_find(text.data, text.size, "sun.rt.jvmCapabilities", 'B');
        if (value)
            answer = *value;
    }
    sm_buffer_free(&text);
    return answer;
}

static sm_status check_attach_enabled(const sm_hotspot *jvm, sm_error *err)
{
    const char published = published_attachability(jvm);
    if (published == '0' || (published != '1' && has_option(jvm, "-XX:+DisableAttachMechanism",
                                                            "-XX:-DisableAttachMechanism")))
        return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm),
                       "it runs with -XX:+DisableAttachMechanism; start it without that, or under "
                       "'stackmill record'");
    return SM_OK;
}

static bool reduces_signals(const sm_hotspot *jvm)
{
    return has_option(jvm, "-Xrs", "-XX:-ReduceSignalUsage") ||
           has_option(jvm, "-XX:+ReduceSignalUsage", "-XX:-ReduceSignalUsage");
}

/* A program that embeds a JVM may catch SIGQUIT in order to end, so we also look for the thread
 * that answers it. Early builds of JDK 8 do not name their threads. */
static bool survives_quit(const sm_hotspot *jvm)
{
    const sm_process *process = &jvm->process;
    if (!process->catches_quit || reduces_signals(jvm))
        return false;
    return sm_process_has_thread(process, "Signal Dispatch") ||
           (jvm->is_jdk8 && !sm_process_has_thread(process, "VM Thread") &&
            sm_process_age(process) > LAUNCH_PATIENCE);
}

/* Waits for a JVM that is still starting. With -Xrs it starts its listener unasked. */
static sm_status wait_until_ready(sm_hotspot *jvm, sm_error *err)
{
    while (!is_listening(jvm) && !survives_quit(jvm)) {
        SM_TRY(check_attach_enabled(jvm, err));
        const bool has_started = sm_process_has_thread(&jvm->process, "Attach Listener");
        if (sm_process_age(&jvm->process) > (has_started ? LAUNCH_PATIENCE : SM_START_PATIENCE))
            return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm),
                           "it has no attach socket in its /tmp, and the SIGQUIT that asks for one "
                           "would end it (%s), so none was sent; restart it without -Xrs, or "
                           "under 'stackmill record'",
                           reduces_signals(jvm) ? "it runs with -Xrs"
                                                : "no JVM in it handles that signal, as with -Xrs");
        SM_TRY(pause_for(jvm, err));
    }
    return check_attach_enabled(jvm, err);
}

/* The JVM wants the file to be its own user's. Without it, SIGQUIT prints a thread dump. */
static sm_status make_trigger(const sm_hotspot *jvm, const char *name, sm_error *err)
{
    int fd = -1;
    if (sm_process_become(&jvm->process)) {
        unlinkat(jvm->tmp_fd, name, 0);
        fd = openat(jvm->tmp_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        sm_process_revert();
    }
    if (fd < 0)
        return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm),
                       "cannot create /tmp/%s as its user: %s; a JVM needs a writable /tmp to be "
                       "attached to",
                       name, strerror(errno));
    close(fd);
    return SM_OK;
}

static sm_status signal_and_wait(sm_hotspot *jvm, sm_error *err)
{
    if (!sm_process_signal(&jvm->process, SIGQUIT))
        return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm), "cannot signal it: %s; attach as root",
                       strerror(errno));
    for (int64_t waited = 0; !is_listening(jvm); waited += STEP) {
        if (waited > LISTEN_PATIENCE)
            return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm),
                           "it did not open /tmp/.java_pid%d in %s. If it is in a long pause, try "
                           "again; if attaching is disabled or that socket was deleted, restart it",
                           jvm->process.own_pid, sm_format_duration(LISTEN_PATIENCE).text);
        SM_TRY(pause_for(jvm, err));
    }
    return SM_OK;
}

static sm_status start_listener(sm_hotspot *jvm, sm_error *err)
{
    if (jvm->process.state == 'T')
        return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm), "it is stopped; continue it: kill -CONT %d",
                       jvm->process.pid);
    SM_TRY(wait_until_ready(jvm, err));
    if (is_listening(jvm))
        return SM_OK;
    if (!survives_quit(jvm))
        return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm), "it has stopped listening; try again");
    const sm_short trigger = sm_format(".attach_pid%d", jvm->process.own_pid);
    SM_TRY(make_trigger(jvm, trigger.text, err));
    const sm_status status = signal_and_wait(jvm, err);
    unlinkat(jvm->tmp_fd, trigger.text, 0);
    return status;
}

sm_status sm_hotspot_open(sm_hotspot *jvm, int pid, sm_error *err)
{
    *jvm = (sm_hotspot){.title = sm_format("process %d", pid), .tmp_fd = -1};
    if (!sm_process_open(&jvm->process, pid))
        return sm_fail(err, SM_USAGE, SM_AT_JVM(jvm), "%s; 'stackmill attach' lists the JVMs",
                       errno == ENOENT ? "there is no such process" : strerror(errno));
    SM_TRY(check_process(jvm, err));
    sm_buffer path = {0};
    const sm_status status = find_jvm_library(jvm, &path, err);
    sm_buffer_free(&path);
    SM_TRY(status);
    /* A launcher may have changed its user or its root while we waited. */
    sm_process_refresh(&jvm->process);
    jvm->tmp_fd = sm_process_open_path(&jvm->process, "/tmp", O_PATH | O_DIRECTORY);
    if (jvm->tmp_fd < 0)
        return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm),
                       "cannot open its /tmp: %s; a JVM needs one to be attached to",
                       strerror(errno));
    return start_listener(jvm, err);
}

static sm_status receive(const sm_hotspot *jvm, int fd, sm_buffer *answer, sm_error *err)
{
    for (int64_t waited = 0; waited < ANSWER_PATIENCE; waited += STEP) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, STEP / SM_MILLISECOND) <= 0) {
            /* A prompt answer is worth waiting for: it tells us what to undo. */
            if (waited > SM_SECOND && !sm_nap(0))
                break;
            continue;
        }
        const ssize_t size = read(fd, sm_buffer_room(answer, ANSWER_MAX), ANSWER_MAX);
        answer->size += size > 0 ? (size_t)size : 0;
        if (size <= 0 && answer->size == 0)
            break;
        if (size <= 0 || answer->size >= ANSWER_MAX)
            return SM_OK;
    }
    return sm_fail(err, SM_DAMAGED, SM_AT_JVM(jvm),
                   "it did not answer: it is paused, hung or ending. Once it runs, 'stackmill "
                   "attach %d --stop' ends any recording",
                   jvm->process.pid);
}

/* `words` are the operation and its three arguments. */
static sm_status ask(sm_hotspot *jvm, const char *const words[4], sm_buffer *answer, sm_error *err)
{
    for (int i = 0; i < 4; i++) {
        if (strlen(words[i]) > ARGUMENT_MAX)
            return sm_fail(
                err, SM_LIMIT, SM_AT_JVM(jvm),
                "a JVM takes %d bytes of agent options, and these have %zu; shorten them",
                ARGUMENT_MAX, strlen(words[i]));
    }
    int fd = connect_to(jvm);
    if (fd < 0 && sm_process_refresh(&jvm->process)) { /* a cleaner of /tmp took the socket */
        SM_TRY(start_listener(jvm, err));
        fd = connect_to(jvm);
    }
    if (fd < 0)
        return sm_fail(err, SM_SYSTEM, SM_AT_JVM(jvm), "it no longer listens; it may have ended");
    sm_buffer request = {0};
    sm_buffer_printf(&request, "1%c", '\0');
    for (int i = 0; i < 4; i++)
        sm_buffer_printf(&request, "%s%c", words[i], '\0');
    send(fd, request.data, request.size, MSG_NOSIGNAL); /* a failure shows as no answer */
    sm_buffer_free(&request);
    const sm_status status = receive(jvm, fd, answer, err);
    close(fd);
    return status;
}

sm_status sm_hotspot_load(sm_hotspot *jvm, const char *library, const char *options, int *code,
                          sm_error *err)
{
    sm_buffer answer = {0};
    sm_status status = ask(jvm, (const char *[]){"load", library, "true", options}, &answer, err);
    if (status == SM_OK)
        status = sm_parse_load_answer(sm_buffer_bytes(&answer), library, SM_AT_JVM(jvm), code, err);
    sm_buffer_free(&answer);
    return status;
}

bool sm_hotspot_command(sm_hotspot *jvm, const char *command)
{
    sm_buffer answer = {0};
    sm_error err;
    const bool done = ask(jvm, (const char *[]){"jcmd", command, "", ""}, &answer, &err) == SM_OK &&
                      sm_bytes_is(sm_bytes_trim(sm_buffer_bytes(&answer)), "0");
    sm_buffer_free(&answer);
    return done;
}
