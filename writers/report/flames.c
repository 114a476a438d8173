/* The page's flame graphs. They hang from the top, where a page is read from, however deep their
 * stacks are. */
#include "writers/flame/embed.h"
#include "writers/flame/flame.h"
#include "writers/report/page.h"

static sm_picture_options hanging(const sm_page *page)
{
    sm_picture_options picture = page->job->picture;
    picture.inverted = true;
    return picture;
}

void sm_page_write_flame_graph(sm_page *page)
{
    const sm_view *view = &page->metrics.items[0].digest.view;
    const sm_picture_options picture = hanging(page);
    sm_query query = page->job->query;
    query.metric = sm_profile_metric_id(page->profile, view->metric);
    query.threads = false; /* the page offers a choice of thread instead */
    sm_view reversed = {0};
    if (query.reverse && page->status == SM_OK)
        page->status = sm_view_build(&reversed, page->profile, &query, page->err);
    sm_page_element(page, "p", "about",
                    sm_arena_printf(&page->arena, "%s: %s%s. A box is as wide as its share.",
                                    sm_page_metric_title(view->metric),
                                    sm_metric_format(view->metric, view->total).text,
                                    view->idle != 0 ? ", without idle threads" : ""));
    sm_page_open(page, "div", "flames");
    if (page->status == SM_OK)
        page->status =
            sm_flame_embed(page->markup, query.reverse ? &reversed : view, &picture, page->err);
    sm_markup_close(page->markup);
    sm_view_free(&reversed);
}

/* A baseline has no timeline, so this graph has a table of its own that no window cuts. */
static void write_table(sm_page *page, const sm_diff *diff, const sm_picture_options *picture)
{
    sm_flame flame;
    sm_flame_init(&flame, (sm_flame_source){&diff->after, diff}, picture, 1);
    sm_flame_table table = {0};
    sm_buffer json = {0};
    if (page->status == SM_OK)
        page->status = sm_flame_table_init(&table, page->job, &flame.tree, page->err);
    if (page->status == SM_OK) {
        sm_flame_add_table(&json, &table);
        sm_page_write_json(page, "difference-data", sm_buffer_bytes(&json));
    }
    sm_buffer_free(&json);
    sm_flame_table_free(&table);
    sm_flame_free(&flame);
}

void sm_page_write_difference(sm_page *page)
{
    const sm_job *job = page->job;
    const sm_picture_options picture = hanging(page);
    sm_diff diff = {0};
    if (page->status == SM_OK)
        page->status = sm_diff_build(&diff, page->profile, &job->baseline, &job->query, page->err);
    if (page->status == SM_OK) {
        sm_page_element(
            page, "p", "about",
            sm_arena_printf(&page->arena,
                            "%s against the baseline, comparing %s. A box is as wide as "
                            "the mean of both sides; its colour is its change.",
                            sm_page_metric_title(diff.after.metric), sm_scale_words(&diff.scale)));
        sm_page_open(page, "div", "flames");
        page->status = sm_flame_embed_diff(page->markup, &diff, &picture, page->err);
        sm_markup_close(page->markup);
        write_table(page, &diff, &picture);
    }
    sm_diff_free(&diff);
}
