#include "jvm/folder/folder.h"

#include "base/os/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

sm_short sm_part_name(sm_part part, uint32_t jvm)
{
    static const char *const stems[] = {"profile", "gc", "counters"};
    static const char *const endings[] = {"hpl", "log", "tsv"};
    return jvm == 1 ? sm_format("%s.%s", stems[part], endings[part])
                    : sm_format("%s.%" PRIu32 ".%s", stems[part], jvm, endings[part]);
}

static uint32_t jvm_of(sm_part part, const char *name)
{
    sm_bytes rest = sm_bytes_of(name);
    int64_t jvm = 1;
    sm_bytes_take_until(&rest, '.');
    sm_take_int(&rest, &jvm);
    return strcmp(name, sm_part_name(part, (uint32_t)jvm).text) == 0 ? (uint32_t)jvm : 0;
}

uint32_t sm_jvm_of_profile(const char *name)
{
    return jvm_of(SM_PART_PROFILE, name);
}

bool sm_is_part_name(const char *name)
{
    return jvm_of(SM_PART_PROFILE, name) || jvm_of(SM_PART_GC_LOG, name) ||
           jvm_of(SM_PART_COUNTERS, name);
}

static bool make_folder(const char *path)
{
    return mkdir(path, 0777) == 0;
}

sm_status sm_folder_open(sm_folder *folder, const char *name, sm_error *err)
{
    if (*name == '\0' || strcmp(name, "-") == 0)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "-o '%s': expected a folder", name);
    folder->name = name;
    const int cause = sm_make_folders(name, make_folder);
    folder->fd = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->fd < 0 || !realpath(name, folder->path) || access(name, W_OK | X_OK) != 0)
        return sm_fail(err, SM_SYSTEM, SM_IN_FILE(name),
                       "cannot record into this folder: %s; name another with -o",
                       strerror(errno == ENOENT && cause ? cause : errno));
    return SM_OK;
}

static int compare_numbers(const void *a, const void *b)
{
    return SM_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

sm_ids sm_folder_jvms(int folder_fd)
{
    sm_ids jvms = {0};
    DIR *listing = opendir(sm_format("/proc/self/fd/%d", folder_fd).text);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const uint32_t jvm = sm_jvm_of_profile(entry->d_name);
        if (jvm > 0)
            SM_PUSH(&jvms, jvm);
    }
    if (listing)
        closedir(listing);
    if (jvms.count > 1)
        qsort(jvms.items, jvms.count, sizeof *jvms.items, compare_numbers);
    return jvms;
}

int64_t sm_part_size(int folder_fd, sm_part part, uint32_t jvm)
{
    struct stat about;
    if (fstatat(folder_fd, sm_part_name(part, jvm).text, &about, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    return about.st_size;
}

int sm_part_open(int folder_fd, sm_part part, uint32_t jvm)
{
    const sm_short name = sm_part_name(part, jvm);
    struct stat about;
    if (fstatat(folder_fd, name.text, &about, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(about.st_mode))
        return -1;
    return openat(folder_fd, name.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
}

bool sm_is_being_recorded(int folder_fd, uint32_t jvm)
{
    const int fd = sm_part_open(folder_fd, SM_PART_PROFILE, jvm);
    const bool is_locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    return is_locked;
}

sm_status sm_folder_receive(const sm_folder *folder, sm_part part, int from, sm_error *err)
{
    const sm_short name = sm_part_name(part, 1);
    const int to = openat(folder->fd, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int cause = to >= 0 && sm_copy_file(from, to) ? 0 : errno;
    if (to >= 0 && close(to) != 0 && cause == 0)
        cause = errno;
    close(from);
    if (cause == 0)
        return SM_OK;
    if (to >= 0)
        unlinkat(folder->fd, name.text, 0); /* a part could pass for the whole */
    return sm_fail(err, SM_SYSTEM, SM_IN_FILE(folder->name), "cannot write %s: %s", name.text,
                   strerror(cause));
}
