/* The trend as a page with no script: the changes, a chart of each, and the flame graphs across
 * them. It has the frame and the style of a report's page. */
#include "writers/report/page.h"
#include "analysis/runs/subjects.h"
#include "analysis/trend/across.h"
#include "render/trend.h"
#include "schema/report.h"
#include "writers/flame/embed.h"
#include "writers/svg.h"
#include "writers/trend/words.h"

enum { CHANGES = 20, TOTALS = 20 };

typedef struct trend_page {
    sm_page page; /* first, so that `illustrate` can get from it to the rest */
    const sm_trend *trend;
    SM_ARRAY(sm_sides_of_change) graphs;
    sm_ids graph_of; /* by change; SM_NONE if it has none */
} trend_page;

static void write_chart(trend_page *t, uint32_t subject, bool has_caption)
{
    sm_page *page = &t->page;
    sm_buffer title = {0};
    sm_add_subject_title(&title, &t->trend->history->subjects.items[subject]);
    sm_canvas canvas = {0};
    sm_draw_trend(&canvas, t->trend, subject);
    sm_page_open(page, "figure", "trend");
    if (has_caption)
        sm_markup_element(page->markup, "figcaption", sm_buffer_text(&title));
    sm_svg_open(page->markup, &canvas);
    sm_markup_set(page->markup, "role", "img");
    sm_markup_setf(page->markup, "aria-label", "%s, build by build", sm_buffer_text(&title));
    if (page->status == SM_OK)
        page->status = sm_svg_draw(page->markup, &canvas, page->err);
    sm_markup_close(page->markup);
    sm_markup_close(page->markup);
    sm_canvas_free(&canvas);
    sm_buffer_free(&title);
}

static void write_change(trend_page *t, size_t at)
{
    write_chart(t, t->trend->changes.items[at].subject, false);
    if (t->graph_of.items[at] == SM_NONE)
        return;
    sm_markup_open(t->page.markup, "p");
    sm_page_link(&t->page, sm_format("difference-%u", (unsigned)t->graph_of.items[at] + 1).text,
                 "The differential flame graph across it →");
    sm_markup_close(t->page.markup);
}

static void write_graph(trend_page *t, const sm_sides_of_change *sides)
{
    sm_page *page = &t->page;
    sm_picture_options picture = page->job->picture;
    picture.inverted = true;
    sm_across across = {0};
    if (page->status == SM_OK)
        page->status = sm_across_build(&across, t->trend->history, sides, page->err);
    sm_page_open(page, "div", "flames");
    if (page->status == SM_OK)
        page->status = sm_flame_embed_diff(page->markup, &across.diff, &picture, page->err);
    sm_markup_close(page->markup);
    sm_across_free(&across);
}

static void illustrate(sm_page *page, const char *id)
{
    trend_page *t = (trend_page *)page;
    sm_bytes rest = sm_bytes_of(id);
    int64_t number;
    if (sm_bytes_skip(&rest, "change-") && sm_parse_int(rest, &number)) {
        write_change(t, (size_t)number - 1);
    } else if (sm_bytes_skip(&rest, "difference-") && sm_parse_int(rest, &number)) {
        write_graph(t, &t->graphs.items[number - 1]);
    } else if (strcmp(id, "totals") == 0) {
        sm_ids subjects = sm_trend_subjects(t->trend, false);
        for (size_t i = 0; i < subjects.count && i < sm_job_rows(page->job, TOTALS); i++)
            write_chart(t, subjects.items[i], true);
        SM_RELEASE(&subjects);
    }
}

static void describe_change(trend_page *t, size_t at)
{
    const sm_trend_change *change = &t->trend->changes.items[at];
    const sm_history *history = t->trend->history;
    sm_buffer title = {0};
    sm_add_subject_title(&title, &history->subjects.items[change->subject]);
    sm_document_subheading(&t->page.document, sm_format("change-%zu", at + 1).text, "%s: %s %s",
                           sm_buffer_text(&title),
                           change->is_drift ? "the drift up to" : "the step at",
                           history->builds.items[change->to].label);
    sm_buffer_free(&title);
    const sm_sides_of_change sides = sm_sides_of(t->trend, change);
    uint32_t graph = 0;
    while (graph < t->graphs.count && !sm_sides_equal(&t->graphs.items[graph], &sides))
        graph++;
    if (sides.metric && graph == t->graphs.count)
        SM_PUSH(&t->graphs, sides);
    SM_PUSH(&t->graph_of, sides.metric ? graph : SM_NONE);
}

static const char *name_builds(trend_page *t, sm_stretch_of_builds builds)
{
    const sm_build *all = t->trend->history->builds.items;
    if (builds.first == builds.last)
        return all[builds.first].label;
    return sm_arena_printf(&t->page.arena, "%s to %s", all[builds.first].label,
                           all[builds.last].label);
}

static void describe_graphs(trend_page *t)
{
    sm_document *document = &t->page.document;
    if (t->graphs.count == 0)
        return;
    sm_document_heading(document, "differences", "Differential flame graphs");
    sm_document_paragraph(document,
                          "Each side is the mean of its builds. A box is as wide as the mean "
                          "of both sides; its colour is its change. The narrowest boxes are "
                          "part of their callers.");
    for (size_t i = 0; i < t->graphs.count; i++) {
        const sm_sides_of_change *sides = &t->graphs.items[i];
        sm_document_subheading(document, sm_format("difference-%zu", i + 1).text,
                               "%s %s: %s against %s", sides->metric,
                               sides->basis == SM_BASIS_SHARE ? "shares" : "per run",
                               name_builds(t, sides->after), name_builds(t, sides->before));
    }
}

static void outline(trend_page *t)
{
    sm_document *document = &t->page.document;
    const size_t rows = sm_job_rows(t->page.job, CHANGES);
    sm_describe_trend(t->page.job, rows, document);
    if (t->trend->changes.count > 0)
        sm_document_heading(document, "charts", "The changes, build by build");
    for (size_t i = 0; i < t->trend->changes.count && i < rows; i++)
        describe_change(t, i);
    sm_describe_trend_figures(t->trend, sm_job_rows(t->page.job, TOTALS), document);
    sm_describe_trend_settings(t->trend, SIZE_MAX, document);
    describe_graphs(t);
}

static sm_status write_page(const sm_job *job, sm_output *out, bool is_in_report, sm_error *err)
{
    trend_page t = {.page = {.job = job, .err = err}, .trend = job->trend};
    sm_page *page = &t.page;
    outline(&t);
    const char *title = job->picture.title ? job->picture.title : "Performance trend";
    page->markup = sm_markup_html(out);
    sm_markup_open(page->markup, "html");
    sm_markup_set(page->markup, "lang", "en");
    sm_page_write_head(page, title, is_in_report);
    sm_markup_open(page->markup, "body");
    sm_markup_open(page->markup, "header");
    sm_markup_element(page->markup, "h1", title);
    if (is_in_report) {
        sm_markup_open(page->markup, "a");
        sm_markup_set(page->markup, "href", SM_REPORT_PAGE);
        sm_markup_text(page->markup, "The last build's report");
        sm_markup_close(page->markup);
    }
    sm_markup_close(page->markup);
    sm_page_write_navigation(page);
    sm_markup_open(page->markup, "main");
    sm_page_write_document(page, illustrate);
    sm_markup_close(page->markup);
    sm_markup_element(page->markup, "footer", "Written by stackmill.");
    sm_markup_finish(page->markup);
    SM_RELEASE(&t.graphs);
    SM_RELEASE(&t.graph_of);
    sm_document_free(&page->document);
    sm_arena_free(&page->arena);
    return page->status;
}

static sm_status write_single_page(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_page(job, out, false, err);
}

static sm_status write_report_page(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_page(job, out, true, err);
}

const sm_writer sm_writer_trend_html = {.name = "html", .write = write_single_page};
const sm_writer sm_writer_report_trend = {.name = "html", .write = write_report_page};
