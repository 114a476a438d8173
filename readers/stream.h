/* Reading one stream into a profile: peeling its layers, and handing each file to its reader. */
#ifndef SM_READERS_STREAM_H
#define SM_READERS_STREAM_H

#include "readers/reader.h"

/* Where a stream comes from, and how to treat it. */
typedef struct sm_origin {
    const sm_reader *reader; /* --input-format, or NULL to let the readers bid */
    bool is_found;           /* in a folder or archive, so an unknown format is only skipped */
    uint32_t argument;
    uint64_t device, inode;
} sm_origin;

/* Adds one source per file in the stream. Damage is left in the sources, as warnings. */
sm_status sm_read_stream(sm_profile *profile, const char *path, sm_feed feed,
                         const sm_origin *origin, sm_error *err);

/* Adds a source that only says why the file was not read. */
void sm_skip_file(sm_profile *profile, const char *path, const sm_origin *origin,
                  const char *reason);

/* Fails, naming `path`, unless a source from `first_source` on was read. */
sm_status sm_expect_sources(const sm_profile *profile, size_t first_source, const char *path,
                            sm_error *err);

#endif
