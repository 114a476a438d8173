/* Adding the events that have stacks to their metrics. */
#ifndef SM_READERS_JFR_METRICS_SAMPLES_H
#define SM_READERS_JFR_METRICS_SAMPLES_H

#include "readers/jfr/metrics/streams.h"

/* Ready when `context` is set and the rest is zero. */
typedef struct sm_jfr_samples {
    sm_jfr_context *context;
    sm_jfr_streams streams;
    sm_map class_labels; /* by a class's name */
    /* Of the chunk at hand: */
    struct sm_jfr_known_labels *known_labels;
    SM_ARRAY(struct sm_jfr_tally) tallies; /* of events that wait to be added */
    sm_index tally_index;
    struct sm_jfr_repeat *repeats;
    sm_ids repeat_places; /* those in use */
} sm_jfr_samples;

/* These are for an event whose stream has a name. */

/* What it weighs, in its metric's unit. */
int64_t sm_jfr_value_of(const sm_jfr_samples *samples, const sm_jfr_record *event);
sm_status sm_jfr_add_sample(sm_jfr_samples *samples, const sm_jfr_record *event, int64_t value,
                            sm_error *err);
void sm_jfr_exclude(sm_jfr_samples *samples, sm_jfr_role role, int64_t value, const char *reason);
/* Takes the events of `type` at the head of `records` that differ from an added one only in time.
 * Most samples do, and need no decoding. */
void sm_jfr_take_repeats(sm_jfr_samples *samples, const sm_jfr_type *type, sm_jfr_cursor *records);

/* Adds the events that still wait. It must come before the chunk is left. */
sm_status sm_jfr_flush_samples(sm_jfr_samples *samples, sm_error *err);
void sm_jfr_add_lost_samples(sm_jfr_samples *samples, const sm_jfr_record *event);
void sm_jfr_samples_free(sm_jfr_samples *samples);

#endif
