/* Preloaded into the program, this makes allocations fail from the FAIL_ALLOCATION'th on.
 * With 0 none fails, and their number is printed at the end. It needs glibc. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __GLIBC__
/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static atomic_long made;
static long first_failure;

/* The libraries' own start-up comes before this, and is not ours to guard. */
__attribute__((constructor)) static void start(void)
{
    const char *setting = getenv("FAIL_ALLOCATION");
    first_failure = setting ? strtol(setting, NULL, 10) : 0;
    made = 0;
}

__attribute__((destructor)) static void finish(void)
{
    if (first_failure == 0)
        fprintf(stderr, "allocations: %ld\n", (long)made);
}

static bool fails(void)
{
    if (++made < first_failure || first_failure == 0)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return fails() ? NULL : __libc_realloc(old, size);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
#endif
