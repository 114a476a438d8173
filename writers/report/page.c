/* The HTML report: its head, its frame, and what it carries for the script. */
#include "writers/report/page.h"

#include "base/text/utf8.h"
#include "schema/report.h"
#include "writers/filters.h"
#include "writers/flame/embed.h"
#include "writers/report/report.h"
#include "writers/summary/summary.h"

enum { SOURCES_NAMED = 4 };

/* Embedded by CMakeLists.txt. */
extern const char sm_report_css[], sm_report_js[];

static void write_empty(sm_markup *markup, const char *element, const char *key, const char *name,
                        const char *value_key, const char *value)
{
    sm_markup_open(markup, element);
    sm_markup_set(markup, key, name);
    sm_markup_set(markup, value_key, value);
    sm_markup_close(markup);
    sm_markup_newline(markup);
}

static void write_source_names(sm_page *page)
{
    size_t count = 0;
    for (size_t i = 0; i < page->profile->sources.count; i++) {
        const sm_source *source = &page->profile->sources.items[i];
        if (sm_source_is_new_file(page->profile, i) && count++ < SOURCES_NAMED)
            sm_markup_textf(page->markup, "%s%s", count > 1 ? " · " : "", source->name);
    }
    if (count > SOURCES_NAMED)
        sm_markup_textf(page->markup, " · %zu more", count - SOURCES_NAMED);
}

void sm_page_write_head(sm_page *page, const char *title, bool links_style)
{
    sm_markup *markup = page->markup;
    sm_markup_open(markup, "head");
    write_empty(markup, "meta", "charset", "utf-8", "content", NULL);
    write_empty(markup, "meta", "name", "generator", "content", SM_REPORT_GENERATOR);
    write_empty(markup, "meta", "name", "viewport", "content",
                "width=device-width, initial-scale=1");
    sm_markup_open(markup, "title");
    if (title)
        sm_markup_text(markup, title);
    else
        write_source_names(page);
    sm_markup_text(markup, " – stackmill");
    sm_markup_close(markup);
    if (links_style) {
        write_empty(markup, "link", "rel", "stylesheet", "href", SM_REPORT_STYLE);
    } else {
        /* Without an icon, a browser asks the server for one. */
        write_empty(markup, "link", "rel", "icon", "href", "data:,");
        sm_markup_open(markup, "style");
        sm_markup_code(markup, sm_report_css);
        sm_markup_close(markup);
    }
    sm_markup_close(markup);
}

static void write_filters(sm_page *page)
{
    sm_buffer text = {0}, printable = {0};
    if (sm_add_filters(&text, page->job)) {
        sm_utf8_add_printable(&printable, sm_buffer_bytes(&text));
        sm_markup_open(page->markup, "p");
        sm_markup_set(page->markup, "id", "filters");
        sm_markup_text(page->markup, "Filters: ");
        sm_markup_element(page->markup, "code", sm_buffer_text(&printable));
        text.size = 0;
        sm_add_unfiltered(&text, page->job);
        sm_markup_textf(page->markup, " %s", sm_buffer_text(&text));
        sm_markup_close(page->markup);
    }
    sm_buffer_free(&text);
    sm_buffer_free(&printable);
}

static void write_header(sm_page *page)
{
    const char *title = page->job->picture.title;
    sm_markup_open(page->markup, "header");
    sm_markup_element(page->markup, "h1", title ? title : "Performance report");
    sm_markup_open(page->markup, "p");
    if (page->job->label)
        sm_markup_textf(page->markup, "%s · ", page->job->label);
    write_source_names(page);
    sm_markup_close(page->markup);
    if (page->job->trend) {
        sm_markup_open(page->markup, "a");
        sm_markup_set(page->markup, "href", SM_REPORT_TREND);
        sm_markup_text(page->markup, "The trend over the builds →");
        sm_markup_close(page->markup);
    }
    write_filters(page);
    sm_markup_close(page->markup);
    sm_page_write_navigation(page);
}

void sm_page_write_navigation(sm_page *page)
{
    sm_markup_open(page->markup, "nav");
    sm_markup_set(page->markup, "aria-label", "Sections");
    for (size_t i = 0; i < page->document.blocks.count; i++) {
        const sm_block *block = &page->document.blocks.items[i];
        if (block->kind != SM_BLOCK_HEADING)
            continue;
        sm_bytes text = sm_bytes_of(block->text);
        sm_page_link(page, block->id, sm_arena_copy(&page->arena, sm_bytes_take_until(&text, ':')));
        sm_markup_text(page->markup, " ");
    }
    sm_markup_close(page->markup);
}

static void illustrate(sm_page *page, const char *id)
{
    if (strcmp(id, "timeline") == 0)
        sm_page_write_timeline(page);
    else if (strcmp(id, "flame-graph") == 0)
        sm_page_write_flame_graph(page);
    else if (strcmp(id, "difference") == 0)
        sm_page_write_difference(page);
    else if (strcmp(id, "gc") == 0)
        sm_page_write_pause_histogram(page);
}

static void write_footer(sm_page *page, bool is_in_folder)
{
    static const char *const files[] = {SM_REPORT_JSON, SM_REPORT_MARKDOWN, SM_REPORT_FLAME_GRAPH,
                                        SM_REPORT_PPROF, SM_REPORT_COLLAPSED};
    const size_t count = !is_in_folder                        ? 0
                         : page->job->query.metric == SM_NONE ? 2
                                                              : SM_COUNT_OF(files);
    sm_markup_open(page->markup, "footer");
    sm_markup_text(page->markup,
                   count > 0 ? "Written by stackmill, with " : "Written by stackmill");
    for (size_t i = 0; i < count; i++) {
        sm_markup_text(page->markup, i == 0 ? "" : i + 1 < count ? ", " : " and ");
        sm_markup_open(page->markup, "a");
        sm_markup_set(page->markup, "href", files[i]);
        sm_markup_text(page->markup, files[i]);
        sm_markup_close(page->markup);
    }
    sm_markup_text(page->markup, ".");
    if (count > 0)
        sm_page_element(page, "span", "unscripted",
                        " Jenkins lets no link here download a file. If one does nothing, take the "
                        "file from the build's list of artifacts.");
    sm_markup_close(page->markup);
}

static void write_data(sm_page *page)
{
    sm_output json = SM_OUTPUT_IN_MEMORY;
    sm_json_write(page->data, JSON_COMPACT, &json);
    sm_page_write_json(page, "report-data", sm_buffer_bytes(&json.pending));
    sm_buffer_free(&json.pending);
}

/* Where scripts are forbidden, as in Jenkins, meeting one is an error in the console. With
 * `is_wrapped` it then lies inert in a <template>. Where they run, all up to the first </noscript>
 * is mere text, so there is no template. */
static void write_script(sm_page *page, bool is_wrapped)
{
    sm_buffer code = {0};
    sm_buffer_add_text(&code, sm_flame_js);
    sm_buffer_add_text(&code, sm_report_js);
    if (is_wrapped) {
        sm_markup_open(page->markup, "noscript");
        sm_markup_open(page->markup, "template");
        sm_markup_element(page->markup, "noscript", "");
    }
    sm_markup_open(page->markup, "script");
    sm_markup_code(page->markup, sm_buffer_text(&code));
    sm_buffer_free(&code);
}

static void write_html(sm_page *page, sm_output *out, bool is_in_folder)
{
    page->markup = sm_markup_html(out);
    sm_markup_open(page->markup, "html");
    sm_markup_set(page->markup, "lang", "en");
    sm_page_write_head(page, page->job->picture.title, is_in_folder);
    sm_markup_open(page->markup, "body");
    write_header(page);
    sm_markup_open(page->markup, "main");
    sm_page_write_document(page, illustrate);
    sm_markup_close(page->markup);
    write_footer(page, is_in_folder);
    write_data(page);
    write_script(page, is_in_folder);
    sm_markup_finish(page->markup);
}

static void free_page(sm_page *page)
{
    for (size_t i = 0; i < page->metrics.count; i++)
        sm_page_metric_free(&page->metrics.items[i]);
    for (size_t i = 0; i < page->tracks.count; i++) {
        sm_track *track = &page->tracks.items[i];
        for (size_t j = 0; j < track->lanes.count; j++)
            sm_chart_free(&track->lanes.items[j].chart);
        SM_RELEASE(&track->lanes);
    }
    SM_RELEASE(&page->metrics);
    SM_RELEASE(&page->tracks);
    SM_RELEASE(&page->stalls);
    json_decref(page->data);
    sm_document_free(&page->document);
    sm_arena_free(&page->arena);
}

static sm_status write_page(const sm_job *job, sm_output *out, bool is_in_folder, sm_error *err)
{
    sm_job discreet = *job;
    discreet.query.naming.no_folders = true;
    sm_page page = {.job = &discreet, .profile = job->profile, .err = err};
    page.status = sm_select_stalls(job, &page.stalls, err);
    if (page.status == SM_OK)
        page.status = sm_page_choose_metrics(&page, err);
    if (page.status == SM_OK) {
        sm_page_gather_data(&page);
        sm_page_plan_tracks(&page);
        page.status = sm_page_outline(&page, err);
    }
    if (page.status == SM_OK)
        write_html(&page, out, is_in_folder);
    free_page(&page);
    return page.status;
}

static sm_status write_single_page(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_page(job, out, false, err);
}

static sm_status write_folder_page(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_page(job, out, true, err);
}

static sm_status write_style(const sm_job *job, sm_output *out, sm_error *err)
{
    (void)job, (void)err;
    sm_output_text(out, sm_report_css);
    return SM_OK;
}

const sm_writer sm_writer_html = {.name = "html",
                                  .endings = {".html", ".htm"},
                                  .needs_buckets = true,
                                  .needs_stalls = true,
                                  .hides_idle = true,
                                  .write = write_single_page};
const sm_writer sm_writer_report_page = {.name = "html",
                                         .needs_buckets = true,
                                         .needs_stalls = true,
                                         .hides_idle = true,
                                         .write = write_folder_page};
const sm_writer sm_writer_report_style = {.name = "css", .write = write_style};
