#include "analysis/compare/diff.h"

#include "analysis/compare/glue_frames.h"
#include "analysis/runs/stacks.h"
#include "model/names/spelling.h"
#include "model/view/draft.h"

bool sm_can_diff(const sm_profile *profile, const sm_baseline *baseline, uint32_t metric)
{
    return baseline->profile && metric != SM_NONE &&
           sm_baseline_metric(baseline->profile, &profile->metrics.items[metric]) != SM_NONE;
}

sm_status sm_diff_metric(const sm_profile *profile, const sm_baseline *baseline, uint32_t metric,
                         uint32_t *counterpart, sm_error *err)
{
    if (metric == SM_NONE)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "the inputs hold no stacks to compare");
    *counterpart = sm_baseline_metric(baseline->profile, &profile->metrics.items[metric]);
    if (*counterpart != SM_NONE)
        return SM_OK;
    sm_error_set(err, SM_USAGE, SM_NOWHERE,
                 "the baseline has no metric '%s' to compare with; it has ",
                 profile->metrics.items[metric].key);
    sm_profile_list_metrics(baseline->profile, err);
    return SM_USAGE;
}

sm_bytes sm_thread_frame_without_id(sm_bytes frame, sm_buffer *scratch)
{
    sm_bytes name;
    int64_t id;
    if (!sm_parse_thread_frame(frame, &name, &id))
        return frame;
    name = name.size > 0 ? name : SM_BYTES(SM_UNNAMED_THREAD);
    scratch->size = 0;
    sm_buffer_printf(scratch, "[%.*s]", SM_SHOW(name));
    return sm_buffer_bytes(scratch);
}

static bool has_threads(const sm_view *view)
{
    for (size_t i = 0; i < view->symbols.count; i++) {
        if (view->symbols.items[i].category == SM_CATEGORY_THREAD)
            return true;
    }
    return false;
}

static uint32_t draft_symbol(sm_draft *draft, sm_view *merged, sm_symbol symbol)
{
    sm_buffer scratch = {0};
    if (symbol.category == SM_CATEGORY_THREAD)
        symbol.text = sm_thread_frame_without_id(symbol.text, &scratch);
    symbol.frame = SM_NONE;
    const uint32_t id = sm_draft_symbol(draft, merged, symbol.text, symbol);
    sm_buffer_free(&scratch);
    return id;
}

/* For each node, whether it or one below it has weight. The caller frees it. */
static bool *find_weighty(const sm_view *view)
{
    bool *is_weighty = SM_NEW(bool, view->nodes.count);
    for (size_t i = view->nodes.count; i-- > 1;) {
        is_weighty[i] |= view->nodes.items[i].self != 0;
        is_weighty[view->nodes.items[i].parent] |= is_weighty[i];
    }
    return is_weighty;
}

/* Adds a view's nodes to the draft, and returns the draft's node for each. The caller frees it.
 * `is_skipped` is by symbol, or NULL. */
static uint32_t *draft_view(sm_draft *draft, sm_view *merged, const sm_view *view,
                            bool keeps_threads, const bool *is_skipped)
{
    uint32_t *symbol_after = SM_NEW(uint32_t, view->symbols.count);
    uint32_t *drafted = SM_NEW(uint32_t, view->nodes.count);
    bool *is_weighty = find_weighty(view);
    for (uint32_t i = 1; i < view->nodes.count; i++) {
        const sm_view_node *node = &view->nodes.items[i];
        const sm_symbol *symbol = sm_view_symbol(view, i);
        const bool skips = (symbol->category == SM_CATEGORY_THREAD && !keeps_threads) ||
                           (is_skipped && is_skipped[node->symbol]);
        drafted[i] = drafted[node->parent];
        /* The root can have no weight of its own. */
        if (!is_weighty[i] || (skips && (node->self == 0 || drafted[i] != 0)))
            continue;
        if (symbol_after[node->symbol] == 0)
            symbol_after[node->symbol] = draft_symbol(draft, merged, *symbol) + 1;
        drafted[i] = sm_draft_add(draft, drafted[i], symbol_after[node->symbol] - 1, node->kinds);
    }
    free(is_weighty);
    free(symbol_after);
    return drafted;
}

/* Moves a view's weights onto the merged tree, whose symbols it then borrows. */
static void move_onto(sm_view *view, const sm_view *merged, const sm_draft *draft,
                      const uint32_t *drafted)
{
    sm_view_node *nodes = SM_NEW(sm_view_node, merged->nodes.count);
    memcpy(nodes, merged->nodes.items, merged->nodes.count * sizeof *nodes);
    for (size_t i = 1; i < view->nodes.count; i++)
        nodes[draft->nodes.items[drafted[i]].view_node].self += view->nodes.items[i].self;
    for (size_t i = 0; i < view->profile->weights.count; i++) {
        if (view->node_of_weight[i] != SM_NONE)
            view->node_of_weight[i] =
                draft->nodes.items[drafted[view->node_of_weight[i]]].view_node;
    }
    SM_RELEASE(&view->nodes);
    view->nodes.items = nodes;
    view->nodes.count = view->nodes.capacity = merged->nodes.count;
    sm_view_sum(view);
    view->symbols.count = 0;
    for (size_t i = 0; i < merged->symbols.count; i++)
        SM_PUSH(&view->symbols, merged->symbols.items[i]);
    sm_strings_free(&view->strings);
}

static void merge(sm_diff *diff, const bool *is_skipped)
{
    sm_view merged = {0};
    sm_draft draft;
    sm_draft_init(&draft);
    /* With threads on one side only, no stack would match. */
    const bool keeps_threads = has_threads(&diff->before) == has_threads(&diff->after);
    uint32_t *before = draft_view(&draft, &merged, &diff->before, keeps_threads, is_skipped);
    uint32_t *after = draft_view(&draft, &merged, &diff->after, keeps_threads, is_skipped);
    sm_draft_merge(&draft, &merged);
    move_onto(&diff->before, &merged, &draft, before);
    move_onto(&diff->after, &merged, &draft, after);
    diff->after.strings = merged.strings;
    merged.strings = (sm_strings){0};
    sm_view_free(&merged);
    sm_draft_free(&draft);
    free(before);
    free(after);
}

static void drop_glue(sm_diff *diff)
{
    bool *is_glue = sm_find_glue(diff);
    for (size_t i = 0; i < diff->after.symbols.count; i++) {
        if (is_glue[i])
            sm_intern(&diff->glue, diff->after.symbols.items[i].text);
    }
    if (diff->glue.texts.count > 0)
        merge(diff, is_glue);
    free(is_glue);
}

sm_status sm_diff_build(sm_diff *diff, const sm_profile *profile, const sm_baseline *baseline,
                        const sm_query *query, sm_error *err)
{
    *diff = (sm_diff){.query = *query};
    sm_query after = *query;
    after.naming.normalised = after.naming.no_folders = true;
    after.naming.lines = after.detailed = after.all_metrics = false;
    sm_query before = after;
    SM_TRY(sm_diff_metric(profile, baseline, after.metric, &before.metric, err));
    SM_TRY(sm_view_build(&diff->after, profile, &after, err));
    SM_TRY(sm_view_build(&diff->before, baseline->profile, &before, err));
    sm_trim_method_names(&diff->after, after.naming.signatures);
    sm_trim_method_names(&diff->before, after.naming.signatures);
    merge(diff, NULL);
    if (!query->reverse && !query->keeps_glue)
        drop_glue(diff);
    return sm_scale_of(&diff->scale, &diff->before, &diff->after, baseline->basis, err);
}

void sm_diff_free(sm_diff *diff)
{
    sm_view_free(&diff->after);
    sm_view_free(&diff->before);
    sm_strings_free(&diff->glue);
}
