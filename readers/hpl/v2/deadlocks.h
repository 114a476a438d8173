/* Finds rings among the lock waits that had not ended when a recording did. */
#ifndef SM_READERS_HPL_V2_DEADLOCKS_H
#define SM_READERS_HPL_V2_DEADLOCKS_H

#include "readers/hpl/v2/events.h"

/* Returns false if there may be more, as a long wait's holder is unknown. */
bool sm_hpl_find_deadlocks(sm_sink *out, const sm_hpl_samples *waits);

#endif
