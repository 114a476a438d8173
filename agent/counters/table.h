/* Writing counters.tsv, as schema/counters.h lays it out. */
#ifndef SM_AGENT_COUNTERS_TABLE_H
#define SM_AGENT_COUNTERS_TABLE_H

#include "agent/counters/counter.h"
#include "agent/log/logfile.h"

typedef struct sm_counter_row {
    int64_t uptime_ms, span_ms;
    int tid;               /* 0 for the process */
    const int64_t *values; /* one for each counter */
    const char *role, *thread;
} sm_counter_row;

/* These add to the file's pending bytes. */
void sm_counter_table_head(sm_log *file, int64_t jvm_start_ns, const sm_counter *counters,
                           size_t count);
void sm_counter_table_row(sm_log *file, const sm_counter_row *row, const sm_counter *counters,
                          size_t count);
/* `name` is in UTF-8, modified or not. */
void sm_counter_table_name(sm_log *file, const char *name);

#endif
