#include "render/flame/draw.h"

#include "base/text/utf8.h"
#include "render/flame/heading.h"
#include "render/flame/labels.h"
#include "render/flame/palette.h"
#include "render/flame/tooltips.h"

#include <math.h>

enum {
    CONTROLS_HEIGHT = 30,
    LABEL_INSET = 3,
    COLUMNS_BEFORE_RATIO = 18,
    /* Bytes of names in tooltips, after which they are cut: a name may be repeated very often. */
    NAME_BUDGET = 32 << 20,
    CUT_NAME_COLUMNS = 200
};

#define NARROW_TRANSPARENCY 0.4f

typedef struct painter {
    sm_canvas *canvas;
    const sm_flame_picture *picture;
    const sm_flame_tree *tree;
    const sm_flame_layout *layout;
    double top, bottom;
    size_t name_bytes;
    sm_buffer text;
} painter;

static double y_of(const painter *p, uint32_t depth)
{
    const uint32_t row = sm_flame_row(p->layout, depth);
    if (p->picture->inverted)
        return p->top + sm_flame_rows_height(p->layout, row);
    return p->bottom - sm_flame_rows_height(p->layout, row + 1);
}

/* Of a box. Low rows have no gap between them. */
static double height_of(const painter *p, uint32_t depth)
{
    const sm_flame_layout *layout = p->layout;
    const bool is_low = sm_flame_row(layout, depth) >= sm_flame_rows(layout) - layout->low_rows;
    return is_low ? layout->low_height : SM_FLAME_ROW - 1;
}

static void end_tooltip_line(painter *p)
{
    sm_canvas_tooltip(p->canvas, sm_buffer_bytes(&p->text));
    p->text.size = 0;
}

static void add_tooltip(painter *p, const sm_flame_box *box)
{
    const sm_bytes name = sm_flame_symbol(p->tree, box->node)->text;
    p->text.size = 0;
    p->name_bytes += name.size;
    if (box->frames > 1)
        sm_buffer_printf(&p->text, "[%s narrow frames]", sm_format_count(box->frames).text);
    else if (p->name_bytes > NAME_BUDGET)
        sm_flame_add_label(&p->text, name, CUT_NAME_COLUMNS);
    else
        sm_buffer_add(&p->text, name);
    sm_flame_add_weight(&p->text, p->tree, &box->sum);
    end_tooltip_line(p);
    if (!p->tree->source.diff)
        return;
    sm_buffer_add_text(&p->text, "Total: ");
    sm_flame_add_comparison(&p->text, p->tree, box->sum.total);
    end_tooltip_line(p);
    sm_buffer_add_text(&p->text, "Self: ");
    sm_flame_add_comparison(&p->text, p->tree, box->sum.self);
    end_tooltip_line(p);
}

/* How a box of a differential graph changed, if there is room after its name. Takes that room. */
static sm_short fit_ratio(const painter *p, const sm_flame_box *box, size_t *columns)
{
    const sm_flame_tree *tree = p->tree;
    if (!tree->source.diff ||
        sm_flame_grade_of(tree, &box->sum) == &sm_flame_grades[SM_FLAME_UNCHANGED])
        return (sm_short){""};
    const sm_short ratio = sm_flame_ratio(tree, box->sum.total);
    const size_t needed = sm_text_columns(sm_bytes_of(ratio.text)) + 1;
    const size_t name =
        sm_text_columns(sm_utf8_head(sm_flame_symbol(tree, box->node)->text, COLUMNS_BEFORE_RATIO));
    if (*columns < needed + (name < COLUMNS_BEFORE_RATIO ? name : COLUMNS_BEFORE_RATIO))
        return (sm_short){""};
    *columns -= needed;
    return ratio;
}

static void draw_label(painter *p, const sm_flame_box *box, sm_colour ink)
{
    const double room = (box->width - 2 * LABEL_INSET) / (SM_FLAME_FONT * SM_COLUMN_WIDTH);
    if (box->is_narrow || box->width < SM_FLAME_LEAST_LABELLED ||
        height_of(p, box->depth) < SM_FLAME_ROW - 1)
        return;
    size_t columns = (size_t)room;
    const sm_short ratio = fit_ratio(p, box, &columns);
    const double x = SM_FLAME_MARGIN + box->x;
    const double y = y_of(p, box->depth) + SM_FLAME_FONT + 0.5;
    sm_font font = p->canvas->font;
    font.colour = ink;
    p->text.size = 0;
    sm_flame_add_label(&p->text, sm_flame_symbol(p->tree, box->node)->text, columns);
    sm_canvas_text(p->canvas, x + LABEL_INSET, y, sm_buffer_bytes(&p->text), font);
    font.anchor = SM_ANCHOR_END;
    if (ratio.text[0] != '\0')
        sm_canvas_text(p->canvas, x + box->width - LABEL_INSET, y, sm_bytes_of(ratio.text), font);
}

static void draw_box(painter *p, const sm_flame_box *box)
{
    const sm_flame_grade *grade =
        p->tree->source.diff ? sm_flame_grade_of(p->tree, &box->sum) : NULL;
    const sm_paint paint = {
        .colour = grade ? grade->fill : sm_flame_symbol_colour(sm_flame_symbol(p->tree, box->node)),
        .transparency = box->is_narrow ? NARROW_TRANSPARENCY : 0};
    /* Neighbours of one colour need a gap. cairo drops a box that has no width in 256ths. */
    const double width = fmax(box->width - fmin(0.5, box->width / 8), 0.01);
    sm_canvas_group(p->canvas, NULL);
    if (p->picture->is_interactive)
        add_tooltip(p, box);
    sm_canvas_rect(p->canvas, SM_FLAME_MARGIN + box->x, y_of(p, box->depth), width,
                   height_of(p, box->depth), paint);
    draw_label(p, box, grade ? grade->ink : SM_FLAME_INK);
    sm_canvas_end_group(p->canvas);
}

/* Of a single stack, a differential graph can say only whether it is new or removed. */
static sm_colour spire_colour(const sm_flame_tree *tree, const sm_flame_spire *spire)
{
    if (!tree->source.diff)
        return sm_flame_shade(sm_flame_symbol(tree, spire->node)->category, SM_FLAME_SHADES / 2);
    const sm_flame_fate fate = sm_flame_fate_of(tree, &tree->nodes.items[spire->node]);
    return sm_flame_grades[(size_t)fate * SM_FLAME_UNCHANGED].fill;
}

static void add_spire(painter *p, const sm_flame_spire *spire)
{
    const uint32_t upper = p->picture->inverted ? spire->depth : spire->end_depth - 1;
    const uint32_t lower = p->picture->inverted ? spire->end_depth - 1 : spire->depth;
    const double x = SM_FLAME_MARGIN + spire->x + 0.5;
    sm_canvas_move_to(p->canvas, x, y_of(p, upper));
    sm_canvas_line_to(p->canvas, x, y_of(p, lower) + height_of(p, lower));
}

/* One shape for each colour. */
static void draw_spires(painter *p)
{
    const sm_flame_spire *spires = p->layout->spires.items;
    const size_t count = p->layout->spires.count;
    bool *is_drawn = SM_NEW(bool, count);
    for (size_t first = 0; first < count; first++) {
        if (is_drawn[first])
            continue;
        const sm_colour colour = spire_colour(p->tree, &spires[first]);
        for (size_t i = first; i < count; i++) {
            if (is_drawn[i] || spire_colour(p->tree, &spires[i]) != colour)
                continue;
            add_spire(p, &spires[i]);
            is_drawn[i] = true;
        }
        sm_canvas_draw(p->canvas, (sm_paint){colour, NARROW_TRANSPARENCY, .line_width = 1});
    }
    free(is_drawn);
}

static void draw_gap(painter *p)
{
    const sm_short text =
        sm_format("⋮ %s rows are not drawn", sm_format_count(p->layout->gap_size).text);
    const sm_font font = {.colour = SM_FLAME_FAINT,
                          .size = SM_FLAME_FONT,
                          .is_monospace = true,
                          .class_name = "flame-faint"};
    sm_canvas_text(p->canvas, SM_FLAME_MARGIN + LABEL_INSET,
                   y_of(p, p->layout->gap) + SM_FLAME_FONT + 0.5, sm_bytes_of(text.text), font);
}

void sm_flame_draw(sm_canvas *canvas, const sm_flame_picture *picture)
{
    canvas->width = picture->width;
    canvas->font = (sm_font){.colour = SM_FLAME_INK, .size = SM_FLAME_FONT, .is_monospace = true};
    sm_canvas_rect(canvas, 0, 0, canvas->width, 0,
                   (sm_paint){.colour = SM_FLAME_GROUND, .class_name = "flame-ground"});
    const sm_flame_layout *layout = picture->layout;
    painter p = {.canvas = canvas, .picture = picture, .tree = picture->tree, .layout = layout};
    p.top = sm_flame_draw_heading(canvas, picture, SM_FLAME_MARGIN);
    p.top = sm_flame_draw_legend(canvas, picture, p.top);
    p.top += picture->is_interactive ? CONTROLS_HEIGHT : SM_FLAME_MARGIN;
    p.bottom = p.top + sm_flame_rows_height(layout, sm_flame_rows(layout));
    canvas->height = ceil(p.bottom) + SM_FLAME_MARGIN;
    canvas->steps.items[0].height = canvas->height; /* the ground's, known only now */

    const sm_short top = sm_format("%.0f", p.top);
    sm_canvas_group(canvas, "flame-boxes");
    sm_canvas_attribute(canvas, "data-top", sm_bytes_of(top.text));
    draw_spires(&p);
    for (size_t i = 0; i < layout->boxes.count; i++)
        draw_box(&p, &layout->boxes.items[i]);
    if (layout->gap_size > 0)
        draw_gap(&p);
    sm_canvas_end_group(canvas);
    sm_buffer_free(&p.text);
}
