#include "cli/options.h"

#include "cli/values.h"

#define AT(field) offsetof(sm_options, field)

const sm_group_title sm_group_titles[] = {
    {SM_OPTIONS_OUTPUT, "Output"},
    {SM_OPTIONS_SUMMARY, "Output"},
    {SM_OPTIONS_REPORT, "Output"},
    {SM_OPTIONS_COMPARING, "Comparing"},
    {SM_OPTIONS_TABLES, "Tables"},
    {SM_OPTIONS_INPUT, "Input"},
    {SM_OPTIONS_NAMING, "Stacks"},
    {SM_OPTIONS_FILTER, "Filters"},
    {SM_OPTIONS_PICTURE, "Flame graph"},
    {SM_OPTIONS_GENERAL, "General"},
    {0, NULL},
};

/* clang-format off */
const sm_option sm_option_table[] = {
    {"output", 'o', "OUT", SM_OPTIONS_OUTPUT,
     "Write OUT, in the format that its ending names; - is standard output. Repeatable",
     sm_add_text, AT(outputs)},
    {"format", 0, "FORMAT", SM_OPTIONS_OUTPUT,
     "The format of an OUT that has no known ending", sm_set_format, AT(format)},
    {"output", 'o', "DIR", SM_OPTIONS_REPORT,
     "The folder to write. Files in it that are not a report's are left alone",
     sm_add_text, AT(outputs)},
    {"json", 0, NULL, SM_OPTIONS_SUMMARY, "Print JSON", sm_set_flag, AT(json)},

    {"baseline", 0, "INPUT", SM_OPTIONS_COMPARING,
     "Compare with an earlier run: any input, or a folder that report wrote. Repeatable",
     sm_add_text, AT(baselines)},
    {"compare", 0, "BASIS", SM_OPTIONS_COMPARING,
     "What to compare: share, absolute or per-second. By default shares, but pprof and collapsed "
     "output keep the measured weights", sm_set_basis, AT(job.baseline.basis)},

    {"table", 0, "NAME", SM_OPTIONS_TABLES,
     "The table that CSV holds: methods, gc or counters", sm_set_table, AT(job.table)},
    {"top", 0, "N", SM_OPTIONS_TABLES,
     "Rows in each ranked table, or 'all'", sm_set_rows, AT(job.top)},

    {"input-format", 0, "FORMAT", SM_OPTIONS_INPUT,
     "Read every input as this, whatever it looks like", sm_set_reader, AT(load.reader)},
    {"interval", 0, "D", SM_OPTIONS_INPUT,
     "The sampling period of inputs that do not record it, such as 10ms",
     sm_set_positive_duration, AT(load.profile.interval)},
    {"offset", 0, "FILE=TIME", SM_OPTIONS_INPUT,
     "When that input's clock started: an ISO 8601 time, or a duration after the first event of "
     "the others. Repeatable", sm_add_offset, AT(load.profile.time)},
    {"stall-after", 0, "D", SM_OPTIONS_INPUT,
     "How long a thread must stay in one stack to be a stall; 10s by default",
     sm_set_positive_duration, AT(load.profile.stall_after)},
    {"strict", 0, NULL, SM_OPTIONS_INPUT,
     "Damage in an input is an error", sm_set_flag, AT(load.strict)},
    {"limit", 0, "NAME=N", SM_OPTIONS_INPUT,
     "Change a limit on inputs; an error that hits one names it. Repeatable", sm_set_limit, 0},

    {"metric", 0, "NAME", SM_OPTIONS_NAMING,
     "Which weight to show; by default the first of cpu, wall, samples, alloc, lock and gc_pause",
     sm_set_text, AT(metric)},
    {"threads", 't', NULL, SM_OPTIONS_NAMING,
     "Root each stack at its thread", sm_set_flag, AT(job.query.threads)},
    {"lines", 0, NULL, SM_OPTIONS_NAMING,
     "Add line numbers", sm_set_flag, AT(job.query.naming.lines)},
    {"signatures", 0, NULL, SM_OPTIONS_NAMING,
     "Add parameter types", sm_set_flag, AT(job.query.naming.signatures)},
    {"simple", 0, NULL, SM_OPTIONS_NAMING,
     "Drop packages", sm_set_flag, AT(job.query.naming.simple)},
    {"norm", 0, NULL, SM_OPTIONS_NAMING,
     "Strip run-specific parts of lambda, proxy, accessor and hidden-class names",
     sm_set_flag, AT(job.query.naming.normalised)},
    {"reverse", 0, NULL, SM_OPTIONS_NAMING,
     "Merge stacks from the leaves", sm_set_flag, AT(job.query.reverse)},

    {"include", 'I', "REGEX", SM_OPTIONS_FILTER,
     "Keep only stacks with a matching frame. Repeatable: any may match",
     sm_add_pattern, AT(filter.include)},
    {"exclude", 'X', "REGEX", SM_OPTIONS_FILTER,
     "Drop stacks with a matching frame. Repeatable", sm_add_pattern, AT(filter.exclude)},
    {"thread", 0, "REGEX", SM_OPTIONS_FILTER,
     "Keep only matching threads. Repeatable", sm_add_pattern, AT(filter.threads)},
    {"state", 0, "STATE", SM_OPTIONS_FILTER,
     "Keep only threads in this state, such as runnable or blocked. Repeatable, or a comma list",
     sm_add_states, AT(filter.states)},
    {"from", 0, "TIME", SM_OPTIONS_FILTER,
     "Keep events from this time on: 1m30s after the first event, or an ISO 8601 time",
     sm_set_bound, AT(load.profile.time.from)},
    {"to", 0, "TIME", SM_OPTIONS_FILTER,
     "Keep events before this time", sm_set_bound, AT(load.profile.time.to)},

    {"title", 0, "TEXT", SM_OPTIONS_PICTURE, "The title", sm_set_text, AT(job.picture.title)},
    {"width", 0, "PIXELS", SM_OPTIONS_PICTURE,
     "The width; 1200 by default", sm_set_width, AT(job.picture.width)},
    {"minwidth", 0, "PIXELS", SM_OPTIONS_PICTURE,
     "Leave out narrower boxes: pixels, or a percentage with %", sm_set_min_width, AT(job.picture)},
    {"inverted", 0, NULL, SM_OPTIONS_PICTURE,
     "Draw downward", sm_set_flag, AT(job.picture.inverted)},

    {"quiet", 'q', NULL, SM_OPTIONS_GENERAL, "No progress or warnings", sm_set_flag, AT(quiet)},
    {"help", 'h', NULL, SM_OPTIONS_GENERAL, "Show this help", sm_set_flag, AT(help)},
    {0},
};
/* clang-format on */
