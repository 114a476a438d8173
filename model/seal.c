/* Sealing the profile of one file. */
#include "model/merge.h"
#include "model/names/names.h"

static uint64_t mix(uint64_t hash, uint64_t more)
{
    return sm_hash_word(hash * 31 + more);
}

/* For each metric, the sum of each weight times a hash of its leaf's name. Being a sum, it does not
 * change when a conversion merges threads or lines. The caller frees it. */
static uint64_t *find_shapes(const sm_profile *part)
{
    const sm_stacks *stacks = &part->stacks;
    uint64_t *shapes = SM_NEW(uint64_t, part->metrics.count);
    uint64_t *hashes = SM_NEW(uint64_t, stacks->functions.count);
    sm_buffer name = {0};
    for (size_t i = 0; i < part->weights.count; i++) {
        const sm_weight *weight = &part->weights.items[i];
        const uint32_t leaf = stacks->nodes.items[weight->stack].frame;
        uint64_t *hash = &hashes[stacks->frames.items[leaf].function];
        if (*hash == 0) {
            name.size = 0;
            sm_add_leaf_name(&name, stacks, weight->stack, (sm_naming){0});
            *hash = sm_hash_bytes(sm_buffer_text(&name), name.size);
        }
        shapes[weight->metric] += *hash * (uint64_t)weight->value;
    }
    sm_buffer_free(&name);
    free(hashes);
    return shapes;
}

/* A timer that is late now and then gives a few samples of a longer period. While those add less
 * than one part in fifty, the recording has one period, and each sample counts once. */
static void forgive_late_timers(sm_profile *part)
{
    for (size_t i = 0; i < part->metrics.count; i++) {
        sm_metric *metric = &part->metrics.items[i];
        const double due =
            sm_metric_real(metric, metric->value_bound) * (double)metric->shortest_period;
        if (metric->period == SM_UNKNOWN && !metric->lacks_nanos && due > 0 &&
            strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 && (double)metric->nanos_bound < 1.02 * due)
            metric->period = metric->shortest_period;
    }
}

static void seal_measurements(sm_profile *part)
{
    uint64_t *shapes = find_shapes(part);
    uint64_t shape = 0;
    for (size_t i = 0; i < part->metrics.count; i++)
        shape += shapes[i];
    for (size_t i = 0; i < part->sources.count; i++)
        part->sources.items[i].shape = shape;
    for (size_t i = 0; i < part->measurements.count; i++) {
        sm_measurement *measurement = &part->measurements.items[i];
        const sm_metric *metric = &part->metrics.items[measurement->metric];
        measurement->shape = shapes[measurement->metric];
        measurement->period = metric->period;
        measurement->shortest_period = metric->shortest_period;
        measurement->dropped = metric->measurement == i ? metric->dropped : 0;
        measurement->unsampled = metric->measurement == i ? metric->unsampled : 0;
        measurement->skewed = metric->measurement == i ? metric->skewed : 0;
        measurement->lacks_events = metric->lacks_events;
        measurement->lacks_nanos = metric->lacks_nanos;
    }
    free(shapes);
}

static void note_sights(sm_profile *part)
{
    /* A recorder that defines a metric was looking, even if it has no sample of it. */
    for (size_t i = 0; i < part->metrics.count && part->sources.count == 1; i++)
        part->sources.items[0].sights |= sm_sight_of_metric(part->metrics.items[i].name);
    for (size_t i = 0; i < part->measurements.count; i++) {
        const sm_measurement *of = &part->measurements.items[i];
        part->sources.items[of->source].sights |=
            sm_sight_of_metric(part->metrics.items[of->metric].name);
    }
    for (size_t i = 0; i < part->gc.parts.count; i++) {
        const sm_gc_part *gc = &part->gc.parts.items[i];
        if (!gc->hides_pauses && (gc->event_count > 0 || gc->collector != SM_GC_UNKNOWN_COLLECTOR))
            part->sources.items[gc->source].sights |= SM_SEES_PAUSES;
    }
}

void sm_profile_seal(sm_profile *part, uint64_t head)
{
    forgive_late_timers(part);
    seal_measurements(part);
    note_sights(part);
    uint64_t digest = mix(head, part->gc.events.count);
    for (size_t i = 0; i < part->clocks.count; i++) {
        sm_clock *clock = &part->clocks.items[i];
        if (clock->jvm != SM_NONE)
            clock->pid = part->jvms.items[clock->jvm].pid;
        if (clock->kind != SM_CLOCK_OWN && !sm_range_is_empty(clock->range))
            part->sources.items[clock->source].has_times = true;
        digest = mix(mix(digest, (uint64_t)clock->range.first), (uint64_t)clock->range.last);
    }
    for (size_t i = 0; i < part->sources.count; i++) {
        sm_source *source = &part->sources.items[i];
        source->digest = mix(mix(digest + i, source->shape), (uint64_t)source->bytes);
    }
}
