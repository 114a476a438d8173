/* Whether a thread has to queue for a core when it wakes. It then mostly gets one at a tick, which
 * makes the ticks unfair to it. */
#ifndef SM_AGENT_SAMPLING_CROWDING_H
#define SM_AGENT_SAMPLING_CROWDING_H

#include "agent/system.h"

/* Zeroed at first. */
typedef struct sm_crowding {
    int64_t read_at_ns;
    int64_t queued_ns, turns; /* the scheduler's counts by then */
    bool has_core_at_once;
} sm_crowding;

/* Whether the thread has lately had to wait for cores, or that is not known. */
bool sm_is_crowded(sm_crowding *crowding, int tid);

#endif
