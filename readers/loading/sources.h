/* The profile's record of each file that was met, whether it was read or skipped. */
#ifndef SM_READERS_LOADING_SOURCES_H
#define SM_READERS_LOADING_SOURCES_H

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

/* Whether a path within a folder or archive leads through `.previous`, where `record` keeps the
 * recording that it replaced. That is read only if it is named itself. */
bool sm_is_set_aside(const char *path);

/* Fails, naming `path`, unless one of the sources from `first` up to `end` was read. */
sm_status sm_expect_sources(const sm_profile *profile, size_t first, size_t end, const char *path,
                            sm_error *err);

#endif
