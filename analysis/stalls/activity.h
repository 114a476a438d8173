/* What a thread was doing when a wall-clock sample or a thread dump saw it. */
#ifndef SM_ANALYSIS_STALLS_ACTIVITY_H
#define SM_ANALYSIS_STALLS_ACTIVITY_H

#include "model/stacks.h"

typedef enum sm_activity {
    SM_RUNS,
    SM_WAITS_FOR_LOCK,
    SM_WAITS_FOR_IO, /* it is in a socket or file call */
    SM_IDLES         /* see sm_is_idle and sm_awaits_request */
} sm_activity;

/* `state` is the string id of its java.lang.Thread.State, or 0. */
sm_activity sm_activity_of(const sm_stacks *stacks, uint32_t stack, uint32_t state);

/* Whether a read in `stack` is known to wait for work: a server's for its next request, a
 * subscriber's for its next message, or one for a child process's output. */
bool sm_awaits_request(const sm_stacks *stacks, uint32_t stack);

#endif
