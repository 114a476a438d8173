/* A canvas as an <svg> element, in an XML document or inline in HTML.
 *
 * cairo draws the shapes. libxml2 copies them into the document with their styles as attributes,
 * and adds groups, tooltips and real text. The result has no ids, `style` or <style>. */
#ifndef SM_WRITERS_SVG_H
#define SM_WRITERS_SVG_H

#include "base/error.h"
#include "render/canvas.h"
#include "writers/markup.h"

/* Opens the element, with the canvas's size and font. The caller may add attributes, then calls
 * sm_svg_draw, may add more children, and closes it. */
void sm_svg_open(sm_markup *markup, const sm_canvas *canvas);
sm_status sm_svg_draw(sm_markup *markup, const sm_canvas *canvas, sm_error *err);

#endif
