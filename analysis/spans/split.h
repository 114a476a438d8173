/* Splitting the time of spans by what their threads did. */
#ifndef SM_ANALYSIS_SPANS_SPLIT_H
#define SM_ANALYSIS_SPANS_SPLIT_H

#include "analysis/spans/tail.h"

typedef struct sm_split_span {
    const sm_span *span;
    sm_portions *stacks; /* one for each part, to which the span's nanoseconds are added */
    sm_split split;      /* the result */
} sm_split_span;

void sm_split_spans(sm_survey *survey, sm_split_span *spans, size_t count);

#endif
