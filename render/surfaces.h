/* Drawing a canvas on cairo's surfaces. */
#ifndef SM_RENDER_SURFACES_H
#define SM_RENDER_SURFACES_H

#include "base/error.h"
#include "base/output.h"
#include "render/canvas.h"

/* The longest side of a page that PDF viewers open. It is within cairo's limit for images too. */
enum { SM_PAGE_LIMIT = 14400 };

/* These shrink a canvas that is too large for the format. */
sm_status sm_canvas_write_png(const sm_canvas *canvas, sm_output *out, sm_error *err);
/* One page, with no date. */
sm_status sm_canvas_write_pdf(const sm_canvas *canvas, sm_output *out, sm_error *err);

/* Whether an item is one filled rectangle, large enough for cairo to keep its corners apart. */
bool sm_canvas_is_box(const sm_canvas *canvas, const sm_canvas_item *item);

/* The pixels in a unit of a traced box's coordinates. */
enum { SM_BOX_UNIT = 256 };

/* Writes what cairo's SVG surface makes of the shapes from `first` to before `end`, and loads
 * no font. That surface keeps no names and drops what would not show, so each shape's colour is its
 * index among the items. For speed, a box is stroked as the line through its middle, and boxes of
 * one height that follow one another come as one path with the first one's colour. */
sm_status sm_canvas_trace(const sm_canvas *canvas, size_t first, size_t end, sm_output *out,
                          sm_error *err);

#endif
