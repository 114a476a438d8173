/* The agent's library tries each counter in this process, as it would in a JVM. Those that only a
 * JVM has are tried by recording one. */
#include "base/text/utf8.h"
#include "cli/commands/command.h"
#include "cli/messages.h"
#include "cli/output_files.h"
#include "jvm/attach/answers.h"
#include "jvm/trial.h"

#define ROW "%-28s %-6s %-42s %s%s\n"

typedef struct survey {
    sm_library library;
    bool has_tried_jvm;
    sm_jvm_trial trial;
} survey;

static sm_status try_in_jvm(survey *s, const char *name, const char **problem, sm_error *err)
{
    if (!s->has_tried_jvm)
        SM_TRY(sm_jvm_trial_run(&s->trial, &s->library, err));
    s->has_tried_jvm = true;
    *problem = s->trial.problem;
    if (!*problem && !sm_table_has_counter(sm_buffer_bytes(&s->trial.table), name))
        *problem = "the default java did not give it, as with -XX:-UsePerfData";
    return SM_OK;
}

static sm_status write_row(survey *s, sm_output *out, const char *name, sm_error *err)
{
    sm_agent_counter counter;
    const char *problem = s->library.services->try_counter(name, &counter);
    if (counter.needs_jvm)
        SM_TRY(try_in_jvm(s, counter.name, &problem, err));
    sm_buffer shown = {0};
    sm_utf8_add_printable(&shown, sm_bytes_of(counter.name));
    sm_buffer_add_text(&shown, counter.is_default ? " *" : "");
    sm_output_printf(out, ROW, sm_buffer_text(&shown), counter.unit, counter.description,
                     problem ? "no: " : "supported",
                     problem             ? problem
                     : counter.user_only ? ", outside the kernel only"
                                         : "");
    sm_buffer_free(&shown);
    return SM_OK;
}

static sm_status write_rows(survey *s, sm_output *out, const sm_texts *names, sm_error *err)
{
    sm_output_printf(out, ROW, "NAME", "UNIT", "DESCRIPTION", "ON THIS MACHINE", "");
    for (size_t i = 0; i < names->count; i++)
        SM_TRY(write_row(s, out, names->items[i], err));
    if (names->count > 0)
        return SM_OK;
    sm_agent_counter counter;
    for (size_t i = 0; s->library.services->describe_counter(i, &counter); i++)
        SM_TRY(write_row(s, out, counter.name, err));
    sm_output_text(out, "\n* is recorded by default. Any event that papi_avail or "
                        "papi_native_avail lists can be named as PAPI:name.\n");
    return SM_OK;
}

static sm_status print_table(survey *s, const sm_texts *names, sm_error *err)
{
    sm_output out;
    sm_files_guard_signals();
    SM_TRY(sm_library_load(&s->library, err));
    SM_TRY(sm_file_open("-", &out, err));
    if (write_rows(s, &out, names, err) == SM_OK)
        return sm_file_close("-", &out, err);
    sm_buffer_free(&out.pending);
    return err->status;
}

static int run(sm_options *options)
{
    survey s = {0};
    sm_error err;
    const sm_status status = print_table(&s, &options->arguments, &err);
    sm_buffer_free(&s.trial.table);
    return status == SM_OK ? SM_EXIT_DONE : sm_report_error(&err);
}

const sm_command sm_command_counters = {
    .name = "counters",
    .arguments = "[NAME]...",
    .purpose = "List the counters that can be recorded, and try each on this machine",
    .examples = "# What can --counters take here?\n"
                "stackmill counters\n"
                "# Try one of PAPI's events\n"
                "stackmill counters PAPI:PAPI_L2_TCM\n",
    .groups = SM_OPTIONS_GENERAL,
    .run = run};
