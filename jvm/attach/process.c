#include "jvm/attach/process.h"

#include "base/os/disk.h"
#include "base/text/format.h"
#include "base/times.h"
#include "jvm/attach/proc_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { GROUP_LIMIT = 1024 };

/* The same on every processor, and missing from older headers. */
enum { CALL_PIDFD_SEND_SIGNAL = 424, CALL_OPENAT2 = 437, RESOLVE_WITHIN_ROOT = 0x10 };

bool sm_process_read(const sm_process *process, const char *file, sm_buffer *text)
{
    return sm_read_and_close(openat(process->fd, file, O_RDONLY | O_CLOEXEC), text);
}

bool sm_process_refresh(sm_process *process)
{
    sm_buffer status = {0};
    const bool exists = sm_process_read(process, "status", &status);
    sm_parse_proc_status(sm_buffer_bytes(&status), process);
    sm_buffer_free(&status);
    return exists && process->state != 'Z' && process->state != 'X';
}

bool sm_process_open(sm_process *process, int pid)
{
    *process = (sm_process){.pid = pid, .own_pid = pid, .group_pid = pid};
    process->fd = open(sm_format("/proc/%d", pid).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (process->fd < 0)
        return false;
    if (sm_process_refresh(process))
        return true;
    sm_process_close(process);
    errno = ENOENT;
    return false;
}

void sm_process_close(sm_process *process)
{
    close(process->fd);
    process->fd = -1;
}

bool sm_process_find_mapping(const sm_process *process, const char *part, sm_buffer *path)
{
    sm_buffer maps = {0};
    const int cause = sm_process_read(process, "maps", &maps) ? ENOENT : errno;
    char root[PATH_MAX] = "";
    const ssize_t size = readlinkat(process->fd, "root", root, sizeof root - 1);
    path->size = 0;
    sm_buffer_add(path, sm_parse_proc_maps(sm_buffer_bytes(&maps), part, size > 1 ? root : ""));
    sm_buffer_free(&maps);
    errno = cause;
    return path->size > 0;
}

bool sm_process_has_thread(const sm_process *process, const char *name)
{
    DIR *tasks = opendir(sm_format("/proc/%d/task", process->pid).text);
    if (!tasks)
        return false;
    sm_buffer text = {0};
    bool found = false;
    for (const struct dirent *task; !found && (task = readdir(tasks));)
        found = sm_process_read(process, sm_format("task/%s/comm", task->d_name).text, &text) &&
                sm_bytes_starts(sm_buffer_bytes(&text), name);
    sm_buffer_free(&text);
    closedir(tasks);
    return found;
}

int64_t sm_process_age(const sm_process *process)
{
    sm_buffer text = {0};
    sm_process_read(process, "stat", &text);
    const int64_t start = sm_parse_proc_start(sm_buffer_bytes(&text), sysconf(_SC_CLK_TCK));
    sm_buffer_free(&text);
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * SM_SECOND + now.tv_nsec - start;
}

const char *sm_process_user(const sm_process *process)
{
    static sm_short name;
    const struct passwd *user = getpwuid(process->uid);
    name = user ? sm_format("%s", user->pw_name) : sm_format("%u", (unsigned)process->uid);
    return name.text;
}

int sm_process_open_path(const sm_process *process, const char *path, int flags)
{
    const int root = openat(process->fd, "root", O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return -1;
    const uint64_t how[] = {(uint64_t)(flags | O_CLOEXEC), 0, RESOLVE_WITHIN_ROOT};
    int fd = (int)syscall(CALL_OPENAT2, root, path, how, sizeof how);
    if (fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EAGAIN)) /* before Linux 5.6 */
        fd = openat(root, path[1] ? path + 1 : ".", flags | O_CLOEXEC);
    close(root);
    return fd;
}

static struct {
    bool is_other;
    gid_t gid, groups[GROUP_LIMIT];
    int group_count;
} self;

bool sm_process_become(const sm_process *process)
{
    if (geteuid() != 0 || (process->uid == 0 && process->gid == getegid()))
        return true;
    self.is_other = true;
    self.gid = getegid();
    self.group_count = getgroups(GROUP_LIMIT, self.groups);
    setgroups(0, NULL); /* a user namespace may forbid it */
    if (setegid(process->gid) == 0 && seteuid(process->uid) == 0)
        return true;
    sm_process_revert();
    return false;
}

void sm_process_revert(void)
{
    if (!self.is_other)
        return;
    const int cause = errno;
    self.is_other = false;
    if (seteuid(0) == 0 && setegid(self.gid) == 0 && self.group_count > 0)
        setgroups((size_t)self.group_count, self.groups);
    errno = cause;
}

bool sm_process_signal(const sm_process *process, int number)
{
    if (syscall(CALL_PIDFD_SEND_SIGNAL, process->fd, number, NULL, 0) == 0)
        return true;
    return errno != ESRCH && kill(process->pid, number) == 0; /* before Linux 5.1 */
}
