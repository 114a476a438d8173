/* Where a flame graph's boxes go. writers/web/flame/layout.js does the same after a zoom. */
#ifndef SM_RENDER_FLAME_LAYOUT_H
#define SM_RENDER_FLAME_LAYOUT_H

#include "render/flame/tree.h"

/* In pixels. */
enum { SM_FLAME_ROW = 16 };
#define SM_FLAME_LEAST_LABELLED 26.2 /* the narrowest box with room for three letters */

typedef struct sm_flame_shape {
    double width;      /* of the root's box, in pixels */
    double narrow;     /* narrower frames are merged with their narrow neighbours */
    bool omits;        /* they are left out instead */
    uint32_t max_rows; /* a taller graph loses rows from its middle */
} sm_flame_shape;

typedef struct sm_flame_box {
    uint32_t node;   /* the widest of the siblings that it stands for */
    uint32_t frames; /* how many those are */
    uint32_t depth;
    bool is_narrow; /* so their children have no boxes */
    double x, width;
    sm_flame_node sum; /* only its weights and size are set */
} sm_flame_box;

/* One pixel's width of the stacks above a narrow box, which keeps the graph's outline true. */
typedef struct sm_flame_spire {
    uint32_t node; /* that it stands on */
    uint32_t x;
    uint32_t depth, end_depth;
} sm_flame_spire;

typedef struct sm_flame_layout {
    SM_ARRAY(sm_flame_box) boxes; /* parents before children */
    SM_ARRAY(sm_flame_spire) spires;
    uint32_t depths;
    uint32_t trimmed;       /* how many more there were */
    uint32_t gap, gap_size; /* these depths share one row, and have no boxes */
    double narrow;          /* the shape's, unless that gave too many boxes */
    uint32_t low_rows;      /* the last rows, which are lower than SM_FLAME_ROW */
    double low_height;
} sm_flame_layout;

void sm_flame_lay_out(sm_flame_layout *layout, const sm_flame_tree *tree, sm_flame_shape shape);
/* For a picture that cannot zoom: drops the last rows, if many hold under `least` pixels of boxes.
 */
void sm_flame_trim(sm_flame_layout *layout, double least);
/* Lowers the last rows, if many have next to no labels, so that the first screen shows some. */
void sm_flame_lower_rows(sm_flame_layout *layout);
void sm_flame_layout_free(sm_flame_layout *layout);

/* The row of a depth, counted from the root's. */
static inline uint32_t sm_flame_row(const sm_flame_layout *layout, uint32_t depth)
{
    if (layout->gap_size == 0 || depth <= layout->gap)
        return depth;
    return depth < layout->gap + layout->gap_size ? layout->gap : depth - layout->gap_size + 1;
}

static inline uint32_t sm_flame_rows(const sm_flame_layout *layout)
{
    return sm_flame_row(layout, layout->depths - 1) + 1;
}

/* The height of the first `rows` rows. */
double sm_flame_rows_height(const sm_flame_layout *layout, uint32_t rows);

#endif
