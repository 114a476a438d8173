/* Failed stack walks: AsyncGetCallTrace's error codes, as frames. */
#ifndef SM_MODEL_NAMES_FAILED_WALKS_H
#define SM_MODEL_NAMES_FAILED_WALKS_H

#include "base/text/format.h"
#include "model/stacks.h"

/* The frame for a walk whose recorder gives no reason. */
#define SM_FAILED_WALK "[failed_walk]"

/* The frame for the depth `-code`, such as "[GC_active]". */
sm_short sm_walk_name(int64_t code);
/* What a frame of that name means, or NULL if it names no failed walk. */
const char *sm_walk_meaning(sm_bytes name);

/* For each stack, whether it holds a failed walk. The caller frees it. */
bool *sm_failed_stacks(const sm_stacks *stacks);

#endif
