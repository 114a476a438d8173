/* Streams: how each type of event that has a stack is counted in the chunk at hand. */
#ifndef SM_READERS_JFR_METRICS_STREAMS_H
#define SM_READERS_JFR_METRICS_STREAMS_H

#include "readers/jfr/context.h"
#include "readers/jfr/metrics/sampler.h"

typedef enum sm_jfr_weighing {
    SM_JFR_BY_COUNT,
    SM_JFR_BY_BYTES,
    SM_JFR_BY_DURATION
} sm_jfr_weighing;

typedef struct sm_jfr_stream {
    const char *name; /* of its metric; NULL if the type is not counted */
    const char *unit;
    sm_jfr_weighing weighing;
    unsigned sight;    /* an sm_sight, or 0 */
    const char *state; /* of its threads; NULL if the events tell, or if it is unknown */
    sm_jfr_field class_field;
    /* The sampler visits only some threads in each period, so the samples tell no time. */
    bool is_untimed;
    /* Set for each chunk: */
    uint32_t metric;  /* SM_NONE until its first event */
    int64_t recorded; /* the sampling period that the file gives, or SM_UNKNOWN */
    int64_t period;   /* that, or --interval */
    const sm_jfr_type *classes;
} sm_jfr_stream;

/* Empty when zeroed. */
typedef struct sm_jfr_streams {
    sm_jfr_stream of[SM_JFR_ROLE_COUNT];
    /* The chunk is async-profiler's, whose execution samples in any state but the default one are
     * wall samples. */
    bool has_default_state;
    sm_jfr_sampler sampler;
} sm_jfr_streams;

/* Before a chunk's first pass. */
void sm_jfr_reset_streams(sm_jfr_streams *streams, sm_jfr_context *context);
/* Chooses what to count, after the first pass, and says what the recording could have seen. */
void sm_jfr_choose_streams(sm_jfr_streams *streams, sm_jfr_context *context);
/* False if the outputs show only another metric. */
bool sm_jfr_may_show(const sm_jfr_context *context, const char *metric);
/* Stops counting all but the `only_metric` of the options, and says whether it did. It does so only
 * if the chunk has events of that metric, and they take no time. */
bool sm_jfr_drop_unshown_streams(sm_jfr_streams *streams, const sm_jfr_context *context);
/* Says which metrics lack the events that were too short or too many. */
void sm_jfr_note_thresholds(sm_jfr_context *context);
void sm_jfr_streams_free(sm_jfr_streams *streams);

#endif
