/* cairo's SVG is a flat list of paths. It is parsed as a stream, and before each path is copied,
 * the groups, titles and texts that precede that shape on the canvas are written. */
#include "writers/svg.h"

#include "base/os/threads.h"
#include "render/surfaces.h"
#include "writers/svg_shapes.h"

#include <libxml/parser.h>

/* cairo's time for a shape grows with the shapes on its surface, so a canvas is drawn in parts. */
enum { PART_ITEMS = 400, MANY_PARTS = 10, PARSE_AT = 64 * 1024 };

/* What cairo makes of some of a canvas's items. */
typedef struct part {
    const sm_canvas *canvas;
    size_t first, end;
    sm_output svg;
    sm_error failure;
} part;

typedef struct part_range {
    part *first, *end;
} part_range;

typedef struct copier {
    sm_markup *markup;
    const sm_canvas *canvas;
    size_t next_item; /* the first that is not written yet */
    sm_buffer text;
    bool is_confused;
    sm_error failure;
} copier;

static const char *font_family(const sm_font *font)
{
    return font->is_monospace ? "Menlo,Consolas,'DejaVu Sans Mono','Liberation Mono',monospace"
                              : "system-ui,'Segoe UI',Helvetica,Arial,sans-serif";
}

static void write_text(copier *c, const sm_canvas_item *item)
{
    static const char *const anchors[] = {NULL, "middle", "end"};
    const sm_font *font = &item->font;
    const sm_font *usual = &c->canvas->font;
    sm_markup_open(c->markup, "text");
    sm_markup_set(c->markup, "class", font->class_name);
    sm_svg_set_number(c->markup, "x", item->x);
    sm_svg_set_number(c->markup, "y", item->y);
    if (font->colour != usual->colour)
        sm_svg_set_colour(c->markup, "fill", font->colour);
    if (font->size != usual->size)
        sm_svg_set_number(c->markup, "font-size", font->size);
    if (font->is_monospace != usual->is_monospace)
        sm_markup_set(c->markup, "font-family", font_family(font));
    sm_markup_set(c->markup, "font-weight", font->is_bold ? "bold" : NULL);
    sm_markup_set(c->markup, "text-anchor", anchors[font->anchor]);
    sm_markup_text(c->markup, item->text);
    sm_markup_close(c->markup);
}

static void write_tooltip_line(copier *c, size_t at)
{
    const sm_canvas_item *items = c->canvas->items.items;
    if (at > 0 && items[at - 1].kind == SM_ITEM_TOOLTIP)
        sm_markup_newline(c->markup);
    else
        sm_markup_open(c->markup, "title");
    sm_markup_text(c->markup, items[at].text);
    if (at + 1 == c->canvas->items.count || items[at + 1].kind != SM_ITEM_TOOLTIP)
        sm_markup_close(c->markup);
}

/* Writes the items that cairo does not draw, up to `end`. */
static void write_items(copier *c, size_t end)
{
    for (; c->next_item < end; c->next_item++) {
        const sm_canvas_item *item = &c->canvas->items.items[c->next_item];
        if (item->kind == SM_ITEM_TEXT) {
            write_text(c, item);
        } else if (item->kind == SM_ITEM_GROUP) {
            sm_markup_open(c->markup, "g");
            sm_markup_set(c->markup, "class", item->name);
        } else if (item->kind == SM_ITEM_ATTRIBUTE) {
            sm_markup_set(c->markup, item->name, item->text);
        } else if (item->kind == SM_ITEM_TOOLTIP) {
            write_tooltip_line(c, c->next_item);
        } else if (item->kind == SM_ITEM_GROUP_END) {
            sm_markup_close(c->markup);
            sm_markup_newline(c->markup);
        }
    }
}

static void on_element(void *context, const xmlChar *name, const xmlChar *prefix,
                       const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                       int attribute_count, int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    copier *c = context;
    if (!xmlStrEqual(name, BAD_CAST "path"))
        return;
    sm_svg_shape shape = {0};
    /* An attribute is its name, prefix and URI, then the start and end of its value. */
    for (int i = 0; i < attribute_count; i++, attributes += 5) {
        const sm_bytes value = {(const char *)attributes[3],
                                (size_t)(attributes[4] - attributes[3])};
        c->is_confused |= !sm_svg_shape_add(&shape, (const char *)attributes[0], value);
    }
    size_t item = c->next_item;
    while (c->canvas->items.items[item].kind != SM_ITEM_SHAPE)
        item++;
    write_items(c, item);
    c->next_item++;
    sm_svg_shape_write(c->markup, &shape, c->canvas->items.items[item].paint.class_name, &c->text);
}

static void draw_part(part *p)
{
    p->svg = SM_OUTPUT_IN_MEMORY;
    sm_canvas_write_svg(p->canvas, p->first, p->end, &p->svg, &p->failure);
}

static void *draw_parts(void *context)
{
    const part_range *range = context;
    for (part *p = range->first; p < range->end; p++)
        draw_part(p);
    return NULL;
}

/* Negative if cairo has left out some of the part's shapes. */
static ptrdiff_t spare_paths(const part *p)
{
    ptrdiff_t spare = 0;
    sm_bytes rest = sm_buffer_bytes(&p->svg.pending);
    for (size_t at; (at = sm_bytes_find(rest, "<path")) != SM_NOT_FOUND; spare++)
        rest = sm_bytes_from(rest, at + 1);
    for (size_t i = p->first; i < p->end; i++)
        spare -= p->canvas->items.items[i].kind == SM_ITEM_SHAPE;
    return spare;
}

/* The part must have a path for each shape. */
static void copy_paths(copier *c, const part *p)
{
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC, .startElementNs = on_element};
    xmlParserCtxtPtr parser = sm_must(xmlCreatePushParserCtxt(&handler, c, NULL, 0, NULL));
    xmlCtxtUseOptions(parser,
                      XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    for (sm_bytes rest = sm_buffer_bytes(&p->svg.pending); rest.size > 0;) {
        const sm_bytes piece = sm_bytes_head(rest, PARSE_AT);
        rest = sm_bytes_from(rest, piece.size);
        const int problem = xmlParseChunk(parser, piece.data, (int)piece.size, rest.size == 0);
        if (problem == XML_ERR_NO_MEMORY)
            sm_out_of_memory();
        c->is_confused |= problem != 0;
    }
    xmlFreeParserCtxt(parser);
}

/* Returns false, with nothing written, if paths are missing. Frees the part in any case. */
static bool copy_if_whole(copier *c, part *p)
{
    if (p->failure.status != SM_OK)
        c->failure = p->failure;
    const ptrdiff_t spare = spare_paths(p);
    c->is_confused |= spare > 0;
    if (spare == 0 && p->failure.status == SM_OK)
        copy_paths(c, p);
    sm_output_finish(&p->svg);
    return spare >= 0;
}

/* cairo's paths have no names, so if it has left some out, each shape is drawn again by itself. */
static void copy_part(copier *c, part *p)
{
    const bool is_copied = copy_if_whole(c, p);
    for (size_t i = p->first; i < p->end && !is_copied; i++) {
        if (c->canvas->items.items[i].kind != SM_ITEM_SHAPE)
            continue;
        part one = {.canvas = c->canvas, .first = i, .end = i + 1};
        write_items(c, i);
        draw_part(&one);
        copy_if_whole(c, &one);
    }
    write_items(c, p->end);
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
    sm_svg_set_colour(markup, "fill", canvas->font.colour);
}

sm_status sm_svg_draw(sm_markup *markup, const sm_canvas *canvas, sm_error *err)
{
    const size_t count = canvas->items.count / PART_ITEMS + 1;
    part *parts = SM_NEW(part, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = (part){.canvas = canvas, .first = i * PART_ITEMS, .end = (i + 1) * PART_ITEMS};
    parts[count - 1].end = canvas->items.count;
    /* Drawing the later parts takes about as long as drawing and copying the earlier ones. */
    part_range later = {parts + count * 2 / 5, parts + count};
    sm_task task = sm_task_start(draw_parts, &later, count > MANY_PARTS);
    copier c = {.markup = markup, .canvas = canvas};
    for (part *p = parts; p < later.first; p++) {
        draw_part(p);
        copy_part(&c, p);
    }
    sm_task_wait(&task);
    for (part *p = later.first; p < later.end; p++)
        copy_part(&c, p);
    free(parts);
    sm_buffer_free(&c.text);
    if (c.failure.status != SM_OK) {
        *err = c.failure;
        return err->status;
    }
    if (c.is_confused)
        return sm_fail(err, SM_SYSTEM, SM_NOWHERE, "this version of cairo writes an unknown SVG");
    return SM_OK;
}
