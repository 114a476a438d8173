/* Drawing a canvas on cairo's surfaces. */
#ifndef SM_RENDER_SURFACES_H
#define SM_RENDER_SURFACES_H

#include "base/error.h"
#include "base/os/output.h"
#include "render/canvas.h"

/* The longest side of a page that PDF viewers open. It is within cairo's limit for images too. */
enum { SM_PAGE_LIMIT = 14400 };

/* These shrink a canvas that is too large for the format. */
sm_status sm_canvas_write_png(const sm_canvas *canvas, sm_output *out, sm_error *err);
/* One page, with no date. */
sm_status sm_canvas_write_pdf(const sm_canvas *canvas, sm_output *out, sm_error *err);

/* The shapes among the items from `first` to before `end`, as cairo's own SVG: a <path> for each,
 * except those that cairo finds empty or out of sight. Texts are left to the caller, because cairo
 * would turn them into outlines that no reader can search or copy. */
sm_status sm_canvas_write_svg(const sm_canvas *canvas, size_t first, size_t end, sm_output *out,
                              sm_error *err);

#endif
