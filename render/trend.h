/* A chart of one subject over the builds of a trend, with its steps and drifts. */
#ifndef SM_RENDER_TREND_H
#define SM_RENDER_TREND_H

#include "analysis/trend/trend.h"
#include "render/canvas.h"

/* Fills an empty canvas, and sets its size. Some build must have the subject. */
void sm_draw_trend(sm_canvas *canvas, const sm_trend *trend, uint32_t subject);

#endif
