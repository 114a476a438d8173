#include "writers/flame/flame.h"

#include "writers/flame/embed.h"
#include "writers/svg.h"

enum { EMBEDDED_ROWS = 256 };

#define USUAL_NARROW_PIXELS 1.0

void sm_flame_init(sm_flame *flame, sm_flame_source source, const sm_picture_options *options,
                   uint32_t max_rows)
{
    const double width = options->width - 2 * SM_FLAME_MARGIN;
    const bool omits = options->min_width >= 0;
    const double asked = options->min_width * (options->min_width_is_percent ? width / 100 : 1);
    *flame = (sm_flame){.shape = {width, omits ? asked : USUAL_NARROW_PIXELS, omits, max_rows},
                        .picture = {.tree = &flame->tree,
                                    .layout = &flame->layout,
                                    .width = options->width,
                                    .inverted = options->inverted}};
    sm_flame_tree_build(&flame->tree, source, omits ? asked / width : 0, SM_FLAME_NODE_BUDGET);
    sm_flame_lay_out(&flame->layout, &flame->tree, flame->shape);
}

void sm_flame_free(sm_flame *flame)
{
    sm_flame_tree_free(&flame->tree);
    sm_flame_layout_free(&flame->layout);
    SM_RELEASE(&flame->picture.notes);
    sm_arena_free(&flame->arena);
}

static void set_in_browser(sm_markup *markup, const char *attribute, const char *value)
{
    sm_markup_open(markup, "set");
    sm_markup_set(markup, "attributeName", attribute);
    sm_markup_set(markup, "to", value);
    sm_markup_close(markup);
}

/* A browser obeys <set> even where scripts and styles are forbidden, and other programs still find
 * a size in pixels. An <img> has no window, so it takes the size that max() falls back on. */
static void grow_with_window(sm_markup *markup, const sm_canvas *canvas)
{
    const double ratio = canvas->height / canvas->width;
    sm_markup_set(markup, "preserveAspectRatio", "xMidYMin");
    set_in_browser(markup, "width", "100%");
    set_in_browser(markup, "height",
                   sm_format("max(%.0fpx, %.2fvw)", canvas->height, 100 * ratio).text);
}

sm_status sm_flame_open_svg(sm_markup *markup, sm_flame *flame, sm_error *err)
{
    sm_canvas canvas = {0};
    sm_buffer look = {0};
    flame->picture.is_interactive = true;
    sm_flame_lower_rows(&flame->layout);
    sm_flame_draw(&canvas, &flame->picture);
    sm_flame_add_look(&look, flame);
    sm_svg_open(markup, &canvas);
    sm_markup_set(markup, "class", "flame");
    sm_markup_set_bytes(markup, "data-look", sm_buffer_bytes(&look));
    if (flame->fills_window)
        grow_with_window(markup, &canvas);
    if (flame->picture.title)
        sm_markup_element(markup, "title", flame->picture.title);
    const sm_status status = sm_svg_draw(markup, &canvas, err);
    sm_buffer_free(&look);
    sm_canvas_free(&canvas);
    return status;
}

static sm_status embed(sm_markup *markup, sm_flame_source source, const sm_picture_options *picture,
                       sm_error *err)
{
    sm_flame flame;
    sm_flame_init(&flame, source, picture, EMBEDDED_ROWS);
    const sm_status status = sm_flame_open_svg(markup, &flame, err);
    sm_markup_close(markup);
    sm_flame_free(&flame);
    return status;
}

sm_status sm_flame_embed(sm_markup *markup, const sm_view *view, const sm_picture_options *picture,
                         sm_error *err)
{
    return embed(markup, (sm_flame_source){view, NULL}, picture, err);
}

sm_status sm_flame_embed_diff(sm_markup *markup, const sm_diff *diff,
                              const sm_picture_options *picture, sm_error *err)
{
    return embed(markup, (sm_flame_source){&diff->after, diff}, picture, err);
}
