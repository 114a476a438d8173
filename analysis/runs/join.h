/* Copying builds from one history to another, and making one build of the runs of several. */
#ifndef SM_ANALYSIS_RUNS_JOIN_H
#define SM_ANALYSIS_RUNS_JOIN_H

#include "model/results/history.h"

#define SM_KIND_BIT(kind) (1U << (kind))
#define SM_ALL_KINDS (SM_KIND_BIT(SM_SUBJECT_KIND_COUNT) - 1)
#define SM_STACK_KINDS (SM_KIND_BIT(SM_SUBJECT_METHOD) | SM_KIND_BIT(SM_SUBJECT_METRIC))

/* The subjects of some kinds in a build. */
typedef struct sm_build_part {
    const sm_history *history;
    const sm_build *build;
    unsigned kinds;
} sm_build_part;

typedef SM_ARRAY(sm_build_part) sm_build_parts;

/* Adds a build with the runs of all the parts, none of which may be of `history` itself. Each text
 * is that of the first part that has it. */
sm_build *sm_history_join(sm_history *history, const sm_build_part *parts, size_t count);

#endif
