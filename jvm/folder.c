#include "jvm/folder.h"

#include "base/buffer.h"
#include "base/disk.h"
#include "jvm/launch.h"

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

uint32_t sm_jvm_of_profile(const char *name)
{
    sm_bytes rest = sm_bytes_of(name);
    int64_t jvm = 1;
    if (sm_bytes_skip(&rest, "profile."))
        sm_take_int(&rest, &jvm);
    return strcmp(name, sm_part_name(SM_PART_PROFILE, (uint32_t)jvm).text) == 0 ? (uint32_t)jvm : 0;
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

sm_ids sm_folder_jvms(const sm_folder *folder)
{
    sm_ids jvms = {0};
    DIR *listing = opendir(folder->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const uint32_t jvm = sm_jvm_of_profile(entry->d_name);
        if (jvm > 0)
            SM_PUSH(&jvms, jvm);
    }
    if (listing)
        closedir(listing);
    return jvms;
}

int64_t sm_folder_size(const sm_folder *folder, sm_part part, uint32_t jvm)
{
    struct stat about;
    return fstatat(folder->fd, sm_part_name(part, jvm).text, &about, 0) == 0 ? about.st_size : -1;
}

bool sm_is_being_recorded(int folder_fd, uint32_t jvm)
{
    const int fd = openat(folder_fd, sm_part_name(SM_PART_PROFILE, jvm).text,
                          O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    const bool is_locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    return is_locked;
}

static sm_status check_removable(const sm_folder *folder, const sm_ids *jvms, sm_error *err)
{
    for (size_t i = 0; i < jvms->count; i++) {
        if (sm_is_being_recorded(folder->fd, jvms->items[i]))
            return sm_fail(err, SM_USAGE, SM_IN_FILE(folder->name),
                           "a JVM is still writing %s; end it, or name another folder with -o",
                           sm_part_name(SM_PART_PROFILE, jvms->items[i]).text);
    }
    const bool has_profile = sm_folder_size(folder, SM_PART_PROFILE, 1) >= 0;
    for (sm_part part = SM_PART_GC_LOG; part < SM_PART_COUNT && !has_profile; part++) {
        if (sm_folder_size(folder, part, 1) > 0)
            return sm_fail(err, SM_USAGE, SM_IN_FILE(folder->name),
                           "its %s is not part of a recording, and would be replaced; move it, or "
                           "name another folder with -o",
                           sm_part_name(part, 1).text);
    }
    return SM_OK;
}

/* The profile goes last, as it is what shows that the others are ours. */
static sm_status remove_files(const sm_folder *folder, uint32_t jvm, sm_error *err)
{
    for (int part = SM_PART_COUNT - 1; part >= 0; part--) {
        const sm_short name = sm_part_name((sm_part)part, jvm);
        if (unlinkat(folder->fd, name.text, 0) != 0 && errno != ENOENT)
            return sm_fail(err, SM_SYSTEM, SM_IN_FILE(folder->name),
                           "cannot remove the earlier %s: %s; name another folder with -o",
                           name.text, strerror(errno));
    }
    return SM_OK;
}

sm_status sm_folder_clear(const sm_folder *folder, sm_error *err)
{
    sm_ids jvms = sm_folder_jvms(folder);
    sm_status status = check_removable(folder, &jvms, err);
    SM_PUSH(&jvms, 1);
    for (size_t i = 0; i < jvms.count && status == SM_OK; i++)
        status = remove_files(folder, jvms.items[i], err);
    SM_RELEASE(&jvms);
    return status;
}

sm_status sm_folder_receive(const sm_folder *folder, sm_part part, int from, sm_error *err)
{
    const sm_short name = sm_part_name(part, 1);
    const int to =
        openat(folder->fd, name.text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    int cause = to >= 0 && sm_copy_file(from, to) ? 0 : errno;
    if (to >= 0 && close(to) != 0 && cause == 0)
        cause = errno;
    close(from);
    if (cause != 0)
        return sm_fail(err, SM_SYSTEM, SM_IN_FILE(folder->name), "cannot write %s: %s", name.text,
                       strerror(cause));
    return SM_OK;
}
