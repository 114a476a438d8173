/* Instructions per cycle and miss rates, wherever both of their counters have values. */
#ifndef SM_ANALYSIS_COUNTERS_RATIOS_H
#define SM_ANALYSIS_COUNTERS_RATIOS_H

#include "model/counters/counters.h"

typedef struct sm_ratio {
    const char *name;  /* such as "instructions_per_cycle": scripts depend on it */
    const char *title; /* for people */
    bool is_share;     /* at most 1, and shown as a percentage */
    const sm_counter *numerator, *denominator;
    double value;
} sm_ratio;

typedef SM_ARRAY(sm_ratio) sm_ratios;

/* The caller releases it. */
sm_ratios sm_counter_ratios(const sm_counters *counters);

#endif
