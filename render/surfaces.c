#include "render/surfaces.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

enum { IMAGE_SIDE_LIMIT = 32767, COLOURS = 1 << 24, BOXES_IN_A_PATH = 256 };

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

static void take_step(cairo_t *cr, const sm_step *step)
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
        cairo_rectangle(cr, step->x, step->y, step->width, step->height);
        break;
    }
}

static void draw_shape(cairo_t *cr, const sm_canvas *canvas, const sm_canvas_item *shape)
{
    for (size_t i = shape->first_step; i < shape->end_step; i++)
        take_step(cr, &canvas->steps.items[i]);
    if (shape->paint.line_width <= 0) {
        cairo_fill(cr);
        return;
    }
    const double dash = shape->paint.dash;
    cairo_set_dash(cr, &dash, dash > 0, 0);
    cairo_set_line_width(cr, shape->paint.line_width);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke(cr);
}

static void draw_text(cairo_t *cr, const sm_canvas_item *text)
{
    const sm_font *font = &text->font;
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

static cairo_status_t draw_all(cairo_surface_t *surface, const sm_canvas *canvas, double scale)
{
    cairo_t *cr = cairo_create(surface);
    cairo_scale(cr, scale, scale);
    /* Widths must not depend on the scale, nor pixels on the machine's kind of screen. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cr, options);
    cairo_font_options_destroy(options);
    for (size_t i = 0; i < canvas->items.count; i++) {
        const sm_canvas_item *item = &canvas->items.items[i];
        if (item->kind == SM_ITEM_TEXT) {
            draw_text(cr, item);
        } else if (item->kind == SM_ITEM_SHAPE) {
            set_colour(cr, item->paint.colour, 1 - item->paint.transparency);
            draw_shape(cr, canvas, item);
        }
    }
    const cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    return status;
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
    cairo_status_t status = draw_all(surface, canvas, scale);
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
    return finish(surface, draw_all(surface, canvas, scale), err);
}

bool sm_canvas_is_box(const sm_canvas *canvas, const sm_canvas_item *item)
{
    if (item->kind != SM_ITEM_SHAPE || item->paint.line_width > 0 ||
        item->end_step != item->first_step + 1)
        return false;
    const sm_step *step = &canvas->steps.items[item->first_step];
    return step->kind == SM_STEP_RECT && fmin(step->width, step->height) >= 1.0 / 128;
}

/* Printing numbers takes most of the SVG surface's time, and a line has half as many as an outline.
 */
static void add_middle_line(cairo_t *cr, const sm_step *box)
{
    cairo_move_to(cr, box->x, box->y + box->height / 2);
    cairo_rel_line_to(cr, box->width, 0);
}

/* A stroke is printed in its own units, and numbers below 8 are printed without long division. */
static void stroke_boxes(cairo_t *cr, double height)
{
    cairo_save(cr);
    cairo_scale(cr, SM_BOX_UNIT, SM_BOX_UNIT);
    cairo_set_line_width(cr, height / SM_BOX_UNIT);
    cairo_set_dash(cr, NULL, 0, 0);
    cairo_stroke(cr);
    cairo_restore(cr);
}

static void trace_shapes(cairo_t *cr, const sm_canvas *canvas, size_t first, size_t end)
{
    size_t boxes = 0;  /* in the current path */
    double height = 0; /* of each of them */
    for (size_t i = first; i < end; i++) {
        const sm_canvas_item *item = &canvas->items.items[i];
        if (item->kind != SM_ITEM_SHAPE)
            continue;
        const sm_step *box =
            sm_canvas_is_box(canvas, item) ? &canvas->steps.items[item->first_step] : NULL;
        if (boxes > 0 && (!box || box->height != height || boxes == BOXES_IN_A_PATH)) {
            stroke_boxes(cr, height);
            boxes = 0;
        }
        if (boxes == 0)
            set_colour(cr, (sm_colour)i, 1);
        if (box) {
            add_middle_line(cr, box);
            height = box->height;
            boxes++;
        } else {
            draw_shape(cr, canvas, item);
        }
    }
    if (boxes > 0)
        stroke_boxes(cr, height);
}

sm_status sm_canvas_trace(const sm_canvas *canvas, size_t first, size_t end, sm_output *out,
                          sm_error *err)
{
    if (canvas->items.count > COLOURS)
        return sm_fail(err, SM_LIMIT, SM_NOWHERE, "the picture has too many shapes");
    /* It is larger than the canvas, as a shape that filled it would come out in another form. */
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(pass_on, out, canvas->width + 8, canvas->height + 8);
    cairo_t *cr = cairo_create(surface);
    trace_shapes(cr, canvas, first, end);
    const cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    return finish(surface, status, err);
}
