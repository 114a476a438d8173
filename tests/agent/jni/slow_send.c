/* A send to preload, which computes for milliseconds between the system call and its return. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { STEPS = 2 * 1000 * 1000 };

ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    static unsigned seed;
    ssize_t (*next)(int, const void *, size_t, int);
    *(void **)&next = dlsym(RTLD_NEXT, "send");
    const ssize_t result = next(fd, buf, n, flags);
    for (int step = 0; step < STEPS; step++)
        rand_r(&seed);
    return result;
}
