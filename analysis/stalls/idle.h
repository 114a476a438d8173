/* Telling a thread that has nothing to do from one that cannot go on. */
#ifndef SM_ANALYSIS_STALLS_IDLE_H
#define SM_ANALYSIS_STALLS_IDLE_H

#include "model/stacks.h"

/* Whether a thread in `stack` rests or waits for work. One that waits for a lock does not.
 * `state` is the string id of its java.lang.Thread.State, or 0. */
bool sm_is_idle(const sm_stacks *stacks, uint32_t stack, uint32_t state);

#endif
