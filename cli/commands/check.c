#include "cli/commands/command.h"
#include "cli/messages.h"
#include "cli/output_files.h"
#include "cli/pipeline.h"
#include "writers/filters.h"
#include "writers/verdicts.h"

#include <unistd.h>

/* The lines give way to an output that is sent to standard output. */
static sm_status print_verdicts(sm_pipeline *pipeline, sm_error *err)
{
    sm_output out = {.fd = STDOUT_FILENO};
    for (size_t i = 0; i < pipeline->targets.count; i++) {
        if (sm_names_stdout(pipeline->targets.items[i].path))
            out.fd = STDERR_FILENO;
    }
    sm_buffer filters = {0};
    if (sm_add_filters(&filters, &pipeline->job))
        sm_note("filters: %s", sm_buffer_text(&filters));
    sm_buffer_free(&filters);
    SM_TRY(sm_writer_verdicts.write(&pipeline->job, &out, err));
    const int failure = sm_output_finish(&out);
    return failure == 0 ? SM_OK
                        : sm_fail(err, SM_SYSTEM, SM_NOWHERE, "cannot print the verdicts: %s",
                                  strerror(failure));
}

static sm_status judge(sm_pipeline *pipeline, sm_error *err)
{
    if (pipeline->options->rules.list.count == 0)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "no rule is given: add one, such as --max-pause 200ms, or --rules FILE");
    SM_TRY(sm_pipeline_add_outputs(pipeline, NULL, err));
    SM_TRY(sm_pipeline_load(pipeline, err));
    SM_TRY(sm_pipeline_judge(pipeline, err));
    SM_TRY(print_verdicts(pipeline, err)); /* first, so that no file changes if they cannot be */
    return sm_pipeline_write(pipeline, err);
}

static int run(sm_options *options)
{
    if (options->format && options->outputs.count == 0)
        SM_PUSH(&options->outputs, "-");
    options->job.query.naming.no_folders = true; /* a build archives what this writes */
    sm_pipeline pipeline = {.options = options};
    sm_error err;
    const sm_status status = judge(&pipeline, &err);
    const bool has_failed = sm_check_fails(&pipeline.check, pipeline.check.verdict);
    sm_pipeline_free(&pipeline);
    if (status != SM_OK)
        return sm_report_error(&err);
    return has_failed ? SM_EXIT_CHECK_FAILED : SM_EXIT_DONE;
}

const sm_command sm_command_check = {
    .name = "check",
    .arguments = "INPUT... RULE... [-o OUT]... [OPTION]...",
    .purpose = "Pass or fail a build",
    .examples = "# Fail on a long pause, and tell the CI server why\n"
                "stackmill check gc.log --max-pause 200ms -o stackmill.xml\n"
                "# Fail if a method grew: each INPUT and each --baseline is one run\n"
                "stackmill check new/* --baseline=old/{1,2,3,4,5} --max-regression 3%\n"
                "# Fail if it allocates more than the builds in the last report's history did\n"
                "stackmill check run/ --baseline last-report/ --max-increase alloc=2%\n"
                "# Rules that are kept with the code, and a page with the verdicts on top\n"
                "stackmill check run/ --rules stackmill.rules -o check.html\n",
    .groups = SM_OPTIONS_RULES | SM_OPTIONS_OUTPUT | SM_OPTIONS_READING,
    .run = run};
