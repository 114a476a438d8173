/* Reading, unpacking and previewing ahead of the parser, on a second core.
 *
 * A thread runs the whole chain of feeds and fills blocks, which the parser's thread takes over
 * without copying. Where it has a preview to make, it is often the slower of the two, so a parser
 * that would have to wait reads a later block itself, which then comes without notes. The bytes
 * and their order are the same as without all this. */
#ifndef SM_READERS_IO_AHEAD_H
#define SM_READERS_IO_AHEAD_H

#include "readers/io/input.h"

enum {
    SM_BLOCK_SIZE = 256 * 1024, /* stays in a core's own cache between the read and the parse */
    SM_BLOCK_LEAD = 64 * 1024,  /* room before a block's bytes, for the end of the one before */
    SM_PAGE_SIZE = 4096,
    SM_BLOCK_BUFFER = SM_BLOCK_LEAD + SM_PAGE_SIZE + SM_BLOCK_SIZE
};

/* The first place from `least` on at which a page starts. Blocks are read to such places, since the
 * kernel's copy can take five times as long when its two ends lie differently in their pages. */
static inline size_t sm_page_start(const char *buffer, size_t least)
{
    return least + (0 - (uintptr_t)(buffer + least)) % SM_PAGE_SIZE;
}

typedef struct sm_block_read {
    char *buffer; /* of at least SM_BLOCK_BUFFER; the taker may exchange it */
    size_t start; /* of the bytes, at least SM_BLOCK_LEAD */
    size_t size;
    bool has_zero;   /* one of them is. Looking is cheap for the core that has just written them */
    sm_buffer notes; /* of the preview; may be empty */
    sm_error failure;
} sm_block_read;

typedef struct sm_ahead sm_ahead;

/* NULL if there is no second core, or no thread to be had. Until sm_ahead_stop, nothing else may
 * use the feed or what it draws on. */
sm_ahead *sm_ahead_start(sm_feed feed, sm_preview preview);
/* Waits until the earlier preview is not in use, and drops its notes. */
void sm_ahead_preview(sm_ahead *ahead, sm_preview preview);
/* Waits for the next block, which lasts until the next call. The last is empty or has a failure. */
sm_block_read *sm_ahead_take(sm_ahead *ahead);
void sm_ahead_stop(sm_ahead *ahead);

#endif
