/* The tests behind the findings, which table.c lists. docs/findings.md states each threshold. */
#ifndef SM_ANALYSIS_FINDINGS_RULES_H
#define SM_ANALYSIS_FINDINGS_RULES_H

#include "analysis/findings/cost.h"

/* threads/ */
void sm_find_deadlocks(sm_survey *survey);
void sm_find_lock_queues(sm_survey *survey);
void sm_find_stalls(sm_survey *survey);
void sm_find_contention(sm_survey *survey);
void sm_find_slow_io(sm_survey *survey);
void sm_find_slow_spans(sm_survey *survey);

/* gc/ */
void sm_find_growth(sm_survey *survey);
void sm_find_survivors(sm_survey *survey);
void sm_find_gc_overhead(sm_survey *survey);
void sm_find_long_pauses(sm_survey *survey);
void sm_find_waiting_collector(sm_survey *survey);
void sm_find_heavy_allocation(sm_survey *survey);
void sm_find_gc_sign(sm_survey *survey); /* the one with the running test's id */
void sm_find_allocation_stalls(sm_survey *survey);

/* code/ */
void sm_find_lagging_ticks(sm_survey *survey);
void sm_find_exceptions(sm_survey *survey);
void sm_find_waste(sm_survey *survey); /* with the ids of sm_wastes */
void sm_find_hot_method(sm_survey *survey);

/* safepoints.c */
void sm_find_slow_safepoints(sm_survey *survey);
void sm_find_vm_operations(sm_survey *survey);

/* jvm.c */
void sm_find_throttling(sm_survey *survey);
void sm_find_busy_machine(sm_survey *survey);
void sm_find_oversized_heap(sm_survey *survey);
void sm_find_full_code_cache(sm_survey *survey);
void sm_find_deoptimizations(sm_survey *survey);
void sm_find_pinning(sm_survey *survey);

/* deaths.c */
void sm_find_deaths(sm_survey *survey); /* "out-of-memory" and "crash" */

/* snapshots.c */
void sm_find_class_growth(sm_survey *survey);
void sm_find_native_memory(sm_survey *survey);
void sm_find_busy_thread(sm_survey *survey);

/* recording.c */
void sm_find_failed_walks(sm_survey *survey);
void sm_find_cut_stacks(sm_survey *survey);
void sm_find_dropped_samples(sm_survey *survey);

/* sampling.c */
void sm_find_unsampled_cpu(sm_survey *survey);
void sm_find_skewed_cpu(sm_survey *survey);
void sm_find_missing_virtual_threads(sm_survey *survey);

#endif
