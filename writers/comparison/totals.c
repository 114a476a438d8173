/* Totals per run against the baseline's, each with its noise: metrics, benchmarks and spans. */
#include "analysis/runs/settings.h"
#include "analysis/runs/subjects.h"
#include "writers/comparison/comparison.h"

#include <math.h>

enum { ROWS = 40 };

typedef struct row {
    const sm_subject *subject;
    sm_total_change change;
    double rise;      /* of the cost, in percent; NaN if a side lacks it */
    double allowance; /* the difference that chance could explain */
} row;

typedef SM_ARRAY(row) row_list;

static bool is_clear(const row *r)
{
    return fabs(r->change.after - r->change.before) > r->allowance;
}

/* Worse, then better, then what only one side has, then noise. */
static int rank_of(const row *r)
{
    if (isnan(r->rise))
        return 2;
    if (!is_clear(r))
        return 3;
    return r->rise > 0 ? 0 : 1;
}

static int compare_rows(const void *left, const void *right, void *unused)
{
    (void)unused;
    const row *a = left, *b = right;
    int order = SM_ORDER(rank_of(a), rank_of(b));
    order = order ? order : SM_ORDER(fabs(b->rise), fabs(a->rise));
    return order ? order : SM_ORDER(a->subject, b->subject);
}

/* The caller releases it. */
static row_list rows_of(const sm_history *totals, sm_subject_kind kind)
{
    row_list rows = {0};
    for (uint32_t i = 0; i < totals->subjects.count; i++) {
        const sm_subject *subject = &totals->subjects.items[i];
        if (subject->kind != kind)
            continue;
        const sm_total_change change = sm_change_of_total(totals, i);
        if (!isnan(change.before) || !isnan(change.after))
            SM_PUSH(&rows, (row){subject, change, NAN, NAN});
    }
    for (row *r = rows.items; r && r < rows.items + rows.count; r++) {
        if (isnan(r->change.before + r->change.after))
            continue;
        r->rise = sm_cost_rise(r->subject, r->change.before, r->change.after);
        r->allowance = sm_total_allowance(&r->change, kind == SM_SUBJECT_METRIC ? 1 : rows.count);
    }
    sm_sort(rows.items, rows.count, sizeof *rows.items, compare_rows, NULL);
    return rows;
}

static void add_sentence(sm_buffer *out, const row *r)
{
    const sm_total_change *change = &r->change;
    const sm_short before = sm_subject_format(r->subject, change->before);
    sm_add_subject_title(out, r->subject);
    if (change->before == change->after) {
        sm_buffer_printf(out, " stayed at %s.", before.text);
        return;
    }
    sm_buffer_printf(out, " %s from %s to %s%s (%s)",
                     change->after > change->before ? "rose" : "fell", before.text,
                     sm_subject_format(r->subject, change->after).text,
                     r->subject->kind == SM_SUBJECT_BENCHMARK ? "" : " a run",
                     sm_subject_format_change(r->subject, change->before, change->after).text);
    if (!is_clear(r) && change->before != 0)
        sm_buffer_printf(out, ", which is within noise (%.1f%%)",
                         100 * r->allowance / fabs(change->before));
    sm_buffer_add_char(out, '.');
}

int sm_add_total_sentence(sm_buffer *out, const sm_history *totals, sm_subject_kind kind,
                          const char *name)
{
    row_list rows = rows_of(totals, kind);
    int direction = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const row *r = &rows.items[i];
        if (isnan(r->rise) || (name && strcmp(r->subject->name, name) != 0))
            continue;
        add_sentence(out, r);
        direction = is_clear(r) ? SM_ORDER(r->rise, 0) : 0;
        break;
    }
    SM_RELEASE(&rows);
    return direction;
}

static void describe_row(const row *r, sm_document *document)
{
    static const char *const words[] = {"worse", "better", "one side only", "within noise"};
    const sm_total_change *change = &r->change;
    const bool has_both = !isnan(r->rise);
    sm_document_cell(document, r->subject->name);
    sm_document_cell(document, r->subject->of);
    sm_document_cell(
        document, isnan(change->before) ? "" : sm_subject_format(r->subject, change->before).text);
    sm_document_cell(document,
                     isnan(change->after) ? "" : sm_subject_format(r->subject, change->after).text);
    sm_document_cell(
        document,
        has_both ? sm_subject_format_change(r->subject, change->before, change->after).text : "");
    sm_document_cell(document, words[rank_of(r)]);
}

static void describe_kind(const sm_job *job, const sm_history *totals, sm_subject_kind kind,
                          sm_document *document)
{
    const bool is_span = kind == SM_SUBJECT_SPAN;
    const sm_table_column columns[] = {{is_span ? "Span" : "Benchmark", SM_COLUMN_CODE},
                                       {"Of", SM_COLUMN_CODE},
                                       {"Before", SM_COLUMN_NUMBER},
                                       {"After", SM_COLUMN_NUMBER},
                                       {"Change", SM_COLUMN_NUMBER},
                                       {"That is", SM_COLUMN_TEXT}};
    row_list rows = rows_of(totals, kind);
    size_t shown = 0;
    while (shown < rows.count && (rank_of(&rows.items[shown]) < 3 || job->top > 0))
        shown++;
    if (rows.count > 0)
        sm_document_subheading(document, is_span ? "span-changes" : "benchmark-changes", "%s",
                               is_span ? "Spans" : "Benchmarks");
    sm_buffer lead = {0};
    sm_add_total_sentence(&lead, totals, kind, NULL);
    if (lead.size > 0)
        sm_document_paragraph(document, "%s", sm_buffer_text(&lead));
    for (size_t i = 0; i < rows.count && i < sm_job_rows(job, ROWS); i++) {
        if (i == shown)
            sm_document_folded_table(document, columns, SM_COUNT_OF(columns),
                                     sm_format("%zu within noise", rows.count - shown).text);
        else if (i == 0)
            sm_document_table(document, columns, SM_COUNT_OF(columns));
        describe_row(&rows.items[i], document);
    }
    sm_buffer_free(&lead);
    SM_RELEASE(&rows);
}

void sm_describe_totals(const sm_job *job, const sm_history *totals, sm_document *document)
{
    describe_kind(job, totals, SM_SUBJECT_BENCHMARK, document);
    describe_kind(job, totals, SM_SUBJECT_SPAN, document);
}

static void add_json_row(json_t *entry, const row *r)
{
    sm_json_set(entry, "kind", sm_json_text(sm_subject_kind_name(r->subject->kind)));
    sm_json_set(entry, "name", sm_json_text(r->subject->name));
    if (r->subject->of[0])
        sm_json_set(entry, "of", sm_json_text(r->subject->of));
    sm_json_set(entry, "unit", sm_json_text(r->subject->unit));
    sm_add_json_change(entry, (sm_change){r->change.before, r->change.after});
    sm_json_set(entry, "noise", sm_json_real(r->allowance));
    sm_json_set(entry, "worse", json_boolean(rank_of(r) == 0));
    sm_json_set(entry, "better", json_boolean(rank_of(r) == 1));
}

void sm_add_json_totals(const sm_history *totals, json_t *comparison)
{
    json_t *list = sm_json_set(comparison, "totals", json_array());
    for (sm_subject_kind kind = SM_SUBJECT_METRIC; kind <= SM_SUBJECT_SPAN; kind++) {
        row_list rows = rows_of(totals, kind);
        for (size_t i = 0; i < rows.count; i++)
            add_json_row(sm_json_push(list, json_object()), &rows.items[i]);
        SM_RELEASE(&rows);
    }
    const sm_build *before = sm_totals_before(totals), *after = sm_totals_after(totals);
    json_t *differences = sm_json_set(comparison, "differences", json_object());
    for (sm_setting i = 0; i < SM_SETTING_COUNT; i++) {
        if (!sm_setting_differs(before, after, i))
            continue;
        json_t *entry = sm_json_set(differences, sm_setting_name(i), json_object());
        sm_json_set(entry, "before", sm_json_text(before->settings[i]));
        sm_json_set(entry, "after", sm_json_text(after->settings[i]));
    }
}
