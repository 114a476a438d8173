#include "cli/output_files.h"

#include "base/os/disk.h"
#include "cli/commands/command.h"
#include "cli/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINKS_FOLLOWED = 40 };

typedef struct unfinished {
    struct unfinished *next;
    char *temporary;
    char *target; /* NULL if `temporary` is a new folder, which keeps its name */
} unfinished;

/* Changed only while the signals that read it are blocked. */
static unfinished *volatile unfinished_files;
static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

static void discard(const unfinished *file)
{
    unlinkat(AT_FDCWD, file->temporary, file->target ? 0 : AT_REMOVEDIR);
}

static _Noreturn void give_up(sm_bytes message)
{
    for (const unfinished *file = unfinished_files; file; file = file->next)
        discard(file);
    sm_clear_progress();
    const ssize_t written = write(STDERR_FILENO, message.data, message.size);
    (void)written;
    _exit(SM_EXIT_ERROR);
}

static void on_signal(int number)
{
    (void)number;
    give_up(SM_BYTES("stackmill: error: interrupted; no file was changed\n"));
}

static void on_out_of_memory(void)
{
    give_up(SM_BYTES("stackmill: error: out of memory; no file was changed\n"));
}

static sigset_t ending_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < SM_COUNT_OF(ending_signals); i++)
        sigaddset(&set, ending_signals[i]);
    return set;
}

static void mask_ending_signals(int how)
{
    const sigset_t set = ending_set();
    pthread_sigmask(how, &set, NULL);
}

void sm_files_guard_memory(void)
{
    sm_on_out_of_memory(on_out_of_memory);
}

void sm_files_guard_signals(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_mask = ending_set()};
    for (size_t i = 0; i < SM_COUNT_OF(ending_signals); i++) {
        struct sigaction old;
        sigaction(ending_signals[i], NULL, &old);
        if (ending_signals[i] != SIGHUP || old.sa_handler != SIG_IGN) /* nohup */
            sigaction(ending_signals[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static sm_status fail_to_write(const char *path, int cause, sm_error *err)
{
    return sm_fail(err, SM_SYSTEM, SM_IN_FILE(strcmp(path, "-") == 0 ? "standard output" : path),
                   "cannot write: %s", strerror(cause));
}

static size_t folder_length(const char *path)
{
    return sm_path_folder(sm_bytes_of(path)).size;
}

/* The file that `path` leads to, so that a link stays a link. It need not exist. */
static char *follow_links(const char *path)
{
    sm_buffer target = {0};
    sm_buffer_add_text(&target, path);
    char link[PATH_MAX];
    for (int i = 0; i < LINKS_FOLLOWED; i++) {
        const ssize_t size = readlink(sm_buffer_text(&target), link, sizeof link);
        if (size <= 0)
            break;
        target.size = link[0] == '/' ? 0 : folder_length(target.data);
        sm_buffer_add(&target, (sm_bytes){link, (size_t)size});
    }
    sm_buffer_text(&target);
    return target.data;
}

static void free_file(unfinished *file)
{
    free(file->temporary);
    free(file->target);
    free(file);
}

/* Ends a step for which the signals were blocked, and keeps errno. */
static bool keep_if(bool is_made, unfinished *file)
{
    const int cause = errno;
    if (is_made) {
        file->next = unfinished_files;
        unfinished_files = file;
    } else {
        free_file(file);
    }
    mask_ending_signals(SIG_UNBLOCK);
    errno = cause;
    return is_made;
}

/* Returns a descriptor, or -1 with errno set. */
static int open_beside(const char *path, mode_t mode)
{
    unfinished *file = SM_NEW(unfinished, 1);
    file->target = follow_links(path);
    sm_buffer temporary = {0};
    sm_buffer_printf(&temporary, "%.*s.stackmill-XXXXXX", (int)folder_length(file->target),
                     file->target);
    file->temporary = temporary.data;
    mask_ending_signals(SIG_BLOCK);
    const int fd = mkostemp(file->temporary, O_CLOEXEC);
    if (keep_if(fd >= 0, file))
        fchmod(fd, mode); /* some file systems have no modes, which is no reason to fail */
    return fd;
}

int sm_descriptor_named(const char *path)
{
    sm_bytes rest = sm_bytes_of(path);
    int64_t number;
    if (sm_bytes_is(rest, "-") || sm_bytes_is(rest, "/dev/stdout"))
        return STDOUT_FILENO;
    if (sm_bytes_is(rest, "/dev/stderr"))
        return STDERR_FILENO;
    if ((sm_bytes_skip(&rest, "/dev/fd/") || sm_bytes_skip(&rest, "/proc/self/fd/")) &&
        sm_parse_int(rest, &number) && number >= 0 && number <= INT_MAX)
        return (int)number;
    return -1;
}

bool sm_names_stdout(const char *path)
{
    return sm_descriptor_named(path) == STDOUT_FILENO;
}

static int open_target(const char *path)
{
    /* Opening or replacing the file behind a descriptor would undo a shell's ">>". */
    const int named = sm_descriptor_named(path);
    if (named >= 0)
        return fcntl(named, F_DUPFD_CLOEXEC, 0);
    struct stat about;
    if (stat(path, &about) == 0) {
        if (!S_ISREG(about.st_mode))
            return open(path, O_WRONLY | O_CLOEXEC);
        return access(path, W_OK) == 0 ? open_beside(path, about.st_mode & 0777) : -1;
    }
    if (errno != ENOENT)
        return -1;
    const mode_t mask = umask(0);
    umask(mask);
    return open_beside(path, 0666 & ~mask);
}

static bool make_unfinished_folder(const char *path)
{
    unfinished *folder = SM_NEW(unfinished, 1);
    folder->temporary = sm_copy(sm_bytes_of(path));
    mask_ending_signals(SIG_BLOCK);
    return keep_if(mkdir(path, 0777) == 0, folder);
}

sm_status sm_files_make_folder(const char *path, sm_error *err)
{
    const int cause = sm_make_folders(path, make_unfinished_folder);
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        return SM_OK;
    sm_error_set(err, SM_SYSTEM, SM_IN_FILE(path), "cannot make the folder: %s",
                 cause == 0 ? "a file has its name" : strerror(cause));
    return sm_files_finish(SM_SYSTEM, err);
}

sm_status sm_file_open(const char *path, sm_output *out, sm_error *err)
{
    *out = (sm_output){.fd = open_target(path)};
    return out->fd >= 0 ? SM_OK : fail_to_write(path, errno, err);
}

sm_status sm_file_close(const char *path, sm_output *out, sm_error *err)
{
    int failure = sm_output_finish(out);
    if (close(out->fd) != 0 && failure == 0)
        failure = errno;
    return failure == 0 ? SM_OK : fail_to_write(path, failure, err);
}

/* The signals stay blocked once files are in place: "no file was changed" would be untrue. */
sm_status sm_files_finish(sm_status status, sm_error *err)
{
    mask_ending_signals(SIG_BLOCK);
    while (unfinished_files) {
        unfinished *file = unfinished_files;
        unfinished_files = file->next;
        if (status == SM_OK && file->target && rename(file->temporary, file->target) != 0)
            status = fail_to_write(file->target, errno, err);
        if (status != SM_OK)
            discard(file);
        free_file(file);
    }
    return status;
}
