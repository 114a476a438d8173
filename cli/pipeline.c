#include "cli/pipeline.h"

#include "analysis/findings/table.h"
#include "base/os/threads.h"
#include "cli/baseline.h"
#include "cli/commands/command.h"
#include "cli/loading.h"
#include "cli/messages.h"
#include "cli/output_files.h"

/* About 50 MB of time buckets. */
enum { BUCKET_BUDGET = 1 << 20 };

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

/* Has the readers keep what the targets need. */
static void prepare_reading(const sm_pipeline *pipeline)
{
    sm_profile_options *reading = &pipeline->options->load.profile;
    const char *table = pipeline->options->job.table;
    reading->marks_idle = pipeline->options->filter.idle == SM_IDLE_HIDE;
    for (size_t i = 0; i < pipeline->targets.count; i++) {
        const sm_writer *writer = pipeline->targets.items[i].writer;
        reading->marks_idle |= writer->hides_idle;
        if (writer->needs_buckets)
            reading->bucket_budget = BUCKET_BUDGET;
        reading->orders_samples |= writer->needs_samples;
        reading->finds_stalls |= writer->needs_stalls;
        reading->lists_counters |=
            strcmp(writer->name, "csv") == 0 && (!table || strcmp(table, "counters") == 0);
    }
}

static sm_status start_job(sm_pipeline *pipeline, sm_error *err)
{
    sm_options *options = pipeline->options;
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

sm_status sm_pipeline_load(sm_pipeline *pipeline, sm_error *err)
{
    sm_options *options = pipeline->options;
    if (options->arguments.count == 0)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "no INPUT is given: name a file, a folder, an archive or -");
    SM_TRY(prepare_rules(options, err));
    SM_TRY(sm_baseline_prepare(options, err));
    sm_files_guard_signals();
    prepare_reading(pipeline);
    sm_set_jobs(options->jobs);
    SM_TRY(sm_load_finished(&options->arguments, &options->load, options->strict,
                            &pipeline->profile, err));
    SM_TRY(sm_baseline_load(options, &pipeline->baseline, err));
    return start_job(pipeline, err);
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
