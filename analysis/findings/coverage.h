/* What the findings looked at, and what the inputs cannot show. */
#ifndef SM_ANALYSIS_FINDINGS_COVERAGE_H
#define SM_ANALYSIS_FINDINGS_COVERAGE_H

#include "model/profile.h"

typedef struct sm_topic {
    const char *key;  /* in JSON */
    const char *name; /* for people */
    unsigned sights;  /* any of these does */
} sm_topic;

/* Ended by a row with no key. */
extern const sm_topic sm_topics[];

bool sm_topic_is_covered(const sm_topic *topic, const sm_profile *profile);
/* Adds the sentences that go with a list of findings in which there is no warning. */
void sm_add_coverage(sm_buffer *out, const sm_profile *profile);

#endif
