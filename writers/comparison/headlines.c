/* GC figures and counters of both sides, side by side. */
#include "analysis/compare/headlines.h"
#include "writers/comparison/comparison.h"

#include <math.h>

enum { COUNTER_ROWS = 20 };

typedef struct row {
    sm_headline kind;
    sm_change change; /* NaN on a side that lacks it */
} row;

typedef struct table {
    SM_ARRAY(row) rows;
    bool has_before, has_after, has_several_runs;
} table;

static void add_row(table *t, const sm_headline *before, const sm_headline *after)
{
    t->has_before |= before != NULL;
    t->has_after |= after != NULL;
    t->has_several_runs |= (before && before->runs > 1) || (after && after->runs > 1);
    if (before || after)
        SM_PUSH(&t->rows, (row){after ? *after : *before,
                                {sm_headline_value(before), sm_headline_value(after)}});
}

static double relative_size(sm_change change)
{
    const double size = fabs(change.after - change.before);
    return isnan(size) ? -1 : size > 0 ? size / (fabs(change.after) + fabs(change.before)) : 0;
}

static int compare_rows(const void *left, const void *right, void *unused)
{
    (void)unused;
    const row *a = left;
    const row *b = right;
    int order = SM_ORDER(relative_size(b->change), relative_size(a->change));
    order = order ? order : strcmp(a->kind.key, b->kind.key);
    return order ? order : strcmp(a->kind.unit, b->kind.unit);
}

static const sm_headline *counterpart(const sm_headlines *side, const sm_headline *headline)
{
    const sm_headline *found = sm_headline_named(side, true, headline->key);
    return found && strcmp(found->unit, headline->unit) == 0 ? found : NULL;
}

static void pair_counters(table *t, const sm_headlines *before, const sm_headlines *after)
{
    for (size_t i = 0; i < after->count; i++) {
        if (after->items[i].is_counter)
            add_row(t, counterpart(before, &after->items[i]), &after->items[i]);
    }
    for (size_t i = 0; i < before->count; i++) {
        if (before->items[i].is_counter && !counterpart(after, &before->items[i]))
            add_row(t, &before->items[i], NULL);
    }
    sm_sort(t->rows.items, t->rows.count, sizeof(row), compare_rows, NULL);
}

static void pair_up(const sm_job *job, table *gc, table *counters)
{
    sm_headlines before = sm_headlines_of(job->baseline.profile);
    sm_headlines after = sm_headlines_of(job->profile);
    for (const sm_headline *kind = sm_gc_headlines; kind->key; kind++)
        add_row(gc, sm_headline_named(&before, false, kind->key),
                sm_headline_named(&after, false, kind->key));
    pair_counters(counters, &before, &after);
    SM_RELEASE(&before);
    SM_RELEASE(&after);
}

static sm_short format_change(const row *r)
{
    const double change = r->change.after - r->change.before;
    if (strcmp(r->kind.unit, "percent") == 0)
        return sm_scale_format_change(&(sm_scale){.basis = SM_BASIS_SHARE}, change);
    if (fabs(change) <= 1e-12 * fabs(r->change.before))
        return sm_format("0");
    return sm_format("%s%s", change < 0 ? "-" : "+",
                     sm_headline_format(&r->kind, fabs(change)).text);
}

static void describe_row(const row *r, sm_document *document)
{
    const bool is_known = !isnan(r->change.after - r->change.before);
    sm_document_cell(document, r->kind.is_counter ? r->kind.key : r->kind.label);
    sm_document_cell(document, sm_headline_format(&r->kind, r->change.before).text);
    sm_document_cell(document, sm_headline_format(&r->kind, r->change.after).text);
    sm_document_cell(document, is_known ? format_change(r).text : "");
    sm_document_cell(document, is_known && r->change.before > 0 && r->change.after > 0
                                   ? sm_format_ratio(r->change.before, r->change.after).text
                                   : "");
    if (r->kind.is_counter)
        sm_document_cell(document, r->kind.label);
}

static void describe_table(const table *t, bool is_gc, size_t most, sm_document *document)
{
    const sm_table_column columns[] = {
        {is_gc ? "Figure" : "Counter", is_gc ? SM_COLUMN_TEXT : SM_COLUMN_CODE},
        {"Before", SM_COLUMN_NUMBER},
        {"After", SM_COLUMN_NUMBER},
        {"Change", SM_COLUMN_NUMBER},
        {"Ratio", SM_COLUMN_NUMBER},
        {"Of", SM_COLUMN_TEXT}};
    if (t->rows.count == 0)
        return;
    if (!t->has_before || !t->has_after) {
        sm_document_paragraph(document, "%s %s, so those are not compared.",
                              t->has_before ? "Only the baseline has" : "The baseline has no",
                              is_gc ? "GC figures" : "counters");
        return;
    }
    if (most < t->rows.count)
        sm_document_subheading(document, "counter-changes",
                               "Counters: the %zu of %zu that changed by the greatest ratio", most,
                               t->rows.count);
    else
        sm_document_subheading(document, is_gc ? "gc-changes" : "counter-changes", "%s",
                               is_gc ? "Garbage collection" : "Counters");
    sm_document_table(document, columns, SM_COUNT_OF(columns) - is_gc);
    for (size_t i = 0; i < t->rows.count && i < most; i++)
        describe_row(&t->rows.items[i], document);
    if (t->has_several_runs)
        sm_document_paragraph(document, "Counts and totals are per run; peaks are of all runs.");
}

void sm_describe_headlines(const sm_job *job, sm_document *document)
{
    table gc = {0};
    table counters = {0};
    pair_up(job, &gc, &counters);
    describe_table(&gc, true, SIZE_MAX, document);
    describe_table(&counters, false, sm_job_rows(job, COUNTER_ROWS), document);
    SM_RELEASE(&gc.rows);
    SM_RELEASE(&counters.rows);
}

static void add_json_table(json_t *comparison, const char *key, table *t)
{
    json_t *figures = t->rows.count > 0 ? sm_json_set(comparison, key, json_object()) : NULL;
    for (size_t i = 0; i < t->rows.count; i++) {
        const row *r = &t->rows.items[i];
        json_t *entry = sm_json_set(figures, r->kind.key, json_object());
        sm_add_json_change(entry, r->change);
        sm_json_set(entry, "unit", sm_json_text(r->kind.unit));
        if (r->kind.is_counter)
            sm_json_set(entry, "of", sm_json_text(r->kind.label));
    }
    SM_RELEASE(&t->rows);
}

void sm_add_json_headlines(const sm_job *job, json_t *comparison)
{
    table gc = {0};
    table counters = {0};
    pair_up(job, &gc, &counters);
    add_json_table(comparison, "gc", &gc);
    add_json_table(comparison, "counters", &counters);
}
