/* A <path> of cairo's, rewritten for pages that allow no styles, and in fewer bytes. */
#ifndef SM_WRITERS_SVG_SHAPES_H
#define SM_WRITERS_SVG_SHAPES_H

#include "render/canvas.h"
#include "writers/markup.h"

enum { SM_SVG_PROPERTIES = 12 };

/* Empty when zeroed. It borrows the values that it is given. */
typedef struct sm_svg_shape {
    sm_bytes path;
    sm_bytes properties[SM_SVG_PROPERTIES];
} sm_svg_shape;

/* Takes in one of the element's attributes. cairo 1.16 puts the properties in `style`, and 1.18
 * gives each an attribute. Returns false if a property is unknown. */
bool sm_svg_shape_add(sm_svg_shape *shape, const char *name, sm_bytes value);

/* Writes a <rect> if the path is one filled rectangle, and else a <path>. `class_name` may be
 * NULL. `scratch` is only room to work in. */
void sm_svg_shape_write(sm_markup *markup, const sm_svg_shape *shape, const char *class_name,
                        sm_buffer *scratch);

/* Attributes in the same spelling: numbers to a hundredth, and colours as "#rrggbb". */
void sm_svg_set_number(sm_markup *markup, const char *name, double value);
void sm_svg_set_colour(sm_markup *markup, const char *name, sm_colour colour);

#endif
