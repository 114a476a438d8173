/* The sample types of a pprof file, and which part of which metric each one holds. */
#ifndef SM_WRITERS_PPROF_COLUMNS_H
#define SM_WRITERS_PPROF_COLUMNS_H

#include "writers/writer.h"

typedef enum sm_part { SM_PART_VALUE, SM_PART_EVENTS, SM_PART_NANOS } sm_part;

typedef struct sm_column {
    uint32_t metric;
    sm_part part;
    const char *type;
    const char *unit;
} sm_column;

/* The job's own metric comes first. Its last column is the file's default. */
typedef struct sm_columns {
    SM_ARRAY(sm_column) list;
    size_t default_column;
    sm_arena arena;
} sm_columns;

sm_columns sm_columns_of(const sm_job *job);
void sm_columns_free(sm_columns *columns);

#endif
