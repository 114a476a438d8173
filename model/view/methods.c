#include "model/view/methods.h"

sm_methods sm_methods_of(const sm_view *view)
{
    sm_methods methods = {0};
    for (uint32_t i = 0; i < view->symbols.count; i++)
        SM_PUSH(&methods, (sm_method){.symbol = i});
    /* By symbol: the end of its outermost node so far. Nodes before that are recursion. */
    uint32_t *counted_until = SM_NEW(uint32_t, view->symbols.count);
    for (uint32_t i = 1; i < view->nodes.count && methods.count > 0; i++) {
        const sm_view_node *node = &view->nodes.items[i];
        methods.items[node->symbol].self += node->self;
        if (i >= counted_until[node->symbol]) {
            methods.items[node->symbol].total += node->total;
            counted_until[node->symbol] = node->end;
        }
    }
    free(counted_until);
    return methods;
}

static int compare_ranks(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_method *a = left;
    const sm_method *b = right;
    int order = SM_ORDER(b->self, a->self);
    order = order ? order : SM_ORDER(b->total, a->total);
    return order ? order : SM_ORDER(a->symbol, b->symbol);
}

void sm_methods_rank(sm_methods *methods)
{
    sm_sort(methods->items, methods->count, sizeof *methods->items, compare_ranks, NULL);
}
