/* Cutting a series of builds where it steps, into stretches that are level or that drift. */
#ifndef SM_ANALYSIS_RUNS_SEGMENTS_H
#define SM_ANALYSIS_RUNS_SEGMENTS_H

#include "base/memory.h"

/* What is known of a series' noise beforehand. The rest is learnt from the series. */
typedef struct sm_series_noise {
    double least;  /* a value's standard deviation is at least this, such as its sampling error */
    double usual;  /* what it usually is; see analysis/runs/spread.h */
    double chance; /* with which a series that never changed may show a change */
} sm_series_noise;

typedef struct sm_segment {
    size_t first, last; /* its first and last values that count */
    size_t count;
    bool steps;  /* from the segment before */
    bool drifts; /* within itself */
    double mean;
    double start, finish; /* the line through it at both ends; the mean unless it drifts */
} sm_segment;

typedef SM_ARRAY(sm_segment) sm_segments;

/* Values that are NaN are missing. A lone value far from both neighbours is an accident, and is
 * passed over too. The caller releases the result, which is empty only if all are missing. */
sm_segments sm_find_segments(const double *values, size_t count, sm_series_noise noise);

#endif
