#include "render/chart.h"

#include "base/times.h"

#include <math.h>

enum { HEADROOM = 7, TIME_TICKS_WANTED = 10 };

/* Grey that is faint on a light page and on a dark one. */
static const sm_paint grid = {0x808894, .transparency = 0.8f, .line_width = 1};
static const sm_paint baseline = {0x808894, .transparency = 0.45f, .line_width = 1};

/* The values at the bottom and the top of the plot. */
typedef struct frame {
    const sm_chart *chart;
    double low, high, step;
} frame;

static size_t columns_per_bucket(const sm_axis *axis)
{
    return axis->buckets < SM_CHART_WIDTH ? SM_CHART_WIDTH / axis->buckets : 1;
}

static size_t count_columns(const sm_axis *axis)
{
    return axis->buckets * columns_per_bucket(axis);
}

/* The bucket is found in integers, so that rounding never moves a value into its neighbour. */
static double place(const sm_axis *axis, int64_t at)
{
    const int64_t offset = sm_add_clamped(at, -axis->start);
    if (offset < 0)
        return -1;
    const int64_t bucket = offset / axis->width;
    const double within = fmin((double)(offset % axis->width) / (double)axis->width, 0.999999);
    return ((double)bucket + within) * (double)columns_per_bucket(axis);
}

size_t sm_chart_add_trace(sm_chart *chart, const char *label, sm_trace_style style,
                          sm_colour colour)
{
    SM_PUSH(&chart->traces,
            (sm_trace){label, style, colour, SM_NEW(sm_chart_column, count_columns(&chart->axis))});
    return chart->traces.count - 1;
}

static void note(sm_chart_column *column, double at, double value)
{
    if (!column->is_used || value < column->low) {
        column->low = value;
        column->low_at = at;
    }
    if (!column->is_used || value > column->high) {
        column->high = value;
        column->high_at = at;
    }
    column->is_used = true;
}

void sm_chart_add_point(sm_chart *chart, size_t trace, int64_t at, double value)
{
    const double x = place(&chart->axis, at);
    if (isfinite(value) && x >= 0 && x < (double)count_columns(&chart->axis))
        note(&chart->traces.items[trace].columns[(size_t)x], x, value);
}

void sm_chart_add_bar(sm_chart *chart, size_t trace, int64_t start, int64_t length, double value)
{
    const double columns = (double)count_columns(&chart->axis);
    const double first = fmax(place(&chart->axis, start), 0);
    const double last = place(&chart->axis, sm_add_clamped(start, length > 0 ? length - 1 : 0));
    if (!isfinite(value) || last < 0 || first >= columns)
        return;
    for (size_t i = (size_t)first; i <= (size_t)fmin(last, columns - 1); i++)
        note(&chart->traces.items[trace].columns[i], (double)i, value);
}

double sm_chart_peak(const sm_chart *chart, size_t trace, size_t first, size_t count)
{
    const sm_chart_column *columns = chart->traces.items[trace].columns;
    const size_t each = columns_per_bucket(&chart->axis);
    double peak = NAN;
    for (size_t i = first * each; i < (first + count) * each; i++)
        peak = columns[i].is_used ? fmax(peak, columns[i].high) : peak;
    return peak;
}

double sm_chart_reading(const sm_chart *chart, size_t first, size_t count)
{
    double peak = NAN;
    for (size_t i = 0; i < chart->traces.count; i++) {
        if (chart->traces.items[i].style != SM_TRACE_DASHES)
            peak = fmax(peak, sm_chart_peak(chart, i, first, count));
    }
    return peak;
}

sm_short sm_quantity_format(sm_quantity quantity, double value)
{
    const bool fits = fabs(value) < 9e18;
    if (quantity == SM_QUANTITY_BYTES && fits)
        return sm_format_size(llround(value));
    if (quantity == SM_QUANTITY_NANOS && fits)
        return sm_format_duration(llround(value));
    if (quantity == SM_QUANTITY_PERCENT)
        return sm_format_percent(value);
    return fits && value == floor(value) ? sm_format_count(llround(value)) : sm_format_real(value);
}

sm_short sm_quantity_format_round(sm_quantity quantity, double value)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    if (value == 0)
        return sm_format("0");
    if (quantity == SM_QUANTITY_PLAIN) {
        size_t prefix = 0;
        for (; fabs(value) >= 1000 && prefix + 1 < SM_COUNT_OF(prefixes); prefix++)
            value /= 1000;
        return sm_format("%.4g%s", value, prefixes[prefix]);
    }
    const sm_short full = sm_quantity_format(quantity, value);
    const size_t digits = strspn(full.text, "-0123456789,.");
    sm_bytes number = {full.text, digits};
    if (sm_bytes_contains(number, ".")) {
        while (sm_bytes_drop(&number, "0")) {
        }
        sm_bytes_drop(&number, ".");
    }
    return sm_format("%.*s%s", SM_SHOW(number), full.text + digits);
}

/* The least round number that is at least `wanted`. */
static double round_up(sm_quantity quantity, double wanted)
{
    static const double steps[] = {1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10};
    double unit = 1;
    while (quantity == SM_QUANTITY_BYTES && wanted > unit * 500)
        unit *= 1024;
    const double power = unit * pow(10, floor(log10(wanted / unit)));
    size_t step = 0;
    while (step + 1 < SM_COUNT_OF(steps) && steps[step] * power < wanted)
        step++;
    return steps[step] * power;
}

static frame frame_of(const sm_chart *chart)
{
    if (chart->top > 0)
        return (frame){chart, 0, chart->top, 0};
    double low = 0;
    double high = 0;
    for (size_t t = 0; t < chart->traces.count; t++) {
        const sm_chart_column *columns = chart->traces.items[t].columns;
        for (size_t i = 0; i < count_columns(&chart->axis); i++) {
            low = fmin(low, columns[i].low);
            high = fmax(high, columns[i].high);
        }
    }
    double step = high > low ? round_up(chart->quantity, (high - low) / 2) : 1;
    if (chart->quantity == SM_QUANTITY_PLAIN && high >= 1)
        step = ceil(step); /* there is no half a sample */
    return (frame){chart, floor(low / step) * step, fmax(ceil(high / step), 1) * step, step};
}

static double y_of(const frame *f, double value)
{
    const double share = fmin(fmax((value - f->low) / (f->high - f->low), 0), 1);
    const double top = f->step > 0 ? HEADROOM : 1;
    return f->chart->height - 0.5 - share * (f->chart->height - 1 - top);
}

static double x_of(const frame *f, double column)
{
    return column * SM_CHART_WIDTH / (double)count_columns(&f->chart->axis);
}

/* Neighbours of one height are one bar, and no bar is too low to see. */
static void add_bars(const frame *f, const sm_trace *trace, sm_canvas *canvas)
{
    const sm_chart_column *columns = trace->columns;
    const size_t count = count_columns(&f->chart->axis);
    const double ground = y_of(f, 0);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && columns[end].high == columns[first].high)
            end++;
        if (columns[first].high <= 0)
            continue;
        const double height = fmax(ground - y_of(f, columns[first].high), 1);
        sm_canvas_add_rect(canvas, x_of(f, (double)first), ground - height,
                           x_of(f, (double)(end - first)), height);
    }
}

/* With `is_closed`, it starts and ends on the ground. A lone value becomes a short stroke. */
static void add_line(const frame *f, const sm_trace *trace, bool is_closed, sm_canvas *canvas)
{
    double x = NAN;
    double y = 0;
    size_t points = 0;
    for (size_t i = 0; i < count_columns(&f->chart->axis); i++) {
        const sm_chart_column *c = &trace->columns[i];
        for (int turn = 0; c->is_used && turn < (c->low < c->high ? 2 : 1); turn++) {
            const bool takes_low = (turn == 0) == (c->low_at <= c->high_at);
            x = x_of(f, takes_low ? c->low_at : c->high_at);
            y = y_of(f, takes_low ? c->low : c->high);
            if (points++ == 0)
                sm_canvas_move_to(canvas, x, is_closed ? y_of(f, 0) : y);
            sm_canvas_line_to(canvas, x, y);
        }
    }
    if (points == 1) {
        x += x < SM_CHART_WIDTH / 2.0 ? 6 : -6;
        sm_canvas_line_to(canvas, x, y);
    }
    if (points > 0 && is_closed) {
        sm_canvas_line_to(canvas, x, y_of(f, 0));
        sm_canvas_close_path(canvas);
    }
}

static void draw_trace(const frame *f, const sm_trace *trace, sm_canvas *canvas)
{
    if (trace->style == SM_TRACE_BARS || trace->style == SM_TRACE_SPIKES) {
        add_bars(f, trace, canvas);
        sm_canvas_draw(canvas, (sm_paint){.colour = trace->colour});
        if (trace->style == SM_TRACE_SPIKES)
            add_bars(f, trace, canvas);
        sm_canvas_draw(canvas, (sm_paint){trace->colour, .line_width = 0.75f});
        return;
    }
    if (trace->style == SM_TRACE_AREA)
        add_line(f, trace, true, canvas);
    sm_canvas_draw(canvas, (sm_paint){trace->colour, .transparency = 0.82f});
    add_line(f, trace, false, canvas);
    sm_canvas_draw(canvas, (sm_paint){trace->colour,
                                      .line_width = trace->style == SM_TRACE_AREA ? 1.5f : 1.2f,
                                      .dash = trace->style == SM_TRACE_DASHES ? 4 : 0});
}

static void add_tick(sm_ticks *ticks, double at, sm_short label)
{
    ticks->items[ticks->count].at = at;
    ticks->items[ticks->count++].label = label;
}

sm_ticks sm_time_ticks(const sm_axis *axis)
{
    static const int64_t milliseconds[] = {
        1,      2,       5,       10,      20,      50,       100,      200,     500,
        1000,   2000,    5000,    10000,   20000,   30000,    60000,    120000,  300000,
        600000, 1200000, 1800000, 3600000, 7200000, 10800000, 21600000, 43200000};
    const double length = (double)axis->width * (double)axis->buckets;
    int64_t step = SM_MILLISECOND;
    for (size_t i = 0; (double)step * TIME_TICKS_WANTED < length; i++)
        step = i < SM_COUNT_OF(milliseconds) ? milliseconds[i] * SM_MILLISECOND : step * 2;
    sm_ticks ticks = {0};
    for (int64_t at = sm_add_clamped(axis->start, (step - axis->start % step) % step);
         (double)(at - axis->start) < length && at < INT64_MAX; at = sm_add_clamped(at, step)) {
        const bool is_in_seconds = step < SM_MINUTE;
        add_tick(&ticks, (double)(at - axis->start) / length,
                 is_in_seconds    ? sm_format("%s s", sm_format_fixed(at, 9).text)
                 : step < SM_HOUR ? sm_format("%s min", sm_format_count(at / SM_MINUTE).text)
                                  : sm_format("%s h", sm_format_count(at / SM_HOUR).text));
    }
    return ticks;
}

sm_ticks sm_chart_draw(const sm_chart *chart, const sm_ticks *times, sm_canvas *canvas)
{
    const frame f = frame_of(chart);
    canvas->width = SM_CHART_WIDTH;
    canvas->height = chart->height;
    for (size_t i = 0; times && i < times->count; i++) {
        sm_canvas_move_to(canvas, times->items[i].at * SM_CHART_WIDTH, 0);
        sm_canvas_line_to(canvas, times->items[i].at * SM_CHART_WIDTH, chart->height);
    }
    sm_ticks values = {0};
    const long marks = f.step > 0 ? lround((f.high - f.low) / f.step) : 0;
    for (long i = 1; i <= marks && values.count < SM_TICKS_MAX; i++) {
        const double value = f.low + (double)i * f.step;
        sm_canvas_move_to(canvas, 0, y_of(&f, value));
        sm_canvas_line_to(canvas, SM_CHART_WIDTH, y_of(&f, value));
        add_tick(&values, y_of(&f, value), sm_quantity_format_round(chart->quantity, value));
    }
    sm_canvas_draw(canvas, grid);
    sm_canvas_line(canvas, 0, y_of(&f, 0), SM_CHART_WIDTH, y_of(&f, 0), baseline);
    for (size_t i = 0; i < chart->traces.count; i++)
        draw_trace(&f, &chart->traces.items[i], canvas);
    return values;
}

void sm_chart_free(sm_chart *chart)
{
    for (size_t i = 0; i < chart->traces.count; i++)
        free(chart->traces.items[i].columns);
    SM_RELEASE(&chart->traces);
}
