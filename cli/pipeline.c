#include "cli/pipeline.h"

#include "analysis/findings/table.h"
#include "base/os/threads.h"
#include "cli/baseline.h"
#include "cli/commands/command.h"
#include "cli/loading.h"
#include "cli/messages.h"
#include "cli/output_files.h"

#include <sys/stat.h>
#include <unistd.h>

/* About 50 MB of time buckets. */
enum { BUCKET_BUDGET = 1 << 20 };

static bool is_stdout(const char *path)
{
    return sm_descriptor_named(path) == STDOUT_FILENO;
}

static sm_status refuse_ending(const char *path, sm_error *err)
{
    if (is_stdout(path))
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "-o %s needs --format, such as --format collapsed", path);
    sm_error_set(err, SM_USAGE, SM_IN_FILE(path),
                 "its ending names no format; give --format, or end it in one of");
    for (const sm_writer *const *writer = sm_writers; *writer; writer++) {
        for (const char *const *ending = (*writer)->endings; *ending; ending++)
            sm_error_append(err, " %s", *ending);
    }
    return SM_USAGE;
}

sm_status sm_pipeline_add_outputs(sm_pipeline *pipeline, const char *usual_format, sm_error *err)
{
    const sm_options *options = pipeline->options;
    const char *format = options->format ? options->format : usual_format;
    bool is_format_used = !options->format;
    for (size_t i = 0; i < options->outputs.count; i++) {
        const char *path = options->outputs.items[i];
        const sm_writer *writer = sm_writer_for_path(path);
        if (!writer && !format)
            return refuse_ending(path, err);
        writer = writer ? writer : sm_writer_named(format);
        is_format_used = is_format_used || strcmp(writer->name, format) == 0;
        if (writer->is_binary && is_stdout(path) && isatty(STDOUT_FILENO))
            return sm_fail(err, SM_USAGE, SM_NOWHERE,
                           "%s is binary; send it to a file or a pipe, not a terminal",
                           writer->name);
        for (size_t j = 0; j < i; j++) {
            if (strcmp(options->outputs.items[j], path) == 0)
                return sm_fail(err, SM_USAGE, SM_IN_FILE(path), "it is named twice as an output");
        }
        SM_PUSH(&pipeline->targets, (sm_target){.path = path, .writer = writer});
    }
    if (!is_format_used && options->outputs.count > 0)
        return sm_fail(err, SM_USAGE, SM_IN_FILE(options->outputs.items[0]),
                       "its ending names another format than --format %s", options->format);
    return SM_OK;
}

/* The first metric that the filters leave something of, or SM_NONE. With --metric, only that
 * counts. */
static sm_status find_filled_metric(const sm_job *job, uint32_t *found, sm_error *err)
{
    const sm_profile *profile = job->profile;
    bool *kept = SM_NEW(bool, profile->weights.count);
    bool *is_filled = SM_NEW(bool, profile->metrics.count);
    const sm_status status =
        sm_filter_apply(job->query.filter, profile, job->query.naming, kept, err);
    for (size_t i = 0; i < profile->weights.count; i++)
        is_filled[profile->weights.items[i].metric] |= kept[i];
    *found = is_filled[job->query.metric] ? job->query.metric : SM_NONE;
    sm_ids ids = sm_profile_ordered_metrics(profile);
    for (size_t i = 0; i < ids.count && *found == SM_NONE && !job->metric_is_named; i++) {
        if (is_filled[ids.items[i]] && sm_metric_is_sampled(&profile->metrics.items[ids.items[i]]))
            *found = ids.items[i];
    }
    SM_RELEASE(&ids);
    free(is_filled);
    free(kept);
    return status;
}

/* An output with nothing in it is seldom what was wanted. */
static void warn_if_empty(const sm_job *job, uint32_t filled_metric)
{
    if (filled_metric == job->query.metric)
        return;
    const sm_metric *metrics = job->profile->metrics.items, *metric = &metrics[job->query.metric];
    sm_buffer hint = {0};
    if (filled_metric != SM_NONE)
        sm_buffer_printf(&hint, "; try --metric %s", metrics[filled_metric].key);
    if (metric->value_bound != 0 || metric->outside != 0)
        sm_warn("the filters leave nothing of the %s profile%s", metric->key,
                sm_buffer_text(&hint));
    else if (!sm_metric_is_derived(metric) && metric->excluded == 0)
        sm_warn("the %s profile of the inputs is empty%s", metric->key, sm_buffer_text(&hint));
    sm_buffer_free(&hint);
}

static sm_status prepare_rules(sm_options *options, sm_error *err)
{
    for (sm_rule_kind kind = SM_RULE_MAX_REGRESSION; kind <= SM_RULE_MAX_INCREASE; kind++) {
        if (sm_rules_have(&options->rules, kind) && options->baselines.count == 0)
            return sm_fail(err, SM_USAGE, SM_NOWHERE, "--%s needs a --baseline to compare with",
                           sm_rule_name(kind));
    }
    options->load.profile.finds_stalls |= sm_rules_have(&options->rules, SM_RULE_NO_STALLS);
    options->load.profile.keeps_spans |= sm_rules_have(&options->rules, SM_RULE_MAX_INCREASE);
    return SM_OK;
}

sm_status sm_pipeline_load(sm_pipeline *pipeline, sm_error *err)
{
    sm_options *options = pipeline->options;
    if (options->arguments.count == 0)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "no INPUT is given: name a file, a folder, an archive or -");
    SM_TRY(prepare_rules(options, err));
    SM_TRY(sm_baseline_prepare(options, err));
    sm_files_guard_signals();
    options->load.profile.marks_idle = options->filter.idle == SM_IDLE_HIDE;
    for (size_t i = 0; i < pipeline->targets.count; i++) {
        options->load.profile.marks_idle |= pipeline->targets.items[i].writer->hides_idle;
        if (pipeline->targets.items[i].writer->needs_buckets)
            options->load.profile.bucket_budget = BUCKET_BUDGET;
        options->load.profile.orders_samples |= pipeline->targets.items[i].writer->needs_samples;
        options->load.profile.finds_stalls |= pipeline->targets.items[i].writer->needs_stalls;
        options->load.profile.lists_counters |=
            strcmp(pipeline->targets.items[i].writer->name, "csv") == 0 &&
            (!options->job.table || strcmp(options->job.table, "counters") == 0);
    }
    sm_set_jobs(options->jobs);
    SM_TRY(sm_load_finished(&options->arguments, &options->load, options->strict,
                            &pipeline->profile, err));
    SM_TRY(sm_baseline_load(options, &pipeline->baseline, err));

    sm_job *job = &pipeline->job;
    *job = options->job;
    job->profile = pipeline->profile;
    job->baseline.profile = pipeline->baseline;
    job->query.filter = &options->filter;
    job->query.naming.application = &options->application;
    job->query.metric = sm_profile_default_metric(job->profile);
    job->metric_is_named = options->metric != NULL;
    if (options->metric)
        SM_TRY(sm_profile_find_metric(job->profile, options->metric, &job->query.metric, err));
    if (job->profile->options.finds_stalls)
        SM_TRY(sm_findings_find(job->profile, &job->query, &job->findings, err));
    pipeline->filled_metric = SM_NONE;
    if (job->query.metric != SM_NONE)
        SM_TRY(find_filled_metric(job, &pipeline->filled_metric, err));
    warn_if_empty(job, pipeline->filled_metric);
    return SM_OK;
}

sm_status sm_pipeline_judge(sm_pipeline *pipeline, sm_error *err)
{
    sm_job *job = &pipeline->job;
    const sm_evidence evidence = {job->profile, &job->baseline, &job->query, job->metric_is_named};
    pipeline->check.is_strict = pipeline->options->strict;
    SM_TRY(sm_check_run(&pipeline->check, &pipeline->options->rules, &evidence, err));
    job->check = &pipeline->check;
    return SM_OK;
}

sm_status sm_protect_inputs(const sm_profile *profile, const char *path, sm_error *err)
{
    struct stat about;
    if (!profile || (is_stdout(path) ? fstat(STDOUT_FILENO, &about) : stat(path, &about)) != 0 ||
        !S_ISREG(about.st_mode))
        return SM_OK;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->format && source->device == about.st_dev && source->inode == about.st_ino)
            return sm_fail(err, SM_USAGE, SM_IN_FILE(path),
                           "writing it would overwrite the input %s", source->path);
    }
    return SM_OK;
}

/* Names stay as they are if a filter matches only those: all outputs must hold the same stacks. */
static sm_status make_plain(sm_query *query, const sm_profile *profile, sm_error *err)
{
    query->reverse = query->naming.folds_libraries = false;
    if (!query->naming.simple && !query->naming.signatures)
        return SM_OK;
    sm_naming plain = query->naming;
    plain.simple = plain.signatures = false;
    const size_t count = profile->weights.count;
    bool *kept = SM_NEW(bool, 2 * count);
    sm_status status = sm_filter_apply(query->filter, profile, query->naming, kept, err);
    if (status == SM_OK)
        status = sm_filter_apply(query->filter, profile, plain, kept + count, err);
    if (status == SM_OK && memcmp(kept, kept + count, count * sizeof *kept) == 0)
        query->naming = plain;
    free(kept);
    return status;
}

/* Not where states or spans were chosen, in which waiting counts. Nor beside a comparison or a
 * verdict, whose figures are those of the JSON. */
static bool may_hide_idle(const sm_job *job)
{
    const sm_filter *filter = job->query.filter;
    return filter->idle == SM_IDLE_UNSAID && filter->states.count == 0 &&
           job->profile->options.spans.count == 0 && !job->baseline.profile && !job->check;
}

static sm_status write_target(const sm_pipeline *pipeline, const sm_target *target, sm_error *err)
{
    const sm_job *job = &pipeline->job;
    sm_job own = *job;
    sm_filter without_idle;
    if (target->writer->hides_idle && job->query.filter && may_hide_idle(job)) {
        without_idle = *job->query.filter;
        without_idle.idle = SM_IDLE_HIDE_IF_OTHERS;
        own.query.filter = &without_idle;
    }
    if (target->avoids_empty && pipeline->filled_metric != SM_NONE)
        own.query.metric = pipeline->filled_metric;
    if (target->is_plain)
        SM_TRY(make_plain(&own.query, job->profile, err));
    sm_output out;
    SM_TRY(sm_file_open(target->path, &out, err));
    if (target->omits_baseline)
        own.baseline = (sm_baseline){0};
    const sm_status status = target->writer->write(&own, &out, err);
    if (status == SM_OK && target->writer->holds_weights)
        sm_baseline_note_weights(&own, target->path);
    sm_error later;
    const sm_status closed = sm_file_close(target->path, &out, status == SM_OK ? err : &later);
    return status != SM_OK ? status : closed;
}

sm_status sm_pipeline_write(sm_pipeline *pipeline, sm_error *err)
{
    for (size_t i = 0; i < pipeline->targets.count; i++) {
        SM_TRY(sm_protect_inputs(pipeline->profile, pipeline->targets.items[i].path, err));
        SM_TRY(sm_protect_inputs(pipeline->baseline, pipeline->targets.items[i].path, err));
    }
    sm_status status = SM_OK;
    for (size_t i = 0; i < pipeline->targets.count && status == SM_OK; i++)
        status = write_target(pipeline, &pipeline->targets.items[i], err);
    return sm_files_finish(status, err);
}

void sm_pipeline_free(sm_pipeline *pipeline)
{
    SM_RELEASE(&pipeline->targets);
    sm_check_free(&pipeline->check);
    sm_findings_free(&pipeline->job.findings);
    sm_profile_free(pipeline->profile);
    sm_profile_free(pipeline->baseline);
    pipeline->profile = pipeline->baseline = NULL;
}

/* A window counts from the first event of any kind, and spans may be of any kind too. */
static const char *only_metric_of(const sm_pipeline *pipeline)
{
    const sm_profile_options *reading = &pipeline->options->load.profile;
    bool shows_one = !sm_has_window(&reading->time) && reading->spans.count == 0;
    for (size_t i = 0; i < pipeline->targets.count; i++)
        shows_one &= pipeline->targets.items[i].writer->holds_weights;
    return shows_one ? pipeline->options->metric : NULL;
}

int sm_pipeline_run(sm_options *options, const char *usual_format)
{
    sm_pipeline pipeline = {.options = options};
    sm_error err;
    sm_status status = sm_pipeline_add_outputs(&pipeline, usual_format, &err);
    options->load.profile.only_metric = only_metric_of(&pipeline);
    if (status == SM_OK)
        status = sm_pipeline_load(&pipeline, &err);
    if (status == SM_OK)
        status = sm_pipeline_write(&pipeline, &err);
    sm_pipeline_free(&pipeline);
    return status == SM_OK ? SM_EXIT_DONE : sm_report_error(&err);
}
