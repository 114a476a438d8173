#include "analysis/compare/glue_frames.h"

#include "model/view/methods.h"

/* In percent: the least share of its side, the least part of it that is passed on, and the most
 * that is its own. A lighter frame may be missing from the other side by chance. */
enum { LEAST_SHARE = 1, LEAST_PASSED_ON = 90, MOST_SELF = 1 };

bool sm_is_lambda_glue(const sm_symbol *symbol)
{
    return sm_bytes_contains(symbol->text, "$$Lambda.") ||
           sm_bytes_contains(symbol->text, "LambdaForm$") ||
           sm_bytes_contains(symbol->text, "$Holder.");
}

/* Each symbol's weight in the stacks that go on from it to shared code. */
static sm_methods passed_on(const sm_view *view, const bool *is_shared)
{
    sm_view part = *view;
    sm_view_node *nodes = part.nodes.items = SM_NEW(sm_view_node, view->nodes.count);
    for (size_t i = view->nodes.count; i-- > 1;) {
        const sm_view_node *node = &view->nodes.items[i];
        const int64_t total = is_shared[node->symbol] ? node->total : nodes[i].total;
        nodes[i] = *node;
        nodes[i].total = total;
        nodes[node->parent].total += total;
    }
    const sm_methods methods = sm_methods_of(&part);
    free(nodes);
    return methods;
}

static void mark_side(const sm_view *view, const sm_methods *own, const sm_methods *other,
                      const bool *is_shared, bool *is_glue)
{
    sm_methods passed = passed_on(view, is_shared);
    for (size_t i = 0; i < own->count; i++) {
        const sm_symbol *symbol = &view->symbols.items[i];
        const sm_method *method = &own->items[i];
        is_glue[i] |= other->items[i].total == 0 &&
                      sm_percent(method->total, view->total) >= LEAST_SHARE &&
                      sm_percent(passed.items[i].total, method->total) >= LEAST_PASSED_ON &&
                      sm_percent(method->self, method->total) <= MOST_SELF &&
                      (symbol->category == SM_CATEGORY_JDK || sm_is_lambda_glue(symbol) ||
                       sm_bytes_starts(symbol->text, "jdk.internal.reflect.") ||
                       sm_bytes_starts(symbol->text, "sun.reflect."));
    }
    SM_RELEASE(&passed);
}

bool *sm_find_glue(const sm_diff *diff)
{
    sm_methods before = sm_methods_of(&diff->before);
    sm_methods after = sm_methods_of(&diff->after);
    bool *is_shared = SM_NEW(bool, after.count);
    for (size_t i = 0; i < after.count; i++) {
        const sm_category category = diff->after.symbols.items[i].category;
        is_shared[i] = (category == SM_CATEGORY_APPLICATION || category == SM_CATEGORY_LIBRARY) &&
                       before.items[i].total != 0 && after.items[i].total != 0;
    }
    bool *is_glue = SM_NEW(bool, after.count);
    mark_side(&diff->before, &before, &after, is_shared, is_glue);
    mark_side(&diff->after, &after, &before, is_shared, is_glue);
    free(is_shared);
    SM_RELEASE(&before);
    SM_RELEASE(&after);
    return is_glue;
}
