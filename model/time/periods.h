/* The time that several periods cover together, where they may overlap. */
#ifndef SM_MODEL_TIME_PERIODS_H
#define SM_MODEL_TIME_PERIODS_H

#include "base/memory.h"
#include "base/times.h"

typedef struct sm_period {
    uint64_t group; /* only periods of one group, such as a timeline, can overlap */
    sm_range range;
} sm_period;

/* Empty when zeroed. */
typedef SM_ARRAY(sm_period) sm_periods;

void sm_periods_add(sm_periods *periods, uint64_t group, sm_range range);
/* The length of each group's union, added up. Releases the periods. */
int64_t sm_periods_take_length(sm_periods *periods);

#endif
