/* The spans that the program named: how many there were of each name, and how long they took. */
#include "analysis/spans/groups.h"
#include "writers/summary/summary.h"

enum { ROWS = 10 };

static const struct {
    int percent;
    const char *key;
} percentiles[] = {{50, "p50_ms"}, {90, "p90_ms"}, {99, "p99_ms"}, {100, "max_ms"}};

static bool is_present(const sm_job *job)
{
    const sm_spans *spans = &job->profile->spans;
    for (size_t i = 0; i < spans->list.count; i++) {
        if (spans->list.items[i].kind == SM_SPAN_USER)
            return true;
    }
    return false;
}

static sm_status group(const sm_job *job, sm_span_groups *groups, sm_error *err)
{
    return sm_group_spans(job->profile, SM_SPAN_USER, job->query.filter, job->query.naming, groups,
                          err);
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    sm_span_groups groups;
    const sm_status status = group(job, &groups, err);
    json_t *all = sm_json_set(root, "spans", json_object());
    for (size_t i = 0; i < groups.count; i++) {
        const sm_span_group *of = &groups.items[i];
        json_t *entry =
            sm_json_set(all, sm_stacks_text(&job->profile->stacks, of->name).data, json_object());
        sm_json_set(entry, "count", sm_json_int((int64_t)of->spans.count));
        sm_json_set(entry, "total_ms", sm_json_scaled(of->total, SM_MILLISECOND));
        for (size_t j = 0; j < SM_COUNT_OF(percentiles); j++)
            sm_json_set(entry, percentiles[j].key,
                        sm_json_scaled(sm_span_percentile(job->profile, of, percentiles[j].percent),
                                       SM_MILLISECOND));
    }
    sm_span_groups_free(&groups);
    return status;
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    static const sm_table_column columns[] = {
        {"Span", SM_COLUMN_CODE},  {"Count", SM_COLUMN_NUMBER}, {"Total", SM_COLUMN_NUMBER},
        {"p50", SM_COLUMN_NUMBER}, {"p90", SM_COLUMN_NUMBER},   {"p99", SM_COLUMN_NUMBER},
        {"Max", SM_COLUMN_NUMBER}};
    sm_span_groups groups;
    const sm_status status = group(job, &groups, err);
    if (groups.count > 0) {
        sm_document_heading(document, "spans", "Spans");
        sm_document_table(document, columns, SM_COUNT_OF(columns));
    }
    for (size_t i = 0; i < groups.count && i < sm_job_rows(job, ROWS); i++) {
        const sm_span_group *of = &groups.items[i];
        sm_document_cell_bytes(document, sm_stacks_text(&job->profile->stacks, of->name));
        sm_document_cell(document, sm_format_count((int64_t)of->spans.count).text);
        sm_document_cell(document, sm_format_duration(of->total).text);
        for (size_t j = 0; j < SM_COUNT_OF(percentiles); j++)
            sm_document_cell(
                document,
                sm_format_duration(sm_span_percentile(job->profile, of, percentiles[j].percent))
                    .text);
    }
    sm_span_groups_free(&groups);
    return status;
}

const sm_section sm_section_spans = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
