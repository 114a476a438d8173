#include "cli/baseline.h"

#include "cli/loading.h"
#include "cli/messages.h"

#include <sys/stat.h>

static size_t count_stdin(const sm_texts *paths)
{
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++)
        count += strcmp(paths->items[i], "-") == 0;
    return count;
}

sm_status sm_baseline_prepare(sm_options *options, sm_error *err)
{
    if (options->baselines.count == 0) {
        if (options->job.baseline.basis == SM_BASIS_USUAL)
            return SM_OK;
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "--compare needs a --baseline to compare with");
    }
    if (count_stdin(&options->arguments) + count_stdin(&options->baselines) > 1)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "- is named twice, but standard input can be read only once");
    /* A shell's pattern after --baseline puts all old runs but one among the new. */
    if (options->doubtful_input)
        sm_warn("%s is read as an INPUT, because --baseline takes one path; give each baseline its "
                "own, as in --baseline=old/{1,2,3}",
                options->doubtful_input);
    options->load.profile.keeps_runs = true;
    return SM_OK;
}

static bool has_folder(const sm_texts *paths)
{
    struct stat about;
    for (size_t i = 0; i < paths->count; i++) {
        if (stat(paths->items[i], &about) == 0 && S_ISDIR(about.st_mode))
            return true;
    }
    return false;
}

sm_load_options sm_earlier_load_options(const sm_options *options)
{
    sm_load_options load = options->load;
    load.profile.is_baseline = true;
    load.profile.bucket_budget = 0;
    load.profile.keeps_spans |= load.profile.finds_stalls; /* to compare them */
    load.profile.finds_stalls = false;
    load.output_folder = NULL;
    sm_time_options *time = &load.profile.time;
    time->offsets.count = 0;
    if (time->from.kind == SM_BOUND_WALL || time->to.kind == SM_BOUND_WALL) {
        sm_warn("a date in --from or --to applies to the inputs only; all of the baseline is kept");
        time->from = time->to = (sm_bound){0};
    }
    return load;
}

sm_status sm_baseline_load(const sm_options *options, sm_profile **baseline, sm_error *err)
{
    if (options->baselines.count == 0)
        return SM_OK;
    sm_load_options load = sm_earlier_load_options(options);
    /* A report holds its own formats, whatever it was made from. */
    if (has_folder(&options->baselines))
        load.reader = NULL;
    return sm_load_finished(&options->baselines, &load, options->strict, baseline, err);
}

void sm_baseline_note_weights(const sm_job *job, const char *path)
{
    if (job->baseline.basis != SM_BASIS_USUAL ||
        !sm_can_diff(job->profile, &job->baseline, job->query.metric))
        return;
    const sm_profile *baseline = job->baseline.profile;
    const sm_metric *after = &job->profile->metrics.items[job->query.metric];
    const sm_metric *before = &baseline->metrics.items[sm_baseline_metric(baseline, after)];
    if (before->value_bound != after->value_bound)
        sm_note("%s compares absolute weights, %s before and %s after; --compare share scales them",
                strcmp(path, "-") == 0 ? "the output" : path,
                sm_metric_format(before, before->value_bound).text,
                sm_metric_format(after, after->value_bound).text);
}
