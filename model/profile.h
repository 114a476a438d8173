/* The profile: what the inputs said. Readers fill it through model/sink.h.
 *
 * Each file fills a profile of its own, which is sealed and merged with the others (model/merge.h).
 * The whole is then finished (analysis/finish.h), and from there on only read. */
#ifndef SM_MODEL_PROFILE_H
#define SM_MODEL_PROFILE_H

#include "model/counters/counters.h"
#include "model/findings.h"
#include "model/gc/events.h"
#include "model/incident/incident.h"
#include "model/inputs/jvms.h"
#include "model/inputs/source.h"
#include "model/labels.h"
#include "model/metric.h"
#include "model/results/headlines.h"
#include "model/spans.h"
#include "model/stalls.h"
#include "model/time/buckets.h"
#include "model/time/sample_log.h"

/* How the inputs are to be read. */
typedef struct sm_profile_options {
    sm_time_options time;
    int64_t interval;     /* --interval in nanoseconds; 0 if not given */
    size_t bucket_budget; /* 0 if no time buckets are wanted */
    /* For comparing: each INPUT is a run, whose weights are kept apart from the other runs', and
     * from whose own first event a duration in --from or --to counts. */
    bool keeps_runs;
    bool splits_runs; /* only the former: the weights are kept apart, on one timeline */
    bool is_baseline; /* it may have been cut to the window already, and have no times left */
    bool finds_stalls;
    bool marks_idle;
    int64_t stall_after;  /* --stall-after in nanoseconds; 0 if not given */
    sm_texts spans;       /* --span: the names of those within which samples are kept */
    sm_texts jvms;        /* --jvm: the process ids or main classes of those that are kept */
    bool orders_samples;  /* an output writes them one by one, in the order of time */
    bool keeps_sensitive; /* --sensitive: peers, file names, messages and custom events' fields */
    const char *only_metric; /* if no output shows another, so readers may skip those; or NULL */
    bool keeps_spans;
    bool lists_counters; /* an output shows each value of each thread */
    bool keeps_samples;  /* in the sample log; sm_profile_new sets it if other options need it */
} sm_profile_options;

/* All samples with one stack, label set and metric. */
typedef struct sm_weight {
    uint32_t stack;
    uint32_t labels;
    uint32_t metric;
    int64_t value;
    int64_t events; /* meaningless if the metric `lacks_events` */
    int64_t nanos;  /* the time that samples stand for; meaningless if it `lacks_nanos` */
    uint32_t run;   /* the INPUT that it is from, if the profile `keeps_runs`; else 0 */
    bool is_idle;   /* its threads had nothing to do; set only if the profile `marks_idle` */
} sm_weight;

typedef struct sm_profile {
    sm_profile_options options; /* its arrays are borrowed */
    sm_stacks stacks;
    sm_labels labels;
    SM_ARRAY(sm_metric) metrics;
    SM_ARRAY(sm_weight) weights;
    SM_ARRAY(sm_source) sources;
    SM_ARRAY(sm_clock) clocks;
    SM_ARRAY(sm_timeline) timelines;
    sm_jvms jvms;
    sm_measurements measurements;
    sm_sample_log samples; /* adds up to `weights`, if the profile `keeps_samples` */
    sm_cells cells;
    sm_spans spans;
    sm_counters counters;
    sm_stalls stalls;
    sm_gc gc;
    sm_incident incident;
    sm_headlines reported;    /* from the summary.json of reports among the inputs */
    bool reports_lack_pauses; /* one of those was made from a GC log that hides its pauses */
    sm_findings findings;     /* that readers made; see analysis/findings/table.h for all */
    sm_arena arena;           /* for texts that last as long as the profile */

    sm_map measurement_ids;
    sm_index weight_index;
} sm_profile;

sm_profile *sm_profile_new(const sm_profile_options *options);
void sm_profile_free(sm_profile *profile);

/* The metric with this name and unit, made if it is new. Both are copied. */
uint32_t sm_profile_metric(sm_profile *profile, const char *name, const char *unit);
/* Adds to a weight, and gives its index in `*index` unless that is NULL. What `*index` holds
 * before is tried first. `events` and `nanos` may be SM_UNKNOWN. An empty stack becomes [unknown].
 * False if a total would not fit 64 bits. */
bool sm_profile_add(sm_profile *profile, sm_weight weight, uint32_t *index);
/* Makes the metric count at least `decimals` decimal places. False if a total would not fit. */
bool sm_profile_refine_metric(sm_profile *profile, uint32_t metric, int decimals);
/* The runs that have weight of the metric, in order. The caller releases it. */
sm_ids sm_profile_runs(const sm_profile *profile, uint32_t metric);

/* Keeps only the samples that `keeps` accepts, in the sample log and in the weights. Weights that
 * are left with none go, and the others get new indexes. */
sm_status sm_profile_keep_samples(sm_profile *profile,
                                  bool (*keeps)(const sm_logged_sample *sample, void *context),
                                  void *context, sm_error *err);
/* A logged sample's value as its weight counts it. */
int64_t sm_logged_value(const sm_profile *profile, const sm_logged_sample *sample);

/* A span's start on its timeline, once the clocks are tied. `timeline` may be NULL. */
int64_t sm_span_place(const sm_profile *profile, const sm_span *span, uint32_t *timeline);
/* Adds the name of a span's thread. */
void sm_add_span_thread(sm_buffer *out, const sm_profile *profile, const sm_span *span);

/* Whether --from and --to keep an event, once the clocks are tied. One without a time is kept. */
bool sm_profile_keeps(const sm_profile *profile, uint32_t clock, int64_t time);

/* Gives each metric its `key`. Part of sm_profile_finish. */
void sm_profile_name_metrics(sm_profile *profile);
/* The metric that outputs show unless one is named; SM_NONE if the inputs hold no stacks. */
uint32_t sm_profile_default_metric(const sm_profile *profile);
/* The metric that a user names. The error lists those there are. */
sm_status sm_profile_find_metric(const sm_profile *profile, const char *key, uint32_t *metric,
                                 sm_error *err);
/* Every metric's id, the default first and the others in an order that no input order changes.
 * The caller releases it. */
sm_ids sm_profile_ordered_metrics(const sm_profile *profile);
/* Ends a message with the metrics' keys in that order, or with "none". */
void sm_profile_list_metrics(const sm_profile *profile, sm_error *err);

static inline uint32_t sm_profile_metric_id(const sm_profile *profile, const sm_metric *metric)
{
    return (uint32_t)(metric - profile->metrics.items);
}

#endif
