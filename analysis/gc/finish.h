/* The steps from what readers added to a finished GC model. For sm_profile_finish and this folder.
 */
#ifndef SM_ANALYSIS_GC_FINISH_H
#define SM_ANALYSIS_GC_FINISH_H

#include "model/gc/figures.h"
#include "model/profile.h"

/* Puts each life's events together and in order, and tells the life where they are. */
void sm_gc_order_events(sm_gc *gc);
/* Drops the events that two logs, or two recordings, both hold. */
void sm_gc_drop_repeats(sm_profile *profile);
/* Joins the parts of rotated logs into lives, and tells their clocks. Before the clocks are tied.
 */
void sm_gc_join_parts(sm_profile *profile);
/* Takes all the steps below. After the clocks are tied. */
sm_status sm_gc_finish(sm_profile *profile, sm_error *err);

/* Marks, by event, what sm_gc_drop_repeats drops, and sets `repeats` of the parts. */
void sm_gc_find_repeats(sm_profile *profile, bool *is_repeated);
/* Counts so many nanoseconds of a source's pauses as excluded from `gc_pause`. */
void sm_gc_exclude(sm_profile *profile, uint32_t source, int64_t paused, const char *reason);
/* Warns of a log that several JVMs wrote. Needs the events as they were read. */
void sm_gc_warn_of_mixtures(sm_profile *profile);
/* Notes the collections that are missing from each life, and when. Needs the events in order.
 */
void sm_gc_find_holes(sm_profile *profile);
/* A log of safepoints alone, beside its JVM's GC log, adds no life and no elapsed time. */
void sm_gc_pair_safepoint_logs(sm_profile *profile);
/* Drops the events of recordings that a log holds too. */
void sm_gc_drop_duplicates(sm_profile *profile);
/* Notes pauses that never end, logs of which no event was understood, and logs without times. */
void sm_gc_note_losses(sm_profile *profile);
/* Adds the `gc_pause` metric. */
sm_status sm_gc_build_tree(sm_profile *profile, sm_error *err);
/* These read no names, so they can run beside sm_gc_build_tree, which adds some. */
void sm_gc_measure_times(const sm_gc *gc, sm_gc_figures *figures);
void sm_gc_measure_memory(const sm_profile *profile, sm_gc_figures *figures);
void sm_gc_measure_phases(const sm_gc *gc, sm_gc_figures *figures);

void sm_gc_order_groups(const sm_profile *profile, sm_gc_figures *figures);

/* Drops the events that `keeps` refuses. */
void sm_gc_keep_events(sm_profile *profile, bool (*keeps)(const sm_gc_event *, const void *),
                       const void *context);

/* The first event of a life. */
static inline sm_gc_event *sm_gc_events_of(const sm_gc *gc, const sm_gc_life *life)
{
    return gc->events.items + life->first_event;
}

#endif
