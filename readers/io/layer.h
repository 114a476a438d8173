/* Layers beneath the readers. Each draws on an outer input, and feeds an inner one. */
#ifndef SM_READERS_IO_LAYER_H
#define SM_READERS_IO_LAYER_H

#include "readers/io/input.h"

/* Enough of an input's start to recognise a layer or an archive. */
enum { SM_LAYER_HEAD = 512 };

typedef struct sm_layer {
    bool (*recognises)(sm_bytes head);
    /* The outer input must outlast the feed. A failure to start shows at the first read. */
    sm_feed (*open)(sm_input *outer);
    void (*close)(sm_feed feed);
} sm_layer;

extern const sm_layer sm_layer_compression; /* gzip, zstd, xz, bzip2 and lz4 */
extern const sm_layer sm_layer_unicode;     /* UTF-16 and UTF-32, to UTF-8 */

/* Passes over the zeros with which tapes and copiers pad, and gives the head of what follows. */
static inline sm_bytes sm_peek_past_padding(sm_input *in)
{
    sm_input_skip_zeros(in);
    return sm_input_peek(in, SM_LAYER_HEAD);
}

#endif
