/* GC pauses: their table for the script, and their histogram. */
#include "model/gc/figures.h"
#include "writers/report/page.h"

enum { PAUSES_KEPT = 60000, HISTOGRAM_HEIGHT = 110, FEWEST_BINS = 6, BINS_MAX = 40 };

/* One pause, or all that share the first three fields. */
typedef struct pause_row {
    uint32_t run, bucket, group;
    int64_t count, total, max;
    int64_t start;   /* of the longest, on its timeline */
    int64_t at_most; /* that any took whose length was not logged; those are not in `max` */
} pause_row;

typedef struct pause_group {
    uint32_t kind, cause;
} pause_group;

typedef struct pause_table {
    SM_ARRAY(pause_row) rows;
    SM_ARRAY(pause_group) groups;
    sm_index row_index, group_index;
    bool merges;
} pause_table;

static void free_table(pause_table *table)
{
    SM_RELEASE(&table->rows);
    SM_RELEASE(&table->groups);
    sm_index_free(&table->row_index);
    sm_index_free(&table->group_index);
}

static bool is_pause(const sm_gc_event *event)
{
    return event->type == SM_GC_PAUSE && event->duration != SM_UNKNOWN;
}

/* Percentiles are unknown where a log gives some pauses only as a count and a mean. */
static bool knows_each_pause(const sm_gc_figures *figures)
{
    return figures->pauses.p50 != SM_UNKNOWN;
}

static void add_pause(const sm_page *page, pause_table *table, const sm_gc_event *event)
{
    const sm_profile *profile = page->profile;
    const pause_group group = {event->kind, event->cause};
    pause_row row = {.run = profile->gc.parts.items[event->part].life};
    SM_INTERN(row.group, &table->groups, &table->group_index, group, sizeof group);
    uint32_t timeline;
    const int64_t start = sm_gc_place(profile, event, &timeline);
    if (start != SM_UNKNOWN && start >= 0)
        row.bucket = (uint32_t)(start / profile->cells.widths.items[timeline]) + 1;
    uint32_t id = (uint32_t)table->rows.count;
    if (table->merges)
        SM_INTERN(id, &table->rows, &table->row_index, row, 3 * sizeof(uint32_t));
    else
        SM_PUSH(&table->rows, row);
    pause_row *sum = &table->rows.items[id];
    sum->count++;
    sum->total = sm_add_clamped(sum->total, event->duration);
    if (event->flags & SM_GC_AVERAGED) {
        const int64_t at_most = sm_gc_details_of(&profile->gc, event)->at_most;
        sum->at_most = at_most > sum->at_most ? at_most : sum->at_most;
    } else if (event->duration >= sum->max) {
        sum->max = event->duration;
        sum->start = row.bucket > 0 ? start : 0;
    }
}

static json_t *pack_rows(const pause_table *table)
{
    sm_buffer text = {0};
    for (const pause_row *row = table->rows.items;
         row && row < table->rows.items + table->rows.count; row++) {
        const int64_t fields[] = {row->run,
                                  row->bucket,
                                  row->group,
                                  row->count,
                                  row->total - row->max,
                                  row->max,
                                  row->start / SM_MILLISECOND,
                                  row->at_most};
        for (size_t i = 0; i < SM_COUNT_OF(fields); i++)
            sm_pack(&text, (uint64_t)fields[i]);
    }
    json_t *packed = sm_json_bytes(sm_buffer_bytes(&text));
    sm_buffer_free(&text);
    return packed;
}

static json_t *list_runs(const sm_profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->gc.lives.count; i++) {
        const sm_gc_life *run = &profile->gc.lives.items[i];
        const uint32_t timeline =
            run->clock == SM_NONE ? SM_NONE : profile->clocks.items[run->clock].timeline;
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "timeline", json_integer(timeline == SM_NONE ? -1 : (int64_t)timeline));
        sm_json_set(
            entry, "hasGaps",
            json_boolean(run->elapsed != SM_UNKNOWN && run->elapsed < sm_range_length(run->range)));
        const bool is_timed = run->elapsed != SM_UNKNOWN && !run->hides_pauses;
        sm_json_set(entry, "from", sm_json_scaled(is_timed ? run->range.first : 0, SM_MILLISECOND));
        sm_json_set(entry, "to", sm_json_scaled(is_timed ? run->range.last : 0, SM_MILLISECOND));
    }
    return list;
}

/* Allocation stalls are summed by bucket, as a window shows no more of them than that. */
static json_t *pack_stalls(const sm_page *page)
{
    const sm_gc *gc = &page->profile->gc;
    pause_table table = {.merges = true};
    for (size_t i = 0; i < gc->events.count; i++) {
        if (gc->events.items[i].type == SM_GC_STALL && gc->events.items[i].duration != SM_UNKNOWN)
            add_pause(page, &table, &gc->events.items[i]);
    }
    json_t *packed = pack_rows(&table);
    free_table(&table);
    return packed;
}

json_t *sm_page_pauses(sm_page *page)
{
    const sm_profile *profile = page->profile;
    if (!profile->gc.figures || profile->gc.figures->pauses.count <= 0)
        return json_null();
    page->merges_pauses =
        profile->gc.figures->pauses.count > PAUSES_KEPT || !knows_each_pause(profile->gc.figures);
    pause_table table = {.merges = page->merges_pauses};
    for (size_t i = 0; i < profile->gc.events.count; i++) {
        if (is_pause(&profile->gc.events.items[i]))
            add_pause(page, &table, &profile->gc.events.items[i]);
    }
    json_t *gc = json_object();
    sm_json_set(gc, "runs", list_runs(profile));
    sm_json_set(gc, "pauses", pack_rows(&table));
    sm_json_set(gc, "stalls", pack_stalls(page));
    json_t *groups = sm_json_set(gc, "groups", json_array());
    for (size_t i = 0; i < table.groups.count; i++) {
        json_t *group = sm_json_push(groups, json_array());
        sm_json_push(group, sm_json_text(sm_gc_text(profile, table.groups.items[i].kind)));
        sm_json_push(group, sm_json_text(sm_gc_text(profile, table.groups.items[i].cause)));
    }
    free_table(&table);
    return gc;
}

/* Bins start at 0, and then at 1, 2, 5, 10, 20... microseconds. */
static int64_t bin_start(size_t bin)
{
    static const int64_t steps[] = {1, 2, 5};
    return bin == 0 ? 0 : steps[(bin - 1) % 3] * sm_power_of_ten(3 + (int)(bin - 1) / 3);
}

static void label_bins(sm_page *page, const sm_chart *chart, const int64_t *counts, size_t first,
                       size_t bins)
{
    for (size_t i = 0; i < bins; i++) {
        const int64_t count = counts[first + i];
        const double top = chart->height - 4 - (double)count / chart->top * (chart->height - 2);
        if (count > 0)
            sm_page_chart_label(page, ((double)i + 0.5) / (double)bins, top, "count",
                                sm_format_count(count).text);
        if (i > 0)
            sm_page_chart_label(
                page, (double)i / (double)bins, chart->height + 15, i % 2 ? "tick" : "tick minor",
                sm_quantity_format_round(SM_QUANTITY_NANOS, (double)bin_start(first + i)).text);
    }
}

void sm_page_write_pause_histogram(sm_page *page)
{
    enum { SLOTS = 12 }; /* to a bin, the outer two of which stay empty */
    const sm_gc *gc = &page->profile->gc;
    if (!gc->figures || gc->figures->pauses.count < 2 || !knows_each_pause(gc->figures))
        return;
    int64_t counts[BINS_MAX + FEWEST_BINS] = {0};
    sm_range used = SM_EMPTY_RANGE;
    int64_t most = 0;
    for (size_t i = 0; i < gc->events.count; i++) {
        size_t bin = 0;
        if (!is_pause(&gc->events.items[i]))
            continue;
        while (bin + 1 < BINS_MAX && bin_start(bin + 1) <= gc->events.items[i].duration)
            bin++;
        sm_range_cover(&used, (int64_t)bin);
        most = ++counts[bin] > most ? counts[bin] : most;
    }
    const size_t first = used.first > 0 ? (size_t)used.first - 1 : 0;
    size_t bins = (size_t)used.last + 2 - first;
    bins = bins < FEWEST_BINS ? FEWEST_BINS : bins;
    sm_chart chart = {
        .axis = {0, 1, bins * SLOTS}, .height = HISTOGRAM_HEIGHT, .top = (double)most * 1.2};
    sm_chart_add_trace(&chart, NULL, SM_TRACE_BARS, SM_ORANGE);
    for (size_t i = 0; i < bins; i++)
        sm_chart_add_bar(&chart, 0, (int64_t)i * SLOTS + 1, SLOTS - 2, (double)counts[first + i]);
    sm_page_open(page, "section", "part");
    sm_markup_set(page->markup, "id", "pause-distribution");
    sm_markup_element(page->markup, "h3", "Number of pauses by length");
    sm_page_open(page, "figure", "histogram");
    sm_page_open_chart(page, &chart, NULL, "A histogram of the pauses' lengths");
    label_bins(page, &chart, counts, first, bins);
    for (int i = 0; i < 3; i++)
        sm_markup_close(page->markup);
    sm_chart_free(&chart);
}
