/* The flame graph as a file: SVG, PNG or PDF. */
#include "base/os/threads.h"
#include "render/surfaces.h"
#include "writers/flame/embed.h"
#include "writers/flame/flame.h"

enum {
    SVG_ROWS = 25000,
    HEADING_ROWS = 40,
    PAGE_ROWS = SM_PAGE_LIMIT / SM_FLAME_ROW - HEADING_ROWS,
    IMAGE_PIXELS = 64 << 20,
    MANY_NODES = 10000
};

extern const char sm_flame_standalone_js[];

typedef sm_status page_format(const sm_canvas *canvas, sm_output *out, sm_error *err);

typedef struct table {
    sm_flame_table stacks;
    sm_buffer json;
} table;

static void *make_table(void *context)
{
    table *made = context;
    sm_flame_add_table(&made->json, &made->stacks);
    return NULL;
}

static void write_script(sm_markup *markup, sm_bytes table_json)
{
    sm_markup_open(markup, "metadata");
    sm_markup_set(markup, "id", "flame-table");
    sm_markup_json(markup, table_json);
    sm_markup_close(markup);
    sm_buffer code = {0};
    sm_buffer_add_text(&code, sm_flame_js);
    sm_buffer_add_text(&code, sm_flame_standalone_js);
    sm_markup_open(markup, "script");
    sm_markup_code(markup, sm_buffer_text(&code));
    sm_markup_close(markup);
    sm_buffer_free(&code);
}

static sm_status write_markup(sm_flame *flame, table *made, sm_output *out, sm_error *err)
{
    sm_task task = sm_task_start(make_table, made, made->stacks.tree->nodes.count > MANY_NODES);
    sm_markup *markup = sm_markup_xml(out);
    const sm_status status = sm_flame_open_svg(markup, flame, err);
    sm_task_wait(&task);
    if (status == SM_OK)
        write_script(markup, sm_buffer_bytes(&made->json));
    sm_markup_finish(markup);
    return status;
}

static sm_status as_svg(sm_flame *flame, const sm_job *job, sm_output *out, sm_error *err)
{
    table made = {0};
    flame->fills_window = !job->picture.keeps_width;
    sm_status status = sm_flame_table_init(&made.stacks, job, &flame->tree, err);
    if (status == SM_OK)
        status = write_markup(flame, &made, out, err);
    sm_flame_table_free(&made.stacks);
    sm_buffer_free(&made.json);
    return status;
}

static sm_status as_page(sm_flame *flame, page_format *write, sm_output *out, sm_error *err)
{
    sm_canvas canvas = {0};
    sm_flame_draw(&canvas, &flame->picture);
    const sm_status status = write(&canvas, out, err);
    sm_canvas_free(&canvas);
    return status;
}

/* `format` is NULL for SVG. */
static sm_status write_flame(const sm_job *job, page_format *format, uint32_t max_rows,
                             sm_output *out, sm_error *err)
{
    sm_flame_stacks stacks;
    sm_status status = sm_flame_stacks_build(&stacks, job, &job->query, err);
    if (status == SM_OK) {
        sm_flame flame;
        sm_flame_init(&flame, stacks.source, &job->picture, max_rows);
        /* One deep hair of a stack would make a page that is mostly empty. */
        if (format && !flame.shape.omits)
            sm_flame_trim(&flame.layout, flame.shape.width / 100);
        sm_flame_describe(&flame, job);
        status = format ? as_page(&flame, format, out, err) : as_svg(&flame, job, out, err);
        sm_flame_free(&flame);
    }
    sm_flame_stacks_free(&stacks);
    return status;
}

static sm_status write_svg(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_flame(job, NULL, SVG_ROWS, out, err);
}

static sm_status write_png(const sm_job *job, sm_output *out, sm_error *err)
{
    const uint32_t rows = IMAGE_PIXELS / SM_FLAME_ROW / (uint32_t)job->picture.width;
    return write_flame(job, sm_canvas_write_png, rows < PAGE_ROWS ? rows : PAGE_ROWS, out, err);
}

static sm_status write_pdf(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_flame(job, sm_canvas_write_pdf, PAGE_ROWS, out, err);
}

const sm_writer sm_writer_svg = {
    .name = "svg", .endings = {".svg"}, .hides_idle = true, .write = write_svg};
const sm_writer sm_writer_png = {
    .name = "png", .endings = {".png"}, .is_binary = true, .hides_idle = true, .write = write_png};
const sm_writer sm_writer_pdf = {
    .name = "pdf", .endings = {".pdf"}, .is_binary = true, .hides_idle = true, .write = write_pdf};
