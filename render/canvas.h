/* A canvas: a list of shapes, texts and groups, which cairo later draws (render/surfaces.h).
 *
 * Units are pixels from the top left, and later items cover earlier ones. Set `width`, `height` and
 * `font` at any time before it is drawn. It is empty when zeroed, and copies every text but the
 * names of classes and attributes, which must outlive it.
 *
 * Groups, classes, attributes and tooltips appear only in SVG (writers/svg.h). A style sheet may
 * restyle a class; the picture must not need one. */
#ifndef SM_RENDER_CANVAS_H
#define SM_RENDER_CANVAS_H

#include "base/arena.h"
#include "base/memory.h"

typedef uint32_t sm_colour; /* 0xRRGGBB */

typedef struct sm_paint {
    sm_colour colour;
    float transparency;     /* 0 is opaque, 1 unseen */
    float line_width;       /* 0 fills the shape; more draws its outline */
    float dash;             /* the length of an outline's dashes and gaps; 0 is solid */
    const char *class_name; /* may be NULL */
} sm_paint;

typedef enum sm_anchor { SM_ANCHOR_START, SM_ANCHOR_MIDDLE, SM_ANCHOR_END } sm_anchor;

typedef struct sm_font {
    sm_colour colour;
    float size;
    sm_anchor anchor;
    bool is_bold;
    bool is_monospace;      /* then a column is SM_COLUMN_WIDTH times `size` wide */
    const char *class_name; /* may be NULL */
} sm_font;

/* The widest of the usual monospace fonts. */
#define SM_COLUMN_WIDTH 0.61

typedef struct sm_step {
    enum { SM_STEP_MOVE, SM_STEP_LINE, SM_STEP_CLOSE, SM_STEP_RECT } kind;
    double x, y, width, height;
} sm_step;

typedef struct sm_canvas_item {
    enum {
        SM_ITEM_SHAPE,
        SM_ITEM_TEXT,
        SM_ITEM_GROUP,
        SM_ITEM_ATTRIBUTE,
        SM_ITEM_TOOLTIP,
        SM_ITEM_GROUP_END
    } kind;
    const char *name; /* of an attribute, or a group's class */
    const char *text; /* printable UTF-8 */
    union {
        struct {
            size_t first_step, end_step;
            sm_paint paint;
        };
        struct {
            double x, y;
            sm_font font;
        };
    };
} sm_canvas_item;

typedef struct sm_canvas {
    double width, height;
    sm_font font; /* what most texts have, so that SVG need not repeat it */
    SM_ARRAY(sm_canvas_item) items;
    SM_ARRAY(sm_step) steps;
    size_t drawn_steps;
    sm_arena arena;
} sm_canvas;

void sm_canvas_free(sm_canvas *canvas);

/* These add to the current path, which sm_canvas_draw makes into one shape. */
void sm_canvas_move_to(sm_canvas *canvas, double x, double y);
void sm_canvas_line_to(sm_canvas *canvas, double x, double y);
void sm_canvas_close_path(sm_canvas *canvas);
void sm_canvas_add_rect(sm_canvas *canvas, double x, double y, double width, double height);
/* Does nothing if the path is empty. */
void sm_canvas_draw(sm_canvas *canvas, sm_paint paint);

/* A whole shape at once. */
void sm_canvas_rect(sm_canvas *canvas, double x, double y, double width, double height,
                    sm_paint paint);
void sm_canvas_line(sm_canvas *canvas, double x1, double y1, double x2, double y2, sm_paint paint);

/* One line of any bytes, with its baseline at `y`. */
void sm_canvas_text(sm_canvas *canvas, double x, double y, sm_bytes text, sm_font font);

/* Groups nest. `class_name` may be NULL. Attributes come first in a group, then its tooltip. */
void sm_canvas_group(sm_canvas *canvas, const char *class_name);
void sm_canvas_attribute(sm_canvas *canvas, const char *name, sm_bytes value);
/* Any bytes. Each call adds a line. */
void sm_canvas_tooltip(sm_canvas *canvas, sm_bytes line);
void sm_canvas_end_group(sm_canvas *canvas);

#endif
