/* Loading the runs that --baseline names. */
#ifndef SM_CLI_BASELINE_H
#define SM_CLI_BASELINE_H

#include "cli/options/options.h"

/* Checks the options that concern a baseline, and has the inputs read as runs if there is one. */
sm_status sm_baseline_prepare(sm_options *options, sm_error *err);
/* How to read earlier runs, to which dates and offsets do not apply. */
sm_load_options sm_earlier_load_options(const sm_options *options);
/* Sets `*baseline`, which the caller frees, or leaves it alone without --baseline. */
sm_status sm_baseline_load(const sm_options *options, sm_profile **baseline, sm_error *err);
/* Says what a pprof or collapsed file compares, where that is not also the shares. */
void sm_baseline_note_weights(const sm_job *job, const char *path);

#endif
