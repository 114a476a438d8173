/* Benchmarks: the scores that JMH measured. */
#ifndef SM_MODEL_RESULTS_BENCHMARKS_H
#define SM_MODEL_RESULTS_BENCHMARKS_H

#include "base/text/buffer.h"
#include "model/results/history.h"

/* The `of` of a benchmark's subject starts with this for its bytes per operation. */
#define SM_BENCHMARK_ALLOC "alloc"

typedef struct sm_parameter {
    const char *name, *value;
} sm_parameter;

typedef struct sm_score {
    double mean; /* NaN if there is none */
    /* Each fork's mean. Iterations in one JVM are not independent, so only forks are runs. */
    const double *forks;
    size_t fork_count;
    double wobble; /* the variance that iterations give a fork's mean, over its square; or 0 */
} sm_score;

/* All that it points to lies in the profile's arena. */
typedef struct sm_benchmark {
    const char *name;
    const char *mode;               /* "thrpt", "avgt", "sample" or "ss" */
    const char *unit;               /* such as "us/op" or "ops/s" */
    const sm_parameter *parameters; /* by name */
    size_t parameter_count;
    int64_t threads; /* SM_UNKNOWN if the input does not say */
    double error;    /* half of JMH's 99.9% interval, or NaN */
    sm_score score;
    sm_score allocation; /* in bytes per operation */
} sm_benchmark;

typedef SM_ARRAY(sm_benchmark) sm_benchmarks;

/* Adds "size=10, kind=list", with the threads if there are several. A comma parts it from what
 * `out` holds already. */
void sm_add_benchmark_parameters(sm_buffer *out, const sm_benchmark *benchmark);
/* Adds them to the history's last build. One that is listed twice has the forks of both. */
void sm_history_add_benchmarks(sm_history *history, const sm_benchmarks *benchmarks);

/* Whether a higher score is better. */
bool sm_is_throughput(const char *unit);
/* What a score is multiplied by to be in another of JMH's units; NaN if it cannot be. */
double sm_score_factor(const char *from, const char *to);

#endif
