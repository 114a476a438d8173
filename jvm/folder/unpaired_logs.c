#include "jvm/folder/unpaired_logs.h"

#include "jvm/folder/open_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static sm_short prefix(void)
{
    return sm_format(".stackmill-%d-gc-", (int)getpid());
}

sm_short sm_unpaired_log_pattern(void)
{
    return sm_format("%s%%p.log", prefix().text);
}

static bool is_unpaired_log(const char *name)
{
    return sm_bytes_starts(sm_bytes_of(name), prefix().text);
}

int sm_remove_unpaired_logs(const sm_folder *folder)
{
    int count = 0;
    DIR *listing = opendir(folder->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat about;
        if (!is_unpaired_log(entry->d_name) || fstatat(folder->fd, entry->d_name, &about, 0) != 0)
            continue;
        sm_open_files in_use = sm_find_open_files(is_unpaired_log);
        if (!sm_writer_of(&in_use, folder->fd, entry->d_name) &&
            unlinkat(folder->fd, entry->d_name, 0) == 0)
            count += about.st_size > 0;
        SM_RELEASE(&in_use);
    }
    if (listing)
        closedir(listing);
    return count;
}
