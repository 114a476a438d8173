#include "model/view/draft.h"

/* A draft node that waits for its place. The last one waiting is the next in preorder. */
typedef struct waiting {
    uint32_t symbol; /* sorted */
    uint32_t node;
    uint32_t view_parent;
} waiting;

typedef SM_ARRAY(waiting) waiting_list;

void sm_draft_init(sm_draft *draft)
{
    *draft = (sm_draft){0};
    SM_PUSH(&draft->nodes, (sm_draft_node){.symbol = SM_NONE});
}

void sm_draft_free(sm_draft *draft)
{
    SM_RELEASE(&draft->nodes);
    SM_RELEASE(&draft->symbols);
}

uint32_t sm_draft_symbol(sm_draft *draft, sm_view *view, sm_bytes key, sm_symbol symbol)
{
    const uint32_t id = sm_intern(&view->strings, key);
    SM_EXTEND(&draft->symbols, id + 1);
    sm_symbol *known = &draft->symbols.items[id];
    /* Inputs can disagree on what a name is. The choice must not depend on their order. */
    if (!known->text.data || symbol.category > known->category) {
        *known = symbol;
        known->text.data = sm_string(&view->strings, id).data;
    }
    return id;
}

/* Gives the view its symbols, and returns the place of each of the draft's. */
static uint32_t *sort_symbols(const sm_draft *draft, sm_view *view)
{
    uint32_t *places = sm_strings_ranks(&view->strings);
    /* The empty string is always in the table, and first, but seldom a symbol. */
    const uint32_t unused = draft->symbols.count > 0 && draft->symbols.items[0].text.data ? 0 : 1;
    SM_EXTEND(&view->symbols, sm_strings_count(&view->strings) - unused);
    for (uint32_t id = unused; id < draft->symbols.count; id++) {
        places[id] -= unused;
        view->symbols.items[places[id]] = draft->symbols.items[id];
    }
    return places;
}

static int compare_descending(const void *a, const void *b, void *unused)
{
    (void)unused;
    return SM_ORDER(((const waiting *)b)->symbol, ((const waiting *)a)->symbol);
}

static void queue_children(const sm_draft *draft, const uint32_t *places, uint32_t node,
                           uint32_t view_node, waiting_list *children)
{
    const sm_draft_node *nodes = draft->nodes.items;
    for (uint32_t child = nodes[node].first_child; child != 0; child = nodes[child].next_sibling)
        SM_PUSH(children, (waiting){places[nodes[child].symbol], child, view_node});
}

/* Moves `children` onto `queue`, the first in order last. */
static void queue_in_order(waiting_list *queue, waiting_list *children)
{
    sm_sort(children->items, children->count, sizeof *children->items, compare_descending, NULL);
    for (size_t i = 0; i < children->count; i++)
        SM_PUSH(queue, children->items[i]);
    children->count = 0;
}

void sm_draft_merge(sm_draft *draft, sm_view *view)
{
    uint32_t *places = sort_symbols(draft, view);
    waiting_list queue = {0};
    waiting_list children = {0};
    SM_PUSH(&queue, (waiting){SM_NONE, 0, SM_NONE});
    while (queue.count > 0) {
        const waiting first = SM_LAST(&queue);
        const uint32_t id = (uint32_t)view->nodes.count;
        sm_view_node merged = {.parent = first.view_parent, .symbol = first.symbol, .end = id + 1};
        while (queue.count > 0 && SM_LAST(&queue).symbol == first.symbol &&
               SM_LAST(&queue).view_parent == first.view_parent) {
            const uint32_t node = queue.items[--queue.count].node;
            queue_children(draft, places, node, id, &children);
            merged.kinds |= draft->nodes.items[node].kinds;
            draft->nodes.items[node].view_node = id;
        }
        SM_PUSH(&view->nodes, merged);
        queue_in_order(&queue, &children);
    }
    SM_RELEASE(&queue);
    SM_RELEASE(&children);
    free(places);
}

void sm_view_sum(sm_view *view)
{
    sm_view_node *nodes = view->nodes.items;
    for (size_t i = view->nodes.count; i-- > 0;) {
        nodes[i].total += nodes[i].self;
        if (i == 0)
            break;
        sm_view_node *parent = &nodes[nodes[i].parent];
        parent->total += nodes[i].total;
        parent->end = nodes[i].end > parent->end ? nodes[i].end : parent->end;
    }
}
