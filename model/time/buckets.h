/* Weights by time bucket, for a timeline that can be drawn and selected from.
 *
 * Bucket n of a timeline covers n * width <= time < (n + 1) * width, so a run of buckets holds
 * exactly what --from and --to keep at the same bounds. */
#ifndef SM_MODEL_TIME_BUCKETS_H
#define SM_MODEL_TIME_BUCKETS_H

#include "model/time/clocks.h"

typedef struct sm_cell {
    uint32_t weight; /* an index into the profile's weights */
    uint32_t timeline;
    uint32_t bucket;
    int64_t value;
} sm_cell;

/* Empty when zeroed. */
typedef struct sm_cells {
    SM_ARRAY(sm_cell) cells;  /* in no order */
    SM_ARRAY(int64_t) widths; /* by timeline, in nanoseconds */
    size_t budget;            /* when there are this many cells, every width doubles */
    int doublings;
    sm_index index;                     /* of the first cells, as many as its count */
    SM_ARRAY(struct sm_last_cell) last; /* by weight */
} sm_cells;

/* Chooses round widths for what the window keeps of each timeline. Timelines of about the same
 * length share a width, so that one selection can cut them all, as --from and --to do. */
void sm_cells_start(sm_cells *cells, const sm_timeline *timelines, size_t count, size_t budget);
void sm_cells_add(sm_cells *cells, uint32_t weight, uint32_t timeline, int64_t time, int64_t value);
void sm_cells_free(sm_cells *cells);

#endif
