/* Turning a table's columns into series. */
#ifndef SM_READERS_COUNTERS_COLUMNS_H
#define SM_READERS_COUNTERS_COLUMNS_H

#include "readers/counters/cells.h"
#include "readers/reader.h"

/* Set `in` and `out`, and zero the rest. */
typedef struct sm_counter_table {
    sm_input *in;
    sm_sink *out;
    sm_strings names; /* of the present header */
    sm_ids uses;      /* how often each has come */
    sm_buffer name, cleaned;
    bool has_warned_of_rounding;
    bool has_unnamed_rows; /* the last one started with a value */
} sm_counter_table;

/* Takes the next line that is not an empty row, as sm_utf8_as_seen gives it. False at the end. */
bool sm_table_take_line(sm_counter_table *table, sm_bytes *line);
/* Starts a header, within which names are told apart. */
void sm_table_forget_names(sm_counter_table *table);
/* The name, with "#2" and so on if it has come before. It lasts until the next call. */
sm_bytes sm_table_unique_name(sm_counter_table *table, sm_bytes name);
/* Adds the cell of the input's last line to a series. `point` gives its time and role. */
sm_status sm_table_add_cell(sm_counter_table *table, uint32_t series, sm_bytes cell,
                            sm_lone_mark mark, sm_point point, sm_error *err);
/* Whether the row is one of totals that someone added. It is then left out, with a warning. */
bool sm_table_drops_totals(sm_counter_table *table, const sm_row *row);
void sm_table_unparsed(sm_counter_table *table, sm_bytes line);
/* Frees it. A reading that went well but opened no series fails, for lack of `wanted`. */
sm_status sm_table_close(sm_counter_table *table, sm_status status, const char *wanted,
                         sm_error *err);

/* The bid for data that starts after `lines_before` lines that are not blank. */
sm_bid sm_table_bid(int64_t lines_before);

#endif
