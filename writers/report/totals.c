/* The totals that close the page, and what was merged to make it fit. */
#include "writers/report/page.h"

static void describe_merging(sm_page *page, const sm_page_metric *offered)
{
    const sm_view *view = &offered->digest.view;
    const sm_reduced *reduced = &offered->reduced;
    if (reduced->merged != 0)
        sm_document_paragraph(
            &page->document,
            "To fit this page, the rarest call paths of %s, %s of its weight, have their middle "
            "frames replaced by [merged].%s A figure to which they may add is marked ≥. The pprof "
            "and collapsed outputs hold every path.",
            view->metric->key, sm_format_percent(sm_percent(reduced->merged, view->total)).text,
            reduced->lacks_leaves ? " The lightest methods are merged too." : "");
    if (reduced->named_threads < offered->digest.threads.count)
        sm_document_paragraph(&page->document,
                              "The %zu heaviest of the %s threads of %s can be chosen one by one, "
                              "and the others together.",
                              reduced->named_threads,
                              sm_format_count((int64_t)offered->digest.threads.count).text,
                              view->metric->key);
}

static void describe_merges(sm_page *page)
{
    sm_document *document = &page->document;
    sm_document_subheading(document, "merged", "Merged to fit");
    const size_t first = document->blocks.count;
    for (size_t i = 0; i < page->metrics.count; i++)
        describe_merging(page, &page->metrics.items[i]);
    if (page->unoffered_metrics > 0)
        sm_document_paragraph(
            document, "Left out, unless named with --metric: %s.",
            sm_format_counted((int64_t)page->unoffered_metrics, "more metric").text);
    if (page->merges_pauses)
        sm_document_paragraph(document, "Not every GC pause is kept by itself, so a window "
                                        "has their count, total and maximum but no percentiles.");
    if (page->profile->cells.doublings > 0)
        sm_document_paragraph(document, "Time buckets are %d times as wide as usual.",
                              1 << page->profile->cells.doublings);
    if (document->blocks.count == first)
        document->blocks.count--;
}

void sm_page_describe_totals(sm_page *page)
{
    static const sm_table_column columns[] = {{"Metric", SM_COLUMN_CODE},
                                              {"Read", SM_COLUMN_NUMBER},
                                              {"Excluded", SM_COLUMN_NUMBER},
                                              {"Outside --from and --to", SM_COLUMN_NUMBER},
                                              {"Filtered out or idle", SM_COLUMN_NUMBER},
                                              {"In this report", SM_COLUMN_NUMBER},
                                              {"Of which failed walks", SM_COLUMN_NUMBER},
                                              {"Lost by the recorder", SM_COLUMN_NUMBER}};
    sm_document *document = &page->document;
    if (page->metrics.count > 0) {
        sm_document_subheading(document, "totals", "Totals");
        sm_document_table(document, columns, SM_COUNT_OF(columns));
    }
    for (size_t i = 0; i < page->metrics.count; i++) {
        const sm_view *view = &page->metrics.items[i].digest.view;
        const sm_metric *metric = view->metric;
        const int64_t left_out = sm_add_clamped(metric->excluded, metric->outside);
        const int64_t weights[] = {sm_add_clamped(view->total + view->filtered, left_out),
                                   metric->excluded,
                                   metric->outside,
                                   view->filtered,
                                   view->total,
                                   view->unattributed};
        sm_document_cell(document, metric->key);
        for (size_t j = 0; j < SM_COUNT_OF(weights); j++)
            sm_document_cell(document,
                             weights[j] ? sm_metric_format(metric, weights[j]).text : "0");
        sm_document_cell(document,
                         metric->dropped ? sm_format_counted(metric->dropped, "sample").text : "0");
    }
    describe_merges(page);
}
