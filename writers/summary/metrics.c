/* The sampled metrics: totals, hottest methods, failed walks and threads. */
#include "model/names/failed_walks.h"
#include "model/view/digest.h"
#include "writers/summary/summary.h"

/* Rows of a ranked table when --top is not given. */
enum { ROWS_IN_JSON = 100, ROWS_OF_FIRST_METRIC = 20, ROWS_OF_OTHERS = 10, SHARE_ROWS = 8 };

typedef void (*digest_user)(const sm_job *job, const sm_digest *digest, void *target);

/* The names of a table of shares. */
typedef struct share_table {
    const char *id, *title, *column;
} share_table;

static const share_table label_tables[] = {{"classes", "Classes", "Class"},
                                           {"fields", "Fields that hold them", "Field"},
                                           {"targets", "Peers and files", "Peer or file"},
                                           {"messages", "Messages", "Message"}};

static const sm_shares *shares_by_label(const sm_digest *digest, size_t table)
{
    const sm_shares *all[] = {&digest->classes, &digest->fields, &digest->targets,
                              &digest->messages};
    return all[table];
}

static size_t rows_to_show(const sm_job *job, size_t usual, size_t available)
{
    const size_t wanted = sm_job_rows(job, usual);
    return wanted < available ? wanted : available;
}

static bool is_own(const sm_job *job, const sm_metric *metric)
{
    return metric == &job->profile->metrics.items[job->query.metric];
}

static int64_t left_out(const sm_view *view)
{
    return sm_add_clamped(view->filtered, view->metric->outside);
}

static const sm_symbol *symbol_of(const sm_digest *digest, const sm_method *method)
{
    return &digest->view.symbols.items[method->symbol];
}

static const char *meaning_of(const sm_symbol *failure)
{
    const char *meaning = sm_walk_meaning(failure->text);
    return meaning ? meaning : "The recorder could not walk a Java thread's stack";
}

static sm_status use_digest(const sm_job *job, uint32_t metric, digest_user use, void *target,
                            sm_error *err)
{
    sm_digest digest;
    const sm_status status = sm_digest_build(&digest, job->profile, &job->query, metric, err);
    if (status == SM_OK)
        use(job, &digest, target);
    sm_digest_free(&digest);
    return status;
}

/* Trees made from GC events and counters have sections of their own, which say more. */
static sm_status use_digests(const sm_job *job, bool with_derived, digest_user use, void *target,
                             sm_error *err)
{
    if (job->metric_is_named)
        return use_digest(job, job->query.metric, use, target, err);
    sm_ids metrics = sm_profile_ordered_metrics(job->profile);
    sm_status status = SM_OK;
    for (size_t i = 0; i < metrics.count && status == SM_OK; i++) {
        const sm_metric *metric = &job->profile->metrics.items[metrics.items[i]];
        const bool only_repeats = metric->value_bound == 0 && metric->excluded != 0 && i > 0;
        if (with_derived || !(sm_metric_is_derived(metric) || only_repeats))
            status = use_digest(job, metrics.items[i], use, target, err);
    }
    SM_RELEASE(&metrics);
    return status;
}

static void add_json_shares(const sm_job *job, const sm_metric *metric, const sm_shares *shares,
                            json_t *list)
{
    for (size_t i = 0; i < rows_to_show(job, ROWS_IN_JSON, shares->count); i++) {
        json_t *row = sm_json_push(list, json_object());
        sm_json_set(row, "name", sm_json_bytes(shares->items[i].name));
        sm_json_set(row, "total", sm_json_weight(metric, shares->items[i].total));
    }
}

static void add_json_lists(const sm_job *job, const sm_digest *digest, json_t *entry)
{
    const sm_metric *metric = digest->view.metric;
    json_t *failures = sm_json_set(entry, "failed_walks", json_array());
    json_t *threads = sm_json_set(entry, "threads", json_array());
    json_t *top = sm_json_set(entry, "top", json_array());
    const size_t rows = rows_to_show(job, ROWS_IN_JSON, digest->methods.count);
    for (size_t i = 0; i < digest->methods.count; i++) {
        const sm_method *method = &digest->methods.items[i];
        const sm_symbol *symbol = symbol_of(digest, method);
        if (i < rows) {
            json_t *row = sm_json_push(top, json_object());
            sm_json_set(row, "name", sm_json_bytes(symbol->text));
            sm_json_set(row, "self", sm_json_weight(metric, method->self));
            sm_json_set(row, "total", sm_json_weight(metric, method->total));
        }
        if (symbol->category == SM_CATEGORY_FAILED) {
            json_t *row = sm_json_push(failures, json_object());
            sm_json_set(row, "name", sm_json_bytes(symbol->text));
            sm_json_set(row, "total", sm_json_weight(metric, method->total));
            sm_json_set(row, "meaning", sm_json_text(meaning_of(symbol)));
        }
    }
    add_json_shares(job, metric, &digest->threads, threads);
    for (size_t i = 0; i < SM_COUNT_OF(label_tables); i++) {
        const sm_shares *shares = shares_by_label(digest, i);
        if (shares->count > 0)
            add_json_shares(job, metric, shares,
                            sm_json_set(entry, label_tables[i].id, json_array()));
    }
}

static void add_json_metric(const sm_job *job, const sm_digest *digest, void *metrics)
{
    const sm_view *view = &digest->view;
    const sm_metric *metric = view->metric;
    json_t *entry = sm_json_set(metrics, metric->key, json_object());
    sm_json_set(entry, "unit", sm_json_text(metric->unit));
    sm_json_set(entry, "total", sm_json_weight(metric, view->total));
    sm_json_set(entry, "events", sm_json_int(view->events));
    sm_json_set(entry, "unattributed", sm_json_weight(metric, view->unattributed));
    sm_json_set(entry, "filtered", sm_json_weight(metric, left_out(view)));
    sm_json_set(entry, "excluded", sm_json_weight(metric, metric->excluded));
    sm_json_set(entry, "dropped", sm_json_int(metric->dropped));
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) == 0) {
        sm_json_set(entry, "period_ns", sm_json_int(metric->period));
        sm_json_set(entry, "time_ns", sm_json_int(view->nanos));
    }
    add_json_lists(job, digest, entry);
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    return use_digests(job, true, add_json_metric, sm_json_set(root, "metrics", json_object()),
                       err);
}

static void add_weight_cells(sm_document *document, const sm_view *view, int64_t weight)
{
    sm_document_cell(document, sm_metric_format_cell(view->metric, weight).text);
    sm_document_cell(document, sm_format_percent(sm_percent(weight, view->total)).text);
}

static void describe_totals(const sm_view *view, sm_document *document)
{
    const sm_metric *metric = view->metric;
    const bool counts_samples = strcmp(metric->unit, SM_UNIT_SAMPLES) == 0;
    sm_short note = {""};
    if (counts_samples && view->events != SM_UNKNOWN && metric->events_bound != metric->value_bound)
        note =
            sm_format("%s taken, weighed by their intervals", sm_format_count(view->events).text);
    if (!counts_samples && view->events != SM_UNKNOWN)
        note = sm_format_counted(view->events, "event");
    sm_document_figure(document, "Total", sm_metric_format(metric, view->total).text, note.text);
    if (counts_samples && view->nanos != SM_UNKNOWN) {
        note = metric->period == SM_UNKNOWN
                   ? sm_format("the interval varies")
                   : sm_format("a sample every %s", sm_format_duration(metric->period).text);
        sm_document_figure(document, "Time", sm_format_duration(view->nanos).text, note.text);
    }
    if (view->unattributed != 0)
        sm_document_figure(document, "Failed walks",
                           sm_format_percent(sm_percent(view->unattributed, view->total)).text,
                           sm_metric_format(metric, view->unattributed).text);
    if (view->idle != 0)
        sm_document_figure(document, "Idle threads", sm_metric_format(metric, view->idle).text,
                           "not in the total; --idle show adds them");
    if (left_out(view) != view->idle)
        sm_document_figure(document, "Filtered out",
                           sm_metric_format(metric, left_out(view) - view->idle).text,
                           "not in the total");
    if (view->naming.folds_libraries)
        sm_document_figure(document, "Folded", "JDK and libraries", "into their callers");
    if (metric->excluded != 0)
        sm_document_figure(document, "Excluded", sm_metric_format(metric, metric->excluded).text,
                           "not in the total; Inputs says why");
    if (metric->dropped != 0)
        sm_document_figure(document, "Dropped", sm_format_counted(metric->dropped, "sample").text,
                           "lost by the recorder, and not in the total");
}

static void describe_methods(const sm_job *job, const sm_digest *digest, sm_document *document)
{
    static const sm_table_column columns[] = {{"Self", SM_COLUMN_NUMBER},
                                              {"Self %", SM_COLUMN_NUMBER},
                                              {"Total", SM_COLUMN_NUMBER},
                                              {"Total %", SM_COLUMN_NUMBER},
                                              {"Method", SM_COLUMN_CODE}};
    const size_t usual = is_own(job, digest->view.metric) ? ROWS_OF_FIRST_METRIC : ROWS_OF_OTHERS;
    const size_t rows = rows_to_show(job, usual, digest->methods.count);
    if (rows == 0)
        return;
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    for (const sm_method *method = digest->methods.items; method < digest->methods.items + rows;
         method++) {
        add_weight_cells(document, &digest->view, method->self);
        add_weight_cells(document, &digest->view, method->total);
        sm_document_cell_bytes(document, symbol_of(digest, method)->text);
    }
}

static void describe_failures(const sm_digest *digest, sm_document *document)
{
    static const sm_table_column columns[] = {{"Total", SM_COLUMN_NUMBER},
                                              {"Share", SM_COLUMN_NUMBER},
                                              {"Frame", SM_COLUMN_CODE},
                                              {"Meaning", SM_COLUMN_TEXT}};
    if (digest->view.unattributed == 0)
        return;
    sm_document_subheading(document, "failed-walks", "Failed stack walks");
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    for (size_t i = 0; i < digest->methods.count; i++) {
        const sm_symbol *symbol = symbol_of(digest, &digest->methods.items[i]);
        if (symbol->category == SM_CATEGORY_FAILED) {
            add_weight_cells(document, &digest->view, digest->methods.items[i].total);
            sm_document_cell_bytes(document, symbol->text);
            sm_document_cell(document, meaning_of(symbol));
        }
    }
}

static void describe_shares(const sm_job *job, const sm_view *view, const sm_shares *shares,
                            share_table table, sm_document *document)
{
    const sm_table_column columns[] = {
        {"Total", SM_COLUMN_NUMBER}, {"Share", SM_COLUMN_NUMBER}, {table.column, SM_COLUMN_CODE}};
    const size_t rows = rows_to_show(job, SHARE_ROWS, shares->count);
    if (rows < shares->count)
        sm_document_subheading(document, table.id, "%s: the heaviest %zu of %s", table.title, rows,
                               sm_format_count((int64_t)shares->count).text);
    else
        sm_document_subheading(document, table.id, "%s", table.title);
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    for (size_t i = 0; i < rows; i++) {
        add_weight_cells(document, view, shares->items[i].total);
        sm_document_cell_bytes(document, shares->items[i].name);
    }
}

static void describe_metric(const sm_job *job, const sm_digest *digest, void *document)
{
    sm_document_heading(document, "methods", "Profile: %s", digest->view.metric->key);
    describe_totals(&digest->view, document);
    describe_methods(job, digest, document);
    describe_failures(digest, document);
    for (size_t i = 0; i < SM_COUNT_OF(label_tables); i++) {
        const sm_shares *shares = shares_by_label(digest, i);
        if (shares->count > 0)
            describe_shares(job, &digest->view, shares, label_tables[i], document);
    }
    if (is_own(job, digest->view.metric) && digest->threads.count > 1)
        describe_shares(job, &digest->view, &digest->threads,
                        (share_table){"threads", "Threads", "Thread"}, document);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    return use_digests(job, false, describe_metric, document, err);
}

static void write_methods(const sm_job *job, const sm_digest *digest, void *csv)
{
    static const char *const titles[] = {"method", "self", "total", "metric", "unit"};
    const sm_metric *metric = digest->view.metric;
    sm_csv_header(csv, titles, SM_COUNT_OF(titles));
    for (size_t i = 0; i < rows_to_show(job, SIZE_MAX, digest->methods.count); i++) {
        const sm_method *method = &digest->methods.items[i];
        sm_csv_bytes(csv, symbol_of(digest, method)->text);
        sm_csv_number(csv, method->self, metric->decimals);
        sm_csv_number(csv, method->total, metric->decimals);
        sm_csv_text(csv, metric->key);
        sm_csv_text(csv, metric->unit);
        sm_csv_end_row(csv);
    }
}

static sm_status write_table(const sm_job *job, sm_csv *csv, sm_error *err)
{
    return use_digest(job, job->query.metric, write_methods, csv, err);
}

static bool is_present(const sm_job *job)
{
    return job->query.metric != SM_NONE;
}

const sm_section sm_section_metrics = {.is_present = is_present,
                                       .add_json = add_json,
                                       .describe = describe,
                                       .table = "methods",
                                       .write_table = write_table};
