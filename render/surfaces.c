#include "render/surfaces.h"

#include "render/fonts.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

enum { IMAGE_SIDE_LIMIT = 32767 };

/* What is to be drawn on a surface. */
typedef struct drawing {
    const sm_canvas *canvas;
    size_t first, end; /* among its items */
    double scale;
    bool omits_texts;
} drawing;

#ifdef SM_SANITIZED
#include <sanitizer/lsan_interface.h>

/* fontconfig keeps some pointers as offsets, so what it still holds would be reported as lost. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

static cairo_status_t pass_on(void *out, const unsigned char *data, unsigned size)
{
    sm_output_write(out, (sm_bytes){(const char *)data, size});
    return CAIRO_STATUS_SUCCESS;
}

static void set_colour(cairo_t *cr, sm_colour colour, double opacity)
{
    cairo_set_source_rgba(cr, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                          (colour & 255) / 255.0, opacity);
}

static void take_step(cairo_t *cr, const sm_step *step, const sm_paint *paint)
{
    switch (step->kind) {
    case SM_STEP_MOVE:
        cairo_move_to(cr, step->x, step->y);
        break;
    case SM_STEP_LINE:
        cairo_line_to(cr, step->x, step->y);
        break;
    case SM_STEP_CLOSE:
        cairo_close_path(cr);
        break;
    case SM_STEP_RECT:
        cairo_move_to(cr, step->x, step->y);
        cairo_line_to(cr, step->x + step->width, step->y);
        cairo_line_to(cr, step->x + step->width, step->y + step->height);
        cairo_line_to(cr, step->x, step->y + step->height);
        /* A fill closes itself, and printing numbers takes most of the SVG surface's time. */
        if (paint->line_width > 0)
            cairo_close_path(cr);
        break;
    }
}

static void draw_shape(cairo_t *cr, const sm_canvas *canvas, const sm_canvas_item *shape)
{
    const sm_paint *paint = &shape->paint;
    for (size_t i = shape->first_step; i < shape->end_step; i++)
        take_step(cr, &canvas->steps.items[i], paint);
    set_colour(cr, paint->colour, 1 - paint->transparency);
    if (paint->line_width <= 0) {
        cairo_fill(cr);
        return;
    }
    const double dash = paint->dash;
    cairo_set_dash(cr, &dash, dash > 0, 0);
    cairo_set_line_width(cr, paint->line_width);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke(cr);
}

static void draw_text(cairo_t *cr, const sm_canvas_item *text)
{
    const sm_font *font = &text->font;
    sm_use_bundled_fonts();
    cairo_select_font_face(cr, font->is_monospace ? "monospace" : "sans-serif",
                           CAIRO_FONT_SLANT_NORMAL,
                           font->is_bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cr, font->size);
    cairo_text_extents_t extents = {0};
    if (font->anchor != SM_ANCHOR_START)
        cairo_text_extents(cr, text->text, &extents);
    set_colour(cr, font->colour, 1);
    cairo_move_to(cr, text->x - extents.x_advance / (font->anchor == SM_ANCHOR_MIDDLE ? 2 : 1),
                  text->y);
    cairo_show_text(cr, text->text);
    cairo_new_path(cr);
}

/* Every picture is drawn here, whatever its format. */
static cairo_status_t draw(cairo_surface_t *surface, drawing what)
{
    cairo_t *cr = cairo_create(surface);
    cairo_scale(cr, what.scale, what.scale);
    /* Widths must not depend on the scale, nor pixels on the machine's kind of screen. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cr, options);
    cairo_font_options_destroy(options);
    for (size_t i = what.first; i < what.end; i++) {
        const sm_canvas_item *item = &what.canvas->items.items[i];
        if (item->kind == SM_ITEM_TEXT && !what.omits_texts)
            draw_text(cr, item);
        if (item->kind == SM_ITEM_SHAPE)
            draw_shape(cr, what.canvas, item);
    }
    const cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    return status;
}

static drawing all_of(const sm_canvas *canvas, double scale)
{
    return (drawing){.canvas = canvas, .end = canvas->items.count, .scale = scale};
}

static sm_status finish(cairo_surface_t *surface, cairo_status_t status, sm_error *err)
{
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        return SM_OK;
    return sm_fail(err, SM_SYSTEM, SM_NOWHERE, "cairo cannot draw the picture: %s",
                   cairo_status_to_string(status));
}

/* The scale, at most `wanted`, at which neither side is longer than `limit`. */
static double fitting_scale(const sm_canvas *canvas, double wanted, double limit)
{
    return fmin(wanted, limit / fmax(canvas->width, canvas->height));
}

sm_status sm_canvas_write_png(const sm_canvas *canvas, sm_output *out, sm_error *err)
{
    const double scale = fitting_scale(canvas, 1, IMAGE_SIDE_LIMIT);
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)lround(canvas->width * scale),
                                   (int)lround(canvas->height * scale));
    cairo_status_t status = draw(surface, all_of(canvas, scale));
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png_stream(surface, pass_on, out);
    return finish(surface, status, err);
}

sm_status sm_canvas_write_pdf(const sm_canvas *canvas, sm_output *out, sm_error *err)
{
    const double scale = fitting_scale(canvas, 1, SM_PAGE_LIMIT);
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(
        pass_on, out, canvas->width * scale, canvas->height * scale);
    /* cairo would write the time of day. It leaves out a date that it cannot parse. */
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "stackmill");
    return finish(surface, draw(surface, all_of(canvas, scale)), err);
}

sm_status sm_canvas_write_svg(const sm_canvas *canvas, size_t first, size_t end, sm_output *out,
                              sm_error *err)
{
    /* It is larger than the canvas, as a shape that filled it would come out in another form. */
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(pass_on, out, canvas->width * 2, canvas->height * 2);
    const drawing shapes_only = {canvas, first, end, .scale = 1, .omits_texts = true};
    return finish(surface, draw(surface, shapes_only), err);
}
