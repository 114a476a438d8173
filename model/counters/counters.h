/* Counters: named numbers that an input gives once or over time.
 *
 * A reader opens a series and adds its points:
 *
 *     const sm_counter_type load = {SM_BYTES("cpu-load"), "percent", SM_COUNTER_GAUGE};
 *     SM_TRY(sm_series_open(sink, load, 0, &series, err));
 *     SM_TRY(sm_series_add(sink, series, time, sm_decimal_of(12.5, 2), err));
 *
 * sm_profile_finish then applies --from and --to, works out the figures, and offers each additive
 * counter as a metric. */
#ifndef SM_MODEL_COUNTERS_COUNTERS_H
#define SM_MODEL_COUNTERS_COUNTERS_H

#include "base/error.h"
#include "base/map.h"
#include "model/time/sample_log.h"
#include "model/units.h"

typedef enum sm_counter_kind {
    SM_COUNTER_GAUGE,      /* a level */
    SM_COUNTER_CUMULATIVE, /* an amount since some start */
    SM_COUNTER_DELTA       /* an amount since the point before */
} sm_counter_kind;

typedef struct sm_counter_type {
    sm_bytes name;
    /* Any text. These are shown as sizes, times and shares: "bytes", "KiB", "nanoseconds",
     * "microseconds", "milliseconds", "seconds", "percent". A plain number is a "count". */
    const char *unit;
    sm_counter_kind kind;
} sm_counter_type;

/* Starts the name of a counter's metric, if another metric has the plain one. */
#define SM_COUNTER_PREFIX "counter:"

enum { SM_COUNTER_DECIMALS_MAX = 9 };

/* `digits` over 10 to the `decimals`. */
typedef struct sm_decimal {
    int64_t digits;
    int decimals;
} sm_decimal;

#define SM_MISSING ((sm_decimal){SM_UNKNOWN, 0})

/* What a cumulative reading is to its neighbours. */
typedef enum sm_point_role {
    SM_POINT_STEP, /* the rise since the reading before counts */
    SM_POINT_BASE, /* a new start: the rise up to it does not count */
    SM_POINT_ASIDE /* shown, but never differenced */
} sm_point_role;

/* Values count in the counter's `decimals`. */
typedef struct sm_point {
    int64_t time;   /* on the series' clock, or SM_UNKNOWN */
    int64_t value;  /* as printed; SM_UNKNOWN if missing */
    int64_t amount; /* what it adds to the total; SM_UNKNOWN if nothing, as for every gauge */
    uint32_t line;  /* for warnings; 0 if unknown */
    uint32_t role;  /* an sm_point_role */
} sm_point;

/* One counter's points in one run, for the whole process or for one thread or processor. */
typedef struct sm_series {
    uint32_t counter;
    uint32_t source;
    uint32_t clock;  /* SM_NONE if it has no times */
    uint32_t thread; /* of sm_labels; 0 for the whole, which every run has once finished */
    int64_t
        jvm_start; /* see sm_series_resume; SM_UNKNOWN for a series that no other file continues */
    /* A reader may set these five. */
    bool is_logged; /* a thread's deltas, whose points may be many, and wait in the counters' log */
    bool counts_from_zero; /* the first cumulative reading is a rise too, as a lone one always is */
    int64_t start;         /* when counting began, on its clock, or SM_UNKNOWN */
    int64_t elapsed;       /* nanoseconds counted, if no times tell; else SM_UNKNOWN */
    uint32_t stopwatch;    /* the series whose total is those nanoseconds, or SM_NONE */
    SM_ARRAY(sm_point) points; /* once finished: in order of time, and within --from and --to */
    uint32_t log_id; /* of its values in the counters' log; SM_NONE if it has none there */
    /* What was left out of its amounts, because the source `repeats` holds that time too. */
    int64_t repeated;
    uint32_t repeats;
    /* If only its rows show that: how many of the first, and the greatest value in that source. */
    size_t repeated_rows;
    int64_t repeated_peak;
} sm_series;

/* Of the whole process. They count in the counter's `decimals`; SM_UNKNOWN or NaN if unknown. */
typedef struct sm_counter_figures {
    int64_t points, missing;
    int64_t first, last;
    int64_t total; /* unknown for a gauge */
    /* Of a gauge's values, or of another counter's amounts. A gauge's peak is `max`. */
    int64_t min, p50, p90, p99, max;
    double mean;
    double rate; /* per second */
} sm_counter_figures;

/* The texts last as long as the profile. */
typedef struct sm_counter {
    const char *name;
    const char *unit;
    const char *key; /* what users see and type: the name, with more where names clash */
    sm_counter_kind kind;
    int decimals;
    int64_t largest; /* the greatest absolute value */
    sm_ids series;
    /* Set by sm_counters_finish: */
    uint32_t metric; /* SM_NONE unless it has a total */
    sm_counter_figures figures;
} sm_counter;

/* Empty when zeroed. */
typedef struct sm_counters {
    SM_ARRAY(sm_counter) list; /* in the order they came */
    SM_ARRAY(sm_series) series;
    uint64_t point_count;
    /* The amounts of threads over time, until the profile is finished. See thread_values.c. */
    sm_sample_log log;
    uint64_t logged;
    uint32_t log_ids;
    sm_map ids, runs, series_of_runs;
} sm_counters;

struct sm_profile;
struct sm_sink;

/* A new series on the sink's present clock. `thread` is 0 for the whole process. */
sm_status sm_series_open(struct sm_sink *sink, sm_counter_type type, uint32_t thread,
                         uint32_t *series, sm_error *err);
/* The whole-process series that this function opened for the JVM with that start, or else a new
 * one. Other files continue it too, unless the start is SM_UNKNOWN. */
sm_status sm_series_resume(struct sm_sink *sink, sm_counter_type type, int64_t jvm_start,
                           uint32_t *series, sm_error *err);
/* `time` is on the series' clock, or SM_UNKNOWN. `value` may be SM_MISSING. */
sm_status sm_series_add(struct sm_sink *sink, uint32_t series, int64_t time, sm_decimal value,
                        sm_error *err);
/* The same with a line and a role, which `point` gives besides the time. */
sm_status sm_series_add_point(struct sm_sink *sink, uint32_t series, sm_point point,
                              sm_decimal value, sm_error *err);
/* `value` rounded to `decimals` places; SM_MISSING if it is not finite or does not fit. */
sm_decimal sm_decimal_of(double value, int decimals);

/* Moves the points of `series`, which is another profile's, to one like it on the sink's clock. */
sm_status sm_series_take_over(struct sm_sink *sink, const sm_counter *counter, sm_series *series,
                              uint32_t thread, uint32_t *id, sm_error *err);

/* Moves the log of another profile, whose series' `log_id` must then count on from `to`'s own. */
sm_status sm_counters_take_over_log(sm_counters *to, sm_counters *from, sm_error *err);
/* Makes points of the log's values, once the clocks are tied. */
sm_status sm_counters_empty_log(struct sm_profile *profile, sm_error *err);

void sm_counters_free(sm_counters *counters);

/* The counter with this key, or NULL. */
const sm_counter *sm_counter_named(const sm_counters *counters, const char *key);
/* A gauge's peak or another counter's total, in its `decimals`; SM_UNKNOWN if it has none. */
int64_t sm_counter_headline(const sm_counter *counter);
/* A value in the counter's unit; NaN for SM_UNKNOWN. */
double sm_counter_real(const sm_counter *counter, int64_t value);
const char *sm_counter_kind_name(sm_counter_kind kind);

/* What to draw for point `at`, in the counter's unit: a gauge's level, or another counter's
 * amount per second since the point before. NaN where there is none. */
double sm_series_level(const sm_counters *counters, const sm_series *series, size_t at);

#endif
