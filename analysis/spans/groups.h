/* The spans that programs named, such as requests, by name. */
#ifndef SM_ANALYSIS_SPANS_GROUPS_H
#define SM_ANALYSIS_SPANS_GROUPS_H

#include "model/view/filter.h"

typedef struct sm_span_group {
    uint32_t name; /* a string id */
    sm_ids spans;  /* indexes into the profile's spans, the shortest first */
    int64_t total; /* of their durations */
} sm_span_group;

/* The largest total first. */
typedef SM_ARRAY(sm_span_group) sm_span_groups;

/* Groups the spans of one kind that the filter keeps. Free the groups even if this fails. */
sm_status sm_group_spans(const sm_profile *profile, sm_span_kind kind, const sm_filter *filter,
                         sm_naming naming, sm_span_groups *groups, sm_error *err);
/* By nearest rank, so it is the duration of one of the spans. */
int64_t sm_span_percentile(const sm_profile *profile, const sm_span_group *group, int percent);
void sm_span_groups_free(sm_span_groups *groups);

#endif
