/* One metric's changes, as a document. */
#include "writers/comparison/comparison.h"

#include <math.h>

/* In points: growth that is named even if it may be noise. */
#define WORTH_NAMING 3

static sm_bytes name_of(const sm_changes *changes, uint32_t symbol)
{
    return changes->diff.after.symbols.items[symbol].text;
}

static void add_change(sm_buffer *out, const sm_changes *changes, uint32_t symbol)
{
    const sm_scale *scale = &changes->diff.scale;
    const sm_change total = sm_change_in_runs(changes, symbol);
    const bool has_grown = total.after > total.before;
    sm_buffer_printf(out, "%s %s most: from %s to %s with its callees (%s, %s)",
                     name_of(changes, symbol).data, has_grown ? "grew" : "shrank",
                     sm_scale_format(scale, total.before).text,
                     sm_scale_format(scale, total.after).text,
                     sm_scale_format_change(scale, total.after - total.before).text,
                     sm_format_ratio(total.before, total.after).text);
    const uint32_t caller = has_grown ? sm_origin_caller(&changes->diff, symbol) : SM_NONE;
    if (caller != SM_NONE)
        sm_buffer_printf(out, ", called from %s", name_of(changes, caller).data);
    sm_buffer_add_char(out, '.');
}

/* When one method gets faster, the shares of all others grow. The total tells: it falls, and their
 * weight hardly rises. */
static bool leads_with_growth(const sm_changes *changes)
{
    const sm_scale *scale = &changes->diff.scale;
    if (changes->clearly_grown.count == 0 || changes->clearly_shrunk.count == 0)
        return changes->clearly_shrunk.count == 0;
    if (scale->basis != SM_BASIS_SHARE)
        return true;
    const bool has_times = scale->before.nanos != SM_UNKNOWN && scale->after.nanos != SM_UNKNOWN;
    const double old = (double)(has_times ? scale->before.nanos : scale->before.total);
    const double new = (double)(has_times ? scale->after.nanos : scale->after.total);
    const double ratio = new / (double)scale->after.runs / (old / (double)scale->before.runs);
    const sm_change share = sm_change_in_runs(changes, changes->clearly_grown.items[0].symbol);
    const sm_change other = sm_change_in_runs(changes, changes->clearly_shrunk.items[0].symbol);
    const bool moved_aside =
        sm_only_moved_aside(share.before, share.after, other.before, other.after);
    return !moved_aside || share.after * ratio - share.before > (share.after - share.before) / 2;
}

bool sm_add_method_sentence(sm_buffer *out, const sm_changes *changes)
{
    const bool has_grown = leads_with_growth(changes);
    const sm_origins *clear = has_grown ? &changes->clearly_grown : &changes->clearly_shrunk;
    if (clear->count > 0) {
        add_change(out, changes, clear->items[0].symbol);
        return has_grown && changes->noise.is_known;
    }
    if (changes->grown.count + changes->shrunk.count == 0) {
        sm_buffer_add_text(out, "No method changed.");
    } else if (changes->grown.count > 0 &&
               changes->grown.items[0].change >= WORTH_NAMING * changes->noise.point) {
        add_change(out, changes, changes->grown.items[0].symbol);
        sm_buffer_add_text(out, " That may be noise.");
    } else {
        sm_buffer_add_text(out, "No method changed beyond noise.");
    }
    return false;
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

/* `folded` is the title under which the table is folded, or NULL. */
static void describe_methods(const sm_changes *changes, const sm_origins *origins,
                             const char *title, const char *folded, sm_document *document)
{
    const sm_scale *scale = &changes->diff.scale;
    const bool has_noise = changes->noise.is_known;
    const sm_table_column method = {title, SM_COLUMN_CODE};
    const sm_table_column columns[] = {{"Change", SM_COLUMN_NUMBER},
                                       {"Before", SM_COLUMN_NUMBER},
                                       {"After", SM_COLUMN_NUMBER},
                                       {"Ratio", SM_COLUMN_NUMBER},
                                       has_noise ? (sm_table_column){"Margin", SM_COLUMN_NUMBER}
                                                 : method,
                                       method};
    if (origins->count > 0 && folded)
        sm_document_folded_table(document, columns, SM_COUNT_OF(columns) - !has_noise, folded);
    else if (origins->count > 0)
        sm_document_table(document, columns, SM_COUNT_OF(columns) - !has_noise);
    for (size_t i = 0; i < origins->count; i++) {
        const uint32_t symbol = origins->items[i].symbol;
        const sm_change total = sm_change_in_runs(changes, symbol);
        add_cell(document, sm_scale_format_change(scale, total.after - total.before));
        add_cell(document, sm_scale_format(scale, total.before));
        add_cell(document, sm_scale_format(scale, total.after));
        add_cell(document, sm_format_ratio(total.before, total.after));
        if (has_noise) {
            const sm_short margin =
                sm_scale_format_change(scale, sm_change_margin(changes, symbol));
            add_cell(document, sm_format("±%.60s", margin.text + (margin.text[0] == '+')));
        }
        sm_document_cell_bytes(document, name_of(changes, symbol));
    }
}

static void describe_noise(const sm_job *job, const sm_changes *changes, sm_document *document)
{
    const sm_origins *const lists[] = {&changes->grown, &changes->shrunk};
    sm_origins doubtful = {0};
    for (size_t list = 0; list < SM_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            if (!changes->is_clear[lists[list]->items[i].symbol])
                SM_PUSH(&doubtful, lists[list]->items[i]);
        }
    }
    const sm_short title =
        sm_format("%.20s within noise", sm_format_counted((int64_t)doubtful.count, "change").text);
    describe_methods(changes, &doubtful, "Within noise", job->top > 0 ? NULL : title.text,
                     document);
    SM_RELEASE(&doubtful);
}

static void describe_columns(const sm_changes *changes, sm_document *document)
{
    const sm_noise *noise = &changes->noise;
    sm_buffer text = {0};
    sm_buffer_add_text(&text, "These are the methods where changes arise, without their callers. "
                              "Figures include callees.");
    if (changes->diff.scale.basis == SM_BASIS_SHARE)
        sm_buffer_add_text(&text, " Changes are in percentage points.");
    if (noise->is_known)
        sm_buffer_printf(
            &text,
            " Margin is the 95%% confidence interval of a change, taken by itself, in %s. %s",
            sm_format_sides(noise->runs_before, noise->runs_after, noise->is_of_history).text,
            sm_noise_words(noise->runs_before, noise->runs_after, noise->is_of_history));
    else
        sm_buffer_add_text(&text, " The noise is unknown: that takes several runs a side, or a "
                                  "count of samples.");
    sm_document_paragraph(document, "%s", sm_buffer_text(&text));
    sm_buffer_free(&text);
}

static void describe_lead(const sm_changes *changes, const sm_history *totals, bool lacks_shares,
                          sm_document *document)
{
    const sm_scale *scale = &changes->diff.scale;
    sm_buffer lead = {0};
    /* Where runs differ in length, their totals say nothing. */
    if (scale->basis != SM_BASIS_PER_SECOND)
        sm_add_total_sentence(&lead, totals, SM_SUBJECT_METRIC, scale->after.metric->key);
    const bool has_total = lead.size > 0;
    if (has_total)
        sm_document_paragraph(document, "%s", sm_buffer_text(&lead));
    lead.size = 0;
    if (lacks_shares)
        sm_buffer_add_text(&lead, "A side has no weight, so there are no shares to compare.");
    else
        sm_add_method_sentence(&lead, changes);
    sm_document_paragraph(document, "%s", sm_buffer_text(&lead));
    sm_buffer_free(&lead);
    if (!has_total) {
        describe_side("Before", &scale->before, document);
        describe_side("After", &scale->after, document);
    }
}

void sm_describe_changes(const sm_job *job, const sm_changes *changes, const sm_history *totals,
                         sm_document *document)
{
    const sm_scale *scale = &changes->diff.scale;
    const bool explains = scale->after.metric == &job->profile->metrics.items[job->query.metric];
    const bool lacks_shares =
        scale->basis == SM_BASIS_SHARE && (scale->before.total == 0 || scale->after.total == 0);
    sm_document_subheading(document, "changes", "%s: %s", scale->after.metric->key,
                           sm_scale_words(scale));
    describe_lead(changes, totals, lacks_shares, document);
    const bool has_rows = !lacks_shares && changes->grown.count + changes->shrunk.count > 0;
    if (has_rows) {
        const bool has_grown = leads_with_growth(changes);
        if (has_grown)
            describe_methods(changes, &changes->clearly_grown, "Grew", NULL, document);
        describe_methods(changes, &changes->clearly_shrunk, "Shrank", NULL, document);
        if (!has_grown)
            describe_methods(changes, &changes->clearly_grown, "Grew", NULL, document);
        describe_noise(job, changes, document);
    }
    if (explains && has_rows)
        describe_columns(changes, document);
    const sm_strings *glue = &changes->diff.glue;
    if (explains && glue->texts.count > 0)
        sm_document_paragraph(document,
                              "Left out: %s of the JDK or of lambdas, such as %s, that only one "
                              "side has and that only passed calls on.",
                              sm_format_counted((int64_t)glue->texts.count, "frame").text,
                              sm_string(glue, 1).data);
}
