/* What stands above a flame graph's boxes. Each part starts at `y`, and returns where it ends. */
#ifndef SM_RENDER_FLAME_HEADING_H
#define SM_RENDER_FLAME_HEADING_H

#include "render/flame/draw.h"

double sm_flame_draw_heading(sm_canvas *canvas, const sm_flame_picture *picture, double y);
double sm_flame_draw_legend(sm_canvas *canvas, const sm_flame_picture *picture, double y);

#endif
