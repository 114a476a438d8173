#include "schema/report.h"
#include "analysis/runs/measure.h"
#include "cli/build_labels.h"
#include "cli/builds.h"
#include "cli/commands/command.h"
#include "cli/messages.h"
#include "cli/output_files.h"
#include "cli/pipeline.h"
#include "readers/report/folder.h"
#include "writers/report/report.h"
#include "writers/trend/history.h"
#include "writers/trend/trend.h"

#include <errno.h>
#include <unistd.h>

enum { USUAL_BUILDS = 30 };
/* Each run takes memory of its own, and so many INPUTs are rather the parts of one. */
enum { MOST_RUNS = 100 };

typedef enum need { ALWAYS, STACKS, HISTORY } need;

/* The page comes first: it alone is needed to choose how the inputs are read. */
static const struct {
    const char *name;
    const sm_writer *writer; /* NULL if the name's ending gives it */
    need need;
} files[] = {
    {SM_REPORT_PAGE, &sm_writer_report_page, ALWAYS},
    {SM_REPORT_STYLE, &sm_writer_report_style, ALWAYS},
    {SM_REPORT_JSON, NULL, ALWAYS},
    {SM_REPORT_MARKDOWN, NULL, ALWAYS},
    {SM_REPORT_FLAME_GRAPH, NULL, STACKS},
    {SM_REPORT_PPROF, NULL, STACKS},
    {SM_REPORT_COLLAPSED, NULL, STACKS},
    {SM_REPORT_RUNS, &sm_writer_report_runs, ALWAYS},
    {SM_REPORT_HISTORY, &sm_writer_report_history, HISTORY},
    {SM_REPORT_TREND, &sm_writer_report_trend, HISTORY},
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
    if (options->job.label && !options->job.label[0])
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "--label is empty");
    return SM_OK;
}

static void add_target(sm_pipeline *pipeline, const char *path, size_t file)
{
    const sm_job *job = &pipeline->job;
    sm_target target = {.path = path, .writer = files[file].writer};
    if (!target.writer)
        target.writer = sm_writer_for_path(path);
    if (strcmp(files[file].name, SM_REPORT_FLAME_GRAPH) == 0) {
        /* As on the page: the difference if there is one, and else a metric that has stacks. */
        target.omits_baseline = !sm_can_diff(job->profile, &job->baseline, job->query.metric);
        target.avoids_empty = target.omits_baseline;
    } else {
        /* The stacks are of this run alone, so that the folder can be the next one's baseline. */
        target.omits_baseline = files[file].need == STACKS;
        target.is_plain = strcmp(files[file].name, SM_REPORT_PPROF) == 0;
    }
    SM_PUSH(&pipeline->targets, target);
}

/* The builds of --history that there is room for, and then this one. */
static sm_status gather_builds(const sm_pipeline *pipeline, sm_history *history, sm_error *err)
{
    const sm_options *options = pipeline->options;
    sm_history earlier = {0};
    sm_status status = SM_OK;
    if (options->histories.count > 0)
        status = sm_load_builds(&earlier, &options->histories, options, NULL, err);
    /* One report's path is the same in every build, and names nothing. */
    if (status == SM_OK && options->histories.count > 1)
        sm_label_by_paths(&earlier, &options->histories);
    const size_t room = (options->keep > 0 ? options->keep : USUAL_BUILDS) - 1;
    const size_t count = earlier.builds.count;
    for (size_t i = count > room ? count - room : 0; i < count; i++)
        sm_history_join(history, &(sm_build_part){&earlier, &earlier.builds.items[i], SM_ALL_KINDS},
                        1);
    if (status == SM_OK)
        status =
            sm_measure_build(history, pipeline->profile, &pipeline->job.query, SM_ALL_KINDS, err);
    if (status == SM_OK) {
        sm_build *own = &SM_LAST(&history->builds);
        own->number = count > 0 ? sm_add_clamped(SM_LAST(&earlier.builds).number, 1) : 1;
        own->label = sm_history_text(history, options->job.label);
    }
    sm_history_free(&earlier);
    return status;
}

static bool is_written(const sm_job *job, size_t file)
{
    if (files[file].need == STACKS)
        return job->query.metric != SM_NONE;
    return files[file].need == ALWAYS || job->trend;
}

static sm_status write_files(sm_pipeline *pipeline, const char *const *paths, sm_error *err)
{
    const char *folder = pipeline->options->outputs.items[0];
    for (size_t i = 1; i < SM_COUNT_OF(files); i++) {
        if (is_written(&pipeline->job, i))
            add_target(pipeline, paths[i], i);
    }
    const bool had[] = {[STACKS] = sm_is_report_folder(folder),
                        [HISTORY] = sm_has_report_mark(folder, SM_REPORT_HISTORY)};
    SM_TRY(sm_files_make_folder(folder, err));
    SM_TRY(sm_pipeline_write(pipeline, err));
    if (had[HISTORY] && !pipeline->job.trend)
        sm_warn("%s: the earlier report's history ends here; --history carries it forward", folder);
    /* An earlier report's stacks or history would pass for this one's. */
    for (size_t i = 0; i < SM_COUNT_OF(files); i++) {
        if (!is_written(&pipeline->job, i) && had[files[i].need] && unlink(paths[i]) != 0 &&
            errno != ENOENT)
            sm_warn("%s: it is from an earlier report, and cannot be removed: %s", paths[i],
                    strerror(errno));
    }
    return SM_OK;
}

static sm_status write_folder(sm_pipeline *pipeline, const char *const *paths, sm_history *history,
                              sm_trend *trend, sm_error *err)
{
    sm_options *options = pipeline->options;
    options->load.output_folder = options->outputs.items[0];
    options->load.profile.splits_runs = options->arguments.count <= MOST_RUNS;
    add_target(pipeline, paths[0], 0);
    SM_TRY(sm_pipeline_load(pipeline, err));
    /* The report of a build that cannot be judged is still worth archiving. */
    sm_error cause;
    if (options->rules.list.count > 0 && sm_pipeline_judge(pipeline, &cause) != SM_OK)
        sm_warn("the report has no verdicts: %s", cause.message);
    SM_TRY(gather_builds(pipeline, history, err));
    pipeline->job.history = history;
    if (options->histories.count > 0) {
        sm_label_by_numbers(history);
        SM_TRY(sm_trend_find(trend, history, NULL, err));
        pipeline->job.trend = trend;
    }
    return write_files(pipeline, paths, err);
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
    sm_history history = {0};
    sm_trend trend = {0};
    const sm_status status = write_folder(&pipeline, paths, &history, &trend, &err);
    sm_trend_free(&trend);
    sm_history_free(&history);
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
                "# In a pipeline: name the build, and carry the last one's history forward\n"
                "stackmill report run/ --label b18 --history last/ --baseline last/ -o report/\n"
                "# With the verdicts on top. Only `check` fails the build\n"
                "stackmill report run/ --rules stackmill.rules -o report/\n"
                "# A GC log alone, without its first minute\n"
                "stackmill report gc.log --from 1m --title 'Nightly load test' -o report/\n",
    .groups = SM_OPTIONS_REPORT | SM_OPTIONS_RULES | SM_OPTIONS_READING,
    .run = run};
