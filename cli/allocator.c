/* Stands before the C library's allocator, to see the failures that other libraries meet too.
 * Without memory, fontconfig crashes, spins or takes another font. */
#include "cli/output_files.h"

#include <dlfcn.h>
#include <stdlib.h>

/* musl's other allocation functions stop working once malloc is replaced. */
#ifdef __GLIBC__

static struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *old, size_t size);
} next;

/* The first allocation comes before a second thread can. An older dlsym allocates, and copes with a
 * failure. */
static bool find_next(void)
{
    static volatile bool has_begun;
    if (has_begun)
        return next.realloc != NULL;
    has_begun = true;
    const void *const found[] = {dlsym(RTLD_NEXT, "malloc"), dlsym(RTLD_NEXT, "calloc"),
                                 dlsym(RTLD_NEXT, "realloc")};
    memcpy(&next, found, sizeof next);
    return next.realloc != NULL;
}

static void *checked(void *memory, bool is_needed)
{
    if (!memory && is_needed)
        sm_files_allocation_failed();
    return memory;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    return find_next() ? checked(next.malloc(size), size > 0) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return find_next() ? checked(next.calloc(count, size), count > 0 && size > 0) : NULL;
}

void *realloc(void *old, size_t size)
{
    return find_next() ? checked(next.realloc(old, size), size > 0) : NULL;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#endif
