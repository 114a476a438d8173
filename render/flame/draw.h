/* A flame graph on a canvas: the heading, the legend and the boxes. */
#ifndef SM_RENDER_FLAME_DRAW_H
#define SM_RENDER_FLAME_DRAW_H

#include "render/canvas.h"
#include "render/flame/layout.h"

/* In pixels. */
enum { SM_FLAME_MARGIN = 10, SM_FLAME_FONT = 11 };

typedef struct sm_flame_picture {
    const sm_flame_tree *tree;
    const sm_flame_layout *layout;
    int width;
    bool inverted;
    bool is_interactive; /* it has tooltips, and room for the script's controls */
    const char *title;   /* may be NULL */
    sm_texts notes;      /* paragraphs under the title */
} sm_flame_picture;

/* Fills an empty canvas. */
void sm_flame_draw(sm_canvas *canvas, const sm_flame_picture *picture);

#endif
