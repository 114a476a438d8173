#include "writers/trend/trend.h"
#include "base/os/threads.h"
#include "cli/build_labels.h"
#include "cli/builds.h"
#include "cli/commands/command.h"
#include "cli/messages.h"
#include "cli/output_files.h"
#include "cli/pipeline.h"
#include "readers/report/folder.h"

static sm_status choose_writers(sm_pipeline *pipeline, sm_error *err)
{
    static const sm_writer *const writers[] = {&sm_writer_trend_text,     &sm_writer_trend_json,
                                               &sm_writer_trend_markdown, &sm_writer_trend_csv,
                                               &sm_writer_trend_html,     NULL};
    SM_TRY(sm_pipeline_add_outputs(pipeline, pipeline->options->json ? "json" : "text", err));
    for (size_t i = 0; i < pipeline->targets.count; i++) {
        sm_target *target = &pipeline->targets.items[i];
        const sm_writer *const *writer = writers;
        while (*writer && strcmp((*writer)->name, target->writer->name) != 0)
            writer++;
        if (!*writer)
            return sm_fail(err, SM_USAGE, SM_IN_FILE(target->path),
                           "a trend is written as text, json, md, csv or html, not as %s",
                           target->writer->name);
        target->writer = *writer;
    }
    return SM_OK;
}

static sm_status follow(sm_pipeline *pipeline, sm_history *history, sm_trend *trend, sm_error *err)
{
    sm_options *options = pipeline->options;
    if (options->arguments.count == 0)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "no BUILD is given: name reports or other inputs, oldest first");
    if (options->job.table)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "a trend has one table, so it takes no --table");
    const sm_time_options *time = &options->load.profile.time;
    if (time->from.kind == SM_BOUND_WALL || time->to.kind == SM_BOUND_WALL ||
        time->offsets.count > 0)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "builds ran at different times, so a trend takes no date and no --offset; "
                       "give --from and --to as durations");
    SM_TRY(choose_writers(pipeline, err));
    sm_files_guard_signals();
    sm_set_jobs(options->jobs);
    SM_TRY(sm_load_builds(history, &options->arguments, options, &options->outputs, err));
    if (sm_has_window(time) && sm_is_report_folder(SM_LAST(&options->arguments)))
        sm_warn("a report cannot be cut again: give --from and --to when writing it");
    sm_label_by_paths(history, &options->arguments);
    sm_label_by_numbers(history);
    SM_TRY(sm_trend_find(trend, history, options->metric, err));
    pipeline->job = options->job;
    pipeline->job.trend = trend;
    /* The outputs name the filters, some of which are a profile's options. */
    pipeline->job.query.filter = &options->filter;
    pipeline->job.profile = pipeline->profile = sm_profile_new(&options->load.profile);
    return sm_pipeline_write(pipeline, err);
}

static bool has_stdout(const sm_texts *outputs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        if (sm_names_stdout(outputs->items[i]))
            return true;
    }
    return false;
}

static int run(sm_options *options)
{
    if (options->outputs.count == 0 || (options->json && !has_stdout(&options->outputs)))
        SM_PUSH(&options->outputs, "-");
    sm_pipeline pipeline = {.options = options};
    sm_history history = {0};
    sm_trend trend = {0};
    sm_error err;
    const sm_status status = follow(&pipeline, &history, &trend, &err);
    sm_pipeline_free(&pipeline);
    sm_trend_free(&trend);
    sm_history_free(&history);
    return status == SM_OK ? SM_EXIT_DONE : sm_report_error(&err);
}

const sm_command sm_command_trend = {
    .name = "trend",
    .arguments = "BUILD... [-o OUT]... [--json] [OPTION]...",
    .purpose = "Find the build, and the method, where performance changed",
    .examples = "# Archived reports, oldest first\n"
                "stackmill trend reports/b{1..40}\n"
                "# The history that one report carries, as a page with charts\n"
                "stackmill trend report/ -o trend.html\n",
    .groups = SM_OPTIONS_SUMMARY | SM_OPTIONS_OUTPUT | (SM_OPTIONS_READING & ~SM_OPTIONS_COMPARING),
    .run = run};
