/* The steps that the reading commands share: choose the outputs, load the inputs, write. */
#ifndef SM_CLI_PIPELINE_H
#define SM_CLI_PIPELINE_H

#include "cli/options/options.h"

typedef struct sm_target {
    const char *path; /* borrowed; "-" is standard output */
    const sm_writer *writer;
    bool omits_baseline; /* it shows the inputs alone, even with --baseline */
    bool is_plain;       /* it is read again, so names keep their packages and stacks their order */
    bool avoids_empty;   /* it shows the pipeline's `filled_metric`, if there is one */
} sm_target;

/* Set `options`, and zero the rest. */
typedef struct sm_pipeline {
    sm_options *options;
    SM_ARRAY(sm_target) targets;
    sm_profile *profile;
    sm_profile *baseline;   /* NULL without --baseline */
    uint32_t filled_metric; /* the job's, or if that is empty the first that is not; or SM_NONE */
    sm_check check;
    sm_job job;
} sm_pipeline;

/* Adds a target for each -o. `usual_format` stands in for --format, and may be NULL. */
sm_status sm_pipeline_add_outputs(sm_pipeline *pipeline, const char *usual_format, sm_error *err);
/* Loads the inputs as the targets need them, prints their warnings, and sets up the job. */
sm_status sm_pipeline_load(sm_pipeline *pipeline, sm_error *err);
/* Fills `check` with the verdicts of the options' rules, and has the outputs show them. */
sm_status sm_pipeline_judge(sm_pipeline *pipeline, sm_error *err);
/* Fails if writing `path` would overwrite an input of the profile, which may be NULL. */
sm_status sm_protect_inputs(const sm_profile *profile, const char *path, sm_error *err);
/* Writes every target, or none. */
sm_status sm_pipeline_write(sm_pipeline *pipeline, sm_error *err);
void sm_pipeline_free(sm_pipeline *pipeline);

/* All of the above, for a command that does nothing else. Returns the exit status. */
int sm_pipeline_run(sm_options *options, const char *usual_format);

#endif
