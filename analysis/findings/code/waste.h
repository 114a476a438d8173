/* Kinds of work that a program can often do without, known by the methods that it calls. */
#ifndef SM_ANALYSIS_FINDINGS_CODE_WASTE_H
#define SM_ANALYSIS_FINDINGS_CODE_WASTE_H

#include "analysis/findings/ranking.h"

typedef struct sm_waste {
    const char *id;
    const char *work; /* follows "spends its time", as in "compiling regular expressions" */
    const char *next_step;
    double warns_from;          /* a share of the running code */
    const char *const *methods; /* see sm_method_is_listed */
    bool
        is_overhead; /* they call the real work, which starts at the next frame outside java.lang */
} sm_waste;

/* Ended by a row with no id. */
extern const sm_waste sm_wastes[];

/* The portions whose outermost wasteful call below the culprit is of this kind. The caller releases
 * the list. */
sm_portions sm_portions_wasted(sm_survey *survey, const sm_portions *all, const sm_waste *waste);

#endif
