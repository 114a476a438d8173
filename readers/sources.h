/* The profile's record of each file that was met, whether it was read or skipped. */
#ifndef SM_READERS_SOURCES_H
#define SM_READERS_SOURCES_H

#include "readers/reader.h"

/* Where a stream comes from, and how to treat it. */
typedef struct sm_origin {
    const sm_reader *reader; /* --input-format, or NULL to let the readers bid */
    bool is_found;           /* in a folder or archive, so an unknown format is only skipped */
    uint32_t argument;
    uint64_t device, inode;
} sm_origin;

/* `format` is NULL for a file that is not read. */
sm_sink sm_open_source(sm_profile *profile, const char *path, const char *format,
                       const sm_origin *origin);

/* Adds a source that only says why the file was not read. */
void sm_skip_file(sm_profile *profile, const char *path, const sm_origin *origin,
                  const char *reason);

/* Fails, naming `path`, unless a source from `first_source` on was read. */
sm_status sm_expect_sources(const sm_profile *profile, size_t first_source, const char *path,
                            sm_error *err);

/* The members of one archive, and of those within it, that were skipped. A jar has thousands, so
 * they share one warning. Empty when zeroed. */
typedef struct sm_skips {
    int64_t count;
    char *first_path;
    const char *first_reason;
    sm_buffer names; /* of the first few */
} sm_skips;

/* `reason` is a literal. */
void sm_skips_add(sm_skips *skips, const char *path, const char *reason);
/* Adds a source for them all, if there are any, and frees them. */
void sm_skips_close(sm_skips *skips, sm_profile *profile, const char *archive,
                    const sm_origin *origin);

#endif
