/* One metric's changes, as JSON and as CSV. */
#include "writers/comparison/comparison.h"

#include <math.h>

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
    sm_json_set(entry, "name", sm_json_bytes(changes->diff.after.symbols.items[symbol].text));
    add_json_part(sm_json_set(entry, "self", json_object()), scale,
                  sm_change_in_self(changes, symbol), before->self, after->self);
    add_json_part(sm_json_set(entry, "total", json_object()), scale,
                  sm_change_in_total(changes, symbol), before->total, after->total);
    sm_json_set(entry, "margin", sm_json_real(sm_change_margin(changes, symbol)));
    sm_json_set(entry, "beyond_noise",
                changes->noise.is_known ? json_boolean(changes->is_clear[symbol]) : json_null());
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
        sm_csv_bytes(csv, changes->diff.after.symbols.items[symbol].text);
        write_figures(csv, sm_change_in_self(changes, symbol));
        write_figures(csv, sm_change_in_total(changes, symbol));
        sm_csv_text(csv, changes->diff.after.metric->key);
        sm_csv_text(csv, unit);
        sm_csv_end_row(csv);
    }
    sm_buffer_free(&text);
}
