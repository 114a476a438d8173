/* Layers beneath the readers: compression, archives and text encodings.
 * Each draws on an outer input and feeds an inner one. */
#ifndef SM_READERS_LAYERS_H
#define SM_READERS_LAYERS_H

#include "readers/input.h"

/* Enough of an input's start for the tests below. */
enum { SM_LAYER_HEAD = 512 };

/* A layer that turns one stream into another. */
typedef struct sm_layer {
    bool (*recognises)(sm_bytes head);
    /* The outer input must outlast the feed. A failure to start shows at the first read. */
    sm_feed (*open)(sm_input *outer);
    void (*close)(sm_feed feed);
} sm_layer;

extern const sm_layer sm_layer_gzip;
extern const sm_layer sm_layer_compression; /* zstd, xz, bzip2 and lz4 */
extern const sm_layer sm_layer_unicode;     /* UTF-16 and UTF-32, to UTF-8 */

/* zip and tar. Nothing is ever written to disk. */
typedef struct sm_archive sm_archive;

typedef struct sm_member {
    const char *name; /* lasts until the next member; NULL after the last */
    bool is_file;     /* else a link or a device. Folders are passed over */
    sm_feed feed;
} sm_member;

bool sm_is_archive(sm_bytes head);
sm_archive *sm_archive_open(sm_input *outer);
sm_status sm_archive_next(sm_archive *archive, sm_member *member, sm_error *err);
void sm_archive_close(sm_archive *archive);

#endif
