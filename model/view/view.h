/* A view: the profile's stacks filtered, named, merged and sorted, as writers see them.
 *
 * It depends only on what the profile holds, not on the order in which that was read. */
#ifndef SM_MODEL_VIEW_VIEW_H
#define SM_MODEL_VIEW_VIEW_H

#include "model/view/filter.h"

typedef struct sm_query {
    uint32_t metric; /* the one that `self` and `total` count */
    sm_naming naming;
    const sm_filter *filter; /* may be NULL */
    bool threads;            /* root each stack at its thread, if it has one */
    bool reverse;            /* merge from the leaves; a thread stays the root */
    /* Also give nodes to the stacks of the other sampled metrics, so that one tree serves all. */
    bool all_metrics;
    /* Keep frames apart that read the same but differ in file, signature, line or being inlined. */
    bool detailed;
    /* Names as collapsed stacks need them: ";" becomes ":", and a line break a space. */
    bool one_line;
    bool keeps_glue; /* in a diff; see analysis/compare/glue_frames.h */
} sm_query;

/* The query for a table of methods: never reversed, and with no thread roots. */
static inline sm_query sm_flat_query(const sm_query *query)
{
    return (sm_query){.metric = query->metric, .naming = query->naming, .filter = query->filter};
}

/* What a box says. Symbols are sorted bytewise, and no two are the same. */
typedef struct sm_symbol {
    sm_bytes text; /* valid UTF-8, followed by a NUL; it may hold control characters */
    sm_category category;
    uint32_t frame; /* one of the profile's frames that reads so; SM_NONE for a thread */
} sm_symbol;

/* Nodes are in preorder, and siblings in the order of their symbols. Node 0 is the root, with no
 * symbol. The children of n: for (c = n + 1; c < nodes[n].end; c = nodes[c].end) */
typedef struct sm_view_node {
    uint32_t parent;
    uint32_t symbol;
    uint32_t end;   /* one past its last descendant */
    uint32_t kinds; /* bit k: some frame merged here had sm_kind k */
    int64_t self;
    int64_t total;
} sm_view_node;

typedef struct sm_view {
    const sm_profile *profile;
    const sm_metric *metric;
    sm_naming naming;
    bool is_reversed; /* then a node's `self` is of the stacks that start there */
    SM_ARRAY(sm_symbol) symbols;
    SM_ARRAY(sm_view_node) nodes;
    uint32_t *node_of_weight; /* by the profile's weights; SM_NONE for one that is not shown */
    uint32_t *folded_stacks;  /* see sm_view_stack */
    /* Of `metric`: */
    int64_t total;
    int64_t events;       /* SM_UNKNOWN if an input does not say */
    int64_t nanos;        /* the time that the samples stand for, or SM_UNKNOWN */
    int64_t unattributed; /* the part of `total` that is failed walks */
    int64_t filtered;     /* left out by the filter, and not in `total` */
    int64_t idle;         /* the part of `filtered` that went only for being idle */
    sm_strings strings;
} sm_view;

/* The view borrows the profile. Free it even if this fails. */
sm_status sm_view_build(sm_view *view, const sm_profile *profile, const sm_query *query,
                        sm_error *err);
void sm_view_free(sm_view *view);

static inline const sm_symbol *sm_view_symbol(const sm_view *view, uint32_t node)
{
    return &view->symbols.items[view->nodes.items[node].symbol];
}

/* The stack whose leaf is the last frame that the view shows of `stack`. */
static inline uint32_t sm_view_stack(const sm_view *view, uint32_t stack)
{
    return view->folded_stacks ? view->folded_stacks[stack] : stack;
}

#endif
