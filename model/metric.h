/* Metrics: what a weight measures. */
#ifndef SM_MODEL_METRIC_H
#define SM_MODEL_METRIC_H

#include "model/units.h"

/* How many metrics one input may define, and how long a name or unit of its own may be. */
enum { SM_METRICS_MAX = 1000, SM_METRIC_NAME_MAX = 256 };

/* How a metric stood in another producer's pprof file, so that it can be written the same. */
typedef struct sm_sample_type {
    int place; /* among the file's sample types, from 1; 0 if no such file has the metric */
    const char *period_type, *period_unit;
    int64_t period; /* 0 unless all such files agree */
} sm_sample_type;

/* The texts last as long as the profile. */
typedef struct sm_metric {
    const char *name;
    const char *unit;
    /* What users see and type: the name, or `name_unit` where units differ under one name. */
    const char *key;
    int decimals; /* values count tenths, hundredths and so on of the unit */
    /* In nanoseconds for samples, else in the metric's unit. SM_UNKNOWN unless all inputs agree. */
    int64_t period;
    bool has_period_said; /* some input gave a period or had none, so `period` is settled */
    bool lacks_events;    /* some input does not say how many events its values stand for */
    bool lacks_nanos;     /* some input does not say how much time its samples stand for */
    bool is_default;      /* an input names it as its default */
    bool is_derived;      /* a tree made from GC events or counters, not from sampled stacks */
    bool is_counter;      /* derived, and its stacks are thread;counter */
    bool was_derived;     /* a derived tree, read back from a pprof file */
    int64_t dropped;      /* events that the recorder says it lost */
    int64_t outside;      /* weight left out by --from and --to */
    sm_sample_type original;
    /* Sums of absolute values. They are checked, so no sum of weights can overflow. */
    int64_t value_bound, events_bound, nanos_bound;
} sm_metric;

/* Whether its frames are methods. */
static inline bool sm_metric_is_sampled(const sm_metric *metric)
{
    return !metric->is_derived && !metric->was_derived;
}

/* Whether it is known how much time all of its samples stand for. */
static inline bool sm_metric_has_nanos(const sm_metric *metric)
{
    return !metric->lacks_nanos && (metric->nanos_bound > 0 || metric->period != SM_UNKNOWN);
}

/* Notes one input's sampling period, or SM_UNKNOWN if it has none. */
void sm_metric_note_period(sm_metric *metric, int64_t period);
/* The result does not depend on the order of the calls. */
void sm_metric_note_sample_type(sm_metric *metric, sm_sample_type type);

/* A weight for people, with its unit: "16,735 samples", "31.0 MiB", "6.47 s". */
sm_short sm_metric_format(const sm_metric *metric, int64_t value);
/* The same for a column that names the unit: "16,735", "31.0 MiB", "6.47 s". */
sm_short sm_metric_format_cell(const sm_metric *metric, int64_t value);
/* A weight in the metric's unit. */
double sm_metric_real(const sm_metric *metric, int64_t value);

#endif
