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

static uint32_t number_at(const char *at)
{
    uint32_t number;
    memcpy(&number, at, sizeof number);
    return number;
}

/* A radix sort, from the lowest digit up, that skips the digits in which no two items differ. */
void sm_sort_by_number(void *items, size_t count, size_t size, size_t offset)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    char *from = items;
    uint32_t differences = 0;
    for (size_t i = 1; i < count; i++)
        differences |= number_at(from + i * size + offset) ^ number_at(from + offset);
    if (differences == 0)
        return;
    char *const copy = sm_realloc(NULL, count, size);
    for (int shift = 0; shift < 32; shift += DIGIT_BITS) {
        if ((differences >> shift) % DIGITS == 0)
            continue;
        char *to = from == copy ? items : copy;
        size_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            places[(number_at(from + i * size + offset) >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (const char *item = from; item < from + count * size; item += size)
            memcpy(to + places[(number_at(item + offset) >> shift) % DIGITS]++ * size, item, size);
        from = to;
    }
    if (from == copy)
        memcpy(items, copy, count * size);
    free(copy);
}

static int compare_integers(const void *a, const void *b, void *unused)
{
    (void)unused;
    return SM_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

void sm_sort_integers(int64_t *items, size_t count)
{
    sm_sort(items, count, sizeof *items, compare_integers, NULL);
}
