#include "schema/report.h"
#include "cli/commands/command.h"
#include "cli/messages.h"
#include "cli/output_files.h"
#include "cli/pipeline.h"
#include "readers/report/folder.h"
#include "writers/report/report.h"

#include <errno.h>
#include <unistd.h>

/* The page comes first: it alone is needed to choose how the inputs are read. */
static const struct {
    const char *name;
    const sm_writer *writer; /* NULL if the name's ending gives it */
    bool needs_stacks;
} files[] = {
    {SM_REPORT_PAGE, &sm_writer_report_page, false},
    {SM_REPORT_STYLE, &sm_writer_report_style, false},
    {SM_REPORT_JSON, NULL, false},
    {SM_REPORT_MARKDOWN, NULL, false},
    {SM_REPORT_FLAME_GRAPH, NULL, true},
    {SM_REPORT_PPROF, NULL, true},
    {SM_REPORT_COLLAPSED, NULL, true},
};

static sm_status check_output(const sm_options *options, sm_error *err)
{
    if (options->outputs.count != 1)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "give one folder to write, such as -o report");
    const char *folder = options->outputs.items[0];
    if (strcmp(folder, "-") == 0 || sm_bytes_ends_nocase(sm_bytes_of(folder), ".html"))
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "report writes a folder; for one file, use 'stackmill convert INPUT... -o "
                       "report.html'");
    return SM_OK;
}

static void add_target(sm_pipeline *pipeline, const char *path, size_t file)
{
    const sm_writer *writer = files[file].writer ? files[file].writer : sm_writer_for_path(path);
    const sm_job *job = &pipeline->job;
    /* The stacks are those of this run alone, so that the folder can be the next one's baseline. */
    const bool is_alone =
        files[file].needs_stacks && (strcmp(files[file].name, SM_REPORT_FLAME_GRAPH) != 0 ||
                                     !sm_can_diff(job->profile, &job->baseline, job->query.metric));
    const bool is_read_again = strcmp(files[file].name, SM_REPORT_PPROF) == 0;
    SM_PUSH(&pipeline->targets, (sm_target){path, writer, is_alone, is_read_again});
}

static sm_status write_folder(sm_pipeline *pipeline, const char *const *paths, sm_error *err)
{
    const char *folder = pipeline->options->outputs.items[0];
    pipeline->options->load.output_folder = folder;
    add_target(pipeline, paths[0], 0);
    SM_TRY(sm_pipeline_load(pipeline, err));
    const bool has_stacks = pipeline->job.query.metric != SM_NONE;
    for (size_t i = 1; i < SM_COUNT_OF(files); i++) {
        if (has_stacks || !files[i].needs_stacks)
            add_target(pipeline, paths[i], i);
    }
    const bool was_report = sm_is_report_folder(folder);
    SM_TRY(sm_files_make_folder(folder, err));
    SM_TRY(sm_pipeline_write(pipeline, err));
    /* An earlier report's stacks would pass for this one's. */
    for (size_t i = 0; i < SM_COUNT_OF(files) && was_report && !has_stacks; i++) {
        if (files[i].needs_stacks && unlink(paths[i]) != 0 && errno != ENOENT)
            sm_warn("%s: it is from an earlier report, and cannot be removed: %s", paths[i],
                    strerror(errno));
    }
    return SM_OK;
}

static int run(sm_options *options)
{
    sm_error err;
    if (check_output(options, &err) != SM_OK)
        return sm_report_error(&err);
    const char *folder = options->outputs.items[0];
    const char *slash = sm_bytes_ends(sm_bytes_of(folder), "/") ? "" : "/";
    sm_arena arena = {0};
    const char *paths[SM_COUNT_OF(files)];
    for (size_t i = 0; i < SM_COUNT_OF(files); i++)
        paths[i] = sm_arena_printf(&arena, "%s%s%s", folder, slash, files[i].name);
    options->job.query.naming.no_folders = true;
    sm_pipeline pipeline = {.options = options};
    const sm_status status = write_folder(&pipeline, paths, &err);
    sm_pipeline_free(&pipeline);
    sm_arena_free(&arena);
    return status == SM_OK ? SM_EXIT_DONE : sm_report_error(&err);
}

const sm_command sm_command_report = {
    .name = "report",
    .arguments = "INPUT... -o DIR [OPTION]...",
    .purpose = "Write the folder that a build archives: a page, a flame graph, pprof and summaries",
    .examples = "# Samples, GC log and counters on one page: open report/index.html\n"
                "stackmill report run/ -o report/\n"
                "# A GC log alone, without its first minute\n"
                "stackmill report gc.log --from 1m --title 'Nightly load test' -o report/\n",
    .groups = SM_OPTIONS_REPORT | SM_OPTIONS_READING,
    .run = run};
