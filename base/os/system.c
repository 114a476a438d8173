#include "base/os/system.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#endif

int sm_core_count(void)
{
#ifdef __linux__
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (int)online : 1;
}

/* The advice covers whole pages, because a mapping that is split by it could no longer be grown in
 * place. */
void sm_prefer_huge_pages(void *block)
{
#ifdef __linux__
    const size_t lead = (uintptr_t)block % (size_t)getpagesize();
    madvise((char *)block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
#else
    (void)block;
#endif
}

int sm_open_nameless_file(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/stackmill-XXXXXX", folder && folder[0] ? folder : "/tmp");
    const int fd = mkstemp(path);
    if (fd >= 0)
        unlink(path);
    return fd;
}

const void *sm_last_byte(const void *data, char byte, size_t size)
{
#ifdef __linux__
    return memrchr(data, byte, size);
#else
    for (const char *bytes = data; size > 0; size--) {
        if (bytes[size - 1] == byte)
            return bytes + size - 1;
    }
    return NULL;
#endif
}

ssize_t sm_copy_some(int from, off_t at, size_t size, int to)
{
#ifdef __linux__
    return sendfile(to, from, &at, size);
#else
    char block[BUFSIZ];
    const ssize_t got = pread(from, block, size < sizeof block ? size : sizeof block, at);
    return got > 0 ? write(to, block, (size_t)got) : got;
#endif
}

bool sm_program_folder(char folder[PATH_MAX])
{
    if (!realpath("/proc/self/exe", folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}
