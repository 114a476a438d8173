/* The account of one process's memory: what the JVM tracks, against what is resident. */
#ifndef SM_ANALYSIS_INCIDENT_ACCOUNT_H
#define SM_ANALYSIS_INCIDENT_ACCOUNT_H

#include "analysis/incident/snapshots.h"

#define SM_NATIVE_HEAP "Java Heap"

/* In bytes, as of the last report. What the inputs do not tell is SM_UNKNOWN. */
typedef struct sm_account {
    /* A `change` is since the first report or, if there is only one, since its own baseline. */
    sm_native_amount total;
    SM_ARRAY(sm_native_amount) categories; /* the most committed first */
    int64_t resident;
    uint32_t resident_source;
    /* Committed memory need not be resident, so this is a lower bound, and is unknown unless more
     * is resident than committed. */
    int64_t unexplained;
} sm_account;

/* The caller releases `categories`. */
sm_account sm_account_of(const sm_profile *profile, const sm_snapshots *reports);

#endif
