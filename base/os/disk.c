#include "base/os/disk.h"

#include "base/memory.h"
#include "base/os/system.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 65536, READ_LIMIT = 64 << 20 };

int sm_make_folders(const char *name, bool (*make)(const char *path))
{
    char *path = sm_copy(sm_bytes_of(name));
    int cause = 0;
    for (size_t end = 1; name[end - 1]; end++) {
        if (name[end] != '/' && name[end] != '\0')
            continue;
        path[end] = '\0';
        if (!make(path) && errno != EEXIST && cause == 0)
            cause = errno;
        path[end] = name[end];
    }
    free(path);
    return cause;
}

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

bool sm_copy_file(int from, int to)
{
    struct stat about;
    if (fstat(from, &about) != 0)
        return false;
    errno = EINVAL;
    if (!S_ISREG(about.st_mode))
        return false;
    for (off_t at = 0; at < about.st_size;) {
        const ssize_t copied = sm_copy_some(from, at, (size_t)(about.st_size - at), to);
        if (copied <= 0)
            return copied == 0;
        at += copied;
    }
    return true;
}
