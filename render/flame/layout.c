#include "render/flame/layout.h"

#include <math.h>

enum {
    BOX_BUDGET = 50000,
    ROWS_WORTH_TRIMMING = 16,
    SCREEN_ROWS = 32,
    LOW_ROWS_HEIGHT = 128, /* pixels for all of them */
    SPIRE_HEADROOM = 4     /* rows that spires may add to the graph's height */
};

/* Extends the last box, if that holds the narrow siblings just before `box`. */
static bool join_run(sm_flame_layout *layout, const sm_flame_tree *tree, const sm_flame_box *box)
{
    sm_flame_box *run = &SM_LAST(&layout->boxes);
    if (!run->is_narrow || run->depth != box->depth ||
        sm_flame_fate_of(tree, &run->sum) != sm_flame_fate_of(tree, &box->sum))
        return false;
    if (box->sum.size > tree->nodes.items[run->node].size)
        run->node = box->node;
    run->frames++;
    run->width += box->width;
    sm_flame_add(&run->sum, &box->sum);
    run->sum.self[SM_AFTER] += box->sum.self[SM_AFTER];
    run->sum.self[SM_BEFORE] += box->sum.self[SM_BEFORE];
    return true;
}

/* Follows the one stack that lies under the middle of a pixel. */
static void add_spire(sm_flame_layout *layout, const sm_flame_tree *tree, const sm_flame_box *box,
                      double x)
{
    const sm_flame_node *nodes = tree->nodes.items;
    sm_flame_spire spire = {box->node, (uint32_t)x, box->depth + 1, box->depth + 1};
    double offset = (x - box->x) / box->width * box->sum.size;
    for (uint32_t at = box->node + 1, end = nodes[box->node].end; at < end;) {
        if (offset < nodes[at].size) {
            spire.end_depth++;
            end = nodes[at++].end;
        } else {
            offset -= nodes[at].size;
            at = nodes[at].end;
        }
    }
    if (spire.end_depth > spire.depth)
        SM_PUSH(&layout->spires, spire);
}

static void add_narrow(sm_flame_layout *layout, const sm_flame_tree *tree, const sm_flame_box *box)
{
    for (int pixel = (int)ceil(box->x - 0.5); pixel + 0.5 < box->x + box->width; pixel++)
        add_spire(layout, tree, box, pixel + 0.5);
    if (!join_run(layout, tree, box))
        SM_PUSH(&layout->boxes, *box);
}

/* A node whose children are being placed. Offsets are in the units of sizes. */
typedef struct level {
    uint32_t end, depth;
    double next_offset;
} level;

static sm_flame_box next_box(const sm_flame_tree *tree, uint32_t node, level *parent, double scale)
{
    const sm_flame_box box = {.node = node,
                              .frames = 1,
                              .depth = parent->depth + 1,
                              .x = parent->next_offset * scale,
                              .width = tree->nodes.items[node].size * scale,
                              .sum = sm_flame_shown_node(tree, node)};
    parent->next_offset += box.sum.size;
    return box;
}

/* Places the narrow siblings that follow one another from `first`, ordered by their fate. Returns
 * where they end. */
static uint32_t place_run(sm_flame_layout *layout, const sm_flame_tree *tree, uint32_t first,
                          level *parent, double scale)
{
    const sm_flame_node *nodes = tree->nodes.items;
    uint32_t end = first;
    while (end < parent->end && nodes[end].size * scale < layout->narrow)
        end = nodes[end].end;
    for (sm_flame_fate fate = 0; fate < SM_FLAME_FATES; fate++) {
        for (uint32_t at = first; at < end; at = nodes[at].end) {
            if (sm_flame_fate_of(tree, &nodes[at]) != fate)
                continue;
            sm_flame_box box = next_box(tree, at, parent, scale);
            box.is_narrow = true;
            add_narrow(layout, tree, &box);
        }
    }
    return end;
}

static void place_boxes(sm_flame_layout *layout, const sm_flame_tree *tree, sm_flame_shape shape)
{
    SM_ARRAY(level) path = {0};
    const sm_flame_node *nodes = tree->nodes.items;
    const double scale = nodes[0].size > 0 ? shape.width / nodes[0].size : 0;
    layout->boxes.count = layout->spires.count = 0;
    SM_PUSH(&layout->boxes, (sm_flame_box){.frames = 1, .width = shape.width, .sum = nodes[0]});
    SM_PUSH(&path, (level){nodes[0].end, 0, 0});
    for (uint32_t at = 1; at < nodes[0].end;) {
        while (at >= SM_LAST(&path).end)
            path.count--;
        level *parent = &SM_LAST(&path);
        if (!shape.omits && nodes[at].size * scale < layout->narrow) {
            at = place_run(layout, tree, at, parent, scale);
            continue;
        }
        const double offset = parent->next_offset;
        const sm_flame_box box = next_box(tree, at, parent, scale);
        if (!shape.omits || sm_flame_symbol(tree, at)->category != SM_CATEGORY_MERGED)
            SM_PUSH(&layout->boxes, box);
        SM_PUSH(&path, (level){nodes[at].end, box.depth, offset});
        at++;
    }
    SM_RELEASE(&path);
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static void clip_spires(sm_flame_layout *layout, uint32_t depths)
{
    size_t kept = 0;
    for (size_t i = 0; i < layout->spires.count; i++) {
        sm_flame_spire spire = layout->spires.items[i];
        spire.end_depth = spire.end_depth < depths ? spire.end_depth : depths;
        if (spire.depth < spire.end_depth)
            layout->spires.items[kept++] = spire;
    }
    layout->spires.count = kept;
}

static void drop_boxes(sm_flame_layout *layout, uint32_t first_depth, uint32_t end_depth)
{
    size_t kept = 0;
    for (size_t i = 0; i < layout->boxes.count; i++) {
        const uint32_t depth = layout->boxes.items[i].depth;
        if (depth < first_depth || depth >= end_depth)
            layout->boxes.items[kept++] = layout->boxes.items[i];
    }
    layout->boxes.count = kept;
}

static void measure_depth(sm_flame_layout *layout)
{
    layout->depths = 0;
    for (size_t i = 0; i < layout->boxes.count; i++)
        layout->depths = larger(layout->depths, layout->boxes.items[i].depth + 1);
    clip_spires(layout, layout->depths + SPIRE_HEADROOM);
    for (size_t i = 0; i < layout->spires.count; i++)
        layout->depths = larger(layout->depths, layout->spires.items[i].end_depth);
}

/* Both ends of a very deep stack tell more than its middle, which is usually recursion. */
static void cut_gap(sm_flame_layout *layout, uint32_t max_rows)
{
    layout->gap = max_rows - max_rows / 4;
    layout->gap_size = layout->depths > max_rows ? layout->depths - max_rows + 1 : 0;
    drop_boxes(layout, layout->gap, layout->gap + layout->gap_size);
}

void sm_flame_lay_out(sm_flame_layout *layout, const sm_flame_tree *tree, sm_flame_shape shape)
{
    *layout = (sm_flame_layout){.narrow = shape.narrow};
    for (;;) {
        place_boxes(layout, tree, shape);
        measure_depth(layout);
        cut_gap(layout, shape.max_rows);
        if (shape.omits || layout->boxes.count <= BOX_BUDGET || layout->narrow > shape.width / 16)
            return;
        layout->narrow *= 2;
    }
}

void sm_flame_trim(sm_flame_layout *layout, double least)
{
    double *widths = SM_NEW(double, layout->depths);
    for (size_t i = 0; i < layout->boxes.count; i++)
        widths[layout->boxes.items[i].depth] += layout->boxes.items[i].width;
    uint32_t depths = layout->depths;
    while (depths > 1 && widths[depths - 1] < least)
        depths--;
    free(widths);
    depths += SPIRE_HEADROOM;
    if (depths + ROWS_WORTH_TRIMMING > layout->depths ||
        (layout->gap_size > 0 && depths > layout->gap))
        return;
    layout->trimmed = layout->depths - depths;
    layout->gap_size = 0;
    drop_boxes(layout, depths, layout->depths);
    clip_spires(layout, depths);
    layout->depths = depths;
}

/* Past the first screen, one thin tower's short labels are not worth a row. */
static uint32_t last_depth_to_label(const sm_flame_layout *layout)
{
    double *labelled = SM_NEW(double, layout->depths);
    for (size_t i = 0; i < layout->boxes.count; i++) {
        const sm_flame_box *box = &layout->boxes.items[i];
        if (!box->is_narrow && box->width >= SM_FLAME_LEAST_LABELLED)
            labelled[box->depth] += box->width;
    }
    const double thin = layout->boxes.items[0].width / 20;
    uint32_t depth = layout->depths - 1;
    while (depth > 0 && labelled[depth] <= (depth < SCREEN_ROWS ? 0 : thin))
        depth--;
    free(labelled);
    return layout->gap_size > 0 ? larger(depth, layout->gap) : depth;
}

void sm_flame_lower_rows(sm_flame_layout *layout)
{
    const uint32_t last_full = sm_flame_row(layout, last_depth_to_label(layout));
    const uint32_t rows = sm_flame_rows(layout) - last_full - 1;
    if (rows <= ROWS_WORTH_TRIMMING)
        return;
    /* Whole pixels leave no seams between rows. */
    const double step = rows <= LOW_ROWS_HEIGHT ? 1 : 1.0 / 32;
    layout->low_rows = rows;
    layout->low_height = step * fmax(1, floor(LOW_ROWS_HEIGHT / step / rows));
}

double sm_flame_rows_height(const sm_flame_layout *layout, uint32_t rows)
{
    const double full = fmin(rows, sm_flame_rows(layout) - layout->low_rows);
    return full * SM_FLAME_ROW + (rows - full) * layout->low_height;
}

void sm_flame_layout_free(sm_flame_layout *layout)
{
    SM_RELEASE(&layout->boxes);
    SM_RELEASE(&layout->spires);
}
