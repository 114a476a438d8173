/* One line of perf stat, in any of its three forms and in any locale. */
#ifndef SM_READERS_COUNTERS_PERF_STAT_LINES_H
#define SM_READERS_COUNTERS_PERF_STAT_LINES_H

#include "readers/counters/cells.h"

/* The texts are borrowed from the line. All but `value` and `event` may be empty. */
typedef struct sm_perf_stat_line {
    int64_t time;   /* with -I; else SM_UNKNOWN */
    sm_bytes part;  /* a processor, core, socket or thread */
    sm_bytes value; /* a cell */
    sm_bytes unit, event, cgroup;
} sm_perf_stat_line;

/* `cells` is room to work in. */
bool sm_perf_stat_parse_plain(sm_bytes line, sm_row *cells, sm_perf_stat_line *parsed);
bool sm_perf_stat_parse_csv(sm_bytes line, sm_row *cells, sm_perf_stat_line *parsed);
bool sm_perf_stat_parse_json(sm_bytes line, sm_perf_stat_line *parsed);
/* Whether the line starts with the time stamp of -I. */
bool sm_perf_stat_has_stamp(sm_bytes line);

#endif
