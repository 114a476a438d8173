/* The metrics that the page offers. */
#include "writers/report/page.h"

enum { METRICS_OFFERED = 12 };

/* A counter's tree only repeats its table, unless it was asked for. */
static bool is_offered(const sm_page *page, uint32_t id)
{
    const sm_metric *metric = &page->profile->metrics.items[id];
    if (page->job->metric_is_named)
        return id == page->job->query.metric;
    return !sm_metric_is_derived(metric) || strcmp(metric->name, "gc_pause") == 0;
}

static sm_status digest_metric(sm_page *page, uint32_t id, sm_page_metric *offered, sm_error *err)
{
    sm_query query = page->job->query;
    SM_TRY(sm_digest_build(&offered->digest, page->profile, &query, id, err));
    offered->steps = sm_page_find_steps(page->profile, id);
    if (offered->digest.view.idle == 0)
        return SM_OK;
    sm_filter filter = *query.filter;
    filter.idle = SM_IDLE_SHOW;
    query.filter = &filter;
    offered->with_idle = SM_NEW(sm_page_metric, 1);
    return sm_digest_build(&offered->with_idle->digest, page->profile, &query, id, err);
}

static void free_digest(sm_page_metric *offered)
{
    sm_digest_free(&offered->digest);
    sm_reduced_free(&offered->reduced);
}

void sm_page_metric_free(sm_page_metric *offered)
{
    if (offered->with_idle)
        free_digest(offered->with_idle);
    free(offered->with_idle);
    free_digest(offered);
    SM_RELEASE(&offered->steps);
}

/* So the page opens on something, when a filter leaves nothing of the default metric. */
static void put_empty_metrics_last(sm_page *page)
{
    sm_page_metric *metrics = page->metrics.items;
    for (size_t i = 0, filled = 0; i < page->metrics.count; i++) {
        const sm_page_metric moved = metrics[i];
        if (sm_page_metric_is_empty(&moved))
            continue;
        memmove(metrics + filled + 1, metrics + filled, (i - filled) * sizeof *metrics);
        metrics[filled++] = moved;
    }
}

sm_status sm_page_choose_metrics(sm_page *page, sm_error *err)
{
    sm_ids ids = sm_profile_ordered_metrics(page->profile);
    sm_status status = SM_OK;
    for (size_t i = 0; i < ids.count && status == SM_OK; i++) {
        if (!is_offered(page, ids.items[i]))
            continue;
        if (page->metrics.count == METRICS_OFFERED) {
            page->unoffered_metrics++;
            continue;
        }
        SM_EXTEND(&page->metrics, page->metrics.count + 1);
        status = digest_metric(page, ids.items[i], &SM_LAST(&page->metrics), err);
    }
    put_empty_metrics_last(page);
    SM_RELEASE(&ids);
    return status;
}
