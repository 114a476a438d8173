#include "analysis/findings/table.h"

#include "analysis/findings/rules.h"

typedef enum scope {
    FILTERED, /* the test counts only the weights and spans that the filters keep */
    WHOLE_RUN /* no filter applies to what it reads, which the finding says if one is set */
} scope;

/* Findings are ordered by severity, then by what their test says is at stake, then as here. */
static const struct row {
    const char *id;
    void (*test)(sm_survey *survey);
    scope scope;
} table[] = {
    {"out-of-memory", sm_find_deaths, WHOLE_RUN},
    {"class-growth", sm_find_class_growth, WHOLE_RUN},
    {"native-memory", sm_find_native_memory, WHOLE_RUN},
    {"busy-thread", sm_find_busy_thread, WHOLE_RUN},

    {"deadlock", sm_find_deadlocks, WHOLE_RUN},
    {"stall", sm_find_stalls, FILTERED},
    {"lock-contention", sm_find_contention, FILTERED},
    {"lock-queue", sm_find_lock_queues, WHOLE_RUN},
    {"slow-io", sm_find_slow_io, FILTERED},
    {"pinned-threads", sm_find_pinning, FILTERED},
    {"slow-spans", sm_find_slow_spans, FILTERED},
    {"lagging-ticks", sm_find_lagging_ticks, WHOLE_RUN},

    {"gc-live-set-growth", sm_find_growth, WHOLE_RUN},
    {"gc-overhead", sm_find_gc_overhead, WHOLE_RUN},
    {"gc-long-pause", sm_find_long_pauses, WHOLE_RUN},
    {"gc-full", sm_find_gc_sign, WHOLE_RUN},
    {"gc-explicit", sm_find_gc_sign, WHOLE_RUN},
    {"gc-evacuation-failure", sm_find_gc_sign, WHOLE_RUN},
    {"gc-concurrent-mode-failure", sm_find_gc_sign, WHOLE_RUN},
    {"gc-degenerated", sm_find_gc_sign, WHOLE_RUN},
    {"gc-humongous", sm_find_gc_sign, WHOLE_RUN},
    {"gc-metaspace", sm_find_gc_sign, WHOLE_RUN},
    {"gc-allocation-stall", sm_find_allocation_stalls, WHOLE_RUN},
    {"gc-slow-safepoint", sm_find_slow_safepoints, WHOLE_RUN},
    {"gc-real-time", sm_find_waiting_collector, WHOLE_RUN},

    {"vm-operations", sm_find_vm_operations, WHOLE_RUN},
    {"cpu-throttling", sm_find_throttling, WHOLE_RUN},
    {"code-cache-full", sm_find_full_code_cache, WHOLE_RUN},
    {"deoptimization-storm", sm_find_deoptimizations, FILTERED},
    {"heap-exceeds-container", sm_find_oversized_heap, WHOLE_RUN},
    {"busy-machine", sm_find_busy_machine, WHOLE_RUN},

    /* These pass over a method that an earlier row has named for the same reason. */
    {"exceptions", sm_find_exceptions, WHOLE_RUN},
    {"waste", sm_find_waste, FILTERED},
    {"heavy-allocation", sm_find_heavy_allocation, FILTERED},
    {"surviving-objects", sm_find_survivors, FILTERED},
    {"hot-method", sm_find_hot_method, FILTERED},

    {"failed-walks", sm_find_failed_walks, FILTERED},
    {"cut-stacks", sm_find_cut_stacks, FILTERED},
    {"dropped-samples", sm_find_dropped_samples, WHOLE_RUN},
    {"cpu-time-mismatch", sm_find_unsampled_cpu, WHOLE_RUN},
    {"cpu-samples-skewed", sm_find_skewed_cpu, WHOLE_RUN},
    {"virtual-threads-missing", sm_find_missing_virtual_threads, WHOLE_RUN},
};

sm_status sm_findings_find(const sm_profile *profile, const sm_query *query, sm_findings *findings,
                           sm_error *err)
{
    *findings = (sm_findings){0};
    sm_survey survey;
    const sm_status opened = sm_survey_open(&survey, profile, query, findings, err);
    survey.status = opened;
    survey.follows_filters = false;
    for (size_t i = 0; i < profile->findings.list.count; i++)
        sm_report(&survey, profile->findings.list.items[i]);
    for (size_t i = 0; i < SM_COUNT_OF(table) && survey.status == SM_OK; i++) {
        survey.id = table[i].id;
        survey.follows_filters = table[i].scope == FILTERED;
        table[i].test(&survey);
    }
    const sm_status status = survey.status;
    sm_survey_close(&survey);
    return status;
}
