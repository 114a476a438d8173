/* One metric's changes, as a document, as JSON and as CSV. */
#include "writers/summary/comparison.h"

#include <math.h>

static sm_bytes name_of(const sm_changes *changes, uint32_t symbol)
{
    return changes->diff.after.symbols.items[symbol].text;
}

/* In shares, all else shrinks when one method grows. The cause moves by the greater ratio. */
static double prominence(const sm_changes *changes, const sm_origins *origins)
{
    if (origins->count == 0)
        return 0;
    const sm_change total = sm_change_in_total(changes, origins->items[0].symbol);
    const double change = origins->items[0].change;
    return change * change / (fabs(total.before) + fabs(total.after));
}

static void describe_lead(const sm_changes *changes, const sm_origins *origins,
                          sm_document *document)
{
    const sm_scale *scale = &changes->diff.scale;
    if (origins->count == 0) {
        sm_document_paragraph(document, "No method changed.");
        return;
    }
    const uint32_t symbol = origins->items[0].symbol;
    const sm_change total = sm_change_in_total(changes, symbol);
    const uint32_t caller =
        origins == &changes->grown ? sm_origin_caller(&changes->diff, symbol) : SM_NONE;
    sm_document_paragraph(
        document, "%s %s most: from %s to %s with its callees (%s, %s)%s%s.%s",
        name_of(changes, symbol).data, origins == &changes->grown ? "grew" : "shrank",
        sm_scale_format(scale, total.before).text, sm_scale_format(scale, total.after).text,
        sm_scale_format_change(scale, total.after - total.before).text,
        sm_format_ratio(total.before, total.after).text, caller != SM_NONE ? ", called from " : "",
        caller != SM_NONE ? name_of(changes, caller).data : "",
        sm_change_may_be_noise(changes, symbol) ? " That may be noise." : "");
}

static void describe_side(const char *label, const sm_side *side, sm_document *document)
{
    sm_buffer note = {0};
    sm_buffer_add_text(&note, sm_format_counted((int64_t)side->runs, "run").text);
    if (side->duration != SM_UNKNOWN)
        sm_buffer_printf(&note, ", %s", sm_format_duration(side->duration).text);
    sm_document_figure(document, label, sm_metric_format(side->metric, side->total).text,
                       sm_buffer_text(&note));
    sm_buffer_free(&note);
}

/* A column of shares needs no unit, and one of samples has it in the figures above. */
static void add_cell(sm_document *document, sm_short text)
{
    sm_bytes shown = sm_bytes_of(text.text);
    if (!sm_bytes_drop(&shown, " points") && !sm_bytes_drop(&shown, " samples"))
        sm_bytes_drop(&shown, " sample");
    sm_document_cell_bytes(document, shown);
}

static void describe_origins(const sm_changes *changes, const sm_origins *origins,
                             sm_document *document)
{
    const sm_scale *scale = &changes->diff.scale;
    const bool has_noise = changes->noise.is_known;
    const sm_table_column method = {origins == &changes->grown ? "Grew" : "Shrank", SM_COLUMN_CODE};
    const sm_table_column columns[] = {{"Own", SM_COLUMN_NUMBER},
                                       {"Change", SM_COLUMN_NUMBER},
                                       {"Before", SM_COLUMN_NUMBER},
                                       {"After", SM_COLUMN_NUMBER},
                                       {"Ratio", SM_COLUMN_NUMBER},
                                       has_noise ? (sm_table_column){"Margin", SM_COLUMN_NUMBER}
                                                 : method,
                                       method};
    if (origins->count > 0)
        sm_document_table(document, columns, SM_COUNT_OF(columns) - !has_noise);
    for (size_t i = 0; i < origins->count; i++) {
        const uint32_t symbol = origins->items[i].symbol;
        const sm_change total = sm_change_in_total(changes, symbol);
        add_cell(document, sm_scale_format_change(scale, origins->items[i].change));
        add_cell(document, sm_scale_format_change(scale, total.after - total.before));
        add_cell(document, sm_scale_format(scale, total.before));
        add_cell(document, sm_scale_format(scale, total.after));
        add_cell(document, sm_format_ratio(total.before, total.after));
        if (has_noise)
            add_cell(document, sm_format("±%.2f", sm_change_margin(changes, symbol)));
        sm_document_cell_bytes(document, name_of(changes, symbol));
    }
}

static void describe_columns(const sm_changes *changes, sm_document *document)
{
    const sm_noise *noise = &changes->noise;
    sm_document_paragraph(
        document,
        "These are the methods where changes arise, without their callers. Figures include "
        "callees; Own is the part of a change that no other method accounts for.%s%s%s",
        changes->diff.scale.basis == SM_BASIS_SHARE ? " Changes are in percentage points. " : "",
        noise->is_known ? "Margin is the 95% confidence interval of a change, taken by itself. "
                        : "",
        noise->is_known ? sm_noise_words(noise->runs_before, noise->runs_after, false) : "");
}

void sm_describe_changes(const sm_changes *changes, bool explains, sm_document *document)
{
    const sm_scale *scale = &changes->diff.scale;
    const bool leads_with_growth =
        prominence(changes, &changes->grown) >= prominence(changes, &changes->shrunk);
    const sm_origins *first = leads_with_growth ? &changes->grown : &changes->shrunk;
    sm_document_subheading(document, "changes", "%s: %s", scale->after.metric->key,
                           sm_scale_words(scale));
    const bool is_empty = scale->before.total == 0 || scale->after.total == 0;
    if (is_empty && scale->basis == SM_BASIS_SHARE)
        sm_document_paragraph(document, "A side has no weight, so there are no shares to compare.");
    else
        describe_lead(changes, first, document);
    describe_side("Before", &scale->before, document);
    describe_side("After", &scale->after, document);
    const sm_strings *plumbing = &changes->diff.plumbing;
    if (explains && plumbing->texts.count > 0)
        sm_document_paragraph(document,
                              "Left out: %s of the JDK or of lambdas, such as %s, that only one "
                              "side has and that only passed calls on.",
                              sm_format_counted((int64_t)plumbing->texts.count, "frame").text,
                              sm_string(plumbing, 1).data);
    if (first->count == 0 || (is_empty && scale->basis == SM_BASIS_SHARE))
        return;
    describe_origins(changes, first, document);
    describe_origins(changes, leads_with_growth ? &changes->shrunk : &changes->grown, document);
    if (explains)
        describe_columns(changes, document);
}

void sm_add_json_change(json_t *entry, sm_change change)
{
    sm_json_set(entry, "before", sm_json_real(change.before));
    sm_json_set(entry, "after", sm_json_real(change.after));
    sm_json_set(entry, "change", sm_json_real(change.after - change.before));
    sm_json_set(entry, "ratio",
                sm_json_real(change.before != 0 ? change.after / change.before : NAN));
}

static void add_json_part(json_t *entry, const sm_scale *scale, sm_change change, int64_t before,
                          int64_t after)
{
    sm_add_json_change(entry, change);
    sm_json_set(entry, "weight_before", sm_json_weight(scale->before.metric, before));
    sm_json_set(entry, "weight_after", sm_json_weight(scale->after.metric, after));
}

static json_t *add_json_method(json_t *list, const sm_changes *changes, uint32_t symbol)
{
    const sm_scale *scale = &changes->diff.scale;
    const sm_method *before = &changes->before.items[symbol];
    const sm_method *after = &changes->after.items[symbol];
    json_t *entry = sm_json_push(list, json_object());
    sm_json_set(entry, "name", sm_json_bytes(name_of(changes, symbol)));
    add_json_part(sm_json_set(entry, "self", json_object()), scale,
                  sm_change_in_self(changes, symbol), before->self, after->self);
    add_json_part(sm_json_set(entry, "total", json_object()), scale,
                  sm_change_in_total(changes, symbol), before->total, after->total);
    sm_json_set(entry, "margin", sm_json_real(sm_change_margin(changes, symbol)));
    return entry;
}

static void add_json_origins(json_t *list, const sm_changes *changes, const sm_origins *origins)
{
    for (size_t i = 0; i < origins->count; i++)
        sm_json_set(add_json_method(list, changes, origins->items[i].symbol), "arising",
                    sm_json_real(origins->items[i].change));
}

static void add_json_side(json_t *entry, const sm_side *side)
{
    sm_json_set(entry, "metric", sm_json_text(side->metric->key));
    sm_json_set(entry, "unit", sm_json_text(side->metric->unit));
    sm_json_set(entry, "total", sm_json_weight(side->metric, side->total));
    sm_json_set(entry, "runs", sm_json_int((int64_t)side->runs));
    sm_json_set(entry, "duration_s", sm_json_scaled(side->duration, SM_SECOND));
}

static const char *unit_of(const sm_scale *scale, sm_buffer *text)
{
    sm_buffer_printf(text, "%s%s", scale->basis == SM_BASIS_SHARE ? "percent" : scale->unit.unit,
                     scale->basis == SM_BASIS_PER_SECOND ? "/s" : "");
    return sm_buffer_text(text);
}

void sm_add_json_changes(const sm_changes *changes, size_t rows, json_t *entry)
{
    const sm_scale *scale = &changes->diff.scale;
    sm_buffer unit = {0};
    sm_json_set(entry, "unit", sm_json_text(unit_of(scale, &unit)));
    sm_buffer_free(&unit);
    add_json_side(sm_json_set(entry, "before", json_object()), &scale->before);
    add_json_side(sm_json_set(entry, "after", json_object()), &scale->after);
    add_json_origins(sm_json_set(entry, "grown", json_array()), changes, &changes->grown);
    add_json_origins(sm_json_set(entry, "shrunk", json_array()), changes, &changes->shrunk);
    json_t *methods = sm_json_set(entry, "methods", json_array());
    for (size_t i = 0; i < rows && i < changes->ranked.count; i++)
        add_json_method(methods, changes, changes->ranked.items[i]);
}

static void write_figures(sm_csv *csv, sm_change change)
{
    const double figures[] = {change.before, change.after, change.after - change.before};
    for (size_t i = 0; i < SM_COUNT_OF(figures); i++)
        sm_csv_real(csv, figures[i]);
}

void sm_write_changes_table(const sm_changes *changes, size_t rows, sm_csv *csv)
{
    static const char *const titles[] = {"method",       "self_before",  "self_after",
                                         "self_change",  "total_before", "total_after",
                                         "total_change", "metric",       "unit"};
    sm_csv_header(csv, titles, SM_COUNT_OF(titles));
    sm_buffer text = {0};
    const char *unit = unit_of(&changes->diff.scale, &text);
    for (size_t i = 0; i < rows && i < changes->ranked.count; i++) {
        const uint32_t symbol = changes->ranked.items[i];
        sm_csv_bytes(csv, name_of(changes, symbol));
        write_figures(csv, sm_change_in_self(changes, symbol));
        write_figures(csv, sm_change_in_total(changes, symbol));
        sm_csv_text(csv, changes->diff.after.metric->key);
        sm_csv_text(csv, unit);
        sm_csv_end_row(csv);
    }
    sm_buffer_free(&text);
}
