/* The cells of a line of a table, as a program printed them or a spreadsheet saved them. */
#ifndef SM_READERS_COUNTERS_CELLS_H
#define SM_READERS_COUNTERS_CELLS_H

#include "model/counters/counters.h"

/* Borrowed from the line. Empty when zeroed. */
typedef SM_ARRAY(sm_bytes) sm_row;

/* Splits at `separator`, or at runs of blanks if that is empty. Cells lose their padding and their
 * quotes, and empty ones at the end are dropped. Past a bound, the rest is one cell. */
void sm_row_split(sm_row *row, sm_bytes line, sm_bytes separator);
/* Whether the line has nothing but blanks and a spreadsheet's separators. */
bool sm_is_empty_row(sm_bytes line);
/* The first of TAB, ";", "|" and "," that the line holds outside quotes; else empty. */
sm_bytes sm_usual_separator(sm_bytes line);

/* What the only point or comma of a number is when exactly three digits follow it. */
typedef enum sm_lone_mark { SM_MARK_GROUPS, SM_MARK_IS_DECIMAL } sm_lone_mark;

typedef enum sm_cell_kind {
    SM_CELL_TEXT,
    SM_CELL_MISSING, /* empty, "-", "<not supported>" and the like */
    SM_CELL_NUMBER,
    SM_CELL_ROUNDED, /* a number that a spreadsheet shortened, as 8.97205E+11 */
    SM_CELL_HUGE     /* a number past 64 bits */
} sm_cell_kind;

static inline bool sm_is_number_cell(sm_cell_kind kind)
{
    return kind >= SM_CELL_NUMBER;
}

/* Reads a number in any locale. `*value` is SM_MISSING unless there is one that fits. */
sm_cell_kind sm_parse_cell(sm_bytes cell, sm_lone_mark mark, sm_decimal *value);
sm_cell_kind sm_cell_kind_of(sm_bytes cell);
/* A time that is not negative, in `unit` nanoseconds. */
bool sm_parse_time_cell(sm_bytes cell, sm_lone_mark mark, int64_t unit, int64_t *nanos);

#endif
