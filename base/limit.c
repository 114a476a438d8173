#include "base/limit.h"

#include "base/text/format.h"

sm_limit_row sm_limits[SM_LIMIT_COUNT] = {
    [SM_LIMIT_LINE] = {"line", "bytes in one line", 64 << 20},
    [SM_LIMIT_NAME] = {"name", "bytes in one name", 1 << 20},
    [SM_LIMIT_DEPTH] = {"depth", "frames in one stack", 1000000},
    [SM_LIMIT_NODES] = {"nodes", "distinct call paths", 50000000},
    [SM_LIMIT_BLOCK] = {"block", "bytes of one chunk or message held in memory", 1 << 30},
    [SM_LIMIT_NESTING] = {"nesting", "levels of archives and compression", 8},
    [SM_LIMIT_EXPANSION] = {"expansion", "bytes unpacked per packed byte, past 64 MiB", 1000},
    [SM_LIMIT_MATCH] = {"match", "steps to match one pattern against one name", 1000000},
    [SM_LIMIT_COUNTERS] = {"counters", "distinct counters", 5000},
    [SM_LIMIT_POINTS] = {"points", "values of counters", 30000000},
    [SM_LIMIT_RUNS] = {"runs", "runs in one file of counters", 1000},
};

void sm_limit_error(sm_error *err, sm_limit limit, sm_position where)
{
    const sm_limit_row *row = &sm_limits[limit];
    sm_error_set(err, SM_LIMIT, where, "past the limit of %s %s; raise it with --limit %s=N",
                 sm_format_count(row->value).text, row->meaning, row->name);
}
