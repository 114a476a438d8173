#include "agent/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool sm_proc_read(int tid, const char *file, char *text, size_t size)
{
    char path[64];
    if (tid)
        snprintf(path, sizeof path, SM_PROC_THREADS "/%d/%s", tid, file);
    else
        snprintf(path, sizeof path, "/proc/self/%s", file);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t length = read(fd, text, size - 1);
    close(fd);
    if (length < 0)
        return false;
    text[length] = '\0';
    return true;
}

int sm_proc_next_thread(DIR *listing)
{
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const int tid = (int)strtol(entry->d_name, NULL, 10);
        if (tid > 0)
            return tid;
    }
    return 0;
}

bool sm_proc_is_writing(const char *path)
{
    struct stat wanted, opened;
    DIR *listing = sm_stat_path(path, &wanted) ? opendir("/proc/self/fd") : NULL;
    if (!listing)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(listing));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        found = sm_stat_fd(fd, &opened) && opened.st_dev == wanted.st_dev &&
                opened.st_ino == wanted.st_ino &&
                (syscall(SYS_fcntl, fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
    }
    closedir(listing);
    return found;
}

int64_t sm_proc_tick_ns(void)
{
    return SM_SECOND / sysconf(_SC_CLK_TCK);
}

static int64_t figure_at(const char *at, int64_t unit)
{
    at += strspn(at, " \t");
    int64_t figure;
    return sm_is_digit(*at) && !__builtin_mul_overflow(strtoll(at, NULL, 10), unit, &figure)
               ? figure
               : SM_NO_VALUE;
}

/* Field 2 is the name, which may itself hold spaces and brackets. */
static const char *find_field(const char *text, int number)
{
    const char *at = strrchr(text, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

int64_t sm_proc_stat_field(const char *text, int number, int64_t unit)
{
    return figure_at(find_field(text, number), unit);
}

int64_t sm_proc_status_field(const char *text, const char *label, int64_t unit)
{
    const char *at = strstr(text, label);
    return at ? figure_at(at + strlen(label), unit) : SM_NO_VALUE;
}

char sm_proc_stat_state(const char *text)
{
    return *find_field(text, 3);
}
