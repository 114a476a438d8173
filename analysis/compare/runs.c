#include "analysis/compare/runs.h"

static size_t count_and_free(sm_map *set)
{
    const size_t count = set->entries.count;
    sm_map_free(set);
    return count > 0 ? count : 1;
}

/* The parts of a rotated log are one run, even if each is an INPUT. */
size_t sm_count_gc_inputs(const sm_profile *profile)
{
    sm_map inputs = {0};
    sm_map runs = {0};
    for (size_t i = 0; i < profile->gc.parts.count; i++) {
        const sm_gc_part *part = &profile->gc.parts.items[i];
        if (part->life < profile->gc.lives.count &&
            sm_gc_is_own_life(&profile->gc.lives.items[part->life])) {
            sm_map_at(&inputs, profile->sources.items[part->source].argument);
            sm_map_at(&runs, part->life);
        }
    }
    const size_t by_input = count_and_free(&inputs);
    const size_t by_jvm = count_and_free(&runs);
    return by_input < by_jvm ? by_input : by_jvm;
}

size_t sm_count_counter_inputs(const sm_profile *profile, const sm_counter *counter)
{
    sm_map inputs = {0};
    for (size_t i = 0; i < counter->series.count; i++) {
        const uint32_t source = profile->counters.series.items[counter->series.items[i]].source;
        sm_map_at(&inputs, profile->sources.items[source].argument);
    }
    return count_and_free(&inputs);
}
