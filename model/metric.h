/* Metrics: what a weight measures. */
#ifndef SM_MODEL_METRIC_H
#define SM_MODEL_METRIC_H

#include "base/memory.h"
#include "model/units.h"

/* How many metrics one input may define, and how long a name or unit of its own may be. */
enum { SM_METRICS_MAX = 1000, SM_METRIC_NAME_MAX = 256 };

/* Where a metric's stacks come from. */
typedef enum sm_metric_origin {
    SM_FROM_SAMPLES,
    SM_FROM_GC,        /* collector;kind;cause;phase, made from the profile's GC events */
    SM_FROM_COUNTER,   /* thread;counter, made from one of its counters */
    SM_FROM_SAVED_TREE /* one of those two, read back without its events or counter */
} sm_metric_origin;

/* The texts last as long as the profile. */
typedef struct sm_metric {
    const char *name;
    const char *unit;
    /* What users see and type: the name, or `name_unit` where units differ under one name. */
    const char *key;
    int decimals; /* values count tenths, hundredths and so on of the unit */
    /* In nanoseconds for samples, else in the metric's unit. SM_UNKNOWN unless all inputs agree. */
    int64_t period;
    int64_t shortest_period; /* of those that inputs gave; 0 if none did */
    bool has_period_said;    /* some input gave a period or had none, so `period` is settled */
    bool lacks_events;       /* some input does not say how many events its values stand for */
    bool lacks_nanos;        /* some input does not say how much time its samples stand for */
    bool is_default;         /* an input names it as its default */
    sm_metric_origin origin;
    bool is_weighed;      /* its inputs' periods differ, and each sample counts for its time */
    int64_t dropped;      /* events that the recorder says it lost */
    int64_t unsampled;    /* events that its timer missed, by the process's clock */
    int64_t skewed;       /* events that it may have given to the wrong stacks */
    int64_t outside;      /* weight left out by --from, --to, --span and --jvm */
    int64_t excluded;     /* weight that was read and does not belong in the total */
    sm_texts notes;       /* from readers to the writer of their format; no two are the same */
    uint32_t measurement; /* the one that its last sample went to */
    /* Sums of absolute values. They are checked, so no sum of weights can overflow. */
    int64_t value_bound, events_bound, nanos_bound;
} sm_metric;

/* Parts, from 0 to 1, of what a metric's samples should have added up to. */
typedef struct sm_timing {
    double unsampled, skewed;
} sm_timing;

sm_timing sm_timing_of(const sm_metric *metric);

/* Whether its frames are methods. */
static inline bool sm_metric_is_sampled(const sm_metric *metric)
{
    return metric->origin == SM_FROM_SAMPLES;
}

/* Whether it only repeats, as a tree, GC events or a counter that the profile holds. */
static inline bool sm_metric_is_derived(const sm_metric *metric)
{
    return metric->origin == SM_FROM_GC || metric->origin == SM_FROM_COUNTER;
}

/* Whether it is known how much time all of its samples stand for. */
static inline bool sm_metric_has_nanos(const sm_metric *metric)
{
    return !metric->lacks_nanos && (metric->nanos_bound > 0 || metric->period != SM_UNKNOWN);
}

/* Notes one input's sampling period, or SM_UNKNOWN if it has none. */
void sm_metric_note_period(sm_metric *metric, int64_t period);
/* `note` must be in the profile's arena. */
void sm_metric_add_note(sm_metric *metric, const char *note);

/* A weight for people, with its unit: "16,735 samples", "31.0 MiB", "6.47 s". */
sm_short sm_metric_format(const sm_metric *metric, int64_t value);
/* The same for a column that names the unit: "16,735", "31.0 MiB", "6.47 s". */
sm_short sm_metric_format_cell(const sm_metric *metric, int64_t value);
/* For a metric that `is_weighed`: the value that stands for so much time. */
int64_t sm_metric_weigh(const sm_metric *metric, int64_t nanos);
/* A weight in the metric's unit. */
double sm_metric_real(const sm_metric *metric, int64_t value);

#endif
