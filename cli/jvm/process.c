#include "cli/jvm/process.h"

#include "base/format.h"
#include "base/times.h"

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

enum { READ_STEP = 65536, READ_LIMIT = 64 << 20, GROUP_LIMIT = 1024 };

/* The same on every processor, and missing from older headers. */
enum { CALL_PIDFD_SEND_SIGNAL = 424, CALL_OPENAT2 = 437, RESOLVE_WITHIN_ROOT = 0x10 };

bool sm_read_and_close(int fd, sm_buffer *text)
{
    text->size = 0;
    if (fd < 0)
        return false;
    ssize_t size = 0;
    while (text->size < READ_LIMIT &&
           (size = read(fd, sm_buffer_room(text, READ_STEP), READ_STEP)) > 0)
        text->size += (size_t)size;
    close(fd);
    return size >= 0;
}

bool sm_process_read(const sm_process *process, const char *file, sm_buffer *text)
{
    return sm_read_and_close(openat(process->fd, file, O_RDONLY | O_CLOEXEC), text);
}

/* The number at `index` among the words of `text`, or the last one if there are fewer. */
static int64_t number_at(sm_bytes text, int index)
{
    int64_t number = -1;
    for (sm_bytes word; index-- >= 0 && (word = sm_bytes_take_word(&text)).size > 0;)
        sm_parse_int(word, &number);
    return number;
}

static void read_status_line(sm_process *process, sm_bytes line)
{
    const sm_bytes key = sm_bytes_take_until(&line, ':');
    sm_bytes value = sm_bytes_trim(line);
    uint64_t caught;
    if (sm_bytes_is(key, "Name"))
        *(char *)mempcpy(process->name, value.data,
                         sm_bytes_head(value, sizeof process->name - 1).size) = '\0';
    else if (sm_bytes_is(key, "State") && value.size > 0)
        process->state = value.data[0];
    else if (sm_bytes_is(key, "Tgid"))
        process->group_pid = (int)number_at(value, 0);
    else if (sm_bytes_is(key, "NStgid"))
        process->own_pid = (int)number_at(value, INT_MAX);
    else if (sm_bytes_is(key, "Uid"))
        process->uid = (uid_t)number_at(value, 1);
    else if (sm_bytes_is(key, "Gid"))
        process->gid = (gid_t)number_at(value, 1);
    else if (sm_bytes_is(key, "SigCgt"))
        process->catches_quit = sm_take_hex(&value, &caught) && (caught >> (SIGQUIT - 1) & 1);
}

bool sm_process_refresh(sm_process *process)
{
    sm_buffer status = {0};
    const bool exists = sm_process_read(process, "status", &status);
    sm_bytes rest = sm_buffer_bytes(&status);
    while (rest.size > 0)
        read_status_line(process, sm_bytes_take_until(&rest, '\n'));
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
    path->size = 0;
    for (sm_bytes rest = sm_buffer_bytes(&maps); rest.size > 0 && path->size == 0;) {
        const sm_bytes line = sm_bytes_take_until(&rest, '\n');
        sm_bytes file = sm_bytes_from(line, sm_bytes_find_char(line, '/'));
        if (!sm_bytes_contains(file, part))
            continue;
        sm_bytes_drop(&file, " (deleted)");
        /* A chroot's files are shown with the path that leads to it. */
        char root[PATH_MAX] = "";
        if (readlinkat(process->fd, "root", root, sizeof root - 1) > 1)
            sm_bytes_skip(&file, root);
        sm_buffer_add(path, file);
    }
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
    enum { START_TIME_AFTER_NAME = 19 };
    sm_buffer text = {0};
    sm_process_read(process, "stat", &text);
    const sm_bytes all = sm_buffer_bytes(&text);
    const int64_t ticks =
        number_at(sm_bytes_from(all, sm_bytes_find_last(all, ')') + 1), START_TIME_AFTER_NAME);
    sm_buffer_free(&text);
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * SM_SECOND + now.tv_nsec - ticks * (SM_SECOND / sysconf(_SC_CLK_TCK));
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
