/* Who held the lock that a method waited for, and what that thread was doing. */
#ifndef SM_ANALYSIS_FINDINGS_THREADS_HOLDERS_H
#define SM_ANALYSIS_FINDINGS_THREADS_HOLDERS_H

#include "analysis/findings/ranking.h"

typedef struct sm_holder {
    const char *story;  /* sentences on the holder, or on why it is unknown */
    const char *method; /* that it was in; NULL if unknown */
    const char *metric; /* whose stacks show it there; may be NULL */
    const char *lock;   /* the lock's class, if thread dumps tell */
} sm_holder;

/* `waiter` is a culprit's name. These go by the recorded waits, and by thread dumps. */
sm_holder sm_holder_in_waits(sm_survey *survey, const char *waiter);
sm_holder sm_holder_in_dumps(sm_survey *survey, const char *waiter);

#endif
