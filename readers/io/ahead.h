/* Reading and unpacking ahead of the parser, on a second core.
 *
 * One thread runs the whole chain of feeds and fills blocks, which the parser's thread takes over
 * without copying. The bytes and their order are the same as without it. */
#ifndef SM_READERS_IO_AHEAD_H
#define SM_READERS_IO_AHEAD_H

#include "readers/io/input.h"

enum {
    SM_BLOCK_SIZE = 256 * 1024, /* stays in a core's own cache between the read and the parse */
    SM_BLOCK_LEAD = 64 * 1024   /* room before a block's bytes, for the end of the one before */
};

typedef struct sm_block_read {
    char *buffer;  /* of at least SM_BLOCK_LEAD + SM_BLOCK_SIZE; the taker may exchange it */
    size_t size;   /* of the bytes, which start at SM_BLOCK_LEAD */
    bool has_zero; /* one of them is. Looking is cheap for the core that has just written them */
    sm_error failure;
} sm_block_read;

typedef struct sm_ahead sm_ahead;

/* NULL if there is no second core, or no thread to be had. Until sm_ahead_stop, nothing else may
 * use the feed or what it draws on. */
sm_ahead *sm_ahead_start(sm_feed feed);
/* Waits for the next block, which lasts until the next call. The last is empty or has a failure. */
sm_block_read *sm_ahead_take(sm_ahead *ahead);
void sm_ahead_stop(sm_ahead *ahead);

#endif
