#include "model/view/view.h"

#include "base/limit.h"
#include "model/gc/figures.h"
#include "model/names/failed_walks.h"
#include "model/view/draft.h"
#include "model/view/folding.h"

typedef struct builder {
    sm_view *view;
    const sm_profile *profile;
    const sm_query *query;
    sm_draft draft;
    uint32_t *symbol_after; /* by frame: its symbol plus one, or 0 if it has none yet */
    /* By stack: its draft node. Valid only if that comes after the current root. */
    uint32_t *drafted;
    bool has_thread_root; /* it stands in for the one that an input gave */
    sm_ids path;
    sm_buffer key;
} builder;

static uint32_t symbol_of_key(builder *b, size_t text_size, sm_category category, uint32_t frame)
{
    for (size_t i = 0; b->query->one_line && i < text_size; i++) {
        char *c = &b->key.data[i];
        *c = (char)(*c == ';' ? ':' : *c == '\n' || *c == '\r' ? ' ' : *c);
    }
    const sm_symbol symbol = {{"", text_size}, category, frame};
    return sm_draft_symbol(&b->draft, b->view, sm_buffer_bytes(&b->key), symbol);
}

static void add_details(builder *b, const sm_frame *frame)
{
    const sm_stacks *stacks = &b->profile->stacks;
    const sm_function *function = &stacks->functions.items[frame->function];
    const uint32_t details[] = {function->file, function->signature};
    for (size_t i = 0; i < SM_COUNT_OF(details); i++) {
        sm_buffer_add_char(&b->key, '\0');
        sm_buffer_add(&b->key, sm_stacks_text(stacks, details[i]));
    }
    sm_buffer_printf(&b->key, "%c%010d%d", '\0', (int)frame->line, frame->kind == SM_KIND_INLINED);
}

static uint32_t frame_symbol(builder *b, uint32_t id)
{
    if (b->symbol_after[id] != 0)
        return b->symbol_after[id] - 1;
    const sm_stacks *stacks = &b->profile->stacks;
    const sm_frame *frame = &stacks->frames.items[id];
    b->key.size = 0;
    sm_add_frame_name(&b->key, stacks, frame, b->query->naming);
    const size_t text_size = b->key.size;
    if (b->query->detailed)
        add_details(b, frame);
    const sm_category category = sm_frame_category_in(stacks, frame, b->query->naming.application);
    const uint32_t symbol = symbol_of_key(b, text_size, category, id);
    b->symbol_after[id] = symbol + 1;
    return symbol;
}

static uint32_t draft_thread(builder *b, uint32_t thread)
{
    b->key.size = 0;
    sm_buffer_add_char(&b->key, '[');
    const sm_thread *of = &b->profile->labels.threads.items[thread];
    if (b->query->one_line || b->query->detailed) /* for programs */
        sm_add_thread_name(&b->key, &b->profile->stacks, of);
    else
        sm_add_thread_title(&b->key, &b->profile->stacks, of);
    sm_buffer_add_char(&b->key, ']');
    return sm_draft_add(&b->draft, 0, symbol_of_key(b, b->key.size, SM_CATEGORY_THREAD, SM_NONE),
                        0);
}

static uint32_t draft_frame(builder *b, uint32_t parent, uint32_t stack)
{
    const uint32_t frame = b->profile->stacks.nodes.items[stack].frame;
    if (b->has_thread_root && b->profile->stacks.nodes.items[stack].parent == SM_ROOT &&
        sm_stacks_leaf(&b->profile->stacks, stack)->code == SM_CODE_THREAD)
        return parent;
    if (sm_view_stack(b->view, stack) != stack)
        return parent;
    const uint32_t kinds = 1u << b->profile->stacks.frames.items[frame].kind;
    return sm_draft_add(&b->draft, parent, frame_symbol(b, frame), kinds);
}

/* Drafts only the part of the stack that is not under `root` yet. */
static uint32_t draft_stack(builder *b, uint32_t root, uint32_t stack)
{
    b->path.count = 0;
    for (; stack != SM_ROOT && b->drafted[stack] <= root;
         stack = b->profile->stacks.nodes.items[stack].parent)
        SM_PUSH(&b->path, stack);
    uint32_t node = stack == SM_ROOT ? root : b->drafted[stack];
    while (b->path.count > 0) {
        stack = b->path.items[--b->path.count];
        node = b->drafted[stack] = draft_frame(b, node, stack);
    }
    return node;
}

static uint32_t draft_reversed_stack(builder *b, uint32_t root, uint32_t stack)
{
    if (b->drafted[stack] <= root) {
        uint32_t node = root;
        for (uint32_t at = stack; at != SM_ROOT; at = b->profile->stacks.nodes.items[at].parent)
            node = draft_frame(b, node, at);
        b->drafted[stack] = node;
    }
    return b->drafted[stack];
}

/* The thread to root a weight at. A counter's stacks start with theirs already. */
static uint32_t thread_of(const sm_profile *profile, uint32_t weight)
{
    const sm_weight *of = &profile->weights.items[weight];
    return profile->metrics.items[of->metric].origin == SM_FROM_COUNTER
               ? 0
               : profile->labels.sets.items[of->labels].thread;
}

static int compare_by_thread(const void *a, const void *b, void *profile)
{
    const uint32_t left = *(const uint32_t *)a;
    const uint32_t right = *(const uint32_t *)b;
    const int order = SM_ORDER(thread_of(profile, left), thread_of(profile, right));
    return order ? order : SM_ORDER(left, right);
}

/* Sets `node_of_weight` to draft nodes. Weights without a thread sort first, under the root. */
static sm_status draft_weights(builder *b, sm_ids *shown, sm_error *err)
{
    if (b->query->threads)
        sm_sort(shown->items, shown->count, sizeof *shown->items, compare_by_thread,
                (void *)b->profile);
    /* A thread's root and reversing both repeat frames that the profile holds once. */
    const size_t own_nodes = b->profile->stacks.nodes.count;
    uint32_t thread = 0;
    uint32_t root = 0;
    for (size_t i = 0; i < shown->count; i++) {
        const uint32_t weight = shown->items[i];
        if (b->query->threads && thread_of(b->profile, weight) != thread) {
            thread = thread_of(b->profile, weight);
            root = draft_thread(b, thread);
            b->has_thread_root = true;
        }
        const uint32_t stack = b->profile->weights.items[weight].stack;
        b->view->node_of_weight[weight] =
            b->query->reverse ? draft_reversed_stack(b, root, stack) : draft_stack(b, root, stack);
        if (b->draft.nodes.count > own_nodes)
            SM_TRY(sm_limit_check(SM_LIMIT_NODES, (b->draft.nodes.count - own_nodes) / 2,
                                  SM_NOWHERE, err));
    }
    return SM_OK;
}

static void count_weight(sm_view *view, const sm_weight *weight, bool is_failed)
{
    view->total += weight->value;
    view->unattributed += is_failed ? weight->value : 0;
    if (view->events != SM_UNKNOWN)
        view->events += weight->events;
    if (view->nanos != SM_UNKNOWN)
        view->nanos += weight->nanos;
}

/* Lists the weights to show, and counts the view's totals. */
static sm_status choose_weights(builder *b, sm_ids *shown, sm_error *err)
{
    const sm_profile *profile = b->profile;
    const sm_query *query = b->query;
    bool *kept = SM_NEW(bool, profile->weights.count);
    bool *fails = sm_failed_stacks(&profile->stacks);
    bool *picked = SM_NEW(bool, profile->weights.count);
    const sm_status status = sm_filter_pick(query->filter, profile, query->naming, picked, err);
    memcpy(kept, picked, profile->weights.count * sizeof *kept);
    sm_filter_hide_idle(query->filter, profile, kept);
    for (uint32_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        const bool is_own = weight->metric == query->metric;
        const bool is_wanted =
            query->all_metrics
                ? is_own || !sm_metric_is_derived(&profile->metrics.items[weight->metric])
                : is_own && weight->value != 0;
        b->view->node_of_weight[i] = SM_NONE;
        if (is_own && kept[i])
            count_weight(b->view, weight, fails[weight->stack]);
        else if (is_own)
            b->view->filtered += weight->value;
        if (is_own && picked[i] && !kept[i])
            b->view->idle += weight->value;
        if (is_wanted && kept[i])
            SM_PUSH(shown, i);
    }
    free(fails);
    free(picked);
    free(kept);
    return status;
}

static void weigh_nodes(builder *b, const sm_ids *shown)
{
    sm_view *view = b->view;
    for (size_t i = 0; i < shown->count; i++) {
        const sm_weight *weight = &b->profile->weights.items[shown->items[i]];
        uint32_t *node = &view->node_of_weight[shown->items[i]];
        *node = b->draft.nodes.items[*node].view_node;
        if (weight->metric == b->query->metric)
            view->nodes.items[*node].self += weight->value;
    }
    sm_view_sum(view);
}

static const char *why_no_stacks(const sm_profile *profile)
{
    if (profile->gc.figures && profile->gc.figures->lacks_some_pauses)
        return ": the GC log does not give its pauses; 'stackmill summary' names the flag for them";
    if (profile->counters.list.count > 0)
        return ": a gauge's values are levels, which do not add up to a call tree, "
               "and no other counter has an amount";
    return profile->gc.figures ? ": the GC log has no pauses" : "";
}

sm_status sm_view_build(sm_view *view, const sm_profile *profile, const sm_query *query,
                        sm_error *err)
{
    *view = (sm_view){.profile = profile, .naming = query->naming, .is_reversed = query->reverse};
    if (query->metric == SM_NONE)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "the inputs hold no stacks to write%s",
                       why_no_stacks(profile));
    view->metric = &profile->metrics.items[query->metric];
    view->events = view->metric->lacks_events ? SM_UNKNOWN : 0;
    view->nanos = sm_metric_has_nanos(view->metric) ? 0 : SM_UNKNOWN;
    view->node_of_weight = SM_NEW(uint32_t, profile->weights.count);
    if (query->naming.folds_libraries)
        view->folded_stacks = sm_fold_stacks(&profile->stacks, query->naming.application);
    builder b = {.view = view,
                 .profile = profile,
                 .query = query,
                 .symbol_after = SM_NEW(uint32_t, profile->stacks.frames.count),
                 .drafted = SM_NEW(uint32_t, profile->stacks.nodes.count)};
    sm_draft_init(&b.draft);
    sm_ids shown = {0};
    sm_status status = choose_weights(&b, &shown, err);
    if (status == SM_OK)
        status = draft_weights(&b, &shown, err);
    free(b.symbol_after);
    free(b.drafted);
    if (status == SM_OK) {
        sm_draft_merge(&b.draft, view);
        weigh_nodes(&b, &shown);
    }
    SM_RELEASE(&shown);
    SM_RELEASE(&b.path);
    sm_buffer_free(&b.key);
    sm_draft_free(&b.draft);
    return status;
}

void sm_view_free(sm_view *view)
{
    SM_RELEASE(&view->symbols);
    SM_RELEASE(&view->nodes);
    free(view->node_of_weight);
    free(view->folded_stacks);
    view->node_of_weight = view->folded_stacks = NULL;
    sm_strings_free(&view->strings);
}
