/* The few figures that lead the page. */
#include "model/gc/figures.h"
#include "writers/filters.h"
#include "writers/report/page.h"

#include <math.h>

enum { FIGURES_WANTED = 6, FEWEST_SAMPLES = 10 /* for a hottest method */ };

/* "HashMap.getNode" of "java.util.HashMap.getNode" */
static sm_bytes without_package(const sm_stacks *stacks, const sm_symbol *symbol)
{
    const sm_bytes name = symbol->text;
    if (stacks->functions.items[stacks->frames.items[symbol->frame].function].code != SM_CODE_JAVA)
        return name;
    const size_t parameters = sm_bytes_find_char(name, '(');
    const size_t method = sm_bytes_find_last(sm_bytes_head(name, parameters), '.');
    return sm_bytes_from(name, sm_bytes_find_last(sm_bytes_head(name, method), '.') + 1);
}

static void describe_hottest(sm_page *page, const sm_digest *digest)
{
    if (digest->view.events != SM_UNKNOWN && digest->view.events < FEWEST_SAMPLES)
        return;
    for (size_t i = 0; i < digest->methods.count && digest->methods.items[i].self > 0; i++) {
        const sm_method *method = &digest->methods.items[i];
        const sm_symbol *symbol = &digest->view.symbols.items[method->symbol];
        if (symbol->category == SM_CATEGORY_FAILED || sm_bytes_starts(symbol->text, "["))
            continue;
        sm_document_figure(
            &page->document, "Hottest method",
            sm_format_percent(sm_percent(method->self, digest->view.total)).text,
            sm_arena_copy(&page->arena,
                          sm_bytes_head(without_package(&page->profile->stacks, symbol), 200)));
        return;
    }
}

static void describe_metric(sm_page *page, const sm_digest *digest)
{
    const sm_view *view = &digest->view;
    /* A sampler misses some threads, such as the collector's, so this is not the process's time. */
    const bool is_cpu = strcmp(view->metric->key, "cpu") == 0;
    const char *title = is_cpu ? "Sampled CPU" : sm_page_metric_title(view->metric);
    if (view->idle != 0)
        title = sm_arena_printf(&page->arena, "%s, not idle", title);
    const sm_short total = sm_metric_format(view->metric, view->total);
    const bool counts_threads =
        digest->threads.count > 0 &&
        sm_strings_find(&digest->thread_names, SM_BYTES(SM_UNNAMED_THREADS)) == SM_NONE;
    const sm_short threads = sm_format_counted((int64_t)digest->threads.count, "thread");
    const char *noun = strcmp(total.text, "1 sample") == 0 ? "sample" : "samples";
    if (strcmp(view->metric->unit, SM_UNIT_SAMPLES) != 0)
        sm_document_figure(&page->document, title, total.text,
                           counts_threads ? threads.text : NULL);
    else if (view->nanos != SM_UNKNOWN)
        sm_document_figure(&page->document, title, sm_format_duration(view->nanos).text,
                           total.text);
    else
        sm_document_figure(&page->document, title,
                           sm_metric_format_cell(view->metric, view->total).text,
                           counts_threads ? sm_format("%s in %s", noun, threads.text).text : noun);
}

static void describe_gc(sm_page *page, const sm_gc_figures *gc, bool is_brief)
{
    sm_document *document = &page->document;
    if (gc->pauses.count != SM_UNKNOWN) {
        sm_short note = sm_format_counted(gc->pauses.count, "pause");
        if (isfinite(gc->throughput) && gc->pauses.count > 0)
            note = sm_format("%s of the time", sm_format_percent(100 - gc->throughput).text);
        sm_document_figure(document, "GC pauses", sm_format_duration(gc->pauses.total).text,
                           note.text);
    }
    if (gc->pauses.count > 0)
        sm_document_figure(
            document, "Longest pause", sm_format_duration(gc->pauses.max).text,
            sm_format("of %s", sm_format_counted(gc->pauses.count, "pause").text).text);
    if (gc->heap_peak != SM_UNKNOWN)
        sm_document_figure(
            document, "Peak heap", sm_format_size(gc->heap_peak).text,
            gc->footprint == SM_UNKNOWN
                ? NULL
                : sm_format("of %s committed", sm_format_size(gc->footprint).text).text);
    if (!is_brief && isfinite(gc->allocation_rate))
        sm_document_figure(
            document, "Allocation rate",
            sm_format("%s/s", sm_quantity_format(SM_QUANTITY_BYTES, gc->allocation_rate).text).text,
            sm_format("%s in all", sm_format_size(gc->allocated).text).text);
}

static void describe_counters(sm_page *page, size_t first_figure)
{
    const sm_counters *counters = &page->profile->counters;
    sm_ids ranked = sm_rank_counters(counters);
    for (size_t i = 0;
         i < ranked.count && page->document.blocks.count - first_figure < FIGURES_WANTED; i++) {
        const sm_counter *counter = &counters->list.items[ranked.items[i]];
        /* A game server's best is always its 20 ticks a second. */
        const bool shows_least = strcmp(counter->key, "tps") == 0;
        const int64_t headline = shows_least ? counter->figures.min : sm_counter_headline(counter);
        const char *note = counter->kind == SM_COUNTER_GAUGE ? NULL : "in all";
        if (!note && counter->figures.points > 1)
            note = shows_least ? "at its lowest" : "at its peak";
        const char *meaning = sm_counter_title(counter);
        if (headline != SM_UNKNOWN && headline != 0)
            sm_document_figure(
                &page->document, meaning ? meaning : counter->key,
                sm_unit_format(counter->unit, sm_counter_real(counter, headline)).text, note);
    }
    SM_RELEASE(&ranked);
}

static void describe_duration(sm_page *page)
{
    if (page->tracks.count == 0)
        return;
    const sm_timeline *timeline = &page->profile->timelines.items[page->tracks.items[0].timeline];
    const sm_range kept = sm_timeline_clip(timeline, (sm_range){0, timeline->length});
    sm_short note = {""};
    if (sm_range_length(kept) < timeline->length) {
        note = sm_format("cut from %s", sm_format_duration(timeline->length).text);
    } else if (timeline->start != SM_UNKNOWN) {
        const sm_short date = sm_format_date(timeline->start);
        note = sm_format("%.10s %.5s UTC", date.text, date.text + 11);
    }
    sm_document_figure(&page->document, "Duration", sm_format_duration(sm_range_length(kept)).text,
                       note.text);
}

/* Says so of the figures from `first` on, which the filters on stacks cannot narrow. */
static void mark_whole_run(sm_page *page, size_t first)
{
    for (size_t i = first; i < page->document.blocks.count && sm_filters_pick_stacks(page->job);
         i++) {
        sm_block *figure = &page->document.blocks.items[i];
        figure->text = sm_arena_printf(&page->arena, "%s, whole run", figure->text);
    }
}

void sm_page_describe_key_figures(sm_page *page)
{
    const size_t first = page->document.blocks.count;
    const sm_gc_figures *gc = page->profile->gc.figures;
    describe_duration(page);
    size_t sampled = 0;
    for (size_t i = 0; i < page->metrics.count && sampled < (gc ? 1 : 3); i++) {
        const sm_digest *digest = &page->metrics.items[i].digest;
        if (sm_metric_is_derived(digest->view.metric) ||
            (i > 0 && sm_page_metric_is_empty(&page->metrics.items[i])))
            continue;
        describe_metric(page, digest);
        if (sampled++ == 0 && sm_metric_is_sampled(digest->view.metric))
            describe_hottest(page, digest);
    }
    const size_t first_of_gc = page->document.blocks.count;
    if (gc)
        describe_gc(page, gc, sampled > 0);
    mark_whole_run(page, first_of_gc);
    if (page->stalls.count > 0)
        sm_document_figure(
            &page->document, "Stalls", sm_format_count((int64_t)page->stalls.count).text,
            sm_format(
                "the longest %s",
                sm_format_duration(sm_stall_at(page->profile, page->stalls.items[0])->duration)
                    .text)
                .text);
    const size_t first_counter = page->document.blocks.count;
    if (sampled == 0 || !gc)
        describe_counters(page, first);
    mark_whole_run(page, first_counter);
}
