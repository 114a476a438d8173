#include "analysis/compare/origins.h"

#include "analysis/compare/glue_frames.h"
#include "base/map.h"

#include <math.h>

/* A callee takes a change from its caller if its own relative change is at least this part of the
 * caller's. One that is mostly called from elsewhere, and unchanged there, does not. */
#define COMPARABLE 0.6
/* Short of this part, it does not if its other callers make up SOME of its weight and show less
 * than NOTABLE of its relative change; nor do its own callees there. It was only called more. */
#define EQUAL 0.9
#define SOME 0.1
/* In each round, methods with less than this part of the greatest change are no suspects. So a
 * change that is spread over many small callees stays with their caller. */
#define NOTABLE 0.3
/* Changes below this part of the whole are not worth a row. */
#define NEGLIGIBLE 1e-5
/* The part of a change that counts as most of it. */
#define MOSTLY 0.75
enum { MOST_ROUNDS = 12 };

typedef struct pair {
    double before, after;
} pair;

typedef struct suspect {
    pair weight;     /* with callees */
    double change;   /* with callees, in the direction sought */
    double relative; /* that over the sum of before and after; 0 for a method that is no suspect */
    double own;      /* of the stacks that are put down to it */
    bool is_named;
} suspect;

typedef struct search {
    const sm_diff *diff;
    double direction;
    suspect *methods;
    uint32_t *blamed;          /* by node: a symbol, or SM_NONE */
    bool *is_steady_elsewhere; /* by node: its method did not change under other callers */
    bool *is_settled;          /* by node: its own weight belongs to a method that is named */
} search;

static pair open_weight(const search *s, size_t node)
{
    if (s->is_settled[node])
        return (pair){0, 0};
    return (pair){sm_side_figure(&s->diff->scale.before, s->diff->before.nodes.items[node].self),
                  sm_side_figure(&s->diff->scale.after, s->diff->after.nodes.items[node].self)};
}

static double relative_change(const search *s, pair weight)
{
    const double change = s->direction * (weight.after - weight.before);
    return change > 0 ? change / (fabs(weight.after) + fabs(weight.before)) : 0;
}

static uint64_t call_at(const sm_view *view, size_t node)
{
    const sm_view_node *nodes = view->nodes.items;
    return sm_pair(nodes[nodes[node].parent].symbol, nodes[node].symbol);
}

/* Sets `is_steady_elsewhere`. `totals` are by node, and 0 for a recursive call. */
static void compare_callers(search *s, const pair *totals)
{
    const sm_view *view = &s->diff->after;
    sm_map calls = {0}; /* a caller and a callee, to the first node with them */
    uint32_t *first = SM_NEW(uint32_t, view->nodes.count);
    pair *sums = SM_NEW(pair, view->nodes.count);
    for (uint32_t i = 1; i < view->nodes.count; i++) {
        uint32_t *known = sm_map_at(&calls, call_at(view, i));
        first[i] = *known = *known == SM_NONE ? i : *known;
        sums[first[i]].before += totals[i].before;
        sums[first[i]].after += totals[i].after;
    }
    for (size_t i = 1; i < view->nodes.count; i++) {
        const pair all = s->methods[view->nodes.items[i].symbol].weight, here = sums[first[i]];
        const pair rest = {all.before - here.before, all.after - here.after};
        s->is_steady_elsewhere[i] = rest.before + rest.after > SOME * (all.before + all.after) &&
                                    relative_change(s, rest) < NOTABLE * relative_change(s, here);
    }
    sm_map_free(&calls);
    free(first);
    free(sums);
}

/* Sets each method's change over the stacks that are not settled. */
static void measure(search *s)
{
    const sm_view *view = &s->diff->after;
    pair *totals = SM_NEW(pair, view->nodes.count);
    for (size_t i = view->nodes.count; i-- > 1;) {
        const pair own = open_weight(s, i);
        pair *parent = &totals[view->nodes.items[i].parent];
        parent->before += totals[i].before += own.before;
        parent->after += totals[i].after += own.after;
    }
    pair *sums = SM_NEW(pair, view->symbols.count);
    uint32_t *counted_until = SM_NEW(uint32_t, view->symbols.count);
    for (size_t i = 1; i < view->nodes.count; i++) {
        const sm_view_node *node = &view->nodes.items[i];
        if (i >= counted_until[node->symbol]) {
            sums[node->symbol].before += totals[i].before;
            sums[node->symbol].after += totals[i].after;
            counted_until[node->symbol] = node->end;
        } else {
            totals[i] = (pair){0, 0};
        }
    }
    for (size_t i = 0; i < view->symbols.count; i++) {
        suspect *method = &s->methods[i];
        method->change = s->direction * (sums[i].after - sums[i].before);
        method->weight = sums[i];
        method->relative = relative_change(s, sums[i]);
        method->own = 0;
    }
    compare_callers(s, totals);
    free(counted_until);
    free(sums);
    free(totals);
}

static void blame(search *s)
{
    const sm_view *view = &s->diff->after;
    bool *is_only_called = SM_NEW(bool, view->nodes.count);
    s->blamed[0] = SM_NONE;
    for (size_t i = 1; i < view->nodes.count; i++) {
        const sm_view_node *node = &view->nodes.items[i];
        const uint32_t above = s->blamed[node->parent];
        const double relative = s->methods[node->symbol].relative;
        const bool is_doubted = s->is_steady_elsewhere[i] || is_only_called[node->parent];
        const double part = is_doubted ? EQUAL : COMPARABLE;
        const bool takes_over =
            relative > 0 && (above == SM_NONE || relative >= part * s->methods[above].relative);
        is_only_called[i] = is_doubted && !takes_over;
        s->blamed[i] = takes_over ? node->symbol : above;
        const pair own = open_weight(s, i);
        if (s->blamed[i] != SM_NONE)
            s->methods[s->blamed[i]].own += s->direction * (own.after - own.before);
    }
    free(is_only_called);
}

static int compare_origins(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_origin_of_change *a = left;
    const sm_origin_of_change *b = right;
    const int order = SM_ORDER(fabs(b->change), fabs(a->change));
    return order ? order : SM_ORDER(a->symbol, b->symbol);
}

/* Names the methods with more than `least` of their own, or else the one with the most. */
static void name(search *s, double least, sm_origins *origins)
{
    const sm_view *view = &s->diff->after;
    double most = 0;
    for (size_t i = 0; i < view->symbols.count; i++)
        most = fmax(most, s->methods[i].own);
    for (uint32_t i = 0; i < view->symbols.count; i++) {
        suspect *method = &s->methods[i];
        if (method->own > 0 && (method->own > least || method->own >= most)) {
            method->is_named = true;
            SM_PUSH(origins, (sm_origin_of_change){i, s->direction * method->own});
        }
    }
    for (size_t i = 1; i < view->nodes.count; i++)
        s->is_settled[i] |= s->blamed[i] != SM_NONE && s->methods[s->blamed[i]].is_named;
    sm_sort(origins->items, origins->count, sizeof *origins->items, compare_origins, NULL);
}

static search start_search(const sm_diff *diff, int direction)
{
    search s = {diff,
                direction,
                SM_NEW(suspect, diff->after.symbols.count),
                SM_NEW(uint32_t, diff->after.nodes.count),
                SM_NEW(bool, diff->after.nodes.count),
                SM_NEW(bool, diff->after.nodes.count)};
    measure(&s);
    return s;
}

static void end_search(search *s)
{
    free(s->methods);
    free(s->blamed);
    free(s->is_steady_elsewhere);
    free(s->is_settled);
}

/* Leaves only the notable ones of `is_open` as suspects, and returns what is notable. */
static double keep_notable(search *s, const bool *is_open)
{
    const size_t count = s->diff->after.symbols.count;
    double greatest = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_open[i] && !s->methods[i].is_named)
            greatest = fmax(greatest, s->methods[i].change);
    }
    for (size_t i = 0; i < count; i++) {
        suspect *method = &s->methods[i];
        if (!is_open[i] || method->is_named || method->change < NOTABLE * greatest)
            method->relative = 0;
    }
    return NOTABLE * greatest;
}

sm_origins sm_origins_of(const sm_diff *diff, int direction, const bool *is_suspect, size_t most)
{
    const double negligible =
        NEGLIGIBLE * fmax(fabs(sm_side_figure(&diff->scale.before, diff->before.total)),
                          fabs(sm_side_figure(&diff->scale.after, diff->after.total)));
    search s = start_search(diff, direction);
    /* What is left of a method can move against the whole of it, which would make a puzzling row.
     */
    bool *has_moved = SM_NEW(bool, diff->after.symbols.count);
    for (size_t i = 0; i < diff->after.symbols.count; i++)
        has_moved[i] = s.methods[i].change > negligible && (!is_suspect || is_suspect[i]);
    sm_origins origins = {0};
    for (int round = 0; round < MOST_ROUNDS && origins.count < most; round++) {
        if (round > 0)
            measure(&s);
        const double notable = keep_notable(&s, has_moved);
        if (notable <= NOTABLE * negligible)
            break;
        blame(&s);
        name(&s, notable, &origins);
    }
    origins.count = origins.count < most ? origins.count : most;
    free(has_moved);
    end_search(&s);
    return origins;
}

sm_origins sm_origins_among(const sm_diff *diff, const bool *is_suspect, double least)
{
    search s = start_search(diff, 1);
    for (size_t i = 0; i < diff->after.symbols.count; i++) {
        if (!is_suspect[i])
            s.methods[i].relative = 0;
    }
    sm_origins origins = {0};
    blame(&s);
    name(&s, least, &origins);
    end_search(&s);
    return origins;
}

/* For each node, the symbol of the application's nearest frame above it, or SM_NONE. The caller
 * frees it.
 */
static uint32_t *find_application_callers(const sm_view *view)
{
    uint32_t *callers = SM_NEW(uint32_t, view->nodes.count);
    for (size_t i = 1; i < view->nodes.count; i++) {
        const uint32_t parent = view->nodes.items[i].parent;
        callers[i] = SM_NONE;
        if (parent == 0)
            continue;
        const sm_symbol *symbol = sm_view_symbol(view, parent);
        const bool is_own =
            symbol->category == SM_CATEGORY_APPLICATION && !sm_is_lambda_glue(symbol);
        callers[i] = is_own ? view->nodes.items[parent].symbol : callers[parent];
    }
    return callers;
}

uint32_t sm_origin_caller(const sm_diff *diff, uint32_t symbol)
{
    const sm_view_node *nodes = diff->after.nodes.items;
    const bool is_own = diff->after.symbols.items[symbol].category == SM_CATEGORY_APPLICATION;
    uint32_t *own_callers = find_application_callers(&diff->after);
    double *by_caller = SM_NEW(double, diff->after.symbols.count);
    double growth = 0;
    for (size_t i = 1; i < diff->after.nodes.count;
         i = nodes[i].symbol == symbol ? nodes[i].end : i + 1) {
        if (nodes[i].symbol != symbol)
            continue;
        const double change =
            sm_side_figure(&diff->scale.after, nodes[i].total) -
            sm_side_figure(&diff->scale.before, diff->before.nodes.items[i].total);
        growth += change;
        const bool is_direct = is_own || own_callers[i] == SM_NONE;
        if (nodes[i].parent != 0)
            by_caller[is_direct ? nodes[nodes[i].parent].symbol : own_callers[i]] += change;
    }
    uint32_t caller = SM_NONE;
    for (uint32_t i = 0; i < diff->after.symbols.count && growth > 0; i++) {
        if (by_caller[i] > (caller == SM_NONE ? MOSTLY * growth : by_caller[caller]))
            caller = i;
    }
    free(own_callers);
    free(by_caller);
    return caller;
}

bool sm_only_moved_aside(double before, double after, double other_before, double other_after)
{
    const double expected = before * (100 - other_after) / (100 - other_before);
    return (after - expected) / (after - before) < 0.5;
}
