/* Charts over a stretch of time, or over any other range of integers.
 *
 * A series of any length is thinned as it is added: each of a chart's columns keeps its lowest and
 * its highest value, so no peak is lost. The canvas gets only shapes, so that it can be stretched
 * to any width; the labels are given as ticks. */
#ifndef SM_RENDER_CHART_H
#define SM_RENDER_CHART_H

#include "base/text/format.h"
#include "render/canvas.h"

enum { SM_CHART_WIDTH = 1000, SM_TICKS_MAX = 12 };

/* The range from `start` is cut into `buckets`, each `width` long. */
typedef struct sm_axis {
    int64_t start;
    int64_t width;
    size_t buckets;
} sm_axis;

typedef enum sm_trace_style {
    SM_TRACE_BARS,
    SM_TRACE_SPIKES, /* bars that stay visible however thin */
    SM_TRACE_LINE,
    SM_TRACE_DASHES,
    SM_TRACE_AREA /* a line, tinted beneath */
} sm_trace_style;

typedef struct sm_chart_column {
    bool is_used;
    double low, high;
    double low_at, high_at; /* in columns */
} sm_chart_column;

typedef struct sm_trace {
    const char *label; /* borrowed; for the legend, and may be NULL */
    sm_trace_style style;
    sm_colour colour;
    sm_chart_column *columns;
} sm_trace;

/* What the values count, which decides what is a round one. */
typedef enum sm_quantity {
    SM_QUANTITY_PLAIN,
    SM_QUANTITY_BYTES,
    SM_QUANTITY_NANOS,
    SM_QUANTITY_PERCENT
} sm_quantity;

/* Set all but `traces`. */
typedef struct sm_chart {
    sm_axis axis;
    double height;
    sm_quantity quantity;
    double top; /* with this set, it is the top of the scale and no values are marked */
    SM_ARRAY(sm_trace) traces; /* later ones cover earlier ones */
} sm_chart;

typedef struct sm_ticks {
    size_t count;
    struct {
        double at; /* a time as a share of the width, or a value in pixels from the top */
        sm_short label;
    } items[SM_TICKS_MAX];
} sm_ticks;

size_t sm_chart_add_trace(sm_chart *chart, const char *label, sm_trace_style style,
                          sm_colour colour);
/* These pass over a value that is not finite, and what lies outside the axis. */
void sm_chart_add_point(sm_chart *chart, size_t trace, int64_t at, double value);
void sm_chart_add_bar(sm_chart *chart, size_t trace, int64_t start, int64_t length, double value);

/* The highest value of a trace in `count` buckets from `first`; NaN if it has none there. */
double sm_chart_peak(const sm_chart *chart, size_t trace, size_t first, size_t count);
/* The same of all traces but the dashed ones, which only mark a limit. */
double sm_chart_reading(const sm_chart *chart, size_t first, size_t count);

sm_short sm_quantity_format(sm_quantity quantity, double value);
/* "20 ms" for "20.0 ms", and "2.5M" for "2,500,000". */
sm_short sm_quantity_format_round(sm_quantity quantity, double value);

/* Round times along an axis of nanoseconds. */
sm_ticks sm_time_ticks(const sm_axis *axis);
/* Draws the grid, with a line at each of `times` unless that is NULL, and the traces. Returns the
 * values to mark. */
sm_ticks sm_chart_draw(const sm_chart *chart, const sm_ticks *times, sm_canvas *canvas);
void sm_chart_free(sm_chart *chart);

#endif
