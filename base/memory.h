/* Allocation that does not return on failure, and growable arrays.
 *
 * No caller could do anything useful without its memory, so one handler ends the program and the
 * rest of the code has no failure paths for it. Release with free(). */
#ifndef SM_BASE_MEMORY_H
#define SM_BASE_MEMORY_H

#include "base/text/bytes.h"

#include <stdlib.h>

/* `handler` must end the program. Without one, a failed allocation aborts. */
void sm_on_out_of_memory(void (*handler)(void));
_Noreturn void sm_out_of_memory(void);

/* Passes on what a library allocated, unless that is NULL. */
void *sm_must(void *allocated) __attribute__((returns_nonnull));

/* Zeroed room for `count` items. */
void *sm_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *sm_realloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* A copy ended by a NUL. */
char *sm_copy(sm_bytes text) __attribute__((returns_nonnull));

#define SM_NEW(type, count) ((type *)sm_alloc((count), sizeof(type)))

/* A growable array, empty when zeroed. Growing it moves the items. */
#define SM_ARRAY(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Returns `items` with room for `wanted` of them. Use it through the macros below. */
void *sm_grow(void *items, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));

/* These evaluate `array`, a pointer, more than once. */
#define SM_RESERVE(array, wanted)                                                        \
    ((void)((array)->items = (array)->items && (wanted) <= (array)->capacity             \
                                 ? (array)->items                                        \
                                 : sm_grow((array)->items, &(array)->capacity, (wanted), \
                                           sizeof *(array)->items)))

/* The value is computed first, so it may read or grow the array. */
#define SM_PUSH(array, ...)                                        \
    do {                                                           \
        __typeof__(*(array)->items) const pushed_ = (__VA_ARGS__); \
        SM_RESERVE(array, (array)->count + 1);                     \
        (array)->items[(array)->count++] = pushed_;                \
    } while (0)

/* Lengthens the array to at least `wanted` items; the new ones are zero. */
#define SM_EXTEND(array, wanted)                                         \
    do {                                                                 \
        const size_t wanted_ = (wanted);                                 \
        SM_RESERVE(array, wanted_);                                      \
        if (wanted_ > (array)->count) {                                  \
            memset((array)->items + (array)->count, 0,                   \
                   (wanted_ - (array)->count) * sizeof *(array)->items); \
            (array)->count = wanted_;                                    \
        }                                                                \
    } while (0)

#define SM_LAST(array) ((array)->items[(array)->count - 1])
#define SM_RELEASE(array) (free((void *)(array)->items), (void)memset((array), 0, sizeof *(array)))

typedef SM_ARRAY(uint32_t) sm_ids;
typedef SM_ARRAY(const char *) sm_texts;

/* Sorts with a context for `compare`. Ties fall in any order, so leave none. */
void sm_sort(void *items, size_t count, size_t size,
             int (*compare)(const void *a, const void *b, void *context), void *context);

void sm_sort_integers(int64_t *items, size_t count);

/* Sorts by the uint32_t that lies at `offset` in each item. Ties keep their order. It takes a few
 * passes, however many items there are, and a copy's memory. */
void sm_sort_by_number(void *items, size_t count, size_t size, size_t offset);

/* Negative, zero or positive, for two numbers. */
#define SM_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
