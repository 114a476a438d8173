/* What changed since the baseline: the methods of each metric, then GC figures and counters. */
#include "analysis/runs/settings.h"
#include "writers/comparison/comparison.h"

/* Rows of a table when --top is not given. */
enum { ROWS_IN_JSON = 100, ROWS_OF_FIRST_METRIC = 8, ROWS_OF_OTHERS = 4 };

typedef void (*changes_user)(const sm_job *job, const sm_changes *changes, void *target);

static sm_status build_changes(sm_changes *changes, const sm_job *job, uint32_t metric,
                               sm_error *err)
{
    sm_query query = job->query;
    query.metric = metric;
    const size_t usual = metric == job->query.metric ? ROWS_OF_FIRST_METRIC : ROWS_OF_OTHERS;
    return sm_changes_build(changes, job->profile, &job->baseline, &query, sm_job_rows(job, usual),
                            err);
}

/* Only the job's own metric is compared with stacks of unknown meaning. */
static bool is_compared(const sm_job *job, uint32_t id)
{
    const sm_metric *metric = &job->profile->metrics.items[id];
    const uint32_t other = sm_baseline_metric(job->baseline.profile, metric);
    if (job->metric_is_named)
        return id == job->query.metric;
    return sm_metric_is_sampled(metric) && other != SM_NONE &&
           (id == job->query.metric ||
            strcmp(job->baseline.profile->metrics.items[other].name, metric->name) == 0);
}

/* Adds a sentence on that total, or for NULL on the worst of its kind, if it is worse beyond noise.
 * Where runs differ in length, only benchmarks' totals say anything. */
static bool add_worse_total(sm_buffer *out, const sm_job *job, const sm_history *totals,
                            sm_subject_kind kind, const char *name)
{
    if (job->baseline.basis == SM_BASIS_PER_SECOND && kind != SM_SUBJECT_BENCHMARK)
        return false;
    sm_buffer text = {0};
    const bool is_worse = sm_add_total_sentence(&text, totals, kind, name) > 0;
    if (is_worse)
        sm_buffer_printf(out, "%s%s", out->size > 0 ? " " : "", sm_buffer_text(&text));
    sm_buffer_free(&text);
    return is_worse;
}

/* Of the GC figures, the time paused speaks for those that go with it. */
static bool add_worst_total(sm_buffer *out, const sm_job *job, const sm_history *totals,
                            sm_subject_kind kind)
{
    return (kind == SM_SUBJECT_GC && add_worse_total(out, job, totals, kind, "gc_pause")) ||
           add_worse_total(out, job, totals, kind, NULL);
}

static bool got_worse(const sm_job *job, const sm_history *totals, const sm_changes *changes)
{
    sm_buffer unused = {0};
    const bool is_worse =
        add_worse_total(&unused, job, totals, SM_SUBJECT_METRIC, changes->diff.after.metric->key) ||
        sm_add_method_sentence(&unused, changes);
    sm_buffer_free(&unused);
    return is_worse;
}

/* Those that got worse beyond noise come first. */
static sm_status use_metrics(const sm_job *job, const sm_history *totals, changes_user use,
                             void *target, sm_error *err)
{
    sm_ids metrics = sm_profile_ordered_metrics(job->profile);
    sm_changes *later = SM_NEW(sm_changes, metrics.count + 1);
    size_t count = 0;
    sm_status status = SM_OK;
    for (size_t i = 0; i < metrics.count && status == SM_OK; i++) {
        if (!is_compared(job, metrics.items[i]))
            continue;
        sm_changes *changes = &later[count++];
        status = build_changes(changes, job, metrics.items[i], err);
        if (status == SM_OK && got_worse(job, totals, changes)) {
            use(job, changes, target);
            sm_changes_free(&later[--count]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (status == SM_OK)
            use(job, &later[i], target);
        sm_changes_free(&later[i]);
    }
    free(later);
    SM_RELEASE(&metrics);
    return status;
}

static void add_json_metric(const sm_job *job, const sm_changes *changes, void *metrics)
{
    sm_add_json_changes(changes, sm_job_rows(job, ROWS_IN_JSON),
                        sm_json_set(metrics, changes->diff.after.metric->key, json_object()));
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    json_t *comparison = sm_json_set(root, "comparison", json_object());
    sm_json_set(comparison, "basis", sm_json_text(sm_basis_name(job->baseline.basis)));
    sm_add_json_inputs(job->baseline.profile, comparison);
    json_t *metrics = sm_json_set(comparison, "metrics", json_object());
    sm_history totals = {0};
    sm_status status = sm_totals_of(&totals, job->profile, job->baseline.profile, &job->query, err);
    if (status == SM_OK)
        status = use_metrics(job, &totals, add_json_metric, metrics, err);
    if (json_object_size(metrics) == 0)
        json_object_del(comparison, "metrics");
    sm_add_json_headlines(job, comparison);
    if (status == SM_OK)
        sm_add_json_totals(&totals, comparison);
    sm_history_free(&totals);
    return status;
}

typedef struct description {
    sm_document *document;
    sm_history totals;
    size_t findings;
} description;

static void describe_metric(const sm_job *job, const sm_changes *changes, void *target)
{
    description *d = target;
    /* Most recordings have a `lock` and a `live` with nothing in them. */
    const sm_diff *diff = &changes->diff;
    const bool is_empty = diff->before.total == 0 && diff->after.total == 0;
    if (!is_empty || diff->after.metric == &job->profile->metrics.items[job->query.metric])
        sm_describe_changes(job, changes, &d->totals, d->document);
}

/* A short summary keeps only a section's start, so all totals that got worse are said there. A lone
 * metric needs no such lead, as its own part comes first; nor do benchmarks without metrics. */
static void describe_worse_totals(const sm_job *job, const sm_history *totals,
                                  sm_document *document)
{
    sm_buffer text = {0};
    size_t metrics = 0;
    for (size_t i = 0; i < job->profile->metrics.count; i++) {
        if (is_compared(job, (uint32_t)i))
            metrics += add_worse_total(&text, job, totals, SM_SUBJECT_METRIC,
                                       job->profile->metrics.items[i].key);
    }
    bool is_needed = metrics > 1;
    for (sm_subject_kind kind = SM_SUBJECT_BENCHMARK; kind < SM_SUBJECT_KIND_COUNT; kind++) {
        if (add_worst_total(&text, job, totals, kind))
            is_needed |= kind != SM_SUBJECT_BENCHMARK || job->query.metric != SM_NONE;
    }
    if (is_needed)
        sm_document_paragraph(document, "%s", sm_buffer_text(&text));
    sm_buffer_free(&text);
}

static void describe_settings(const sm_history *totals, sm_document *document)
{
    sm_buffer changes = {0};
    sm_add_setting_changes(&changes, sm_totals_before(totals), sm_totals_after(totals));
    if (changes.size > 0)
        sm_document_paragraph(document, "The sides differ in %s.", sm_buffer_text(&changes));
    sm_buffer_free(&changes);
}

static void describe_baseline(const sm_profile *baseline, sm_document *document)
{
    enum { NAMED = 5 };
    sm_buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < baseline->sources.count; i++) {
        const sm_source *source = &baseline->sources.items[i];
        if (sm_source_is_new_file(baseline, i) && count++ < NAMED)
            sm_buffer_printf(&names, "%s%s", count > 1 ? ", " : "", source->name);
    }
    if (count > NAMED)
        sm_buffer_printf(&names, " and %zu more", count - NAMED);
    for (size_t i = 0; i < baseline->sources.count; i++) {
        const sm_source *source = &baseline->sources.items[i];
        if (source->damage) {
            sm_buffer_printf(&names, ". %s is damaged: %s", source->name, source->damage);
            break;
        }
    }
    sm_document_paragraph(document, "The baseline is %s.", sm_buffer_text(&names));
    sm_buffer_free(&names);
}

static sm_status describe_all(const sm_job *job, description *d, sm_error *err)
{
    sm_document *document = d->document;
    const uint32_t metric = job->query.metric;
    sm_document_heading(document, "comparison", "Changes since the baseline");
    describe_worse_totals(job, &d->totals, document);
    describe_settings(&d->totals, document);
    SM_TRY(use_metrics(job, &d->totals, describe_metric, d, err));
    if (metric != SM_NONE && sm_metric_is_sampled(&job->profile->metrics.items[metric]) &&
        !is_compared(job, metric))
        sm_document_paragraph(document,
                              "The baseline has no %s profile, so its methods are not compared.",
                              job->profile->metrics.items[metric].key);
    sm_describe_totals(job, &d->totals, document);
    sm_describe_headlines(job, document);
    describe_baseline(job->baseline.profile, document);
    return SM_OK;
}

static sm_status describe_with(sm_status (*fill)(const sm_job *, description *, sm_error *),
                               const sm_job *job, description *d, sm_error *err)
{
    sm_status status =
        sm_totals_of(&d->totals, job->profile, job->baseline.profile, &job->query, err);
    if (status == SM_OK)
        status = fill(job, d, err);
    sm_history_free(&d->totals);
    return status;
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    return describe_with(describe_all, job, &(description){.document = document}, err);
}

/* It empties `text`. */
static void add_finding(description *d, bool is_worse, sm_buffer *text)
{
    if (is_worse)
        sm_document_finding(d->document, &(sm_finding){.id = "regression",
                                                       .severity = SM_SEVERITY_WARNING,
                                                       .message = sm_buffer_text(text),
                                                       .section = "comparison"});
    d->findings += is_worse;
    sm_buffer_free(text);
}

static void find_growth(const sm_job *job, const sm_changes *changes, void *target)
{
    (void)job;
    sm_buffer text = {0};
    add_finding(target, sm_add_method_sentence(&text, changes), &text);
}

static sm_status find_worse(const sm_job *job, description *d, sm_error *err)
{
    sm_buffer text = {0};
    for (sm_subject_kind kind = SM_SUBJECT_METRIC; kind < SM_SUBJECT_KIND_COUNT; kind++)
        add_finding(d, add_worst_total(&text, job, &d->totals, kind), &text);
    return use_metrics(job, &d->totals, find_growth, d, err);
}

sm_status sm_describe_what_got_worse(const sm_job *job, sm_document *document, size_t *count,
                                     sm_error *err)
{
    description d = {.document = document};
    sm_buffer text = {0};
    for (size_t i = 0; job->check && i < job->check->outcomes.count; i++) {
        const sm_outcome *outcome = &job->check->outcomes.items[i];
        if (!sm_check_fails(job->check, outcome->verdict))
            continue;
        text.size = 0;
        sm_buffer_printf(&text, "The rule %s fails the build: %s.", outcome->rule->text,
                         outcome->reason ? "it is inconclusive" : outcome->measured_text);
        sm_document_finding(document, &(sm_finding){.id = "check",
                                                    .severity = SM_SEVERITY_CRITICAL,
                                                    .message = sm_buffer_text(&text),
                                                    .section = "check"});
        d.findings++;
    }
    sm_buffer_free(&text);
    sm_status status = SM_OK;
    if (d.findings == 0 && job->baseline.profile)
        status = describe_with(find_worse, job, &d, err);
    *count = d.findings;
    return status;
}

static sm_status write_table(const sm_job *job, sm_csv *csv, sm_error *err)
{
    sm_changes changes;
    const sm_status status = build_changes(&changes, job, job->query.metric, err);
    if (status == SM_OK)
        sm_write_changes_table(&changes, sm_job_rows(job, SIZE_MAX), csv);
    sm_changes_free(&changes);
    return status;
}

static bool is_present(const sm_job *job)
{
    return job->baseline.profile != NULL;
}

const sm_section sm_section_comparison = {.is_present = is_present,
                                          .add_json = add_json,
                                          .describe = describe,
                                          .table = "changes",
                                          .write_table = write_table};
