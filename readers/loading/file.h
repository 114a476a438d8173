/* Reading one unpacked file: choosing its readers, and running them. */
#ifndef SM_READERS_LOADING_FILE_H
#define SM_READERS_LOADING_FILE_H

#include "readers/loading/sources.h"

/* Adds the file's sources to `profile`, with any damage as their warnings. A file that no reader
 * takes is an error, unless it was found in a folder or archive: then no source is added, and
 * `*why_skipped` is a literal that says why. Otherwise that is NULL.
 *
 * A failure of the input's feed is left in `in` for the caller. */
sm_status sm_read_file(sm_profile *profile, sm_input *in, const sm_origin *origin,
                       const char **why_skipped, sm_error *err);

#endif
