/* A draft: a tree of symbols in any order, in which equal siblings are not yet merged.
 * It is the step between a profile's stacks and a view. */
#ifndef SM_MODEL_VIEW_DRAFT_H
#define SM_MODEL_VIEW_DRAFT_H

#include "model/view/view.h"

typedef struct sm_draft_node {
    uint32_t symbol;
    uint32_t first_child; /* 0 if none */
    union {
        uint32_t next_sibling; /* 0 if none */
        uint32_t view_node;    /* after sm_draft_merge */
    };
    uint32_t kinds;
} sm_draft_node;

/* Node 0 is the root. */
typedef struct sm_draft {
    SM_ARRAY(sm_draft_node) nodes;
    SM_ARRAY(sm_symbol) symbols; /* by the id of their key in the view's strings */
} sm_draft;

void sm_draft_init(sm_draft *draft);
void sm_draft_free(sm_draft *draft);

/* The id of the symbol with this `key`, whose first `symbol.text.size` bytes are its text. */
uint32_t sm_draft_symbol(sm_draft *draft, sm_view *view, sm_bytes key, sm_symbol symbol);

static inline uint32_t sm_draft_add(sm_draft *draft, uint32_t parent, uint32_t symbol,
                                    uint32_t kinds)
{
    const uint32_t id = (uint32_t)draft->nodes.count;
    if (id >= SM_NONE - 1)
        sm_out_of_memory();
    SM_PUSH(&draft->nodes,
            (sm_draft_node){symbol, 0, {draft->nodes.items[parent].first_child}, kinds});
    draft->nodes.items[parent].first_child = id;
    return id;
}

/* Fills the view's symbols and nodes, with all weights 0, and sets each `view_node`. */
void sm_draft_merge(sm_draft *draft, sm_view *view);
/* Sets each `total` and `end`, once every `self` is set. */
void sm_view_sum(sm_view *view);

#endif
