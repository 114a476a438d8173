#include "writers/pprof/columns.h"

/* A count comes before what was counted, as in Go's own profiles: samples/count, cpu/nanoseconds.
 */
static void add_metric(sm_columns *columns, const sm_profile *profile, uint32_t id)
{
    const sm_metric *metric = &profile->metrics.items[id];
    const bool is_first = columns->list.count == 0;
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) == 0) {
        const bool is_unnamed = strcmp(metric->key, "samples") == 0;
        const char *count =
            is_first ? "samples" : sm_arena_printf(&columns->arena, "%s_samples", metric->key);
        SM_PUSH(&columns->list, (sm_column){id, SM_PART_VALUE, count, "count"});
        if (sm_metric_has_nanos(metric))
            SM_PUSH(&columns->list,
                    (sm_column){id, SM_PART_NANOS, is_unnamed ? "time" : metric->key,
                                SM_UNIT_NANOSECONDS});
        return;
    }
    if (!metric->lacks_events && !metric->is_derived)
        SM_PUSH(&columns->list,
                (sm_column){id, SM_PART_EVENTS,
                            sm_arena_printf(&columns->arena, "%s_events", metric->key), "count"});
    SM_PUSH(&columns->list, (sm_column){id, SM_PART_VALUE, metric->key, metric->unit});
}

sm_columns sm_columns_of(const sm_job *job)
{
    sm_columns columns = {0};
    add_metric(&columns, job->profile, job->query.metric);
    columns.default_column = columns.list.count - 1;
    sm_ids metrics = sm_profile_ordered_metrics(job->profile);
    for (size_t i = 0; i < metrics.count && !job->metric_is_named; i++) {
        const uint32_t id = metrics.items[i];
        if (id != job->query.metric && !job->profile->metrics.items[id].is_derived)
            add_metric(&columns, job->profile, id);
    }
    SM_RELEASE(&metrics);
    return columns;
}

void sm_columns_free(sm_columns *columns)
{
    SM_RELEASE(&columns->list);
    sm_arena_free(&columns->arena);
}
