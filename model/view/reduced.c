#include "model/view/reduced.h"

/* A stack that lost frames: the last node shown, and the leaf's symbol or SM_MERGED. */
typedef struct shortcut {
    uint32_t anchor;
    uint32_t leaf;
    uint32_t node; /* of the view */
} shortcut;

typedef struct placed_site {
    sm_site site;
    uint32_t weight;
} placed_site;

typedef struct reducer {
    sm_reduced *reduced;
    const sm_digest *digest;
    const sm_view *view;
    bool *keeps_leaf;  /* by symbol */
    uint32_t *anchor;  /* by node: itself if it is shown, else its nearest ancestor that is */
    uint32_t *node_of; /* by node: the reduced node that takes its self weight */
    uint32_t *site_of; /* by weight */
    SM_ARRAY(shortcut) shortcuts;
} reducer;

/* Weights can be negative, so a node's total says too little about what lies beneath it. */
static int64_t *weigh_subtrees(const sm_view *view)
{
    int64_t *masses = SM_NEW(int64_t, view->nodes.count);
    for (size_t i = view->nodes.count; i-- > 1;) {
        masses[i] += llabs(view->nodes.items[i].self);
        masses[view->nodes.items[i].parent] += masses[i];
    }
    return masses;
}

/* The least mass that no more than `paths` nodes exceed. */
static int64_t find_threshold(const int64_t *masses, size_t count, size_t paths)
{
    int64_t low = 0;
    int64_t high = masses[0];
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        size_t above = 0;
        for (size_t i = 1; i < count; i++)
            above += masses[i] > middle;
        if (above > paths)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void choose_nodes(reducer *r, size_t paths)
{
    const sm_view *view = r->view;
    for (size_t i = 0; i < r->reduced->method_count; i++)
        r->keeps_leaf[r->digest->methods.items[i].symbol] = true;
    int64_t *masses = weigh_subtrees(view);
    const bool fits = view->nodes.count <= paths + 1;
    const int64_t threshold = fits ? -1 : find_threshold(masses, view->nodes.count, paths);
    for (uint32_t i = 1; i < view->nodes.count; i++) {
        const sm_view_node *node = &view->nodes.items[i];
        const bool is_leaf = node->self != 0 && r->keeps_leaf[node->symbol];
        const bool is_shown = masses[i] > threshold ||
                              (is_leaf && (node->parent == 0 || masses[node->parent] > threshold));
        r->anchor[i] = is_shown ? i : r->anchor[node->parent];
        if (is_shown)
            continue;
        if (node->end > i + 1)
            r->reduced->losses[node->symbol] |= SM_LOST_FRAMES;
        if (node->self == 0)
            continue;
        if (r->anchor[i] == node->parent && is_leaf) /* [merged] then stands for no frame */
            r->reduced->losses[node->symbol] |= SM_LOST_CALLER;
        if (!is_leaf)
            r->reduced->losses[node->symbol] |= SM_LOST_FRAMES | SM_LOST_LEAVES;
        SM_PUSH(&r->shortcuts, (shortcut){r->anchor[i], is_leaf ? node->symbol : SM_MERGED, i});
        r->reduced->merged += node->self;
        r->reduced->lacks_leaves |= !is_leaf;
    }
    free(masses);
}

static int compare_shortcuts(const void *left, const void *right, void *unused)
{
    (void)unused;
    const shortcut *a = left;
    const shortcut *b = right;
    int order = SM_ORDER(a->anchor, b->anchor);
    order = order ? order : SM_ORDER(a->leaf, b->leaf);
    return order ? order : SM_ORDER(a->node, b->node);
}

static uint32_t add_node(reducer *r, uint32_t parent, uint32_t symbol, uint32_t kinds)
{
    SM_PUSH(&r->reduced->nodes, (sm_reduced_node){parent, symbol, kinds});
    return (uint32_t)r->reduced->nodes.count - 1;
}

/* Adds the [merged] node of the shortcuts from `next` on that share an anchor, and their leaves. */
static size_t add_shortcuts(reducer *r, size_t next)
{
    const uint32_t anchor = r->shortcuts.items[next].anchor;
    const uint32_t merged = add_node(r, r->node_of[anchor], SM_MERGED, 0);
    for (; next < r->shortcuts.count && r->shortcuts.items[next].anchor == anchor; next++) {
        const shortcut *cut = &r->shortcuts.items[next];
        r->node_of[cut->node] = merged;
        if (cut->leaf == SM_MERGED)
            continue;
        if (SM_LAST(&r->reduced->nodes).symbol != cut->leaf)
            add_node(r, merged, cut->leaf, 0);
        SM_LAST(&r->reduced->nodes).kinds |= r->view->nodes.items[cut->node].kinds;
        r->node_of[cut->node] = (uint32_t)r->reduced->nodes.count - 1;
    }
    return next;
}

static void add_nodes(reducer *r)
{
    sm_sort(r->shortcuts.items, r->shortcuts.count, sizeof(shortcut), compare_shortcuts, NULL);
    size_t next = 0;
    for (uint32_t i = 0; i < r->view->nodes.count; i++) {
        const sm_view_node *node = &r->view->nodes.items[i];
        if (r->anchor[i] != i)
            continue;
        r->node_of[i] =
            add_node(r, i > 0 ? r->node_of[node->parent] : 0, node->symbol, node->kinds);
        if (next < r->shortcuts.count && r->shortcuts.items[next].anchor == i)
            next = add_shortcuts(r, next);
    }
}

/* For each of the profile's threads, its number in a site. The caller frees it. */
static uint32_t *number_threads(const reducer *r)
{
    const sm_profile *profile = r->view->profile;
    const sm_strings *names = &r->digest->thread_names;
    const uint32_t others = (uint32_t)r->reduced->named_threads + 1;
    uint32_t *by_name = SM_NEW(uint32_t, sm_strings_count(names));
    for (uint32_t i = 0; i < r->reduced->named_threads; i++)
        by_name[sm_strings_find(names, r->digest->threads.items[i].name)] = i + 1;
    uint32_t *numbers = SM_NEW(uint32_t, profile->labels.threads.count);
    sm_buffer name = {0};
    for (size_t i = 1; i < profile->labels.threads.count; i++) {
        name.size = 0;
        sm_add_thread_title(&name, &profile->stacks, &profile->labels.threads.items[i]);
        const uint32_t id = sm_strings_find(names, sm_buffer_bytes(&name));
        numbers[i] = id != SM_NONE && by_name[id] != 0 ? by_name[id] : others;
    }
    sm_buffer_free(&name);
    free(by_name);
    return numbers;
}

static int compare_sites(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_site *a = left;
    const sm_site *b = right;
    int order = SM_ORDER(a->node, b->node);
    order = order ? order : SM_ORDER(a->thread, b->thread);
    return order ? order : SM_ORDER(a->line, b->line);
}

static void add_sites(reducer *r)
{
    const sm_profile *profile = r->view->profile;
    uint32_t *threads = number_threads(r);
    SM_ARRAY(placed_site) placed = {0};
    for (uint32_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        r->site_of[i] = SM_NONE;
        if (r->view->node_of_weight[i] == SM_NONE)
            continue;
        const uint32_t node = r->node_of[r->view->node_of_weight[i]];
        const uint32_t stack = sm_view_stack(r->view, weight->stack);
        const uint32_t frame = profile->stacks.nodes.items[stack].frame;
        const bool has_leaf = r->reduced->nodes.items[node].symbol != SM_MERGED;
        const sm_site site = {node, threads[profile->labels.sets.items[weight->labels].thread],
                              has_leaf ? (uint32_t)profile->stacks.frames.items[frame].line : 0};
        SM_PUSH(&placed, (placed_site){site, i});
    }
    sm_sort(placed.items, placed.count, sizeof(placed_site), compare_sites, NULL);
    for (size_t i = 0; i < placed.count; i++) {
        if (i == 0 || compare_sites(&placed.items[i - 1], &placed.items[i], NULL) != 0)
            SM_PUSH(&r->reduced->sites, placed.items[i].site);
        r->site_of[placed.items[i].weight] = (uint32_t)r->reduced->sites.count - 1;
    }
    SM_RELEASE(&placed);
    free(threads);
}

static bool are_same_cell(const sm_site_cell *a, const sm_site_cell *b)
{
    return a->timeline == b->timeline && a->bucket == b->bucket && a->site == b->site;
}

static void add_cells(reducer *r)
{
    const sm_profile *profile = r->view->profile;
    sm_reduced *reduced = r->reduced;
    int64_t *timed = SM_NEW(int64_t, profile->weights.count);
    SM_RESERVE(&reduced->cells, profile->cells.cells.count);
    for (size_t i = 0; i < profile->cells.cells.count; i++) {
        const sm_cell *cell = &profile->cells.cells.items[i];
        if (r->site_of[cell->weight] == SM_NONE)
            continue;
        timed[cell->weight] += cell->value;
        SM_PUSH(&reduced->cells, (sm_site_cell){cell->timeline, cell->bucket,
                                                r->site_of[cell->weight], cell->value});
    }
    for (size_t i = 0; i < profile->weights.count; i++) {
        const int64_t rest = profile->weights.items[i].value - timed[i];
        if (r->site_of[i] != SM_NONE && rest != 0)
            SM_PUSH(&reduced->cells, (sm_site_cell){SM_NONE, 0, r->site_of[i], rest});
    }
    free(timed);
    sm_site_cell *cells = reduced->cells.items;
    sm_sort_by_number(cells, reduced->cells.count, sizeof *cells, offsetof(sm_site_cell, site));
    sm_sort_by_number(cells, reduced->cells.count, sizeof *cells, offsetof(sm_site_cell, bucket));
    sm_sort_by_number(cells, reduced->cells.count, sizeof *cells, offsetof(sm_site_cell, timeline));
    size_t kept = 0;
    for (size_t i = 0; i < reduced->cells.count; i++) {
        if (kept > 0 && are_same_cell(&cells[kept - 1], &cells[i]))
            cells[kept - 1].value += cells[i].value;
        else
            cells[kept++] = cells[i];
    }
    reduced->cells.count = kept;
}

void sm_reduce(sm_reduced *reduced, const sm_digest *digest, size_t paths, size_t threads)
{
    const sm_view *view = &digest->view;
    *reduced = (sm_reduced){
        .losses = SM_NEW(uint8_t, view->symbols.count),
        .method_count = paths < digest->methods.count ? paths : digest->methods.count,
        .named_threads = threads < digest->threads.count ? threads : digest->threads.count};
    reducer r = {.reduced = reduced,
                 .digest = digest,
                 .view = view,
                 .keeps_leaf = SM_NEW(bool, view->symbols.count),
                 .anchor = SM_NEW(uint32_t, view->nodes.count),
                 .node_of = SM_NEW(uint32_t, view->nodes.count),
                 .site_of = SM_NEW(uint32_t, view->profile->weights.count)};
    choose_nodes(&r, paths);
    add_nodes(&r);
    add_sites(&r);
    add_cells(&r);
    free(r.keeps_leaf);
    free(r.anchor);
    free(r.node_of);
    free(r.site_of);
    SM_RELEASE(&r.shortcuts);
}

void sm_reduced_free(sm_reduced *reduced)
{
    SM_RELEASE(&reduced->nodes);
    SM_RELEASE(&reduced->sites);
    SM_RELEASE(&reduced->cells);
    free(reduced->losses);
    reduced->losses = NULL;
}
