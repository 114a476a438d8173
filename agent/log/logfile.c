#include "agent/log/logfile.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/proc.h"
#include "schema/counters.h"
#include "schema/hpl1.h"

enum { NUMBER_LIMIT = 1000000, HEAD_SIZE = 4096, RECORDS_TO_CONVINCE = 4 };

/* Without O_NONBLOCK, opening a pipe that nobody reads would hang. */
#define OPEN_FLAGS (O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_APPEND)

static bool fail_open(const char *path, int error, sm_agent_error *err)
{
    sm_agent_code code = SM_AGENT_LOG_FAILED;
    if (error == ENOENT || error == ENOTDIR)
        code = SM_AGENT_LOG_NO_FOLDER;
    else if (error == EACCES || error == EPERM || error == EROFS)
        code = SM_AGENT_LOG_DENIED;
    return sm_agent_fail(err, code, "cannot write the log %s: %s", path,
                         error == ENOENT ? "its folder does not exist" : strerror(error));
}

/* The size of the record at `at`, which may reach past `end`; 0 if there can be none there. */
static size_t record_size(const unsigned char *at, const unsigned char *end)
{
    static const struct {
        unsigned char tag, fixed_size, strings;
    } layouts[] = {{SM_HPL_SAMPLE, SM_HPL_SAMPLE_SIZE, 0},
                   {SM_HPL_TIMED_SAMPLE, SM_HPL_TIMED_SAMPLE_SIZE, 0},
                   {SM_HPL_FRAME, SM_HPL_FRAME_SIZE, 0},
                   {SM_HPL_LINE_FRAME, SM_HPL_LINE_FRAME_SIZE, 0},
                   {SM_HPL_THREAD, 9, 1},
                   {SM_HPL_METHOD, 9, 3},
                   {SM_HPL_SIGNED_METHOD, 9, 6}};
    for (size_t i = 0; i < SM_COUNT_OF(layouts); i++) {
        if (*at != layouts[i].tag)
            continue;
        size_t size = layouts[i].fixed_size;
        for (int left = layouts[i].strings; left > 0; left--) {
            uint32_t length = 0;
            if (size + sizeof length <= (size_t)(end - at))
                memcpy(&length, at + size, sizeof length);
            if (be32toh(length) > SM_HPL_STRING_MAX)
                return 0;
            size += sizeof length + be32toh(length);
        }
        return size;
    }
    return 0;
}

bool sm_log_is_head(const unsigned char *head, size_t size)
{
    if (sm_bytes_starts((sm_bytes){(const char *)head, size}, SM_HPL_MAGIC))
        return true;
    /* Version 1 has no magic number, so whole records are the only evidence. */
    size_t at = 0;
    for (int seen = 0; seen < RECORDS_TO_CONVINCE; seen++) {
        const size_t record = at < size ? record_size(head + at, head + size) : 0;
        if (record == 0)
            return seen > 1 && at == size;
        at += record;
    }
    return true;
}

static bool holds_log(int fd, const char *path)
{
    struct stat status;
    unsigned char head[HEAD_SIZE];
    const ssize_t size =
        sm_stat_fd(fd, &status) && S_ISREG(status.st_mode) ? pread(fd, head, sizeof head, 0) : -1;
    return size > 0 ? sm_log_is_head(head, (size_t)size)
                    : size == 0 && sm_bytes_ends(sm_bytes_of(path), ".hpl");
}

static bool fail_not_a_log(const char *path, sm_agent_error *err)
{
    return sm_agent_fail(err, SM_AGENT_LOG_FAILED, "%s exists and is not an .hpl log", path);
}

static bool fail_exists(const char *path, sm_agent_error *err)
{
    return sm_agent_fail(err, SM_AGENT_LOG_FAILED, "%s exists; name a new file", path);
}

bool sm_log_may_create(const char *path, sm_agent_error *err)
{
    struct stat status;
    if (sm_stat_path(path, &status))
        return fail_exists(path, err);
    return errno == ENOENT || fail_open(path, errno, err);
}

/* Puts ".NUMBER" before the ending of the last part of `name`. */
static bool number_name(const char *name, int number, char path[PATH_MAX])
{
    const char *base = strrchr(name, '/');
    base = base ? base + 1 : name;
    const char *ending = strrchr(base, '.');
    if (!ending || ending == base)
        ending = base + strlen(base);
    const int length = number == 1 ? snprintf(path, PATH_MAX, "%s", name)
                                   : snprintf(path, PATH_MAX, "%.*s.%d%s", (int)(ending - name),
                                              name, number, ending);
    errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

/* This JVM's own options may have opened the GC log already. */
static bool has_companions_of_another(const sm_log *log)
{
    char path[PATH_MAX];
    return (sm_log_companion(log, SM_COUNTERS_FILE, path) && access(path, F_OK) == 0) ||
           (sm_log_companion(log, SM_AGENT_GC_LOG, path) && access(path, F_OK) == 0 &&
            !sm_proc_is_writing(path));
}

static int open_numbered(sm_log *log, const char *path)
{
    for (; log->number < NUMBER_LIMIT && number_name(path, log->number, log->path); log->number++) {
        if (access(log->path, F_OK) == 0 || has_companions_of_another(log))
            continue;
        const int fd = open(log->path, O_WRONLY | OPEN_FLAGS | O_EXCL, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
    return -1;
}

/* An existing file is judged through the descriptor, so that it cannot be swapped meanwhile. */
static bool open_file(sm_log *log, const char *path, sm_log_mode mode, sm_agent_error *err)
{
    if (mode == SM_LOG_NUMBERED) {
        log->fd = open_numbered(log, path);
    } else if (mode == SM_LOG_REPLACE) {
        log->fd = open(path, O_WRONLY | OPEN_FLAGS, 0666);
    } else if ((log->fd = open(path, O_WRONLY | OPEN_FLAGS | O_EXCL, 0666)) < 0 &&
               errno == EEXIST) {
        if (mode == SM_LOG_CREATE)
            return fail_exists(path, err);
        log->fd = open(path, O_RDWR | (OPEN_FLAGS & ~O_CREAT));
        if (log->fd >= 0 && !holds_log(log->fd, path))
            return fail_not_a_log(path, err);
    }
    return log->fd >= 0 || fail_open(path, errno, err);
}

static bool claim_file(sm_log *log, sm_log_mode mode, sm_agent_error *err)
{
    struct stat status;
    if (!sm_stat_fd(log->fd, &status))
        return fail_open(log->path, errno, err);
    /* Writes may wait from now on. glibc's fcntl is newer than 2.17. */
    syscall(SYS_fcntl, log->fd, F_SETFL, O_APPEND);
    if (!S_ISREG(status.st_mode))
        return true;
    if (flock(log->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && mode != SM_LOG_NUMBERED)
        return sm_agent_fail(err, SM_AGENT_LOG_IN_USE, "another JVM is writing the log %s",
                             log->path);
    log->size_on_disk = mode == SM_LOG_APPEND ? status.st_size : 0;
    return ftruncate(log->fd, log->size_on_disk) == 0 || fail_open(log->path, errno, err);
}

bool sm_log_open(sm_log *log, const char *path, sm_log_mode mode, sm_agent_error *err)
{
    *log = (sm_log){.number = 1, .fd = -1};
    snprintf(log->path, sizeof log->path, "%s", path);
    if (open_file(log, path, mode, err) && claim_file(log, mode, err))
        return true;
    sm_log_close(log);
    return false;
}

void sm_log_empty(sm_log *log)
{
    if (ftruncate(log->fd, 0) == 0)
        log->size_on_disk = 0;
}

void sm_log_close(sm_log *log)
{
    if (log->fd >= 0 && close(log->fd) != 0 && !log->error && errno != EINTR)
        log->error = errno;
    log->fd = -1;
    free(log->pending);
    log->pending = NULL;
    log->pending_size = log->pending_capacity = 0;
}

bool sm_log_companion(const sm_log *log, const char *name, char path[PATH_MAX])
{
    const char *slash = strrchr(log->path, '/');
    const int folder_length = slash ? (int)(slash + 1 - log->path) : 0;
    char plain[PATH_MAX];
    return snprintf(plain, sizeof plain, "%.*s%s", folder_length, log->path, name) < PATH_MAX &&
           number_name(plain, log->number, path);
}

int sm_log_open_companion(const char *path, bool resumed)
{
    return open(path, O_WRONLY | OPEN_FLAGS | O_NOFOLLOW | (resumed ? 0 : O_TRUNC), 0666);
}

bool sm_expand_pid(const char *pattern, const char *prefix, char path[PATH_MAX])
{
    int length = 0;
    for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + 2) {
        length += snprintf(path + length, (size_t)(PATH_MAX - length), "%.*s%s%d",
                           (int)(mark - pattern), pattern, prefix, (int)getpid());
        if (length >= PATH_MAX)
            return false;
    }
    return length + snprintf(path + length, (size_t)(PATH_MAX - length), "%s", pattern) < PATH_MAX;
}

void sm_log_bytes(sm_log *log, const void *data, size_t size)
{
    if (log->error || size == 0)
        return;
    if (log->pending_size + size > log->pending_capacity) {
        const size_t capacity = (log->pending_size + size) * 2;
        unsigned char *larger = realloc(log->pending, capacity);
        if (!larger) {
            log->error = ENOMEM;
            return;
        }
        log->pending = larger;
        log->pending_capacity = capacity;
    }
    memcpy(log->pending + log->pending_size, data, size);
    log->pending_size += size;
}

bool sm_log_flush(sm_log *log)
{
    if (log->error)
        return false;
    if (!sm_write_all(log->fd, log->pending, log->pending_size)) {
        log->error = errno;
        /* If this fails too, readers cope with the cut record. */
        (void)!ftruncate(log->fd, log->size_on_disk);
        return false;
    }
    log->size_on_disk += (int64_t)log->pending_size;
    log->pending_size = 0;
    return true;
}

bool sm_log_retry(sm_log *log)
{
    struct stat status;
    if (log->size_on_disk == 0 || !sm_stat_fd(log->fd, &status) ||
        status.st_size != log->size_on_disk)
        return false;
    log->error = 0;
    log->pending_size = 0;
    return true;
}
