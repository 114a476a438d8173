/* Why the slow spans of a name are slow: their time, split by what their thread did, beside that of
 * the spans around the median. */
#ifndef SM_ANALYSIS_SPANS_TAIL_H
#define SM_ANALYSIS_SPANS_TAIL_H

#include "analysis/findings/ranking.h"
#include "analysis/spans/groups.h"

typedef enum sm_part {
    SM_PART_CPU,
    SM_PART_PAUSE,
    SM_PART_LOCK,
    SM_PART_IO,
    SM_PART_REST, /* sleeping, waiting for other threads or a processor, and the unknown parts */
    SM_PART_COUNT
} sm_part;

/* The known parts add up to the duration. One that the inputs cannot show is SM_UNKNOWN. */
typedef struct sm_split {
    int64_t duration;
    int64_t parts[SM_PART_COUNT];
} sm_split;

/* A method in which a slow span spends longer than a typical one. */
typedef struct sm_difference {
    const char *method; /* a culprit; it and `place` last as long as the survey */
    const char *place;  /* the same with its line and callee */
    sm_part part;
    int64_t slow, typical; /* nanoseconds a span */
} sm_difference;

enum { SM_SLOWEST_LISTED = 5 };

typedef struct sm_tail {
    /* The slowest hundredth, and at least five, of those that take twice the median or more. */
    size_t slow_count;
    sm_split slow, typical; /* means; `typical` is of the middle fifth */
    struct {
        const sm_span *span; /* NULL past the last */
        sm_split split;
    } slowest[SM_SLOWEST_LISTED];
    SM_ARRAY(sm_difference) differences; /* the largest first */
} sm_tail;

/* The first groups have a tail each. */
typedef struct sm_tails {
    sm_span_groups groups;
    SM_ARRAY(sm_tail) list;
} sm_tails;

/* Of the program's own spans that the survey keeps. A failure is left in the survey's status. */
sm_tails sm_tails_find(sm_survey *survey);
void sm_tails_free(sm_tails *tails);

#endif
