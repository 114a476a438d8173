#include "cli/builds.h"

#include "analysis/finish.h"
#include "analysis/runs/measure.h"
#include "cli/baseline.h"
#include "cli/loading.h"
#include "cli/messages.h"
#include "cli/pipeline.h"
#include "readers/loading/parts.h"
#include "readers/report/folder.h"
#include "schema/report.h"

#include <sys/stat.h>

typedef struct loader loader;

/* One path, which is read and measured on any core. */
typedef struct slot {
    const loader *loader;
    const char *path;
    sm_profile *profile;
    sm_history own;
} slot;

struct loader {
    const sm_options *options;
    const sm_texts *outputs;
    sm_load_options load;
    sm_query query;
    sm_history *history;
    slot *slots;
    size_t taken;
};

static sm_status load_path(slot *build, const char *path, sm_error *err)
{
    sm_load_options load = build->loader->load;
    if (sm_is_report_folder(build->path))
        load.reader = NULL;
    sm_profile_free(build->profile);
    SM_TRY(sm_load(&path, 1, &load, &build->profile, err));
    return sm_profile_finish(build->profile, err);
}

/* A report's runs.json is all that a trend needs of it, and is far smaller than its stacks. The
 * first build is read whole, for its history. */
static sm_status load_runs_file(slot *build, bool *is_enough, sm_error *err)
{
    *is_enough = false;
    if (build == build->loader->slots || !sm_has_report_mark(build->path, SM_REPORT_RUNS))
        return SM_OK;
    sm_buffer path = {0};
    sm_buffer_printf(&path, "%s/%s", build->path, SM_REPORT_RUNS);
    const sm_status status = load_path(build, sm_buffer_text(&path), err);
    sm_buffer_free(&path);
    *is_enough = status == SM_OK && !build->profile->sources.items[0].damage &&
                 !sm_query_misfits_reports(build->profile, &build->loader->query);
    return status;
}

static sm_status read_build(void *job, sm_profile *unused, sm_error *err)
{
    (void)unused;
    slot *build = job;
    bool is_enough;
    SM_TRY(load_runs_file(build, &is_enough, err));
    if (!is_enough)
        SM_TRY(load_path(build, build->path, err));
    sm_query query = build->loader->query;
    const char *metric = build->loader->options->metric;
    sm_error lacking;
    if (!metric || sm_profile_find_metric(build->profile, metric, &query.metric, &lacking) != SM_OK)
        query.metric = SM_NONE;
    return sm_measure_build(&build->own, build->profile, &query, SM_ALL_KINDS, err);
}

static void free_slot(slot *build)
{
    sm_profile_free(build->profile);
    build->profile = NULL;
    sm_history_free(&build->own);
}

static sm_status take_build(void *context, sm_profile *unused, sm_error *err)
{
    sm_profile_free(unused);
    loader *all = context;
    slot *build = &all->slots[all->taken++];
    SM_TRY(sm_review_sources(build->profile, all->options->strict, err));
    for (size_t i = 0; all->outputs && i < all->outputs->count; i++)
        SM_TRY(sm_protect_inputs(build->profile, all->outputs->items[i], err));
    if (build == all->slots) {
        const size_t misfits =
            sm_add_earlier_builds(all->history, build->profile, &all->query, SM_ALL_KINDS);
        if (misfits > 0)
            sm_warn(
                "%s: the stacks of %s are left out, as they were not written with these filters",
                build->path, sm_format_counted((int64_t)misfits, "earlier build").text);
    }
    const size_t count = all->history->builds.count;
    const int64_t number = count > 0 ? sm_add_clamped(SM_LAST(&all->history->builds).number, 1) : 0;
    sm_build *added = sm_history_join(
        all->history, &(sm_build_part){&build->own, &build->own.builds.items[0], SM_ALL_KINDS}, 1);
    added->number = count > 0 ? number : added->number;
    free_slot(build);
    return SM_OK;
}

/* Patterns serve one thread at a time, and a thread that waits for a pipe cannot be stopped. */
static bool is_movable(const loader *all, const char *path)
{
    struct stat about;
    return !sm_filter_is_set(all->query.filter) && strcmp(path, "-") != 0 &&
           stat(path, &about) == 0 && (S_ISDIR(about.st_mode) || S_ISREG(about.st_mode));
}

sm_status sm_load_builds(sm_history *history, const sm_texts *paths, const sm_options *options,
                         const sm_texts *outputs, sm_error *err)
{
    loader all = {options,
                  outputs,
                  sm_earlier_load_options(options),
                  options->job.query,
                  history,
                  SM_NEW(slot, paths->count),
                  0};
    all.query.filter = &options->filter;
    all.load.profile.keeps_runs = all.load.profile.keeps_spans = true;
    sm_parts *parts = sm_parts_open(&(sm_profile_options){0}, take_build, &all);
    bool goes_on = true;
    for (size_t i = 0; i < paths->count && goes_on; i++) {
        all.slots[i] = (slot){.loader = &all, .path = paths->items[i]};
        goes_on = sm_parts_add(parts, read_build, &all.slots[i], is_movable(&all, paths->items[i]));
    }
    const sm_status status = sm_parts_close(parts, err);
    for (size_t i = 0; i < paths->count; i++)
        free_slot(&all.slots[i]);
    free(all.slots);
    return status;
}
