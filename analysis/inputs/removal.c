#include "analysis/inputs/removal.h"

#include "analysis/gc/finish.h"

typedef struct removal {
    sm_profile *profile;
    sm_input_test test;
    const void *context;
} removal;

static bool removes(const removal *r, uint32_t source, uint32_t clock)
{
    return r->test(r->profile, source, clock, r->context);
}

static void remove_gc(const removal *r)
{
    sm_gc *gc = &r->profile->gc;
    uint32_t *new_id = SM_NEW(uint32_t, gc->parts.count);
    uint32_t *sources = SM_NEW(uint32_t, gc->parts.count);
    uint32_t parts = 0;
    for (size_t i = 0; i < gc->parts.count; i++) {
        const sm_gc_part part = gc->parts.items[i];
        sources[i] = part.source;
        new_id[i] = removes(r, part.source, part.clock) ? SM_NONE : parts++;
        if (new_id[i] != SM_NONE)
            gc->parts.items[new_id[i]] = part;
    }
    if (parts < gc->parts.count) {
        size_t events = 0;
        for (size_t i = 0; i < gc->events.count; i++) {
            sm_gc_event event = gc->events.items[i];
            const uint32_t source = sources[event.part];
            const char *reason = r->profile->sources.items[source].left_out;
            event.part = new_id[event.part];
            if (event.part == SM_NONE && event.type == SM_GC_PAUSE && reason)
                sm_gc_exclude(r->profile, source, event.duration, reason);
            if (event.part != SM_NONE)
                gc->events.items[events++] = event;
        }
        gc->events.count = events;
    }
    gc->parts.count = parts;
    free(sources);
    free(new_id);
}

/* Counters that are left with no series go too. */
static void renumber_counters(sm_counters *counters)
{
    for (size_t i = 0; i < counters->list.count; i++)
        counters->list.items[i].series.count = 0;
    for (uint32_t i = 0; i < counters->series.count; i++)
        SM_PUSH(&counters->list.items[counters->series.items[i].counter].series, i);
    uint32_t kept = 0;
    for (size_t i = 0; i < counters->list.count; i++) {
        sm_counter counter = counters->list.items[i];
        for (size_t j = 0; j < counter.series.count; j++)
            counters->series.items[counter.series.items[j]].counter = kept;
        if (counter.series.count > 0)
            counters->list.items[kept++] = counter;
        else
            SM_RELEASE(&counter.series);
    }
    counters->list.count = kept;
}

static void remove_counters(const removal *r)
{
    sm_counters *counters = &r->profile->counters;
    sm_series *all = counters->series.items;
    uint32_t *new_id = SM_NEW(uint32_t, counters->series.count);
    uint32_t kept = 0;
    for (size_t i = 0; i < counters->series.count; i++) {
        new_id[i] = removes(r, all[i].source, all[i].clock) ? SM_NONE : kept++;
        if (new_id[i] != SM_NONE)
            all[new_id[i]] = all[i];
        else
            SM_RELEASE(&all[i].points);
    }
    if (kept < counters->series.count) {
        counters->series.count = kept;
        for (size_t i = 0; i < kept; i++) {
            if (all[i].stopwatch != SM_NONE)
                all[i].stopwatch = new_id[all[i].stopwatch];
        }
        renumber_counters(counters);
    }
    free(new_id);
}

static void remove_lists(const removal *r)
{
    sm_profile *profile = r->profile;
    size_t kept = 0;
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span span = profile->spans.list.items[i];
        if (!removes(r, profile->clocks.items[span.clock].source, span.clock))
            profile->spans.list.items[kept++] = span;
    }
    profile->spans.list.count = kept;
    kept = 0;
    for (size_t i = 0; i < profile->stalls.deadlocks.count; i++) {
        sm_deadlock deadlock = profile->stalls.deadlocks.items[i];
        if (removes(r, deadlock.source, deadlock.clock))
            SM_RELEASE(&deadlock.waits);
        else
            profile->stalls.deadlocks.items[kept++] = deadlock;
    }
    profile->stalls.deadlocks.count = kept;
    kept = 0;
    for (size_t i = 0; i < profile->reported.count; i++) {
        if (!removes(r, profile->reported.items[i].source, SM_NONE))
            profile->reported.items[kept++] = profile->reported.items[i];
    }
    profile->reported.count = kept;
}

static void remove_incident(const removal *r)
{
    bool *is_removed = SM_NEW(bool, r->profile->sources.count);
    for (uint32_t i = 0; i < r->profile->sources.count; i++)
        is_removed[i] = removes(r, i, SM_NONE);
    sm_incident_remove(&r->profile->incident, is_removed);
    free(is_removed);
}

/* A metric that has lost a measurement is described afresh by those that are left. */
static void describe_metrics_again(const removal *r)
{
    sm_profile *profile = r->profile;
    bool *has_lost = SM_NEW(bool, profile->metrics.count);
    for (size_t i = 0; i < profile->measurements.count; i++) {
        sm_measurement *measurement = &profile->measurements.items[i];
        measurement->is_left_out |= removes(r, measurement->source, measurement->clock);
        if (!measurement->is_left_out)
            continue;
        has_lost[measurement->metric] = true;
        sm_metric *metric = &profile->metrics.items[measurement->metric];
        metric->has_period_said = metric->lacks_events = metric->lacks_nanos = false;
        metric->period = SM_UNKNOWN;
        metric->shortest_period = 0;
        metric->dropped -= measurement->dropped;
        metric->unsampled -= measurement->unsampled;
        metric->skewed -= measurement->skewed;
        measurement->dropped = measurement->unsampled = measurement->skewed = 0;
    }
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *left = &profile->measurements.items[i];
        if (left->is_left_out || !has_lost[left->metric])
            continue;
        sm_metric *metric = &profile->metrics.items[left->metric];
        if (left->shortest_period > 0)
            sm_metric_note_period(metric, left->shortest_period);
        sm_metric_note_period(metric, left->period);
        metric->lacks_events |= left->lacks_events;
        metric->lacks_nanos |= left->lacks_nanos;
    }
    free(has_lost);
}

void sm_remove_inputs(sm_profile *profile, sm_input_test is_removed, const void *context)
{
    const removal r = {profile, is_removed, context};
    remove_gc(&r);
    remove_counters(&r);
    remove_lists(&r);
    remove_incident(&r);
    describe_metrics_again(&r);
    for (uint32_t i = 0; i < profile->clocks.count; i++) {
        if (removes(&r, profile->clocks.items[i].source, i))
            profile->clocks.items[i].range = SM_EMPTY_RANGE;
    }
}
