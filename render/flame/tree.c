#include "render/flame/tree.h"

#include <math.h>

/* Sizes are ranked by their exponent and first four binary digits. */
enum { RANK_SHIFT = 48, RANKS = 1 << 15 };

typedef struct builder {
    sm_flame_tree *tree;
    const sm_view *view;
    double *sizes; /* by the view's nodes */
    double least_size;
    size_t least_rank, room_at_least_rank;
    SM_ARRAY(sm_flame_node) merged; /* for each open node that lost children, a sum of each fate */
} builder;

/* A node whose children are being copied. */
typedef struct open_node {
    uint32_t node, view_end;
    size_t first_merged; /* among the builder's; those from there on are its own */
} open_node;

static inline sm_flame_node own_weights(const sm_flame_source *source, uint32_t node)
{
    const int64_t after = source->view->nodes.items[node].self;
    const int64_t before = source->diff ? source->diff->before.nodes.items[node].self : 0;
    sm_flame_node own = {.self = {after, before}, .total = {after, before}};
    own.size = source->diff ? fabs(sm_flame_figure(source, own.self, SM_AFTER)) +
                                  fabs(sm_flame_figure(source, own.self, SM_BEFORE))
                            : fabs((double)after);
    return own;
}

static void measure(builder *b)
{
    for (uint32_t i = (uint32_t)b->view->nodes.count; i-- > 0;) {
        const sm_flame_node own = own_weights(&b->tree->source, i);
        b->tree->has_negatives |= own.self[SM_AFTER] < 0 || own.self[SM_BEFORE] < 0;
        b->sizes[i] += own.size;
        if (i > 0)
            b->sizes[b->view->nodes.items[i].parent] += b->sizes[i];
    }
}

static size_t rank_of(double size)
{
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return (size_t)(bits >> RANK_SHIFT) % RANKS;
}

static bool is_wide_enough(const builder *b, uint32_t node)
{
    return b->sizes[node] > 0 && b->sizes[node] >= b->least_size;
}

static void spend_budget(builder *b, size_t budget)
{
    b->room_at_least_rank = budget;
    if (b->view->nodes.count <= budget)
        return;
    uint32_t *counts = SM_NEW(uint32_t, RANKS);
    for (uint32_t i = 1; i < b->view->nodes.count; i++)
        counts[rank_of(b->sizes[i])] += is_wide_enough(b, i);
    for (b->least_rank = RANKS - 1; b->least_rank > 0; b->least_rank--) {
        if (counts[b->least_rank] > b->room_at_least_rank)
            break;
        b->room_at_least_rank -= counts[b->least_rank];
    }
    free(counts);
}

static bool keeps(builder *b, uint32_t node)
{
    if (!is_wide_enough(b, node))
        return false;
    const size_t rank = rank_of(b->sizes[node]);
    if (rank == b->least_rank && b->room_at_least_rank > 0) {
        b->room_at_least_rank--;
        return true;
    }
    b->tree->is_over_budget |= rank <= b->least_rank;
    return rank > b->least_rank;
}

static void merge_subtree(builder *b, uint32_t top, open_node *parent)
{
    sm_flame_node sum = {0};
    for (uint32_t i = top; i < b->view->nodes.items[top].end; i++) {
        const sm_flame_node own = own_weights(&b->tree->source, i);
        sm_flame_add(&sum, &own);
        b->tree->merged += b->sizes[i] > 0;
    }
    SM_EXTEND(&b->merged, parent->first_merged + SM_FLAME_FATES);
    sm_flame_add(&b->merged.items[parent->first_merged + sm_flame_fate_of(b->tree, &sum)], &sum);
}

static void close_node(builder *b, open_node *open)
{
    sm_flame_tree *tree = b->tree;
    for (size_t i = open->first_merged; i < b->merged.count; i++) {
        sm_flame_node *merged = &b->merged.items[i];
        if (merged->size == 0)
            continue;
        merged->parent = open->node;
        merged->symbol = (uint32_t)b->view->symbols.count + 1;
        merged->end = (uint32_t)tree->nodes.count + 1;
        memcpy(merged->self, merged->total, sizeof merged->self);
        SM_PUSH(&tree->nodes, *merged);
    }
    b->merged.count = open->first_merged;
    tree->nodes.items[open->node].end = (uint32_t)tree->nodes.count;
}

/* Symbols are numbered one higher than in the view, as the root's comes first. */
static void copy_nodes(builder *b, size_t most)
{
    sm_flame_tree *tree = b->tree;
    SM_ARRAY(open_node) path = {0};
    SM_RESERVE(&tree->nodes, most);
    SM_PUSH(&tree->nodes, own_weights(&tree->source, 0));
    SM_PUSH(&path, (open_node){.view_end = (uint32_t)b->view->nodes.count});
    for (uint32_t at = 1; path.count > 0;) {
        open_node *parent = &SM_LAST(&path);
        if (at >= parent->view_end) {
            close_node(b, parent);
            path.count--;
            continue;
        }
        const sm_view_node *original = &b->view->nodes.items[at];
        if (!keeps(b, at)) {
            merge_subtree(b, at, parent);
            at = original->end;
            continue;
        }
        sm_flame_node node = own_weights(&tree->source, at++);
        node.parent = parent->node;
        node.symbol = original->symbol + 1;
        node.kinds = original->kinds;
        SM_PUSH(&path, (open_node){(uint32_t)tree->nodes.count, original->end, b->merged.count});
        SM_PUSH(&tree->nodes, node);
    }
    SM_RELEASE(&path);
}

static void copy_used_symbols(sm_flame_tree *tree, const sm_view *view)
{
    const sm_symbol merged = {SM_BYTES("[merged frames]"), SM_CATEGORY_MERGED, SM_NONE};
    uint32_t *renumbered = SM_NEW(uint32_t, view->symbols.count + 2);
    for (size_t i = 1; i < tree->nodes.count; i++)
        renumbered[tree->nodes.items[i].symbol] = 1;
    SM_PUSH(&tree->symbols, (sm_symbol){SM_BYTES("all"), SM_CATEGORY_MARKER, SM_NONE});
    for (size_t i = 0; i <= view->symbols.count; i++) {
        if (renumbered[i + 1] == 0)
            continue;
        renumbered[i + 1] = (uint32_t)tree->symbols.count;
        SM_PUSH(&tree->symbols, i < view->symbols.count ? view->symbols.items[i] : merged);
    }
    for (size_t i = 1; i < tree->nodes.count; i++)
        tree->nodes.items[i].symbol = renumbered[tree->nodes.items[i].symbol];
    free(renumbered);
}

void sm_flame_tree_build(sm_flame_tree *tree, sm_flame_source source, double least_part,
                         size_t budget)
{
    *tree = (sm_flame_tree){.source = source};
    builder b = {
        .tree = tree, .view = source.view, .sizes = SM_NEW(double, source.view->nodes.count)};
    measure(&b);
    /* Rounding must not cost a box that is exactly as wide as was asked. */
    b.least_size = b.sizes[0] * least_part * (1 - 1e-12);
    spend_budget(&b, budget);
    copy_nodes(&b, source.view->nodes.count < budget ? source.view->nodes.count : budget);
    free(b.sizes);
    SM_RELEASE(&b.merged);
    for (size_t i = tree->nodes.count - 1; i > 0; i--)
        sm_flame_add(&tree->nodes.items[tree->nodes.items[i].parent], &tree->nodes.items[i]);
    copy_used_symbols(tree, source.view);
}

static bool is_thread_root(const sm_flame_tree *tree, uint32_t node)
{
    return tree->nodes.items[node].parent == 0 &&
           sm_flame_symbol(tree, node)->category == SM_CATEGORY_THREAD;
}

sm_flame_node sm_flame_shown_node(const sm_flame_tree *tree, uint32_t node)
{
    sm_flame_node shown = tree->nodes.items[node];
    if (!tree->source.view->is_reversed || is_thread_root(tree, node))
        return shown;
    const bool is_leaf = shown.parent == 0 || is_thread_root(tree, shown.parent);
    for (int side = 0; side < SM_FLAME_SIDES; side++)
        shown.self[side] = is_leaf ? shown.total[side] : 0;
    return shown;
}

void sm_flame_tree_free(sm_flame_tree *tree)
{
    SM_RELEASE(&tree->nodes);
    SM_RELEASE(&tree->symbols);
}
