#include "cli/commands/command.h"
#include "cli/pipeline.h"

static int run(sm_options *options)
{
    options->job.is_brief =
        !options->full && options->outputs.count == 0 && !options->format && options->job.top == 0;
    if (options->outputs.count == 0)
        SM_PUSH(&options->outputs, "-");
    return sm_pipeline_run(options, options->json ? "json" : options->job.table ? "csv" : "text");
}

const sm_command sm_command_summary = {
    .name = "summary",
    .arguments = "INPUT... [--json] [OPTION]...",
    .purpose = "Print the hottest methods, GC figures, counters and findings",
    .examples = "# Where did the time go?\n"
                "stackmill summary profile.hpl\n"
                "# The same for a script\n"
                "stackmill summary profile.hpl --json\n",
    .groups = SM_OPTIONS_SUMMARY | SM_OPTIONS_OUTPUT | SM_OPTIONS_READING,
    .run = run};
