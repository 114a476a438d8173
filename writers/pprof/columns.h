/* The sample types of a pprof file, and which part of which metric each one holds. */
#ifndef SM_WRITERS_PPROF_COLUMNS_H
#define SM_WRITERS_PPROF_COLUMNS_H

#include "schema/pprof.h"
#include "writers/writer.h"

typedef struct sm_column {
    uint32_t metric;
    sm_part part;
    const char *type;
    const char *unit;
} sm_column;

/* The job's own metric comes first, except that another producer's sample types keep their order,
 * after ours. One of its columns is the file's default. */
typedef struct sm_columns {
    SM_ARRAY(sm_column) list;
    size_t default_column;
    sm_arena arena;
} sm_columns;

sm_columns sm_columns_of(const sm_job *job);
/* Adds the note that schema/pprof.h describes. */
void sm_add_column_note(sm_buffer *note, const sm_column *column, const sm_metric *metric);
void sm_columns_free(sm_columns *columns);

#endif
