/* How java-ubench-agent's tables are laid out. Its caller picks the separator or the widths. */
#ifndef SM_READERS_COUNTERS_UBENCH_LAYOUT_H
#define SM_READERS_COUNTERS_UBENCH_LAYOUT_H

#include "readers/counters/cells.h"

/* Empty when zeroed. */
typedef struct sm_ubench_layout {
    char separator[8];
    size_t separator_size; /* 0 for blanks */
    size_t width;          /* in cells */
    SM_ARRAY(size_t) ends; /* for blanks: where each name of the header ends */
} sm_ubench_layout;

/* Where the name of one of the agent's events starts within `name`, after any prefix that a merger
 * gave it; SM_NOT_FOUND if it holds none. */
size_t sm_ubench_event_at(sm_bytes name);
/* Finds the layout in which `line` is a row under `header`, and gives the header's names. With an
 * empty `header`, any row of whole numbers will do. */
bool sm_ubench_find_layout(sm_ubench_layout *layout, sm_bytes header, sm_bytes line, sm_row *names);
/* Splits `line`, and says whether it is a row of the layout. */
bool sm_ubench_split(const sm_ubench_layout *layout, sm_bytes line, sm_row *row);

#endif
