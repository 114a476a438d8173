/* Loading: from the INPUTs of a command line to one profile of all that they say. */
#ifndef SM_READERS_LOADING_LOAD_H
#define SM_READERS_LOADING_LOAD_H

#include "readers/reader.h"

typedef struct sm_load_options {
    sm_profile_options profile;
    const sm_reader *reader; /* --input-format, or NULL */
    /* The folder that `report` is about to write, or NULL. What it holds from an earlier run is no
     * input, though it may lie within one. */
    const char *output_folder;
    /* Called after each block by one thread at a time, unless NULL. `size` is the file's, or -1 for
     * a pipe. */
    void (*progress)(const char *path, int64_t done, int64_t size);
} sm_load_options;

/* Reads files, folders, archives and "-". The caller frees `*profile` even if this fails. */
sm_status sm_load(const char *const *paths, size_t count, const sm_load_options *options,
                  sm_profile **profile, sm_error *err);

#endif
