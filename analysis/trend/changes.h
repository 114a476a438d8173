/* The steps and drifts of a history. */
#ifndef SM_ANALYSIS_TREND_CHANGES_H
#define SM_ANALYSIS_TREND_CHANGES_H

#include "base/error.h"
#include "model/results/history.h"

/* Builds, by their places in the history. */
typedef struct sm_stretch_of_builds {
    size_t first, last;
} sm_stretch_of_builds;

typedef struct sm_trend_change {
    uint32_t subject;
    bool is_drift; /* else it is a step */
    bool is_worse;
    /* A step's last build without it and first with it; a drift's first build and last. */
    size_t from, to;
    double before, after; /* the levels there */
    /* A step's builds at either level; both are a drift's. */
    sm_stretch_of_builds old_level, new_level;
    const char *caller; /* of a method: the one under which most of a rise arose, or NULL */
} sm_trend_change;

typedef struct sm_trend {
    const sm_history *history; /* borrowed */
    const char *metric;        /* whose stacks stand for the builds; NULL if none has any */
    /* What got worse first, then by the kind of subject, then the greatest. */
    SM_ARRAY(sm_trend_change) changes;
    size_t figures, methods; /* how many were followed */
    sm_arena arena;
} sm_trend;

/* Whether two changes are at about the same builds. */
bool sm_changes_coincide(const sm_trend_change *a, const sm_trend_change *b);
/* Whether `method` is a change of a method that accounts for the change of a metric's `total`. */
bool sm_change_explains(const sm_trend *trend, const sm_trend_change *method,
                        const sm_trend_change *total);

#endif
