/* The GC figures, counters and spans of reports among the inputs.
 *
 * One report's are shown as they are. Of several, or of a report beside a recording, only totals
 * and peaks can be joined: percentiles would need the events, and become unknown. */
#include "model/results/report.h"
#include "writers/summary/summary.h"

#include <math.h>

enum { COUNTER_ROWS = 30, SPAN_ROWS = 10, GROUP_ROWS = 12 };

static bool is_shown(const sm_source *source)
{
    return source->report && !source->left_out;
}

static bool is_present(const sm_job *job)
{
    for (size_t i = 0; i < job->profile->sources.count; i++) {
        if (is_shown(&job->profile->sources.items[i]))
            return true;
    }
    return false;
}

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool ends_in_any(const char *key, const char *const *endings)
{
    while (*endings && !sm_bytes_ends(sm_bytes_of(key), *endings))
        endings++;
    return *endings != NULL;
}

/* NaN for a figure that cannot be joined, or that one of the two lacks. */
static double join_numbers(const char *key, double a, double b)
{
    static const char *const sums[] = {"count",       "total",           "total_ms",
                                       "runs",        "elapsed_s",       "points",
                                       "missing",     "allocated_bytes", "promoted_bytes",
                                       "freed_bytes", "cpu_user_ms",     "cpu_system_ms",
                                       NULL};
    static const char *const peaks[] = {"max",        "max_ms",          "peak",
                                        "peak_bytes", "footprint_bytes", NULL};
    if (ends_in_any(key, sums))
        return a + b;
    if (isnan(a + b))
        return NAN;
    if (ends_in_any(key, peaks))
        return fmax(a, b);
    return strcmp(key, "min") == 0 ? fmin(a, b) : NAN;
}

static json_t *json_of_number(double value)
{
    return value == floor(value) && fabs(value) < 0x1p62 ? json_integer((json_int_t)value)
                                                         : sm_json_real(value);
}

/* A new object with the keys of `a`, without its lists. */
static json_t *join_entries(json_t *a, const json_t *b)
{
    json_t *joined = json_object();
    for (void *at = json_object_iter(a); at; at = json_object_iter_next(a, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (json_is_string(value)) {
            const bool is_kept =
                strcmp(key, "collector") != 0 || json_equal(value, json_object_get(b, key));
            sm_json_set(joined, key, is_kept ? json_incref(value) : json_null());
        } else if (json_is_number(value) || json_is_null(value)) {
            sm_json_set(joined, key,
                        json_of_number(join_numbers(key, number_at(a, key), number_at(b, key))));
        }
    }
    const double runs = fmax(number_at(a, "input_runs"), 1) + fmax(number_at(b, "input_runs"), 1);
    sm_json_set(joined, "input_runs", json_of_number(runs));
    return joined;
}

static void join_gc(json_t *root, json_t *added)
{
    json_t *known = json_object_get(root, "gc");
    json_t *gc = sm_json_set(root, "gc", known ? join_entries(known, added) : json_incref(added));
    if (!known)
        return;
    const double seconds = number_at(gc, "elapsed_s");
    const double paused = number_at(gc, "pause_total_ms");
    sm_json_set(gc, "throughput_percent", sm_json_real(100 - paused / 10 / seconds));
    sm_json_set(gc, "pause_mean_ms", sm_json_real(paused / number_at(gc, "pause_count")));
}

/* Counters of one name and different units are kept apart, as those of recordings are. */
static void join_named(json_t *root, const char *section, json_t *added)
{
    json_t *all = json_object_get(root, section);
    all = all ? all : sm_json_set(root, section, json_object());
    sm_buffer key = {0};
    for (void *at = json_object_iter(added); at; at = json_object_iter_next(added, at)) {
        json_t *entry = json_object_iter_value(at);
        const json_t *unit = json_object_get(entry, "unit");
        key.size = 0;
        sm_buffer_add_text(&key, json_object_iter_key(at));
        json_t *known = json_object_get(all, sm_buffer_text(&key));
        if (known && json_is_string(unit) && !json_equal(unit, json_object_get(known, "unit"))) {
            sm_buffer_printf(&key, "_%s", json_string_value(unit));
            known = json_object_get(all, sm_buffer_text(&key));
        }
        sm_json_set(all, sm_buffer_text(&key),
                    known ? join_entries(known, entry) : json_incref(entry));
    }
    sm_buffer_free(&key);
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    for (size_t i = 0; i < job->profile->sources.count; i++) {
        const sm_source *source = &job->profile->sources.items[i];
        if (!is_shown(source))
            continue;
        json_t *summary = sm_must(json_loads(source->report->summary, JSON_ALLOW_NUL, NULL));
        for (void *at = json_object_iter(summary); at; at = json_object_iter_next(summary, at)) {
            if (strcmp(json_object_iter_key(at), "gc") == 0)
                join_gc(root, json_object_iter_value(at));
            else
                join_named(root, json_object_iter_key(at), json_object_iter_value(at));
        }
        json_decref(summary);
    }
    return SM_OK;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void add_amount(sm_document *document, const json_t *entry, const char *key,
                       const char *unit)
{
    const double value = number_at(entry, key);
    sm_document_cell(document, isnan(value) ? "" : sm_unit_format(unit, value).text);
}

static void describe_groups(const sm_job *job, const json_t *groups, const char *title,
                            sm_document *document)
{
    const sm_table_column columns[] = {{title, SM_COLUMN_TEXT},
                                       {"Count", SM_COLUMN_NUMBER},
                                       {"Total", SM_COLUMN_NUMBER},
                                       {"Max", SM_COLUMN_NUMBER}};
    if (json_array_size(groups) > 0)
        sm_document_table(document, columns, SM_COUNT_OF(columns));
    for (size_t i = 0; i < json_array_size(groups) && i < sm_job_rows(job, GROUP_ROWS); i++) {
        const json_t *group = json_array_get(groups, i);
        const char *name = text_at(group, "name");
        sm_document_cell(document, name[0] ? name : "not logged");
        add_amount(document, group, "count", "count");
        add_amount(document, group, "total_ms", "milliseconds");
        add_amount(document, group, "max_ms", "milliseconds");
    }
}

static void describe_gc(const sm_job *job, const json_t *gc, sm_document *document)
{
    sm_document_heading(document, "gc", "Garbage collection%s",
                        job->profile->gc.figures ? " in the reports" : "");
    if (text_at(gc, "collector")[0])
        sm_document_figure(document, "Collector", text_at(gc, "collector"), NULL);
    for (const sm_headline *kind = sm_gc_headlines; kind->key; kind++) {
        const double value = number_at(gc, kind->key);
        if (!isnan(value))
            sm_document_figure(document, kind->label, sm_headline_format(kind, value).text, NULL);
    }
    describe_groups(job, json_object_get(gc, "pauses_by_kind"), "Kind of pause", document);
    describe_groups(job, json_object_get(gc, "pauses_by_cause"), "Cause of pause", document);
}

static void describe_counters(const sm_job *job, json_t *counters, sm_document *document)
{
    static const sm_table_column columns[] = {{"Total", SM_COLUMN_NUMBER},
                                              {"Peak", SM_COLUMN_NUMBER},
                                              {"Mean", SM_COLUMN_NUMBER},
                                              {"Counter", SM_COLUMN_CODE}};
    sm_document_heading(document, "counters", "Counters%s",
                        job->profile->counters.list.count > 0 ? " in the reports" : "");
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    const size_t most = sm_job_rows(job, COUNTER_ROWS);
    void *at = json_object_iter(counters);
    for (size_t rows = 0; at && rows < most; at = json_object_iter_next(counters, at), rows++) {
        const json_t *counter = json_object_iter_value(at);
        add_amount(document, counter, "total", text_at(counter, "unit"));
        add_amount(document, counter, "peak", text_at(counter, "unit"));
        add_amount(document, counter, "mean", text_at(counter, "unit"));
        sm_document_cell(document, json_object_iter_key(at));
    }
    sm_document_note_cut(document, most, json_object_size(counters));
}

static void describe_spans(const sm_job *job, json_t *spans, sm_document *document)
{
    static const char *const times[] = {"total_ms", "p50_ms", "p99_ms", "max_ms"};
    static const sm_table_column columns[] = {
        {"Span", SM_COLUMN_CODE},  {"Count", SM_COLUMN_NUMBER}, {"Total", SM_COLUMN_NUMBER},
        {"p50", SM_COLUMN_NUMBER}, {"p99", SM_COLUMN_NUMBER},   {"Max", SM_COLUMN_NUMBER}};
    sm_document_heading(document, "spans", "Spans%s",
                        sm_section_spans.is_present(job) ? " in the reports" : "");
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    void *at = json_object_iter(spans);
    for (size_t rows = 0; at && rows < sm_job_rows(job, SPAN_ROWS); rows++) {
        sm_document_cell(document, json_object_iter_key(at));
        add_amount(document, json_object_iter_value(at), "count", "count");
        for (size_t i = 0; i < SM_COUNT_OF(times); i++)
            add_amount(document, json_object_iter_value(at), times[i], "milliseconds");
        at = json_object_iter_next(spans, at);
    }
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    json_t *root = json_object();
    const sm_status status = add_json(job, root, err);
    if (json_object_size(json_object_get(root, "spans")) > 0)
        describe_spans(job, json_object_get(root, "spans"), document);
    if (json_object_get(root, "gc"))
        describe_gc(job, json_object_get(root, "gc"), document);
    if (json_object_size(json_object_get(root, "counters")) > 0)
        describe_counters(job, json_object_get(root, "counters"), document);
    json_decref(root);
    return status;
}

const sm_section sm_section_reported = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
