#include "render/flame/heading.h"

#include "render/flame/labels.h"
#include "render/flame/palette.h"

enum { LINE = 18, SWATCH = 11, SWATCH_GAP = 5, ENTRY_GAP = 12, NOTE_FONT = 12 };

/* No font's letters are wider than this on average, as a part of its size. */
#define SANS_WIDTH 0.56
#define BOLD_SANS_WIDTH 0.66

static const sm_font note_font = {
    .colour = SM_FLAME_FAINT, .size = NOTE_FONT, .class_name = "flame-faint"};

/* Takes as many words off `text` as fit in `columns`, and at least one. */
static sm_bytes take_line(sm_bytes *text, size_t columns)
{
    const sm_bytes start = sm_bytes_trim_start(*text);
    sm_bytes line;
    sm_bytes rest = start;
    sm_bytes_take_word(&rest);
    do {
        line = sm_bytes_head(start, start.size - rest.size);
        *text = sm_bytes_trim_start(rest);
    } while (sm_bytes_take_word(&rest).size > 0 &&
             sm_text_columns(sm_bytes_head(start, start.size - rest.size)) <= columns);
    return line;
}

static double draw_paragraph(sm_canvas *canvas, sm_bytes text, sm_font font, double y)
{
    const double column = font.size * (font.is_bold ? BOLD_SANS_WIDTH : SANS_WIDTH);
    const size_t columns = (size_t)((canvas->width - 2 * SM_FLAME_MARGIN) / column);
    const int leading = (int)(font.size * 1.5);
    while (text.size > 0) {
        sm_canvas_text(canvas, SM_FLAME_MARGIN, y + font.size, take_line(&text, columns), font);
        y += leading;
    }
    return y;
}

double sm_flame_draw_heading(sm_canvas *canvas, const sm_flame_picture *picture, double y)
{
    const sm_font title_font = {
        .colour = SM_FLAME_INK, .size = 18, .is_bold = true, .class_name = "flame-ink"};
    sm_canvas_group(canvas, "flame-heading");
    if (picture->title)
        y = draw_paragraph(canvas, sm_bytes_of(picture->title), title_font, y);
    for (size_t i = 0; i < picture->notes.count; i++)
        y = draw_paragraph(canvas, sm_bytes_of(picture->notes.items[i]), note_font, y);
    sm_canvas_end_group(canvas);
    return y + (picture->title || picture->notes.count > 0 ? 4 : 0);
}

typedef struct pen {
    sm_canvas *canvas;
    double x, y;
} pen;

static void draw_entry(pen *at, const char *name, sm_colour colour)
{
    const sm_bytes text = sm_bytes_of(name);
    const size_t text_width = (size_t)(sm_text_columns(text) * NOTE_FONT * SM_COLUMN_WIDTH);
    const double width = SWATCH + SWATCH_GAP + text_width;
    if (at->x > SM_FLAME_MARGIN && at->x + width > at->canvas->width - SM_FLAME_MARGIN) {
        at->x = SM_FLAME_MARGIN;
        at->y += LINE;
    }
    sm_canvas_rect(at->canvas, at->x, at->y + 2, SWATCH, SWATCH, (sm_paint){.colour = colour});
    sm_canvas_text(at->canvas, at->x + SWATCH + SWATCH_GAP, at->y + NOTE_FONT, text, note_font);
    at->x += width + ENTRY_GAP;
}

static void draw_categories(pen *at, const sm_flame_tree *tree)
{
    bool is_used[SM_FLAME_CATEGORIES] = {0};
    for (size_t i = 1; i < tree->symbols.count; i++)
        is_used[tree->symbols.items[i].category] = true;
    is_used[SM_CATEGORY_MERGED] &= tree->is_over_budget;
    /* "Other" is the first category, and reads best last. */
    for (int i = 1; i <= SM_FLAME_CATEGORIES; i++) {
        const sm_category category = (sm_category)(i % SM_FLAME_CATEGORIES);
        if (is_used[category])
            draw_entry(at, sm_flame_category_name(category),
                       sm_flame_shade(category, SM_FLAME_SHADES / 2));
    }
}

double sm_flame_draw_legend(sm_canvas *canvas, const sm_flame_picture *picture, double y)
{
    pen at = {canvas, SM_FLAME_MARGIN, y};
    const sm_short top = sm_format("%.0f", y);
    sm_canvas_group(canvas, "flame-legend");
    sm_canvas_attribute(canvas, "data-top", sm_bytes_of(top.text));
    for (size_t i = 0; picture->tree->source.diff && i < SM_FLAME_GRADES; i++)
        draw_entry(&at, sm_flame_grades[i].name, sm_flame_grades[i].fill);
    if (!picture->tree->source.diff)
        draw_categories(&at, picture->tree);
    sm_canvas_end_group(canvas);
    return at.y + LINE;
}
