/* The events that have stacks: CPU and wall samples, allocations and waits for locks. */
#ifndef SM_READERS_JFR_SAMPLES_H
#define SM_READERS_JFR_SAMPLES_H

#include "model/sink.h"
#include "readers/jfr/symbols.h"

/* How the events of one type are counted. */
typedef struct sm_jfr_stream {
    const char *name; /* of its metric; NULL if the type is not counted */
    const char *unit;
    uint32_t metric;  /* SM_NONE until its first event in the chunk */
    int64_t recorded; /* the sampling period that the file gives, or SM_UNKNOWN */
    int64_t period;   /* that, or --interval */
    uint32_t state;   /* of events that name none */
    sm_jfr_field class_field;
    const sm_jfr_type *classes;
} sm_jfr_stream;

typedef struct sm_jfr_samples {
    sm_sink *out;
    sm_jfr_symbols symbols;
    /* The recorder's settings, which hold from chunk to chunk. */
    int64_t periods[SM_JFR_ROLE_COUNT]; /* 0 if not told */
    const char *event;                  /* what async-profiler sampled; NULL if not told */
    int64_t missing_stacks;             /* events whose stack is in no chunk so far */
    /* Of the chunk at hand: */
    sm_jfr_stream streams[SM_JFR_ROLE_COUNT];
    bool has_default_state; /* then an execution sample in any other state is a wall sample */
    sm_map class_labels;    /* by a class's name */
    struct sm_jfr_known_labels *known_labels;
    SM_ARRAY(struct sm_jfr_tally) tallies; /* of events that wait to be added */
    sm_index tally_index;
    struct sm_jfr_repeat *repeats;
    sm_ids repeat_places; /* those in use */
} sm_jfr_samples;

void sm_jfr_read_setting(sm_jfr_samples *samples, const sm_jfr_record *setting);
/* Chooses what to count, given which roles the chunk has events of, and its settings. */
void sm_jfr_choose_streams(sm_jfr_samples *samples, const bool *has_events);
/* For an event whose stream has a name; `fields` are those that it was decoded from. */
sm_status sm_jfr_add_sample(sm_jfr_samples *samples, const sm_jfr_record *event,
                            sm_jfr_cursor fields, sm_error *err);
/* Takes the events of `type` at the head of `records` that differ from an added one only in time.
 * Most samples do, and need no decoding. */
void sm_jfr_take_repeats(sm_jfr_samples *samples, const sm_jfr_type *type, sm_jfr_cursor *records);
/* Adds the events that still wait. It must come before the chunk is left. */
sm_status sm_jfr_flush_samples(sm_jfr_samples *samples, sm_error *err);
void sm_jfr_add_lost_samples(sm_jfr_samples *samples, const sm_jfr_record *event);
void sm_jfr_samples_free(sm_jfr_samples *samples);

#endif
