/* Loading: from the INPUTs of a command line to a finished profile. */
#ifndef SM_READERS_LOAD_H
#define SM_READERS_LOAD_H

#include "readers/reader.h"

typedef struct sm_load_options {
    sm_profile_options profile;
    const sm_reader *reader; /* --input-format, or NULL */
    bool strict;             /* damage is an error */
    /* The folder that `report` is about to write, or NULL. What it holds from an earlier run is no
     * input, though it may lie within one. */
    const char *output_folder;
    /* Called after each block, unless NULL. `size` is the file's, or -1 for a pipe. */
    void (*progress)(const char *path, int64_t done, int64_t size);
} sm_load_options;

/* Reads files, folders, archives and "-". On success the caller frees `*profile`. */
sm_status sm_load(const char *const *paths, size_t count, const sm_load_options *options,
                  sm_profile **profile, sm_error *err);

#endif
