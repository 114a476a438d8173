/* The events that become counters. */
#ifndef SM_READERS_JFR_COUNTERS_H
#define SM_READERS_JFR_COUNTERS_H

#include "readers/jfr/context.h"

/* For one JVM's run. Empty when zeroed. */
typedef struct sm_jfr_counters {
    sm_map series;          /* by the string id of a counter's name */
    SM_ARRAY(int64_t) sums; /* of the chunk's events, by second and row */
    sm_map sum_of_key;
    sm_buffer name;
    SM_ARRAY(int64_t) error_times, reading_times; /* of the chunk's, for `thrown_errors` */
} sm_jfr_counters;

bool sm_jfr_makes_counters(sm_jfr_role role);
sm_status sm_jfr_count_event(sm_jfr_counters *counters, sm_jfr_context *context,
                             const sm_jfr_record *event, sm_error *err);
/* Adds the sums. It must come before the chunk is left. */
sm_status sm_jfr_flush_counters(sm_jfr_counters *counters, sm_jfr_context *context, sm_error *err);
/* Empties `counters`. */
void sm_jfr_counters_free(sm_jfr_counters *counters);

#endif
