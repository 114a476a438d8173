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

/* A weight's cell with the greatest timeline and bucket. */
typedef struct sm_last_cell {
    uint64_t place_after; /* the two as one number, plus one; 0 if it has no cell */
    uint32_t id;
} sm_last_cell;

static uint32_t find(sm_cells *cells, sm_cell cell)
{
    sm_cell *all = cells->cells.items;
    for (size_t i = cells->index.count; i < cells->cells.count; i++)
        sm_index_intern(&cells->index, all, i, sizeof cell, &all[i], KEY_SIZE);
    uint32_t id;
    SM_INTERN(id, &cells->cells, &cells->index, cell, KEY_SIZE);
    return id;
}

/* A sample is mostly of its weight's last cell or after it, so only the others need the index. */
static inline void add(sm_cells *cells, sm_cell cell)
{
    const int64_t value = cell.value;
    cell.value = 0;
    if (cell.weight >= cells->last.count)
        SM_EXTEND(&cells->last, (size_t)cell.weight + 1);
    sm_last_cell *last = &cells->last.items[cell.weight];
    const uint64_t place_after = ((uint64_t)cell.timeline << 32 | cell.bucket) + 1;
    if (place_after > last->place_after) {
        *last = (sm_last_cell){place_after, (uint32_t)cells->cells.count};
        SM_PUSH(&cells->cells, cell);
    }
    const uint32_t id = place_after == last->place_after ? last->id : find(cells, cell);
    cells->cells.items[id].value += value;
}

/* Merges in place: the merged cells never overtake those still to be read. */
static void double_widths(sm_cells *cells)
{
    const size_t count = cells->cells.count;
    cells->cells.count = cells->last.count = 0;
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
    SM_RELEASE(&cells->last);
    sm_index_free(&cells->index);
}
