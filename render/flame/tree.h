/* The tree that a flame graph draws: a view's nodes, measured, and cut down to a budget. */
#ifndef SM_RENDER_FLAME_TREE_H
#define SM_RENDER_FLAME_TREE_H

#include "analysis/compare/diff.h"

/* The category of a node that stands for the children that its parent lost to the budget. */
#define SM_CATEGORY_MERGED SM_CATEGORY_COUNT

/* Which run a weight is of. Without a baseline there is only SM_AFTER. */
typedef enum sm_flame_side { SM_AFTER, SM_BEFORE, SM_FLAME_SIDES } sm_flame_side;

typedef struct sm_flame_source {
    const sm_view *view;
    const sm_diff *diff; /* NULL, or the one whose `after` the view is */
} sm_flame_source;

/* Ordered as a view's nodes are. */
typedef struct sm_flame_node {
    uint32_t parent, symbol, end, kinds;
    int64_t self[SM_FLAME_SIDES], total[SM_FLAME_SIDES];
    /* What its width stands for: the weights in it without their signs, or with a baseline the sum
     * of both sides' figures. So a child is never wider than its parent. */
    double size;
} sm_flame_node;

typedef struct sm_flame_tree {
    sm_flame_source source;
    SM_ARRAY(sm_flame_node) nodes;
    SM_ARRAY(sm_symbol) symbols; /* those that the nodes use. Symbol 0 is the root's */
    size_t merged;               /* how many of the view's nodes are not there */
    bool is_over_budget;         /* the budget took some of them */
    bool has_negatives;
} sm_flame_tree;

/* Keeps the widest `budget` nodes of those whose part of the whole is at least `least_part`. The
 * tree borrows what the source points to. */
void sm_flame_tree_build(sm_flame_tree *tree, sm_flame_source source, double least_part,
                         size_t budget);
void sm_flame_tree_free(sm_flame_tree *tree);

static inline const sm_symbol *sm_flame_symbol(const sm_flame_tree *tree, uint32_t node)
{
    return &tree->symbols.items[tree->nodes.items[node].symbol];
}

/* In a differential graph: the figure that is compared, for a node's `self` or `total`. */
static inline double sm_flame_figure(const sm_flame_source *source, const int64_t *weights,
                                     sm_flame_side side)
{
    const sm_scale *scale = &source->diff->scale;
    return sm_side_figure(side == SM_BEFORE ? &scale->before : &scale->after, weights[side]);
}

/* In a differential graph, narrow frames are summed only with others of the same fate, as new and
 * removed ones would cancel out. */
typedef enum sm_flame_fate { SM_REMOVED, SM_KEPT, SM_ADDED, SM_FLAME_FATES } sm_flame_fate;

static inline sm_flame_fate sm_flame_fate_of(const sm_flame_tree *tree, const sm_flame_node *node)
{
    if (!tree->source.diff || (node->total[SM_AFTER] == 0) == (node->total[SM_BEFORE] == 0))
        return SM_KEPT;
    return node->total[SM_AFTER] == 0 ? SM_REMOVED : SM_ADDED;
}

/* A node as its box describes it. In a reversed graph, self weight is that of the first row. */
sm_flame_node sm_flame_shown_node(const sm_flame_tree *tree, uint32_t node);

/* Adds the totals and size of `part` to those of `sum`. */
static inline void sm_flame_add(sm_flame_node *sum, const sm_flame_node *part)
{
    sum->total[SM_AFTER] += part->total[SM_AFTER];
    sum->total[SM_BEFORE] += part->total[SM_BEFORE];
    sum->size += part->size;
}

#endif
