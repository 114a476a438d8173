#include "base/arena.h"

#include "base/memory.h"
#include "base/text/buffer.h"

enum { SMALLEST_BLOCK = 4 * 1024, LARGEST_USUAL_BLOCK = 1024 * 1024 };

struct sm_arena_block {
    struct sm_arena_block *older;
    size_t size;
    char bytes[];
};

static void add_block(sm_arena *arena, size_t needed)
{
    size_t size = arena->total < LARGEST_USUAL_BLOCK ? arena->total : LARGEST_USUAL_BLOCK;
    size = size > SMALLEST_BLOCK ? size : SMALLEST_BLOCK;
    size = size > needed ? size : needed;
    struct sm_arena_block *block = sm_realloc(NULL, 1, sizeof *block + size);
    block->older = arena->newest;
    block->size = size;
    arena->newest = block;
    arena->used = 0;
    arena->total += size;
}

void *sm_arena_alloc(sm_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        sm_out_of_memory();
    size = (size + 7) & ~(size_t)7;
    if (!arena->newest || size > arena->newest->size - arena->used)
        add_block(arena, size);
    void *room = arena->newest->bytes + arena->used;
    arena->used += size;
    return room;
}

char *sm_arena_copy(sm_arena *arena, sm_bytes text)
{
    char *copy = sm_arena_alloc(arena, text.size + 1);
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

char *sm_arena_printf(sm_arena *arena, const char *format, ...)
{
    sm_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    sm_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    char *copy = sm_arena_copy(arena, sm_buffer_bytes(&text));
    sm_buffer_free(&text);
    return copy;
}

void sm_arena_take_over(sm_arena *arena, sm_arena *other)
{
    if (!other->newest)
        return;
    struct sm_arena_block *oldest = other->newest;
    while (oldest->older)
        oldest = oldest->older;
    oldest->older = arena->newest;
    *arena = (sm_arena){other->newest, other->used, arena->total + other->total};
    *other = (sm_arena){0};
}

void sm_arena_reset(sm_arena *arena)
{
    if (arena->total > SMALLEST_BLOCK)
        sm_arena_free(arena);
    arena->used = 0;
}

void sm_arena_free(sm_arena *arena)
{
    while (arena->newest) {
        struct sm_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    *arena = (sm_arena){0};
}
