/* Many small allocations that never move and are released together. Empty when zeroed. */
#ifndef SM_BASE_ARENA_H
#define SM_BASE_ARENA_H

#include "base/text/bytes.h"

typedef struct sm_arena {
    struct sm_arena_block *newest;
    size_t used;  /* of the newest block */
    size_t total; /* bytes held, for callers that keep a budget */
} sm_arena;

/* Room that is aligned to 8 bytes and not zeroed. */
void *sm_arena_alloc(sm_arena *arena, size_t size) __attribute__((returns_nonnull));
/* A copy ended by a NUL. */
char *sm_arena_copy(sm_arena *arena, sm_bytes text) __attribute__((returns_nonnull));
char *sm_arena_printf(sm_arena *arena, const char *format, ...) SM_PRINTF(2, 3);
/* Makes all that `other` holds part of `arena`, where it stays in place, and empties `other`. */
void sm_arena_take_over(sm_arena *arena, sm_arena *other);
/* Ends every allocation, but keeps a first block for the next ones. */
void sm_arena_reset(sm_arena *arena);
void sm_arena_free(sm_arena *arena);

#endif
