/* A baseline: the earlier runs that the inputs are compared with, and how their weights compare. */
#ifndef SM_ANALYSIS_COMPARE_BASELINE_H
#define SM_ANALYSIS_COMPARE_BASELINE_H

#include "model/view/view.h"

/* --compare */
typedef enum sm_basis {
    SM_BASIS_USUAL, /* shares where people read them, and measured weights in data files */
    SM_BASIS_SHARE,
    SM_BASIS_ABSOLUTE,
    SM_BASIS_PER_SECOND
} sm_basis;

typedef struct sm_baseline {
    const sm_profile *profile; /* borrowed; NULL without --baseline */
    sm_basis basis;
} sm_baseline;

/* The baseline's metric that measures what `metric` of the inputs does, or SM_NONE. */
uint32_t sm_baseline_metric(const sm_profile *baseline, const sm_metric *metric);

/* One side of a comparison. A run is an INPUT or a --baseline that has weight of the metric, or
 * one of the runs that a report was made from. */
typedef struct sm_side {
    const sm_metric *metric;
    int64_t total;    /* of all its runs, after filters */
    int64_t nanos;    /* the time that `total` stands for, or SM_UNKNOWN */
    int64_t duration; /* the runs' lengths added up, in nanoseconds, or SM_UNKNOWN */
    size_t runs;
    double scale; /* a weight times this is the figure that is compared */
} sm_side;

/* A figure is a percentage for shares, and otherwise in the unit of `unit`. */
typedef struct sm_scale {
    sm_basis basis; /* never SM_BASIS_USUAL */
    sm_side before, after;
    sm_metric unit; /* the inputs' metric, or time where the sides' samples are not alike */
} sm_scale;

/* Fails if the sides lack what the basis needs, such as their duration. */
sm_status sm_scale_of(sm_scale *scale, const sm_view *before, const sm_view *after, sm_basis basis,
                      sm_error *err);

/* The figure of a run's `total`, where that run stands by itself. */
double sm_run_figure(const sm_profile *profile, const sm_side *side, sm_basis basis, uint32_t run,
                     int64_t total);

/* "share", "absolute" or "per-second", as typed after --compare. */
const char *sm_basis_name(sm_basis basis);
/* What is compared: "shares of each side's total", "absolute weights, per run". */
const char *sm_scale_words(const sm_scale *scale);
/* A figure: "12.3%", "1,204 samples", "3.10 MiB/s". */
sm_short sm_scale_format(const sm_scale *scale, double figure);
/* A difference of figures, with its sign: "+6.02 points", "-120 samples". */
sm_short sm_scale_format_change(const sm_scale *scale, double change);
/* After over before: "2.00×", or "new" or "removed". */
sm_short sm_format_ratio(double before, double after);

static inline double sm_side_figure(const sm_side *side, int64_t weight)
{
    return (double)weight * side->scale;
}

/* A weight of the baseline times this is on the scale of the inputs' weights. */
static inline double sm_scale_factor(const sm_scale *scale)
{
    return scale->after.scale != 0 ? scale->before.scale / scale->after.scale : 1;
}

#endif
