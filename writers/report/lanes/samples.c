/* A lane for each sampled metric, and strips for the threads that work most: in the
 * first metric, and in one that shows threads blocked.
 *
 * Weight is summed by row (all threads, each that has a strip, the others), by layer (what the
 * thread was doing) and by bucket. A row's layers are drawn stacked. */
#include "analysis/stalls/activity.h"
#include "analysis/stalls/idle_weights.h"
#include "writers/report/lanes/lane.h"

#include <math.h>

enum { THREAD_LANES = 6, PALE_GREY = 0xC3C9D3 };
enum { ROW_ALL, ROW_THREADS, ROW_OTHERS = ROW_THREADS + THREAD_LANES, ROWS };
/* From the bottom up. */
enum { FAILED, RUNNING, BLOCKED, IN_IO, WAITING, LAYERS };

static const struct {
    const char *label;
    sm_colour colour;
} layers[LAYERS] = {{"failed walks", SM_GREY},
                    {"running", SM_BLUE},
                    {"blocked", SM_RED},
                    {"in I/O", SM_PURPLE},
                    {"waiting", PALE_GREY}};

typedef struct table {
    const sm_page_metric *offered;
    const sm_digest *digest; /* with the idle threads */
    const sm_track *track;
    uint32_t *row_of_thread;
    sm_texts names; /* of the threads that have strips */
    size_t others;  /* how many do not */
    double *sums;
    bool has_layer[LAYERS];
} table;

static double *sums_at(const table *t, size_t row, size_t layer)
{
    return t->sums + (row * LAYERS + layer) * t->track->axis.buckets;
}

static double sum_layers(const table *t, size_t row, size_t first, size_t end)
{
    double sum = 0;
    for (const double *at = sums_at(t, row, first); at < sums_at(t, row, end); at++)
        sum += *at;
    return sum;
}

static int compare_work(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_share *a = left, *b = right;
    return a->total != b->total ? SM_ORDER(b->total, a->total) : sm_bytes_compare(a->name, b->name);
}

/* Threads with one name share a strip. */
static void choose_threads(table *t)
{
    const sm_profile *profile = t->digest->view.profile;
    const sm_strings *names = &t->digest->thread_names;
    const size_t count = sm_strings_count(names);
    uint32_t *name_of = SM_NEW(uint32_t, profile->labels.threads.count);
    sm_buffer name = {0};
    for (size_t i = 1; i < profile->labels.threads.count; i++) {
        name.size = 0;
        sm_add_thread_title(&name, &profile->stacks, &profile->labels.threads.items[i]);
        const uint32_t id = sm_strings_find(names, sm_buffer_bytes(&name));
        name_of[i] = id == SM_NONE ? 0 : id;
    }
    sm_share *work = SM_NEW(sm_share, count + 1);
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        const uint32_t id = name_of[profile->labels.sets.items[weight->labels].thread];
        if (t->digest->view.node_of_weight[i] != SM_NONE && !weight->is_idle && id != 0)
            work[id] = (sm_share){sm_string(names, id), work[id].total + weight->value};
    }
    sm_sort(work, count, sizeof *work, compare_work, NULL);
    uint32_t *row_of_name = SM_NEW(uint32_t, count + 1);
    for (uint32_t i = 0; i < THREAD_LANES && i < count && work[i].total > 0; i++) {
        row_of_name[sm_strings_find(names, work[i].name)] = ROW_THREADS + i;
        SM_PUSH(&t->names, work[i].name.data);
    }
    t->others = t->offered->digest.threads.count - t->names.count;
    t->row_of_thread = name_of;
    for (size_t i = 0; i < profile->labels.threads.count; i++)
        t->row_of_thread[i] = row_of_name[name_of[i]] ? row_of_name[name_of[i]] : ROW_OTHERS;
    sm_buffer_free(&name);
    free(work);
    free(row_of_name);
}

static size_t layer_of(const sm_view *view, uint32_t id)
{
    const sm_profile *profile = view->profile;
    const sm_weight *weight = &profile->weights.items[id];
    if (weight->is_idle)
        return WAITING;
    if (sm_view_symbol(view, view->node_of_weight[id])->category == SM_CATEGORY_FAILED)
        return FAILED;
    if (!sm_metric_sees_waiting(view->metric))
        return RUNNING;
    const sm_activity activity = sm_activity_of(&profile->stacks, weight->stack,
                                                profile->labels.sets.items[weight->labels].state);
    if (activity == SM_WAITS_FOR_LOCK)
        return BLOCKED;
    return activity == SM_WAITS_FOR_IO ? IN_IO : RUNNING;
}

static void sum_cells(table *t)
{
    const sm_view *view = &t->digest->view;
    const sm_profile *profile = view->profile;
    const sm_axis *axis = &t->track->axis;
    uint8_t *layer_after = SM_NEW(uint8_t, profile->weights.count); /* plus one, once known */
    for (size_t i = 0; i < profile->cells.cells.count; i++) {
        const sm_cell *cell = &profile->cells.cells.items[i];
        const uint64_t at = cell->bucket - (uint64_t)(axis->start / axis->width);
        if (cell->timeline != t->track->timeline || at >= axis->buckets ||
            view->node_of_weight[cell->weight] == SM_NONE)
            continue;
        if (layer_after[cell->weight] == 0)
            layer_after[cell->weight] = (uint8_t)(layer_of(view, cell->weight) + 1);
        const size_t layer = layer_after[cell->weight] - 1u;
        const uint32_t labels = profile->weights.items[cell->weight].labels;
        const size_t row = t->row_of_thread[profile->labels.sets.items[labels].thread];
        const double value = sm_metric_real(view->metric, cell->value);
        /* Hidden idle time still shows when the threads with strips had nothing to do. */
        const bool is_hidden = layer == WAITING && t->offered->with_idle;
        if (is_hidden && row == ROW_OTHERS)
            continue;
        sums_at(t, row, layer)[at] += value;
        sums_at(t, ROW_ALL, layer)[at] += is_hidden ? 0 : value;
        t->has_layer[layer] = true;
    }
    free(layer_after);
    t->has_layer[FAILED] =
        sum_layers(t, ROW_ALL, FAILED, FAILED + 1) > sum_layers(t, ROW_ALL, 0, LAYERS) / 100;
}

/* What was summed at the start of a step is spread evenly over it. */
static void spread_steps(table *t)
{
    const int64_t first_bucket = t->track->axis.start / t->track->axis.width;
    for (size_t i = 0; i < t->offered->steps.count; i++) {
        const sm_page_step step = t->offered->steps.items[i];
        for (size_t line = 0; line < (size_t)ROWS * LAYERS && step.timeline == t->track->timeline;
             line++) {
            double *sums = sums_at(t, 0, line) + (step.first - first_bucket);
            const double even = sums[0] / (step.end - step.first);
            for (uint32_t at = 0; at < step.end - step.first; at++)
                sums[at] = even;
        }
    }
}

/* Each layer is drawn as high as it and those beneath, and the lower then cover it in part. */
static void draw_row(const table *t, size_t row, sm_lane *lane)
{
    const size_t buckets = t->track->axis.buckets;
    const bool has_states = t->has_layer[BLOCKED] || t->has_layer[IN_IO] || t->has_layer[WAITING];
    double *heights = SM_NEW(double, buckets);
    for (size_t layer = LAYERS; layer-- > 0;) {
        if (!t->has_layer[layer])
            continue;
        for (size_t at = 0; at < buckets; at++) {
            heights[at] = 0;
            for (size_t below = 0; below <= layer; below++)
                heights[at] += sums_at(t, row, below)[at];
        }
        const bool is_named = row == ROW_ALL && (has_states || layer == FAILED);
        sm_lane_add_buckets(lane, is_named ? layers[layer].label : NULL, layers[layer].colour,
                            heights);
    }
    free(heights);
}

/* The mean of the buckets that have weight. */
static double usual_height(const sm_chart *chart)
{
    double sum = 0;
    int count = 0;
    for (size_t at = 0; at < chart->axis.buckets; at++) {
        const double height = sm_chart_reading(chart, at, 1);
        sum += height > 0 ? height : 0;
        count += height > 0;
    }
    return count > 0 ? sum / count : 0;
}

/* The strips share a scale, so that threads compare. But a thread that is also sampled while it
 * waits always weighs the same, so it fills its strip and the colours tell what it did. */
static void add_thread_lanes(sm_page *page, sm_track *track, const table *t)
{
    const size_t first = track->lanes.count;
    const sm_lane whole = SM_LAST(&track->lanes);
    const size_t counted_layers = t->offered->with_idle ? WAITING : LAYERS;
    double top = 0;
    for (size_t i = 0; i < t->names.count + (t->others > 0); i++) {
        const char *name = i < t->names.count ? t->names.items[i] : NULL;
        const size_t row = name ? ROW_THREADS + i : ROW_OTHERS;
        const sm_short others = sm_format_counted((int64_t)t->others, "other thread");
        sm_lane *lane =
            sm_track_add_lane(track, name ? name : sm_arena_printf(&page->arena, "%s", others.text),
                              SM_LANE_STRIP, whole.chart.quantity);
        const double share =
            sum_layers(t, row, 0, counted_layers) / sum_layers(t, ROW_ALL, 0, LAYERS);
        lane->thread = name;
        lane->suffix = whole.suffix;
        lane->note = sm_arena_printf(&page->arena, "%s", sm_format_percent(100 * share).text);
        draw_row(t, row, lane);
        top = fmax(top, sm_chart_reading(&lane->chart, 0, track->axis.buckets));
        if (name && t->has_layer[WAITING])
            lane->chart.top = usual_height(&lane->chart);
        sm_track_end_lane(page, track, NULL);
    }
    for (size_t i = first; i < track->lanes.count; i++) {
        if (track->lanes.items[i].chart.top == 0)
            track->lanes.items[i].chart.top = top;
    }
}

static void add_metric_lanes(sm_page *page, sm_track *track, const sm_page_metric *offered,
                             bool is_first)
{
    const sm_metric *metric = sm_page_metric_of(offered);
    const bool is_bytes = strcmp(metric->unit, SM_UNIT_BYTES) == 0;
    const bool is_nanos = strcmp(metric->unit, SM_UNIT_NANOSECONDS) == 0;
    const bool names_unit = !is_bytes && !is_nanos && strcmp(metric->unit, "count") != 0;
    table t = {offered, offered->with_idle ? &offered->with_idle->digest : &offered->digest, track,
               .sums = sm_alloc(track->axis.buckets, sizeof(double[ROWS][LAYERS]))};
    choose_threads(&t);
    sum_cells(&t);
    spread_steps(&t);
    sm_lane *lane = sm_track_add_lane(track, sm_page_metric_title(metric), SM_LANE_USUAL,
                                      is_bytes   ? SM_QUANTITY_BYTES
                                      : is_nanos ? SM_QUANTITY_NANOS
                                                 : SM_QUANTITY_PLAIN);
    lane->suffix = sm_arena_printf(
        &page->arena, "%s%s per %s", names_unit ? " " : "", names_unit ? metric->unit : "",
        sm_quantity_format_round(SM_QUANTITY_NANOS, (double)track->axis.width).text);
    draw_row(&t, ROW_ALL, lane);
    const bool has_strips = is_first || t.has_layer[BLOCKED];
    if (sm_track_end_lane(page, track, "peak") && has_strips && t.digest->threads.count > 1)
        add_thread_lanes(page, track, &t);
    free(t.sums);
    free(t.row_of_thread);
    SM_RELEASE(&t.names);
}

void sm_add_sample_lanes(sm_page *page, sm_track *track)
{
    for (size_t i = 0; i < page->metrics.count; i++) {
        if (!sm_metric_is_derived(sm_page_metric_of(&page->metrics.items[i])))
            add_metric_lanes(page, track, &page->metrics.items[i], i == 0);
    }
}
