#include "cli/commands/command.h"
#include "cli/messages.h"
#include "cli/pipeline.h"

static int run(sm_options *options)
{
    if (options->outputs.count > 0)
        return sm_pipeline_run(options, NULL);
    sm_error err;
    sm_error_set(&err, SM_USAGE, SM_NOWHERE,
                 "no output is given: add -o OUT, such as -o flamegraph.svg");
    return sm_report_error(&err);
}

const sm_command sm_command_convert = {
    .name = "convert",
    .arguments = "INPUT... -o OUT [-o OUT]... [OPTION]...",
    .purpose = "Read the inputs once, and write each OUT",
    .examples = "# pprof and a flame graph from one reading\n"
                "stackmill convert profile.hpl -o profile.pb.gz -o flamegraph.svg\n"
                "# The callers of the hottest methods, by line\n"
                "stackmill convert profile.hpl --reverse --inverted --lines -o callers.svg\n"
                "# One thread's first minute, as collapsed stacks on standard output\n"
                "stackmill convert profile.hpl --thread '^main$' --to 1m --format collapsed -o -\n",
    .groups = SM_OPTIONS_OUTPUT | SM_OPTIONS_READING,
    .run = run};
