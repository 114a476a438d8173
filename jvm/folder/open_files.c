#include "jvm/folder/open_files.h"

#include "base/text/format.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* The name is looked at first, because `stat` hangs on a dead network disk. A link's own mode says
 * how the file was opened. */
static void add_files_of(int pid, bool (*is_wanted)(const char *name), sm_open_files *files)
{
    DIR *listing = opendir(sm_format("/proc/%d/fd", pid).text);
    if (!listing)
        return;
    const int fd = dirfd(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX];
        const ssize_t size = readlinkat(fd, entry->d_name, path, sizeof path - 1);
        path[size > 0 ? size : 0] = '\0';
        struct stat link, file;
        if (*path == '/' && is_wanted(strrchr(path, '/') + 1) &&
            fstatat(fd, entry->d_name, &link, AT_SYMLINK_NOFOLLOW) == 0 && link.st_mode & S_IWUSR &&
            fstatat(fd, entry->d_name, &file, 0) == 0)
            SM_PUSH(files, (sm_open_file){file.st_dev, file.st_ino, pid});
    }
    closedir(listing);
}

sm_open_files sm_find_open_files(bool (*is_wanted)(const char *name))
{
    sm_open_files files = {0};
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        int64_t pid;
        if (sm_parse_int(sm_bytes_of(entry->d_name), &pid))
            add_files_of((int)pid, is_wanted, &files);
    }
    if (all)
        closedir(all);
    return files;
}

int sm_writer_of(const sm_open_files *files, int folder_fd, const char *name)
{
    struct stat about;
    if (fstatat(folder_fd, name, &about, 0) != 0)
        return 0;
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].device == about.st_dev && files->items[i].inode == about.st_ino)
            return files->items[i].pid;
    }
    return 0;
}
