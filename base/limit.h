/* The stated limits on inputs, far above real use. `--limit NAME=VALUE` changes one. */
#ifndef SM_BASE_LIMIT_H
#define SM_BASE_LIMIT_H

#include "base/error.h"

typedef enum sm_limit {
    SM_LIMIT_LINE,
    SM_LIMIT_NAME,
    SM_LIMIT_DEPTH,
    SM_LIMIT_NODES,
    SM_LIMIT_BLOCK,
    SM_LIMIT_NESTING,
    SM_LIMIT_EXPANSION,
    SM_LIMIT_MATCH,
    SM_LIMIT_COUNTERS,
    SM_LIMIT_POINTS,
    SM_LIMIT_RUNS,
    SM_LIMIT_COUNT
} sm_limit;

typedef struct sm_limit_row {
    const char *name;
    const char *meaning;
    int64_t value;
} sm_limit_row;

/* Set while options are parsed, and only read after that. */
extern sm_limit_row sm_limits[SM_LIMIT_COUNT];

static inline int64_t sm_limit_value(sm_limit limit)
{
    return sm_limits[limit].value;
}

/* Sets `err` to a message that names the limit and says how to raise it. */
void sm_limit_error(sm_error *err, sm_limit limit, sm_position where);

/* SM_LIMIT if `amount` is past the limit. */
static inline sm_status sm_limit_check(sm_limit limit, uint64_t amount, sm_position where,
                                       sm_error *err)
{
    if (amount <= (uint64_t)sm_limits[limit].value)
        return SM_OK;
    sm_limit_error(err, limit, where);
    return SM_LIMIT;
}

#endif
