/* The data from which the script redraws the page, within the page's budget. */
#include "writers/report/page.h"

enum {
    BYTE_BUDGET = 6500000, /* which leaves 3.5 MB of 10 to pictures, pauses and tables */
    PATH_BUDGET = 150000,  /* what a script redraws within 100 ms */
    PATHS_KEPT = 50000,    /* of a larger tree, whose leaves and cells cost more besides */
    FEWEST_PATHS = 200,
    NAMED_THREADS = 200
};

/* Takes the table's size off `*budget`. */
static json_t *fit_table(sm_page_metric *offered, size_t *budget, size_t share)
{
    const bool fits = offered->digest.view.nodes.count <= PATH_BUDGET;
    for (size_t paths = fits ? PATH_BUDGET : PATHS_KEPT;; paths = paths * 2 / 3) {
        size_t size;
        sm_reduce(&offered->reduced, &offered->digest, paths, NAMED_THREADS);
        json_t *table = sm_page_pack_metric(offered, &size);
        if ((size <= share && offered->reduced.nodes.count <= PATH_BUDGET) ||
            paths < FEWEST_PATHS) {
            *budget -= size < *budget ? size : *budget;
            return table;
        }
        json_decref(table);
        sm_reduced_free(&offered->reduced);
    }
}

static json_t *list_timelines(const sm_profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->timelines.count; i++) {
        const sm_timeline *timeline = &profile->timelines.items[i];
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "inputs", json_array());
        sm_json_set(entry, "width", sm_json_int(profile->cells.widths.items[i] / SM_MILLISECOND));
        sm_json_set(entry, "from",
                    sm_json_scaled(timeline->from > 0 ? timeline->from : 0, SM_MILLISECOND));
        sm_json_set(
            entry, "to",
            sm_json_scaled(timeline->to < INT64_MAX ? timeline->to : SM_UNKNOWN, SM_MILLISECOND));
    }
    for (size_t i = 0; i < profile->clocks.count; i++) {
        const sm_clock *clock = &profile->clocks.items[i];
        if (clock->timeline != SM_NONE)
            sm_json_push(json_object_get(json_array_get(list, clock->timeline), "inputs"),
                         sm_json_text(profile->sources.items[clock->source].name));
    }
    return list;
}

static json_t *make_entry(sm_page_metric *offered, size_t *budget, size_t share)
{
    const size_t before = *budget;
    json_t *with_idle =
        offered->with_idle ? fit_table(offered->with_idle, budget, share / 2) : NULL;
    const size_t taken = before - *budget;
    json_t *table = fit_table(offered, budget, taken < share / 2 ? share - taken : share / 2);
    sm_json_set(table, "withIdle", with_idle ? with_idle : json_null());
    json_t *steps = sm_json_set(table, "steps", json_array());
    for (size_t i = 0; i < offered->steps.count; i++) {
        const sm_page_step *step = &offered->steps.items[i];
        sm_json_push(steps, json_pack("{sIsIsI}", "timeline", (json_int_t)step->timeline, "first",
                                      (json_int_t)step->first, "end", (json_int_t)step->end));
    }
    return table;
}

void sm_page_gather_data(sm_page *page)
{
    page->data = json_object();
    sm_json_set(page->data, "isFolded", json_boolean(page->job->query.naming.folds_libraries));
    sm_json_set(page->data, "reverse", json_boolean(page->job->query.reverse));
    const sm_job *job = page->job;
    sm_json_set(page->data, "top",
                json_integer(job->top < INT32_MAX ? (json_int_t)job->top : INT32_MAX));
    sm_json_set(page->data, "defaultMetric",
                sm_json_text(job->query.metric == SM_NONE
                                 ? NULL
                                 : page->profile->metrics.items[job->query.metric].key));
    sm_json_set(page->data, "timelines", list_timelines(page->profile));
    sm_json_set(page->data, "gc", sm_page_pauses(page));
    json_t *tables = sm_json_set(page->data, "metrics", json_array());
    /* The default metric comes last, and has what the others leave of the budget. */
    size_t budget = sm_page_compares(page) ? BYTE_BUDGET / 2 : BYTE_BUDGET;
    for (size_t i = page->metrics.count; i-- > 0;) {
        if (i == 0 || !sm_page_metric_is_empty(&page->metrics.items[i]))
            json_array_insert_new(tables, 0,
                                  make_entry(&page->metrics.items[i], &budget, budget / (i + 1)));
    }
}
