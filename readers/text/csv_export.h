/* Log entries as the rows of a CSV table, whose header names the columns of a wrapping. */
#ifndef SM_READERS_TEXT_CSV_EXPORT_H
#define SM_READERS_TEXT_CSV_EXPORT_H

#include "base/memory.h"
#include "readers/io/input.h"
#include "readers/text/wrappings.h"

/* Empty when zeroed. */
typedef struct sm_csv_export {
    char separator;
    size_t message_column, time_column;
    int64_t header_line;
    /* The row in hand: */
    sm_buffer cells;       /* without their quotes, end to end */
    SM_ARRAY(size_t) ends; /* of each in `cells` */
    bool is_in_quotes;
} sm_csv_export;

/* Sets the export up from the file's start. NULL if that is no such table. */
const sm_wrapping *sm_csv_export_recognise(sm_csv_export *export, sm_bytes head);
/* False at the end, which sets `err` if it came too early. The entry lasts until the next call. */
bool sm_csv_export_take(sm_csv_export *export, sm_input *in, sm_entry *entry, sm_error *err);
void sm_csv_export_free(sm_csv_export *export);

#endif
