/* The mean and the spread of a figure, over runs or over a history. */
#ifndef SM_ANALYSIS_RUNS_LEVELS_H
#define SM_ANALYSIS_RUNS_LEVELS_H

#include <stddef.h>

/* What one side of a comparison tells of a figure. */
typedef struct sm_level {
    double mean;
    double count;   /* of the values behind it; less than 1 for one that is noisier than the rest */
    double squares; /* of the deviations */
    size_t freedom;
} sm_level;

/* The builds whose mean a history's level is, by index. */
typedef struct sm_level_builds {
    size_t first, last;
} sm_level_builds;

/* Adds a value to a level that was zeroed at first. */
void sm_level_add(sm_level *level, double value);
/* A history's level since its last step, and its noise apart from steps and drifts. Higher values
 * are worse. Sets `builds`, unless that is NULL. */
sm_level sm_latest_level(const double *values, size_t count, double least, double usual,
                         sm_level_builds *builds);
/* The variance of the difference of two levels; 0 if they have no degree of freedom. */
double sm_levels_variance(sm_level before, sm_level after);

#endif
