#include "writers/svg.h"

#include "base/format.h"
#include "base/threads.h"
#include "render/surfaces.h"

#include <libxml/parser.h>
#include <math.h>

/* Coordinates are written to a hundredth of a pixel. */
enum { PARTS = 100, PARSE_AT = 64 * 1024, MANY_ITEMS = 4000 };

typedef struct weaver {
    sm_markup *markup;
    const sm_canvas *canvas;
    size_t next_item; /* the first that is not written yet */
    sm_buffer text;
    bool is_confused;
} weaver;

static void add_parts(sm_buffer *out, int64_t parts)
{
    if (parts < 0)
        sm_buffer_add_char(out, '-');
    parts = llabs(parts);
    sm_buffer_add_int(out, parts / PARTS);
    if (parts % PARTS == 0)
        return;
    sm_buffer_add_char(out, '.');
    sm_buffer_add_char(out, (char)('0' + parts / 10 % 10));
    if (parts % 10 != 0)
        sm_buffer_add_char(out, (char)('0' + parts % 10));
}

static void set_parts(weaver *w, const char *name, int64_t parts)
{
    w->text.size = 0;
    add_parts(&w->text, parts);
    sm_markup_set_bytes(w->markup, name, sm_buffer_bytes(&w->text));
}

static void set_number(weaver *w, const char *name, double value)
{
    set_parts(w, name, llround(value * PARTS));
}

static void set_colour(sm_markup *markup, const char *name, sm_colour colour)
{
    char text[] = "#rrggbb";
    for (int digit = 6; digit > 0; digit--, colour >>= 4)
        text[digit] = "0123456789abcdef"[colour & 15];
    sm_markup_set(markup, name, text);
}

static const char *font_family(const sm_font *font)
{
    return font->is_monospace ? "Menlo,Consolas,'DejaVu Sans Mono','Liberation Mono',monospace"
                              : "system-ui,'Segoe UI',Helvetica,Arial,sans-serif";
}

static void write_text(weaver *w, const sm_canvas_item *item)
{
    static const char *const anchors[] = {NULL, "middle", "end"};
    const sm_font *font = &item->font;
    const sm_font *usual = &w->canvas->font;
    sm_markup_open(w->markup, "text");
    sm_markup_set(w->markup, "class", font->class_name);
    set_number(w, "x", item->x);
    set_number(w, "y", item->y);
    if (font->colour != usual->colour)
        set_colour(w->markup, "fill", font->colour);
    if (font->size != usual->size)
        set_number(w, "font-size", font->size);
    if (font->is_monospace != usual->is_monospace)
        sm_markup_set(w->markup, "font-family", font_family(font));
    sm_markup_set(w->markup, "font-weight", font->is_bold ? "bold" : NULL);
    sm_markup_set(w->markup, "text-anchor", anchors[font->anchor]);
    sm_markup_text(w->markup, item->text);
    sm_markup_close(w->markup);
}

static void write_tooltip_line(weaver *w, size_t at)
{
    const sm_canvas_item *items = w->canvas->items.items;
    if (at > 0 && items[at - 1].kind == SM_ITEM_TOOLTIP)
        sm_markup_newline(w->markup);
    else
        sm_markup_open(w->markup, "title");
    sm_markup_text(w->markup, items[at].text);
    if (at + 1 == w->canvas->items.count || items[at + 1].kind != SM_ITEM_TOOLTIP)
        sm_markup_close(w->markup);
}

/* Writes the items that cairo does not draw, up to `end`. A shape among them does not show. */
static void write_items(weaver *w, size_t end)
{
    for (; w->next_item < end; w->next_item++) {
        const sm_canvas_item *item = &w->canvas->items.items[w->next_item];
        if (item->kind == SM_ITEM_TEXT) {
            write_text(w, item);
        } else if (item->kind == SM_ITEM_GROUP) {
            sm_markup_open(w->markup, "g");
            sm_markup_set(w->markup, "class", item->name);
        } else if (item->kind == SM_ITEM_ATTRIBUTE) {
            sm_markup_set(w->markup, item->name, item->text);
        } else if (item->kind == SM_ITEM_TOOLTIP) {
            write_tooltip_line(w, w->next_item);
        } else if (item->kind == SM_ITEM_GROUP_END) {
            sm_markup_close(w->markup);
            sm_markup_newline(w->markup);
        }
    }
}

static bool parse_scaled(sm_bytes word, int64_t scale, int64_t *number)
{
    const bool is_negative = sm_bytes_skip(&word, "-");
    if (!sm_take_scaled(&word, scale, number))
        return false;
    *number = is_negative ? -*number : *number;
    return true;
}

/* cairo holds a coordinate in 256ths of a pixel, which its six decimals are enough to tell. */
static int64_t take_box_coordinate(sm_bytes *path)
{
    enum { MILLION = 1000000, STEPS = 256 };
    int64_t number = 0;
    while (path->size > 0 && !parse_scaled(sm_bytes_take_word(path), MILLION, &number)) {
    }
    const int64_t steps = llround((double)number * SM_BOX_UNIT * STEPS / MILLION);
    return llround((double)steps * PARTS / STEPS);
}

/* The path of a box is the line through its middle, which is as thick as the box is high. */
static void open_rect(weaver *w, sm_bytes path, double height)
{
    const int64_t left = take_box_coordinate(&path);
    const int64_t middle = take_box_coordinate(&path);
    const int64_t right = take_box_coordinate(&path);
    sm_markup_open(w->markup, "rect");
    set_parts(w, "x", left);
    set_parts(w, "y", middle - llround(height / 2 * PARTS));
    set_parts(w, "width", right - left);
    set_number(w, "height", height);
}

/* Shortens the numbers, and leaves out the move that cairo adds after closing each part. */
static void open_path(weaver *w, sm_bytes path)
{
    sm_buffer *out = &w->text;
    size_t idle_move = SM_NOT_FOUND;
    out->size = 0;
    for (sm_bytes word; (word = sm_bytes_take_word(&path)).size > 0;) {
        int64_t parts;
        if (parse_scaled(word, PARTS, &parts)) {
            if (out->size > 0 && sm_is_digit(out->data[out->size - 1]))
                sm_buffer_add_char(out, ' ');
            add_parts(out, parts);
            continue;
        }
        const bool is_move = sm_bytes_is(word, "M");
        if (is_move && idle_move != SM_NOT_FOUND)
            out->size = idle_move;
        idle_move = is_move ? out->size : SM_NOT_FOUND;
        sm_buffer_add(out, word);
    }
    sm_markup_open(w->markup, "path");
    sm_markup_set_bytes(w->markup, "d", sm_bytes_head(sm_buffer_bytes(out), idle_move));
}

static void write_shape(weaver *w, size_t item, sm_bytes path)
{
    write_items(w, item);
    const sm_canvas_item *shape = &w->canvas->items.items[w->next_item++];
    const sm_paint *paint = &shape->paint;
    const bool is_outline = paint->line_width > 0;
    if (sm_canvas_is_box(w->canvas, shape))
        open_rect(w, path, w->canvas->steps.items[shape->first_step].height);
    else
        open_path(w, path);
    sm_markup_set(w->markup, "class", paint->class_name);
    set_colour(w->markup, is_outline ? "stroke" : "fill", paint->colour);
    if (paint->transparency > 0)
        set_number(w, is_outline ? "stroke-opacity" : "fill-opacity", 1 - paint->transparency);
    if (is_outline) {
        sm_markup_set(w->markup, "fill", "none");
        sm_markup_set(w->markup, "stroke-linejoin", "round");
        set_number(w, "stroke-width", paint->line_width);
        if (paint->dash > 0)
            set_number(w, "stroke-dasharray", paint->dash);
    }
    sm_markup_close(w->markup);
}

/* Each move in the path starts a box. */
static void write_boxes(weaver *w, size_t item, sm_bytes path)
{
    const sm_canvas *canvas = w->canvas;
    for (sm_bytes_take_until(&path, 'M'); path.size > 0; item++) {
        while (item < canvas->items.count && !sm_canvas_is_box(canvas, &canvas->items.items[item]))
            item++;
        if (item == canvas->items.count) {
            w->is_confused = true;
            return;
        }
        write_shape(w, item, sm_bytes_take_until(&path, 'M'));
    }
}

/* Finds "rgb(1%,2%,3%)", which cairo 1.16 puts in `style`, and 1.18 in `fill` or `stroke`. */
static void find_colour(sm_bytes value, size_t *colour)
{
    enum { PERCENT = 1000 };
    value = sm_bytes_from(value, sm_bytes_find(value, "rgb("));
    if (!sm_bytes_skip(&value, "rgb("))
        return;
    *colour = 0;
    for (int channel = 0; channel < 3; channel++) {
        sm_bytes number = sm_bytes_trim(sm_bytes_take_until(&value, ','));
        int64_t share = 0;
        sm_take_scaled(&number, PERCENT, &share);
        *colour = *colour << 8 | (size_t)((share * 255 + 50 * PERCENT) / (100 * PERCENT));
    }
}

static void on_element(void *context, const xmlChar *name, const xmlChar *prefix,
                       const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                       int attribute_count, int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    weaver *w = context;
    if (!xmlStrEqual(name, BAD_CAST "path"))
        return;
    sm_bytes path = SM_BYTES("");
    size_t item = SM_NOT_FOUND;
    /* An attribute is its name, prefix and URI, then the start and end of its value. */
    for (int i = 0; i < attribute_count; i++, attributes += 5) {
        const sm_bytes value = {(const char *)attributes[3],
                                (size_t)(attributes[4] - attributes[3])};
        if (xmlStrEqual(attributes[0], BAD_CAST "d"))
            path = value;
        else
            find_colour(value, &item);
    }
    if (item < w->next_item || item >= w->canvas->items.count ||
        w->canvas->items.items[item].kind != SM_ITEM_SHAPE)
        w->is_confused = true;
    else if (sm_canvas_is_box(w->canvas, &w->canvas->items.items[item]))
        write_boxes(w, item, path);
    else
        write_shape(w, item, path);
}

/* What cairo makes of some of a canvas's items. */
typedef struct tracing {
    const sm_canvas *canvas;
    size_t first, end;
    sm_output svg;
    sm_error failure;
} tracing;

static void *trace(void *context)
{
    tracing *part = context;
    sm_canvas_trace(part->canvas, part->first, part->end, &part->svg, &part->failure);
    return NULL;
}

/* Writes the items of `part`, and frees it. */
static void weave(weaver *w, tracing *part)
{
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC, .startElementNs = on_element};
    xmlParserCtxtPtr parser = sm_must(xmlCreatePushParserCtxt(&handler, w, NULL, 0, NULL));
    xmlCtxtUseOptions(parser,
                      XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    for (sm_bytes rest = sm_buffer_bytes(&part->svg.pending); rest.size > 0;) {
        const sm_bytes piece = sm_bytes_head(rest, PARSE_AT);
        rest = sm_bytes_from(rest, piece.size);
        w->is_confused |= xmlParseChunk(parser, piece.data, (int)piece.size, rest.size == 0) != 0;
    }
    write_items(w, part->end);
    xmlFreeParserCtxt(parser);
    sm_output_finish(&part->svg);
}

void sm_svg_open(sm_markup *markup, const sm_canvas *canvas)
{
    sm_markup_open(markup, "svg");
    sm_markup_set(markup, "xmlns", "http://www.w3.org/2000/svg");
    sm_markup_setf(markup, "width", "%.0f", canvas->width);
    sm_markup_setf(markup, "height", "%.0f", canvas->height);
    sm_markup_setf(markup, "viewBox", "0 0 %.0f %.0f", canvas->width, canvas->height);
    sm_markup_set(markup, "font-family", font_family(&canvas->font));
    if (canvas->font.size > 0)
        sm_markup_setf(markup, "font-size", "%g", canvas->font.size);
    set_colour(markup, "fill", canvas->font.colour);
}

sm_status sm_svg_draw(sm_markup *markup, const sm_canvas *canvas, sm_error *err)
{
    /* Tracing the later items takes about as long as tracing and writing the earlier ones. */
    const size_t count = canvas->items.count;
    tracing earlier = {.canvas = canvas, .end = count / 3, .svg = SM_OUTPUT_IN_MEMORY};
    tracing later = {
        .canvas = canvas, .first = earlier.end, .end = count, .svg = SM_OUTPUT_IN_MEMORY};
    weaver w = {.markup = markup, .canvas = canvas};
    sm_task task = sm_task_start(trace, &later, count > MANY_ITEMS);
    trace(&earlier);
    weave(&w, &earlier);
    sm_task_wait(&task);
    weave(&w, &later);
    sm_buffer_free(&w.text);
    const sm_error *failure = earlier.failure.status != SM_OK ? &earlier.failure : &later.failure;
    if (failure->status != SM_OK) {
        *err = *failure;
        return err->status;
    }
    if (w.is_confused)
        return sm_fail(err, SM_SYSTEM, SM_NOWHERE, "this version of cairo writes an unknown SVG");
    return SM_OK;
}
