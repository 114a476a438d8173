#include "base/memory.h"

#include "base/os/system.h"

enum { HUGE_PAGE = 2 << 20, HEADER_ROOM = 64 /* for what malloc keeps before a block */ };

static void (*out_of_memory_handler)(void);

void sm_on_out_of_memory(void (*handler)(void))
{
    out_of_memory_handler = handler;
}

void sm_out_of_memory(void)
{
    if (out_of_memory_handler)
        out_of_memory_handler();
    abort();
}

void *sm_must(void *allocated)
{
    if (!allocated)
        sm_out_of_memory();
    return allocated;
}

/* Faults and address translation take much of the time spent on a large array. */
static void *prefer_huge_pages(void *block, size_t bytes)
{
    if (bytes >= HUGE_PAGE / 2)
        sm_prefer_huge_pages(block);
    return block;
}

void *sm_alloc(size_t count, size_t size)
{
    return prefer_huge_pages(sm_must(calloc(count > 0 ? count : 1, size > 0 ? size : 1)),
                             count * size);
}

void *sm_realloc(void *old, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        sm_out_of_memory();
    return prefer_huge_pages(sm_must(realloc(old, bytes > 0 ? bytes : 1)), bytes);
}

char *sm_copy(sm_bytes text)
{
    char *copy = sm_alloc(text.size + 1, 1);
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    return copy;
}

void *sm_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    const size_t roomier = *capacity + *capacity / 2 + 8;
    *capacity = wanted > roomier ? wanted : roomier;
    /* The kernel aligns a mapping for huge pages only if it is a whole number of them. */
    if (*capacity >= HUGE_PAGE / 2 / size && *capacity < SIZE_MAX / 2 / size)
        *capacity = (((*capacity * size + HEADER_ROOM) | (HUGE_PAGE - 1)) - HEADER_ROOM) / size;
    return sm_realloc(items, *capacity, size);
}

void sm_sort(void *items, size_t count, size_t size,
             int (*compare)(const void *a, const void *b, void *context), void *context)
{
    if (count > 1)
        qsort_r(items, count, size, compare, context);
}
