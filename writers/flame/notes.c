/* The heading of a flame graph: what it shows, and every weight that it does not. */
#include "writers/filters.h"
#include "writers/flame/flame.h"

static void end_note(sm_flame *flame, sm_buffer *note)
{
    if (note->size > 0)
        SM_PUSH(&flame->picture.notes,
                sm_arena_copy(&flame->arena, sm_bytes_trim(sm_buffer_bytes(note))));
    note->size = 0;
}

static const char *usual_title(sm_flame *flame)
{
    static const struct {
        const char *metric, *title;
    } titles[] = {{"cpu", "CPU"},
                  {"wall", "Wall-clock"},
                  {"alloc", "Allocation"},
                  {"lock", "Lock"},
                  {"gc_pause", "GC pause"}};
    const sm_metric *metric = flame->tree.source.view->metric;
    const char *ending = flame->tree.source.diff ? ", against a baseline" : "";
    for (size_t i = 0; i < SM_COUNT_OF(titles); i++) {
        if (strcmp(metric->name, titles[i].metric) == 0)
            return sm_arena_printf(&flame->arena, "%s flame graph%s", titles[i].title, ending);
    }
    if (strcmp(metric->name, "samples") == 0)
        return sm_arena_printf(&flame->arena, "Flame graph%s", ending);
    return sm_arena_printf(&flame->arena, "Flame graph of %s%s", metric->key, ending);
}

static void add_totals(sm_buffer *note, const sm_view *view)
{
    const sm_metric *metric = view->metric;
    sm_buffer_add_text(note, sm_metric_format(metric, view->total).text);
    if (view->nanos != SM_UNKNOWN && view->nanos > 0 && strcmp(metric->unit, SM_UNIT_SAMPLES) == 0)
        sm_buffer_printf(note, " (%s)", sm_format_duration(view->nanos).text);
    if (view->unattributed != 0)
        sm_buffer_printf(note, " · %s (%s) in failed stack walks",
                         sm_metric_format_cell(metric, view->unattributed).text,
                         sm_format_percent(sm_percent(view->unattributed, view->total)).text);
    if (view->idle != 0)
        sm_buffer_printf(note, " · %s of idle threads hidden (--idle show)",
                         sm_metric_format(metric, view->idle).text);
    if (view->filtered != view->idle)
        sm_buffer_printf(note, " · %s filtered out",
                         sm_metric_format(metric, view->filtered - view->idle).text);
    if (metric->outside != 0)
        sm_buffer_printf(note, " · %s outside the time window",
                         sm_metric_format(metric, metric->outside).text);
    if (metric->dropped != 0)
        sm_buffer_printf(note, " · %s dropped by the recorder",
                         sm_format_count(metric->dropped).text);
}

static void add_caveats(sm_buffer *note, const sm_flame *flame, const sm_job *job)
{
    const sm_flame_tree *tree = &flame->tree;
    const sm_short merged = sm_format_counted((int64_t)tree->merged, "call path");
    if (tree->nodes.items[0].size == 0)
        sm_buffer_add_text(note, "There are no stacks to draw. ");
    if (job->query.reverse)
        sm_buffer_add_text(note, "Reversed: each box leads on to its callers. ");
    if (job->query.naming.folds_libraries)
        sm_buffer_add_text(note, "JDK and library frames are folded into their callers. ");
    if (tree->has_negatives)
        sm_buffer_add_text(note, "Some weights are negative; widths leave out the sign. ");
    if (tree->is_over_budget)
        sm_buffer_printf(note, "The narrowest %s are %s to keep the file small. ", merged.text,
                         flame->shape.omits ? "left out" : "merged");
    else if (tree->merged > 0)
        sm_buffer_printf(note, "Left out as narrower than %.3g px: %s. ", flame->shape.narrow,
                         merged.text);
    if (flame->layout.narrow > flame->shape.narrow)
        sm_buffer_printf(note, "Frames narrower than %g px share a box. ", flame->layout.narrow);
    if (flame->layout.trimmed > 0)
        sm_buffer_printf(note, "The last %s rows, each under 1%% full, are not drawn. ",
                         sm_format_count(flame->layout.trimmed).text);
    if (flame->layout.gap_size > 0)
        sm_buffer_printf(note, "The middle %s of %s rows are not drawn. ",
                         sm_format_count(flame->layout.gap_size).text,
                         sm_format_count(flame->layout.depths).text);
}

static void add_side(sm_buffer *note, const char *name, const sm_view *view, const sm_side *side)
{
    const sm_profile *profile = view->profile;
    sm_buffer_printf(note, "%s: ", name);
    if (profile->sources.count == 1)
        sm_buffer_printf(note, "%s · ", profile->sources.items[0].name);
    if (side->runs > 1)
        sm_buffer_printf(note, "%zu runs · ", side->runs);
    add_totals(note, view);
}

static void describe_comparison(sm_flame *flame, sm_buffer *note)
{
    const sm_diff *diff = flame->tree.source.diff;
    add_side(note, "Before", &diff->before, &diff->scale.before);
    end_note(flame, note);
    add_side(note, "After", &diff->after, &diff->scale.after);
    end_note(flame, note);
    sm_buffer_printf(note,
                     "Compares %s. Width is the mean of before and after. Colour is the change "
                     "with callees, %s.",
                     sm_scale_words(&diff->scale),
                     diff->scale.basis == SM_BASIS_SHARE ? "in percentage points"
                                                         : "in percent of the total before");
}

void sm_flame_describe(sm_flame *flame, const sm_job *job)
{
    flame->picture.title = job->picture.title ? job->picture.title : usual_title(flame);
    sm_buffer note = {0};
    if (flame->tree.source.diff)
        describe_comparison(flame, &note);
    else
        add_totals(&note, flame->tree.source.view);
    end_note(flame, &note);
    sm_buffer_add_text(&note, "Filters: ");
    if (!sm_add_filters(&note, job))
        note.size = 0;
    end_note(flame, &note);
    add_caveats(&note, flame, job);
    end_note(flame, &note);
    sm_buffer_free(&note);
}
