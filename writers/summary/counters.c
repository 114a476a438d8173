#include "analysis/compare/runs.h"
#include "analysis/counters/ratios.h"
#include "writers/counter_titles.h"
#include "writers/summary/summary.h"

#include <math.h>

enum { USUAL_ROWS = 30, NANOSECOND_DECIMALS = 9 };

static bool is_present(const sm_job *job)
{
    return job->profile->counters.list.count > 0;
}

static double in_unit(const sm_counter *counter, double value)
{
    return value / (double)sm_power_of_ten(counter->decimals);
}

static void add_counter(const sm_counter *counter, json_t *entry)
{
    const sm_counter_figures *figures = &counter->figures;
    sm_json_set(entry, "unit", sm_json_text(counter->unit));
    sm_json_set(entry, "kind", sm_json_text(sm_counter_kind_name(counter->kind)));
    sm_json_set(entry, "points", sm_json_int(figures->points));
    sm_json_set(entry, "missing", sm_json_int(figures->missing));
    sm_json_set(entry, "first", sm_json_fixed(figures->first, counter->decimals));
    sm_json_set(entry, "last", sm_json_fixed(figures->last, counter->decimals));
    sm_json_set(entry, counter->kind == SM_COUNTER_GAUGE ? "peak" : "total",
                sm_json_fixed(sm_counter_headline(counter), counter->decimals));
    sm_json_set(entry, "mean", sm_json_real(in_unit(counter, figures->mean)));
    sm_json_set(entry, "min", sm_json_fixed(figures->min, counter->decimals));
    sm_json_set(entry, "p50", sm_json_fixed(figures->p50, counter->decimals));
    sm_json_set(entry, "p90", sm_json_fixed(figures->p90, counter->decimals));
    sm_json_set(entry, "p99", sm_json_fixed(figures->p99, counter->decimals));
    sm_json_set(entry, "max", sm_json_fixed(figures->max, counter->decimals));
    if (counter->kind != SM_COUNTER_GAUGE)
        sm_json_set(entry, "rate_per_s", sm_json_real(in_unit(counter, figures->rate)));
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    const sm_counters *counters = &job->profile->counters;
    json_t *all = sm_json_set(root, "counters", json_object());
    for (size_t i = 0; i < counters->list.count; i++) {
        const sm_counter *counter = &counters->list.items[i];
        json_t *entry = sm_json_set(all, counter->key, json_object());
        add_counter(counter, entry);
        const size_t runs = sm_count_counter_inputs(job->profile, counter);
        if (runs > 1)
            sm_json_set(entry, "input_runs", sm_json_int((int64_t)runs));
    }
    sm_ratios ratios = sm_counter_ratios(counters);
    json_t *list = ratios.count > 0 ? sm_json_set(root, "counter_ratios", json_array()) : NULL;
    for (size_t i = 0; i < ratios.count; i++) {
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "name", sm_json_text(ratios.items[i].name));
        sm_json_set(entry, "value", sm_json_real(ratios.items[i].value));
        sm_json_set(entry, "numerator", sm_json_text(ratios.items[i].numerator->key));
        sm_json_set(entry, "denominator", sm_json_text(ratios.items[i].denominator->key));
    }
    SM_RELEASE(&ratios);
    return SM_OK;
}

/* Which of the columns that say nothing of a single value are worth their room. */
typedef struct shape {
    size_t rows; /* counters with values */
    bool has_spread, has_rate;
} shape;

static shape shape_of(const sm_counters *counters, bool gauges)
{
    shape found = {0};
    for (size_t i = 0; i < counters->list.count; i++) {
        const sm_counter *counter = &counters->list.items[i];
        if (counter->figures.points == 0 || (counter->kind == SM_COUNTER_GAUGE) != gauges)
            continue;
        found.rows++;
        found.has_spread |= counter->figures.points > 1;
        found.has_rate |= !isnan(counter->figures.rate);
    }
    return found;
}

static void add_real(sm_document *document, const sm_counter *counter, double real, const char *per)
{
    sm_document_cell(
        document,
        isnan(real) ? "" : sm_format("%s%s", sm_unit_format(counter->unit, real).text, per).text);
}

static void add_row(sm_document *document, const sm_counter *counter, shape table)
{
    const sm_counter_figures *figures = &counter->figures;
    add_real(document, counter, sm_counter_real(counter, sm_counter_headline(counter)), "");
    if (table.has_rate)
        add_real(document, counter, in_unit(counter, figures->rate), "/s");
    if (table.has_spread) {
        add_real(document, counter, in_unit(counter, figures->mean), "");
        add_real(document, counter, sm_counter_real(counter, figures->p50), "");
        add_real(document, counter, sm_counter_real(counter, figures->p90), "");
        add_real(document, counter, sm_counter_real(counter, figures->p99), "");
        sm_document_cell(document, sm_format_count(figures->points).text);
    }
    const char *title = sm_counter_title(counter);
    sm_document_cell(document,
                     title ? sm_arena_printf(&document->arena, "%s (%s)", counter->key, title)
                           : counter->key);
}

static void start_table(sm_document *document, bool gauges, shape table)
{
    static const char *const spread[] = {"Mean", "p50", "p90", "p99", "Points"};
    sm_table_column columns[SM_COUNT_OF(spread) + 3];
    size_t count = 0;
    columns[count++] = (sm_table_column){!gauges            ? "Total"
                                         : table.has_spread ? "Peak"
                                                            : "Value",
                                         SM_COLUMN_NUMBER};
    if (table.has_rate)
        columns[count++] = (sm_table_column){"Rate", SM_COLUMN_NUMBER};
    for (size_t i = 0; table.has_spread && i < SM_COUNT_OF(spread); i++)
        columns[count++] = (sm_table_column){spread[i], SM_COLUMN_NUMBER};
    columns[count++] = (sm_table_column){gauges ? "Gauge" : "Counter", SM_COLUMN_CODE};
    sm_document_table(document, columns, count);
}

static void describe_table(const sm_job *job, bool gauges, sm_document *document)
{
    const sm_counters *counters = &job->profile->counters;
    const shape table = shape_of(counters, gauges);
    const size_t most = sm_job_rows(job, USUAL_ROWS);
    if (table.rows == 0)
        return;
    start_table(document, gauges, table);
    for (size_t i = 0, shown = 0; i < counters->list.count && shown < most; i++) {
        const sm_counter *counter = &counters->list.items[i];
        if (counter->figures.points > 0 && (counter->kind == SM_COUNTER_GAUGE) == gauges) {
            add_row(document, counter, table);
            shown++;
        }
    }
    sm_document_note_cut(document, most, table.rows);
}

static void describe_ratios(const sm_counters *counters, sm_document *document)
{
    sm_ratios ratios = sm_counter_ratios(counters);
    sm_buffer note = {0};
    for (size_t i = 0; i < ratios.count; i++) {
        const sm_ratio *ratio = &ratios.items[i];
        const sm_short value =
            ratio->is_share ? sm_format_percent(100 * ratio->value) : sm_format_real(ratio->value);
        note.size = 0;
        sm_buffer_printf(&note, "%s over %s", ratio->numerator->key, ratio->denominator->key);
        sm_document_figure(document, ratio->title, value.text, sm_buffer_text(&note));
    }
    sm_buffer_free(&note);
    SM_RELEASE(&ratios);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    const sm_counters *counters = &job->profile->counters;
    sm_document_heading(document, "counters", "Counters");
    describe_ratios(counters, document);
    describe_table(job, false, document);
    describe_table(job, true, document);
    sm_buffer empty = {0};
    for (size_t i = 0; i < counters->list.count; i++) {
        if (counters->list.items[i].figures.points == 0)
            sm_buffer_printf(&empty, "%s%s", empty.size > 0 ? ", " : "",
                             counters->list.items[i].key);
    }
    if (empty.size > 0)
        sm_document_paragraph(document, "No values: %s.", sm_buffer_text(&empty));
    sm_buffer_free(&empty);
    return SM_OK;
}

static void write_series(const sm_profile *profile, const sm_series *series, sm_csv *csv)
{
    const sm_counter *counter = &profile->counters.list.items[series->counter];
    sm_buffer thread = {0};
    if (series->thread != 0)
        sm_add_thread_name(&thread, &profile->stacks,
                           &profile->labels.threads.items[series->thread]);
    for (size_t i = 0; i < series->points.count; i++) {
        const sm_point *point = &series->points.items[i];
        sm_csv_text(csv, counter->key);
        sm_csv_text(csv, counter->unit);
        sm_csv_text(csv, sm_counter_kind_name(counter->kind));
        sm_csv_text(csv, profile->sources.items[series->source].name);
        sm_csv_bytes(csv, sm_buffer_bytes(&thread));
        sm_csv_number(csv, (int64_t)i + 1, 0);
        sm_csv_number(csv,
                      point->time == SM_UNKNOWN
                          ? SM_UNKNOWN
                          : sm_clock_place(&profile->clocks.items[series->clock], point->time),
                      NANOSECOND_DECIMALS);
        sm_csv_number(csv, point->value, counter->decimals);
        sm_csv_number(csv, point->amount, counter->decimals);
        sm_csv_end_row(csv);
    }
    sm_buffer_free(&thread);
}

static sm_status write_table(const sm_job *job, sm_csv *csv, sm_error *err)
{
    (void)err;
    static const char *const titles[] = {"counter", "unit",   "kind",  "input", "thread",
                                         "point",   "time_s", "value", "amount"};
    const sm_counters *counters = &job->profile->counters;
    sm_csv_header(csv, titles, SM_COUNT_OF(titles));
    for (size_t i = 0; i < counters->list.count; i++) {
        const sm_ids *series = &counters->list.items[i].series;
        for (size_t j = 0; j < series->count; j++)
            write_series(job->profile, &counters->series.items[series->items[j]], csv);
    }
    return SM_OK;
}

const sm_section sm_section_counters = {.is_present = is_present,
                                        .add_json = add_json,
                                        .describe = describe,
                                        .table = "counters",
                                        .write_table = write_table};
