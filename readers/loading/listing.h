/* From the INPUTs of a command line to the files that are to be read, in their order. */
#ifndef SM_READERS_LOADING_LISTING_H
#define SM_READERS_LOADING_LISTING_H

#include "readers/loading/sources.h"

typedef struct sm_listed_file {
    char *path; /* "-" for standard input */
    sm_origin origin;
    const char *why_skipped; /* a literal; NULL for a file that is read */
} sm_listed_file;

typedef SM_ARRAY(sm_listed_file) sm_listing;

/* Adds `path`, or if it is a folder the files in it and below, in bytewise order. A report in
 * `output`, the folder that is about to be written, is passed over; `output` may be NULL. */
sm_status sm_list_input(sm_listing *listing, const char *path, sm_origin origin, const char *output,
                        sm_error *err);
void sm_listing_free(sm_listing *listing);

#endif
