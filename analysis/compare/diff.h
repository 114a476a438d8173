/* A diff: the stacks of the inputs and of the baseline in one sorted tree.
 *
 * Frames match by normalised name, without lines or folders. Threads match by name, without ids. */
#ifndef SM_ANALYSIS_COMPARE_DIFF_H
#define SM_ANALYSIS_COMPARE_DIFF_H

#include "analysis/compare/baseline.h"

/* Stands for every thread that has only an id. */
#define SM_UNNAMED_THREAD "unnamed thread"

/* The text of a thread's root frame without its id: "[main]" for "[main tid=7]". It is borrowed
 * from `frame` or `scratch`. */
sm_bytes sm_thread_frame_without_id(sm_bytes frame, sm_buffer *scratch);

/* The two views have the same symbols and the same nodes, and differ in their weights, which are
 * as measured. A node with no `before` total is new, and one with no `after` total was removed.
 * No symbol has a `frame`.
 *
 *     sm_side_figure(&diff.scale.before, diff.before.nodes.items[n].total) */
typedef struct sm_diff {
    sm_view after;
    sm_view before;
    sm_scale scale;
    sm_query query;  /* as it was asked for */
    sm_strings glue; /* the frames that were left out; see analysis/compare/glue_frames.h */
} sm_diff;

/* Whether both sides have the metric, which may be SM_NONE. False without a baseline. */
bool sm_can_diff(const sm_profile *profile, const sm_baseline *baseline, uint32_t metric);
/* The baseline's counterpart of `metric`, with an error that lists what it has instead. */
sm_status sm_diff_metric(const sm_profile *profile, const sm_baseline *baseline, uint32_t metric,
                         uint32_t *counterpart, sm_error *err);

/* The diff borrows both profiles. Free it even if this fails. */
sm_status sm_diff_build(sm_diff *diff, const sm_profile *profile, const sm_baseline *baseline,
                        const sm_query *query, sm_error *err);
void sm_diff_free(sm_diff *diff);

#endif
