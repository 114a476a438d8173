#include "model/time/buckets.h"

/* With DOUBLINGS_MAX a timeline keeps at least a dozen buckets to select from. */
enum { BUCKETS_WANTED = 240, BUCKETS_ENOUGH = 30, DOUBLINGS_MAX = 3 };

enum { KEY_SIZE = 3 * sizeof(uint32_t) };

static int64_t kept_length(const sm_timeline *timeline)
{
    return sm_range_length(sm_timeline_clip(timeline, (sm_range){0, timeline->length}));
}

static int64_t round_width(const sm_timeline *timeline)
{
    static const int64_t steps[] = {1, 2, 5};
    const int64_t for_detail = kept_length(timeline) / BUCKETS_WANTED;
    const int64_t for_numbering = timeline->length / INT32_MAX;
    for (int64_t scale = SM_MILLISECOND;; scale *= 10) {
        for (size_t i = 0; i < SM_COUNT_OF(steps); i++) {
            if (steps[i] * scale > for_detail && steps[i] * scale > for_numbering)
                return steps[i] * scale;
        }
    }
}

void sm_cells_start(sm_cells *cells, const sm_timeline *timelines, size_t count, size_t budget)
{
    cells->budget = budget;
    int64_t widest = 1;
    for (size_t i = 0; i < count; i++) {
        SM_PUSH(&cells->widths, round_width(&timelines[i]));
        widest = SM_LAST(&cells->widths) > widest ? SM_LAST(&cells->widths) : widest;
    }
    for (size_t i = 0; i < count; i++) {
        const int64_t length = kept_length(&timelines[i]);
        if (length == 0 || length / widest >= BUCKETS_ENOUGH)
            cells->widths.items[i] = widest;
    }
}

static void add(sm_cells *cells, sm_cell cell)
{
    const int64_t value = cell.value;
    cell.value = 0;
    SM_EXTEND(&cells->latest, (size_t)cell.weight + 1);
    uint32_t *id = &cells->latest.items[cell.weight];
    if (*id >= cells->cells.count || memcmp(&cells->cells.items[*id], &cell, KEY_SIZE) != 0)
        SM_INTERN(*id, &cells->cells, &cells->index, cell, KEY_SIZE);
    cells->cells.items[*id].value += value;
}

/* Merges in place: the merged cells never overtake those still to be read. */
static void double_widths(sm_cells *cells)
{
    const size_t count = cells->cells.count;
    cells->cells.count = 0;
    sm_index_free(&cells->index);
    for (size_t i = 0; i < count; i++) {
        sm_cell cell = cells->cells.items[i];
        cell.bucket /= 2;
        add(cells, cell);
    }
    for (size_t i = 0; i < cells->widths.count; i++)
        cells->widths.items[i] = sm_add_clamped(cells->widths.items[i], cells->widths.items[i]);
    cells->doublings++;
}

void sm_cells_add(sm_cells *cells, uint32_t weight, uint32_t timeline, int64_t time, int64_t value)
{
    /* A file that grew since its clocks were measured can have times past either end. */
    const int64_t bucket = time > 0 ? time / cells->widths.items[timeline] : 0;
    add(cells,
        (sm_cell){weight, timeline, bucket < INT32_MAX ? (uint32_t)bucket : INT32_MAX, value});

    if (cells->cells.count >= cells->budget && cells->doublings < DOUBLINGS_MAX) {
        double_widths(cells);
        /* Wider buckets do not merge different stacks. If those fill the budget, it must grow. */
        if (cells->cells.count > cells->budget - cells->budget / 8)
            cells->budget *= 2;
    }
}

void sm_cells_free(sm_cells *cells)
{
    SM_RELEASE(&cells->cells);
    SM_RELEASE(&cells->widths);
    SM_RELEASE(&cells->latest);
    sm_index_free(&cells->index);
}
