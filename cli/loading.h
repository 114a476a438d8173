/* From INPUTs to a finished profile. */
#ifndef SM_CLI_LOADING_H
#define SM_CLI_LOADING_H

#include "readers/loading/load.h"

/* Reads and finishes, and prints the warnings. With `is_strict`, damage is an error. The caller
 * frees `*profile` even if this fails. */
sm_status sm_load_finished(const sm_texts *paths, const sm_load_options *options, bool is_strict,
                           sm_profile **profile, sm_error *err);
/* The last of those steps, for a profile that was loaded on another thread. */
sm_status sm_review_sources(const sm_profile *profile, bool is_strict, sm_error *err);

#endif
