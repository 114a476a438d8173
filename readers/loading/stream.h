/* Reading one stream into a profile: peeling its layers, and handing each file to its reader. */
#ifndef SM_READERS_LOADING_STREAM_H
#define SM_READERS_LOADING_STREAM_H

#include "readers/loading/sources.h"

/* `part` must be empty. */
sm_status sm_read_stream(sm_profile *part, const char *path, sm_feed feed, const sm_origin *origin,
                         sm_error *err);

#endif
