/* CSV (RFC 4180, with LF line ends) that is safe to open in a spreadsheet. */
#ifndef SM_WRITERS_CSV_H
#define SM_WRITERS_CSV_H

#include "base/os/output.h"

/* Set `out`, and zero the rest. */
typedef struct sm_csv {
    sm_output *out;
    bool is_in_row;
} sm_csv;

/* A text that a spreadsheet would run as a formula gets a leading apostrophe. */
void sm_csv_text(sm_csv *csv, const char *text);
void sm_csv_bytes(sm_csv *csv, sm_bytes text);
/* `value` over 10 to the `decimals`. SM_UNKNOWN is an empty cell. */
void sm_csv_number(sm_csv *csv, int64_t value, int decimals);
/* NaN is an empty cell. */
void sm_csv_real(sm_csv *csv, double value);
void sm_csv_end_row(sm_csv *csv);
/* A whole row of titles. */
void sm_csv_header(sm_csv *csv, const char *const *titles, size_t count);

#endif
