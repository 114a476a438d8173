/* A lane for each sampled metric, and strips for the first one's heaviest threads. */
#include "writers/report/lanes/lane.h"

#include <math.h>

enum { THREAD_LANES = 6 };

/* Rows of sums by bucket: all weight, that of failed walks, then each thread's that has a lane. */
enum { ROW_ALL, ROW_FAILED, ROW_THREADS, ROW_OTHERS = ROW_THREADS + THREAD_LANES, ROWS };

static double *sum_buckets(const sm_page_metric *offered, const sm_track *track, double factor)
{
    const sm_reduced *reduced = &offered->reduced;
    const size_t buckets = track->axis.buckets;
    double *sums = sm_alloc(buckets, ROWS * sizeof(double));
    for (size_t i = 0; i < reduced->cells.count; i++) {
        const sm_site_cell *cell = &reduced->cells.items[i];
        const uint64_t at = cell->bucket - (uint64_t)(track->axis.start / track->axis.width);
        if (cell->timeline != track->timeline || at >= buckets)
            continue;
        const sm_site *site = &reduced->sites.items[cell->site];
        const uint32_t leaf = reduced->nodes.items[site->node].symbol;
        const double value = (double)cell->value * factor;
        const bool has_lane = site->thread > 0 && site->thread <= THREAD_LANES;
        sums[at] += value;
        sums[(has_lane ? ROW_THREADS + site->thread - 1 : ROW_OTHERS) * buckets + at] += value;
        if (leaf != SM_MERGED &&
            offered->digest.view.symbols.items[leaf].category == SM_CATEGORY_FAILED)
            sums[ROW_FAILED * buckets + at] += value;
    }
    return sums;
}

static double sum_row(const double *row, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += row[i];
    return sum;
}

/* The strips share a scale, so that threads compare. */
static void add_thread_lanes(sm_page *page, sm_track *track, const sm_digest *digest,
                             const double *sums)
{
    const sm_lane whole = SM_LAST(&track->lanes);
    const size_t buckets = track->axis.buckets;
    double top = 0;
    for (size_t i = ROW_THREADS * buckets; i < ROWS * buckets; i++)
        top = fmax(top, sums[i]);
    for (size_t i = 0; i <= THREAD_LANES && i < digest->threads.count; i++) {
        const double *row = sums + (ROW_THREADS + i) * buckets;
        const int64_t others = (int64_t)(digest->threads.count - i);
        const char *name = digest->threads.items[i].name.data;
        const bool is_one = i < THREAD_LANES;
        sm_lane *lane = sm_track_add_lane(
            track,
            is_one ? name
                   : sm_arena_printf(&page->arena, "%s",
                                     sm_format_counted(others, "other thread").text),
            SM_LANE_STRIP, whole.chart.quantity);
        lane->thread = is_one ? name : NULL;
        lane->suffix = whole.suffix;
        lane->chart.top = top;
        lane->note = sm_arena_printf(
            &page->arena, "%s",
            sm_format_percent(100 * sum_row(row, buckets) / sum_row(sums, buckets)).text);
        sm_lane_add_buckets(lane, NULL, SM_BLUE, row);
        sm_track_end_lane(page, track, NULL);
    }
}

static void add_metric_lanes(sm_page *page, sm_track *track, const sm_page_metric *offered,
                             bool is_first)
{
    const sm_metric *metric = sm_page_metric_of(offered);
    const bool is_bytes = strcmp(metric->unit, SM_UNIT_BYTES) == 0;
    const bool is_nanos = strcmp(metric->unit, SM_UNIT_NANOSECONDS) == 0;
    double *sums = sum_buckets(offered, track, sm_metric_real(metric, 1));
    sm_lane *lane = sm_track_add_lane(track, sm_page_metric_title(metric), SM_LANE_USUAL,
                                      is_bytes   ? SM_QUANTITY_BYTES
                                      : is_nanos ? SM_QUANTITY_NANOS
                                                 : SM_QUANTITY_PLAIN);
    lane->suffix = sm_arena_printf(
        &page->arena, "%s%s per %s", is_bytes || is_nanos ? "" : " ",
        is_bytes || is_nanos ? "" : metric->unit,
        sm_quantity_format_round(SM_QUANTITY_NANOS, (double)track->axis.width).text);
    const double *failed = sums + ROW_FAILED * track->axis.buckets;
    sm_lane_add_buckets(lane, NULL, SM_BLUE, sums);
    if (sum_row(failed, track->axis.buckets) > sum_row(sums, track->axis.buckets) / 100)
        sm_lane_add_buckets(lane, "failed walks", SM_GREY, failed);
    if (sm_track_end_lane(page, track, "peak") && is_first && offered->digest.threads.count > 1)
        add_thread_lanes(page, track, &offered->digest, sums);
    free(sums);
}

void sm_add_sample_lanes(sm_page *page, sm_track *track)
{
    for (size_t i = 0; i < page->metrics.count; i++) {
        if (!sm_metric_is_derived(sm_page_metric_of(&page->metrics.items[i])))
            add_metric_lanes(page, track, &page->metrics.items[i], i == 0);
    }
}
