/* Durations and dates as nanoseconds, without regard to the machine's time zone. */
#ifndef SM_BASE_TIMES_H
#define SM_BASE_TIMES_H

#include "base/number.h"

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

/* The span from the first to the last of some times. */
typedef struct sm_span {
    int64_t first;
    int64_t last;
} sm_span;

#define SM_EMPTY_SPAN ((sm_span){INT64_MAX, -INT64_MAX})

static inline bool sm_span_is_empty(sm_span span)
{
    return span.first > span.last;
}

static inline void sm_span_cover(sm_span *span, int64_t time)
{
    span->first = time < span->first ? time : span->first;
    span->last = time > span->last ? time : span->last;
}

static inline int64_t sm_span_length(sm_span span)
{
    return sm_span_is_empty(span) ? 0 : sm_add_clamped(span.last, -span.first);
}

#endif
