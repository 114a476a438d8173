#include "render/trend.h"

#include "analysis/runs/subjects.h"
#include "base/text/utf8.h"

#include <math.h>

enum { WIDTH = 1000, HEIGHT = 170, LEFT = 96, RIGHT = 12, TOP = 10, BOTTOM = 24, FONT_SIZE = 12 };
enum { MOST_DOTS = 150, LABEL_LENGTH = 16, LABEL_WIDTH = 130 };
/* They keep their contrast on a light page and on a dark one. */
enum { INK = 0x757F8E, LINE = 0x3F7FDB, WORSE = 0xDB3B57, BETTER = 0x14957F };

typedef struct plot {
    sm_canvas *canvas;
    const sm_history *history;
    const sm_subject *subject;
    double low, high;
    SM_ARRAY(double) labelled; /* the places of the builds' labels so far */
} plot;

static double x_of(const plot *p, double build)
{
    return LEFT + (build + 0.5) / (double)p->history->builds.count * (WIDTH - LEFT - RIGHT);
}

static double y_of(const plot *p, double value)
{
    const double part = fmin(fmax((value - p->low) / (p->high - p->low), 0), 1);
    return HEIGHT - BOTTOM - part * (HEIGHT - BOTTOM - TOP);
}

/* The scale spans at least a tenth of the values, so that a steady figure looks steady. */
static void choose_scale(plot *p, const double *values)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < p->history->builds.count; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    const double half =
        fmax(fmax(most / 2 - least / 2, 0.05 * fabs(most)) * 1.15, most == 0 ? 1 : 0);
    p->low = least / 2 + most / 2 - half;
    p->high = least / 2 + most / 2 + half;
    if (least >= 0)
        p->low = fmax(p->low, 0);
    if (strcmp(p->subject->unit, "percent") == 0 && most <= 100)
        p->high = fmin(p->high, 100);
}

static void draw_scale(const plot *p)
{
    for (int i = 0; i <= 2; i++) {
        const double value = p->low + (p->high - p->low) * i / 2, y = y_of(p, value);
        sm_canvas_line(p->canvas, LEFT, y, WIDTH - RIGHT, y,
                       (sm_paint){INK, 0.7F, .line_width = 1});
        sm_canvas_text(p->canvas, LEFT - 8, y + 4,
                       sm_bytes_of(sm_subject_format(p->subject, value).text),
                       (sm_font){INK, FONT_SIZE, .anchor = SM_ANCHOR_END});
    }
}

/* Unless it would touch another. */
static void draw_label(plot *p, size_t build, sm_colour colour)
{
    const sm_bytes label =
        sm_utf8_head(sm_bytes_of(p->history->builds.items[build].label), LABEL_LENGTH);
    const double half = (double)sm_utf8_length(label) * FONT_SIZE * SM_COLUMN_WIDTH / 2;
    const double x = fmin(x_of(p, (double)build), WIDTH - half);
    for (size_t i = 0; i < p->labelled.count; i++) {
        if (fabs(p->labelled.items[i] - x) < 2 * half + 2 * FONT_SIZE)
            return;
    }
    SM_PUSH(&p->labelled, x);
    sm_canvas_text(
        p->canvas, x, HEIGHT - 6, label,
        (sm_font){colour, FONT_SIZE, .anchor = SM_ANCHOR_MIDDLE, .is_bold = colour != INK});
}

static void draw_values(const plot *p, const double *values)
{
    const size_t count = p->history->builds.count;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        if (i > 0 && !isnan(values[i - 1]))
            sm_canvas_line_to(p->canvas, x_of(p, (double)i), y_of(p, values[i]));
        else
            sm_canvas_move_to(p->canvas, x_of(p, (double)i), y_of(p, values[i]));
    }
    sm_canvas_draw(p->canvas, (sm_paint){LINE, .line_width = 1.25F});
    sm_buffer tip = {0};
    for (size_t i = 0; i < count; i++) {
        const bool is_alone =
            (i == 0 || isnan(values[i - 1])) && (i + 1 == count || isnan(values[i + 1]));
        if (isnan(values[i]) || (count > MOST_DOTS && !is_alone))
            continue;
        tip.size = 0;
        sm_buffer_printf(&tip, "%s: %s", p->history->builds.items[i].label,
                         sm_subject_format(p->subject, values[i]).text);
        sm_canvas_group(p->canvas, NULL);
        sm_canvas_tooltip(p->canvas, sm_buffer_bytes(&tip));
        sm_canvas_rect(p->canvas, x_of(p, (double)i) - 2.5, y_of(p, values[i]) - 2.5, 5, 5,
                       (sm_paint){.colour = LINE});
        sm_canvas_end_group(p->canvas);
    }
    sm_buffer_free(&tip);
}

static void draw_change(plot *p, const sm_trend_change *change)
{
    const sm_colour colour = change->is_worse ? WORSE : BETTER;
    const double before = y_of(p, change->before), after = y_of(p, change->after);
    sm_canvas_move_to(p->canvas, x_of(p, (double)change->old_level.first), before);
    if (!change->is_drift) {
        sm_canvas_line_to(p->canvas, x_of(p, (double)change->to - 0.5), before);
        sm_canvas_line_to(p->canvas, x_of(p, (double)change->to - 0.5), after);
    }
    sm_canvas_line_to(p->canvas, x_of(p, (double)change->new_level.last), after);
    sm_canvas_draw(p->canvas, (sm_paint){colour, .line_width = 2, .dash = 5});
    draw_label(p, change->to, colour);
}

void sm_draw_trend(sm_canvas *canvas, const sm_trend *trend, uint32_t subject)
{
    plot p = {canvas, trend->history, .subject = &trend->history->subjects.items[subject]};
    canvas->width = WIDTH;
    canvas->height = HEIGHT;
    canvas->font = (sm_font){INK, .size = FONT_SIZE};
    double *values = sm_trend_series(trend->history, subject);
    choose_scale(&p, values);
    draw_scale(&p);
    draw_values(&p, values);
    for (size_t i = 0; i < trend->changes.count; i++) {
        if (trend->changes.items[i].subject == subject)
            draw_change(&p, &trend->changes.items[i]);
    }
    const size_t count = trend->history->builds.count;
    draw_label(&p, count - 1, INK);
    for (size_t i = 0; i < count; i += 1 + count * LABEL_WIDTH / WIDTH)
        draw_label(&p, i, INK);
    SM_RELEASE(&p.labelled);
    free(values);
}
