/* Puts a recording's samples, lock waits and spans into the model. */
#ifndef SM_READERS_HPL_V2_EVENTS_H
#define SM_READERS_HPL_V2_EVENTS_H

#include "model/sink.h"
#include "readers/hpl/v2/dictionary.h"

typedef enum sm_hpl_event {
    SM_HPL_CPU,
    SM_HPL_WALL,
    SM_HPL_ALLOC,
    SM_HPL_LIVE,
    SM_HPL_LOCK,
    SM_HPL_EVENT_COUNT
} sm_hpl_event;

/* A sample's record, in the model's ids. */
typedef struct sm_hpl_sample {
    int64_t time, value;
    uint32_t stack;
    sm_label_set labels;
    sm_hpl_state state;
    uint32_t holder; /* of a lock: a thread, or 0 */
    int64_t wait_number;
    int64_t duration; /* of a wait whose value stands for several; else 0 */
} sm_hpl_sample;

typedef SM_ARRAY(sm_hpl_sample) sm_hpl_samples;

/* Set it up with sm_hpl_events_init. */
typedef struct sm_hpl_events {
    sm_sink *out;
    sm_hpl_dictionary dictionary;
    int64_t interval; /* as recorded, or SM_UNKNOWN */
    int64_t time_us;  /* the previous time, from which the next counts */
    sm_range times;   /* in nanoseconds: those at which the recording is known to have run */
    int64_t cpu_samples, cpu_dropped;
    struct sm_hpl_metric {
        uint32_t id; /* SM_NONE until it is needed */
        int64_t period;
    } metrics[SM_HPL_EVENT_COUNT];
    uint32_t states[SM_HPL_STATE_COUNT]; /* string ids, made when they are needed */
    bool misses_waits;                   /* the log says that it lacks some */
    SM_ARRAY(sm_span_label) span_labels;

    /* Only the end of the recording tells which of these count. */
    sm_hpl_samples live, next_live;
    sm_hpl_samples open_waits; /* one that has ended has the number 0 */
    sm_map open_wait_at;       /* by number */
    size_t closed_waits;
} sm_hpl_events;

void sm_hpl_events_init(sm_hpl_events *events, sm_sink *out);
void sm_hpl_events_free(sm_hpl_events *events);

/* Makes the metrics that a list such as "cpu,alloc" names, so that they are there with no sample.
 */
void sm_hpl_announce_events(sm_hpl_events *events, sm_bytes list);

/* Takes a time field, and gives nanoseconds since 1970. */
int64_t sm_hpl_take_time(sm_hpl_events *events, sm_hpl_fields *fields);

/* These take in the record of their name. One with a fault adds nothing. */
sm_status sm_hpl_add_sample(sm_hpl_events *events, sm_hpl_record_tag tag, sm_hpl_fields *fields,
                            sm_error *err);
void sm_hpl_add_live_set(sm_hpl_events *events);
void sm_hpl_add_span(sm_hpl_events *events, sm_hpl_fields *fields);
void sm_hpl_add_dropped(sm_hpl_events *events, sm_hpl_fields *fields, sm_position where);

/* Adds the last live set, the waits that never ended, and the deadlocks among those. */
sm_status sm_hpl_events_finish(sm_hpl_events *events, sm_error *err);

#endif
