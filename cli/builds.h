/* Loading the builds of a trend or of --history. */
#ifndef SM_CLI_BUILDS_H
#define SM_CLI_BUILDS_H

#include "cli/options/options.h"

/* Adds a build for each path, after the earlier builds that the first one carries, and prints the
 * warnings. It fails if one of `outputs`, which may be NULL, is a file that it read. */
sm_status sm_load_builds(sm_history *history, const sm_texts *paths, const sm_options *options,
                         const sm_texts *outputs, sm_error *err);

#endif
