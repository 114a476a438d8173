#include "base/system.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __linux__
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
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
