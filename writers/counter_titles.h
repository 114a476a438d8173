/* What people are told that counters are, and which they see first. */
#ifndef SM_WRITERS_COUNTER_TITLES_H
#define SM_WRITERS_COUNTER_TITLES_H

#include "model/profile.h"

/* Plain words for a counter whose name is cryptic, or NULL. */
const char *sm_counter_title(const sm_counter *counter);
/* All counters, the most telling first. The caller releases it. */
sm_ids sm_rank_counters(const sm_counters *counters);

#endif
