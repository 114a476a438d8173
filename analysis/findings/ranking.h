/* Rankings: which methods, classes or threads hold most of some weight. */
#ifndef SM_ANALYSIS_FINDINGS_RANKING_H
#define SM_ANALYSIS_FINDINGS_RANKING_H

#include "analysis/findings/survey.h"

/* What the filters keep of a metric, which may be NULL; all of it for a test of the whole run. */
sm_portions sm_portions_of(const sm_survey *survey, const sm_metric *metric);
void sm_portions_add(sm_portions *portions, sm_portion portion);
/* None yet, in the same unit. */
static inline sm_portions sm_portions_like(const sm_portions *other)
{
    return (sm_portions){.metric = other->metric, .nanos_each = other->nanos_each};
}

/* The time that a value stands for; 0 if unknown. */
int64_t sm_portions_nanos(const sm_portions *portions, int64_t value);
/* A value for people: as time if that is known, and else in the metric's unit. */
sm_short sm_portions_format(const sm_portions *portions, int64_t value);

typedef enum sm_facet {
    SM_BY_METHOD,  /* the culprit; see sm_culprit */
    SM_BY_LINE,    /* its line, as "Cart.java:12" */
    SM_BY_CALLER,  /* the next culprit above it that is another method, and not the JDK's */
    SM_BY_CALLEE,  /* the frame that it called */
    SM_BY_PACKAGE, /* the first parts of its package, which tell whose it is */
    SM_BY_CLASS,
    SM_BY_THREAD
} sm_facet;

enum { SM_RANKED = 3 };

typedef struct sm_ranked {
    const char *name; /* of the survey's; NULL in a row past the last */
    int64_t value;
    double share; /* of `total`, from 0 to 1 */
} sm_ranked;

typedef struct sm_ranking {
    sm_ranked rows[SM_RANKED]; /* the heaviest first */
    int64_t total;             /* with the portions that have no such name */
    size_t count;              /* of different names */
} sm_ranking;

/* If `method` is not NULL, only the portions whose culprit has that name count. */
sm_ranking sm_rank(sm_survey *survey, const sm_portions *portions, sm_facet facet,
                   const char *method);
/* "a.B.m (61.0%), a.C.n (20.3%)": the first row, and the others that hold 5% or more. */
const char *sm_ranking_text(sm_survey *survey, const sm_ranking *ranking);
/* "a.B.m (B.java:12, called from a.C.n)", with the line and the caller that hold most of the
 * method's weight, if any do. */
const char *sm_method_and_line(sm_survey *survey, const sm_portions *portions, const char *method);
/* The same with such a callee: "a.B.m (B.java:12, calling c.D.n)". */
const char *sm_method_and_callee(sm_survey *survey, const sm_portions *portions,
                                 const char *method);

#endif
