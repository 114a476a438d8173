/* A history: builds, oldest first, each reduced to a few numbers for each of its runs.
 *
 * This is what a trend and a gate need of a build, and what a report keeps of its own runs and of
 * earlier builds. analysis/runs/measure.h makes a build of a profile. */
#ifndef SM_MODEL_RESULTS_HISTORY_H
#define SM_MODEL_RESULTS_HISTORY_H

#include "base/intern.h"
#include "base/map.h"

/* In the order in which their changes are shown. */
typedef enum sm_subject_kind {
    SM_SUBJECT_METHOD,    /* its share, callees included, of the metric that `of` names */
    SM_SUBJECT_METRIC,    /* its total */
    SM_SUBJECT_BENCHMARK, /* `of` is its mode or "alloc", then its parameters: "avgt, size=10" */
    SM_SUBJECT_SPAN,      /* `of` is "total" or "p50" */
    SM_SUBJECT_GC,        /* named as in the summary's JSON */
    SM_SUBJECT_COUNTER,   /* `of` is "total" or "peak" */
    SM_SUBJECT_KIND_COUNT
} sm_subject_kind;

/* Something that is followed from build to build. `of` may be empty. */
typedef struct sm_subject {
    sm_subject_kind kind;
    const char *name, *of, *unit;
} sm_subject;

/* One subject in one build. A method has a value for each run of its metric. */
typedef struct sm_reading {
    uint32_t subject;
    uint32_t first, runs; /* its values, among the build's */
    float events;         /* the samples behind a run's value, on average; 0 if unknown */
    /* A method's share without callees. For a metric, the share that no unlisted method exceeds. */
    float self;
} sm_reading;

/* A box of a flame graph. Boxes are in preorder, and a root has depth 0. */
typedef struct sm_box {
    uint32_t method, depth;
    float self; /* in percent, with the boxes that were too narrow to keep */
} sm_box;

/* What the runs ran on. */
typedef enum sm_setting {
    SM_SETTING_JDK,
    SM_SETTING_COLLECTOR,
    SM_SETTING_FLAGS,
    SM_SETTING_PROCESSORS,
    SM_SETTING_CPU_QUOTA,
    SM_SETTING_COUNT
} sm_setting;

/* The texts last as long as the history, and are NULL where unknown. */
typedef struct sm_build {
    const char *label;
    bool is_unlabelled; /* its `label` only gives its number, and is not kept */
    int64_t number;     /* its place in a carried history, from 1 */
    const char *settings[SM_SETTING_COUNT];
    const char *filters;           /* a hash of the filters and naming of its stacks, if any */
    SM_ARRAY(sm_reading) readings; /* by subject, once it is closed */
    SM_ARRAY(double) values;
    SM_ARRAY(sm_box) boxes;
} sm_build;

/* Empty when zeroed. */
typedef struct sm_history {
    SM_ARRAY(sm_subject) subjects;
    SM_ARRAY(sm_build) builds;
    bool is_earlier; /* it holds the builds before a report, not the report's own */
    sm_strings keys; /* subject n has the key with id n + 1 */
    sm_strings texts;
} sm_history;

void sm_history_free(sm_history *history);

/* A copy that lasts as long as the history. NULL stays NULL. */
const char *sm_history_text(sm_history *history, const char *text);
/* The subject's id, made if it is new. Benchmarks are one subject whatever their unit of time. */
uint32_t sm_history_subject(sm_history *history, sm_subject subject);
/* SM_NONE if there is none. */
uint32_t sm_history_find(const sm_history *history, sm_subject subject);

static inline sm_subject sm_method_subject(const char *name, const char *metric)
{
    return (sm_subject){SM_SUBJECT_METHOD, name, metric, "percent"};
}

/* `key` is that of one of sm_gc_headlines, "allocated_bytes", or "gc_pause" for the time paused. */
sm_subject sm_subject_of_gc(const char *key);

/* Starts a build. The result lasts until the next one starts. */
sm_build *sm_history_open_build(sm_history *history);
/* Adds `reading.runs` values, and sets `first`. Nothing is added unless all are finite. */
void sm_build_add(sm_build *build, sm_reading reading, const double *values);
/* Sorts the readings. Of two with one subject, the first stays. */
void sm_build_close(sm_build *build);

/* NULL if the build lacks that subject, which may be SM_NONE. */
const sm_reading *sm_build_reading(const sm_build *build, uint32_t subject);
/* The reading of the metric with that name, whatever its unit; or NULL. */
const sm_reading *sm_build_metric(const sm_history *history, const sm_build *build,
                                  const char *name);
/* The same, or NULL if the build does not list the metric's methods. */
const sm_reading *sm_build_stacks(const sm_history *history, const sm_build *build,
                                  const char *name);
/* The mean of its runs; NaN for NULL. */
double sm_reading_mean(const sm_build *build, const sm_reading *reading);

/* As in a report's files: "method", "cpu_quota". */
const char *sm_subject_kind_name(sm_subject_kind kind);
const char *sm_setting_name(sm_setting setting);

#endif
