/* The spans that the program named: how many there were of each name, how long they took, and why
 * the slow ones were slow. */
#include "analysis/spans/tail.h"
#include "writers/summary/summary.h"

enum { ROWS = 10, TAILS_SHOWN = 3 };

static const struct {
    const char *key, *title;
} parts[SM_PART_COUNT] = {
    {"cpu", "CPU"}, {"gc_pause", "GC pause"}, {"lock", "Lock"}, {"io", "I/O"}, {"rest", "Rest"}};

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

static json_t *json_ms(int64_t nanos)
{
    return sm_json_scaled(nanos, SM_MILLISECOND);
}

static json_t *json_split(const sm_split *split)
{
    json_t *object = json_object();
    sm_json_set(object, "ms", json_ms(split->duration));
    for (sm_part part = 0; part < SM_PART_COUNT; part++)
        sm_json_set(object, sm_format("%s_ms", parts[part].key).text, json_ms(split->parts[part]));
    return object;
}

static void add_tail(json_t *entry, const sm_profile *profile, const sm_tail *tail)
{
    sm_json_set(entry, "median", json_split(&tail->typical));
    if (tail->slow_count > 0)
        sm_json_set(sm_json_set(entry, "slow", json_split(&tail->slow)), "count",
                    sm_json_int((int64_t)tail->slow_count));
    json_t *slowest = sm_json_set(entry, "slowest", json_array());
    sm_buffer thread = {0};
    for (size_t i = 0; i < SM_SLOWEST_LISTED && tail->slowest[i].span; i++) {
        json_t *one = sm_json_push(slowest, json_split(&tail->slowest[i].split));
        thread.size = 0;
        sm_add_span_thread(&thread, profile, tail->slowest[i].span);
        sm_json_set(one, "thread", sm_json_bytes(sm_buffer_bytes(&thread)));
        sm_json_set(one, "start_ms", json_ms(sm_span_place(profile, tail->slowest[i].span, NULL)));
    }
    sm_buffer_free(&thread);
    json_t *differences = sm_json_set(entry, "differences", json_array());
    for (size_t i = 0; i < tail->differences.count; i++) {
        const sm_difference *difference = &tail->differences.items[i];
        json_t *one = sm_json_push(differences, json_object());
        sm_json_set(one, "method", sm_json_text(difference->method));
        sm_json_set(one, "part", sm_json_text(parts[difference->part].key));
        sm_json_set(one, "slow_ms", json_ms(difference->slow));
        sm_json_set(one, "median_ms", json_ms(difference->typical));
    }
}

static void add_groups(const sm_job *job, const sm_tails *tails, void *root)
{
    json_t *all = sm_json_set(root, "spans", json_object());
    for (size_t i = 0; i < tails->groups.count; i++) {
        const sm_span_group *of = &tails->groups.items[i];
        json_t *entry =
            sm_json_set(all, sm_stacks_text(&job->profile->stacks, of->name).data, json_object());
        sm_json_set(entry, "count", sm_json_int((int64_t)of->spans.count));
        sm_json_set(entry, "total_ms", json_ms(of->total));
        for (size_t j = 0; j < SM_COUNT_OF(percentiles); j++)
            sm_json_set(entry, percentiles[j].key,
                        json_ms(sm_span_percentile(job->profile, of, percentiles[j].percent)));
        if (i < tails->list.count)
            add_tail(entry, job->profile, &tails->list.items[i]);
    }
}

static void describe_split(sm_document *document, const sm_split *split, const char *which)
{
    sm_document_cell(document, sm_format_duration(split->duration).text);
    for (sm_part part = 0; part < SM_PART_COUNT; part++)
        sm_document_cell(document, sm_format_duration(split->parts[part]).text);
    sm_document_cell(document, which);
}

static void describe_splits(const sm_profile *profile, const sm_tail *tail, sm_document *document)
{
    sm_table_column columns[SM_PART_COUNT + 2] = {{"Time", SM_COLUMN_NUMBER}};
    for (sm_part part = 0; part < SM_PART_COUNT; part++)
        columns[1 + part] = (sm_table_column){parts[part].title, SM_COLUMN_NUMBER};
    columns[SM_PART_COUNT + 1] = (sm_table_column){"Of", SM_COLUMN_TEXT};
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    describe_split(document, &tail->typical, "Those around the median");
    if (tail->slow_count > 1)
        describe_split(document, &tail->slow,
                       sm_format("The slowest %zu, on average", tail->slow_count).text);
    sm_buffer which = {0};
    for (size_t i = 0; i < SM_SLOWEST_LISTED && tail->slowest[i].span; i++) {
        which.size = 0;
        sm_buffer_printf(
            &which, "The one at %s, in ",
            sm_format_duration(sm_span_place(profile, tail->slowest[i].span, NULL)).text);
        sm_add_span_thread(&which, profile, tail->slowest[i].span);
        describe_split(document, &tail->slowest[i].split, sm_buffer_text(&which));
    }
    sm_buffer_free(&which);
}

static void describe_differences(const sm_tail *tail, sm_document *document)
{
    static const sm_table_column columns[] = {{"Slow", SM_COLUMN_NUMBER},
                                              {"Median", SM_COLUMN_NUMBER},
                                              {"Part", SM_COLUMN_TEXT},
                                              {"Where they differ", SM_COLUMN_CODE}};
    if (tail->differences.count > 0)
        sm_document_table(document, columns, SM_COUNT_OF(columns));
    for (size_t i = 0; i < tail->differences.count; i++) {
        const sm_difference *difference = &tail->differences.items[i];
        sm_document_cell(document, sm_format_duration(difference->slow).text);
        sm_document_cell(document, sm_format_duration(difference->typical).text);
        sm_document_cell(document, parts[difference->part].title);
        sm_document_cell(document, difference->place);
    }
}

static void describe_groups(const sm_job *job, const sm_tails *tails, void *document)
{
    static const sm_table_column columns[] = {
        {"Span", SM_COLUMN_CODE},  {"Count", SM_COLUMN_NUMBER}, {"Total", SM_COLUMN_NUMBER},
        {"p50", SM_COLUMN_NUMBER}, {"p90", SM_COLUMN_NUMBER},   {"p99", SM_COLUMN_NUMBER},
        {"Max", SM_COLUMN_NUMBER}};
    const sm_profile *profile = job->profile;
    if (tails->groups.count > 0) {
        sm_document_heading(document, "spans", "Spans");
        sm_document_table(document, columns, SM_COUNT_OF(columns));
    }
    for (size_t i = 0; i < tails->groups.count && i < sm_job_rows(job, ROWS); i++) {
        const sm_span_group *of = &tails->groups.items[i];
        sm_document_cell_bytes(document, sm_stacks_text(&profile->stacks, of->name));
        sm_document_cell(document, sm_format_count((int64_t)of->spans.count).text);
        sm_document_cell(document, sm_format_duration(of->total).text);
        for (size_t j = 0; j < SM_COUNT_OF(percentiles); j++)
            sm_document_cell(
                document,
                sm_format_duration(sm_span_percentile(profile, of, percentiles[j].percent)).text);
    }
    for (size_t i = 0, shown = 0; i < tails->list.count && shown < sm_job_rows(job, TAILS_SHOWN);
         i++) {
        if (tails->list.items[i].slow_count == 0)
            continue;
        shown++;
        sm_document_subheading(document, "slow-spans", "The slow ones of %s",
                               sm_stacks_text(&profile->stacks, tails->groups.items[i].name).data);
        describe_splits(profile, &tails->list.items[i], document);
        describe_differences(&tails->list.items[i], document);
    }
}

static sm_status with_tails(const sm_job *job,
                            void (*use)(const sm_job *, const sm_tails *, void *), void *target,
                            sm_error *err)
{
    sm_survey survey;
    sm_status status = sm_survey_open(&survey, job->profile, &job->query, NULL, err);
    if (status == SM_OK) {
        sm_tails tails = sm_tails_find(&survey);
        status = survey.status;
        use(job, &tails, target);
        sm_tails_free(&tails);
    }
    sm_survey_close(&survey);
    return status;
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    return with_tails(job, add_groups, root, err);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    return with_tails(job, describe_groups, document, err);
}

const sm_section sm_section_spans = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
