/* Durations and dates as nanoseconds, without regard to the machine's time zone. */
#ifndef SM_BASE_TIMES_H
#define SM_BASE_TIMES_H

#include "base/text/number.h"

#define SM_MICROSECOND INT64_C(1000)
#define SM_MILLISECOND INT64_C(1000000)
#define SM_SECOND INT64_C(1000000000)
#define SM_MINUTE (60 * SM_SECOND)
#define SM_HOUR (60 * SM_MINUTE)
#define SM_DAY (24 * SM_HOUR)

/* The whole of `text`, such as "250ms", "1.5s" or "1m30s". Only "0" needs no unit. */
bool sm_parse_duration(sm_bytes text, int64_t *nanos);

/* Takes an ISO 8601 time off `text`: "2026-01-31T12:00[:00[.123]][Z|+0100|+01:00|+01]". A space
 * may stand for the T. Without a zone, `*zoned` is false and the time is taken as UTC. */
bool sm_take_date(sm_bytes *text, int64_t *epoch_nanos, bool *zoned);

/* The range from the first to the last of some times. */
typedef struct sm_range {
    int64_t first;
    int64_t last;
} sm_range;

#define SM_EMPTY_RANGE ((sm_range){INT64_MAX, -INT64_MAX})
#define SM_ALL_TIME ((sm_range){-INT64_MAX, INT64_MAX})

static inline bool sm_range_is_empty(sm_range range)
{
    return range.first > range.last;
}

static inline void sm_range_cover(sm_range *range, int64_t time)
{
    range->first = time < range->first ? time : range->first;
    range->last = time > range->last ? time : range->last;
}

/* The part that two ranges share, which may be empty. */
static inline sm_range sm_range_overlap(sm_range a, sm_range b)
{
    return (sm_range){a.first > b.first ? a.first : b.first, a.last < b.last ? a.last : b.last};
}

static inline int64_t sm_range_length(sm_range range)
{
    return sm_range_is_empty(range) ? 0 : sm_add_clamped(range.last, -range.first);
}

#endif
