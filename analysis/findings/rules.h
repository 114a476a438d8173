/* The tests behind the findings, which table.c lists. docs/findings.md states each threshold. */
#ifndef SM_ANALYSIS_FINDINGS_RULES_H
#define SM_ANALYSIS_FINDINGS_RULES_H

#include "analysis/findings/ranking.h"

/* gc.c */
void sm_find_gc_sign(sm_survey *survey); /* the one with the running test's id */
void sm_find_allocation_stalls(sm_survey *survey);
void sm_find_slow_safepoints(sm_survey *survey);
void sm_find_waiting_collector(sm_survey *survey);
void sm_find_growth(sm_survey *survey);

/* stalls.c */
void sm_find_deadlocks(sm_survey *survey);
void sm_find_lock_queues(sm_survey *survey);
void sm_find_stalls(sm_survey *survey);

/* deaths.c */
void sm_find_deaths(sm_survey *survey); /* "out-of-memory" and "crash" */

/* snapshots.c */
void sm_find_class_growth(sm_survey *survey);
void sm_find_native_memory(sm_survey *survey);
void sm_find_busy_thread(sm_survey *survey);

/* recording.c */
void sm_find_failed_walks(sm_survey *survey);
void sm_find_dropped_samples(sm_survey *survey);

/* sampling.c */
void sm_find_unsampled_cpu(sm_survey *survey);
void sm_find_missing_virtual_threads(sm_survey *survey);

#endif
