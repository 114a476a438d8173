/* Coverage: what each input could have seen, and what it measured when.
 *
 * Finding nothing means something only within that. So a rule passes, and a report says that
 * nothing stands out, only for what some input could have shown. */
#ifndef SM_MODEL_INPUTS_COVERAGE_H
#define SM_MODEL_INPUTS_COVERAGE_H

#include "base/memory.h"
#include "base/times.h"

/* What an input would show if it had happened, whether or not it did. An input has the sights
 * of the metrics that it defines, and of its GC events. A reader adds others with sm_sink_sees. */
typedef enum sm_sight {
    SM_SEES_CPU = 1 << 0,             /* which code uses the processor */
    SM_SEES_WAITING_THREADS = 1 << 1, /* where threads are while they do not run */
    SM_SEES_CONTENTION = 1 << 2,      /* waits for locks */
    SM_SEES_DEADLOCKS = 1 << 3,
    SM_SEES_IO = 1 << 4,
    SM_SEES_ALLOCATION = 1 << 5,   /* which code allocates */
    SM_SEES_LIVE_OBJECTS = 1 << 6, /* which objects survive */
    SM_SEES_PAUSES = 1 << 7,
    SM_SEES_EXCEPTIONS = 1 << 8
} sm_sight;

/* What one source measured of one metric, on one clock. The sink keeps these. */
typedef struct sm_measurement {
    uint32_t source;
    uint32_t clock; /* SM_NONE if the source has none */
    uint32_t metric;
    /* Its samples are thread dumps, so it says nothing of the time between them. */
    bool is_snapshots;
    /* Set only where samples are kept, as they are whenever there is more than one file: */
    sm_range range; /* of its samples, on its clock */
    int64_t samples;
    /* Set by sm_profile_seal, to what the metric was in that file alone: */
    uint64_t shape; /* a hash of its weight by leaf frame, which conversions keep */
    int64_t period, shortest_period, dropped, unsampled, skewed;
    bool lacks_events, lacks_nanos;
    bool is_left_out; /* none of it counts: it repeats another, or its JVM was not chosen */
} sm_measurement;

typedef SM_ARRAY(sm_measurement) sm_measurements;

/* A stretch of a recording, as the files that we write name what they were made from. */
typedef struct sm_origin_mark {
    uint64_t recording; /* see sm_recording_id */
    sm_range range;     /* on the recording's clock; all of time if it has none */
    bool is_filtered;   /* only some of its samples of that stretch were written */
} sm_origin_mark;

typedef SM_ARRAY(sm_origin_mark) sm_origin_marks;

struct sm_profile;

/* The sm_sight flags that a metric of that name gives. */
unsigned sm_sight_of_metric(const char *name);

/* The sm_sight flags of all inputs that count. With `only_whole`, of those with no damage. */
unsigned sm_profile_sights(const struct sm_profile *profile, bool only_whole);

/* Tells what a source recorded on a clock, which may be SM_NONE, from all other recordings: by its
 * JVM, or else by its content. */
uint64_t sm_recording_id(const struct sm_profile *profile, uint32_t source, uint32_t clock_id);

/* What an output of the metrics that are `wanted` is made from, sorted. The caller releases it. */
sm_origin_marks sm_origin_marks_of(const struct sm_profile *profile, const bool *wanted,
                                   bool is_filtered);

#endif
