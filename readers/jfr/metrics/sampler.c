#include "readers/jfr/metrics/sampler.h"

enum { ROUND = 5 };

void sm_jfr_survey_sampler(sm_jfr_sampler *sampler, const sm_jfr_chunk *chunk,
                           const sm_jfr_record *event)
{
    if (event->type->role == SM_JFR_CPU_LOAD) {
        sampler->loads++;
        sampler->full_loads += sm_jfr_real(chunk, sm_jfr_named(chunk, event, "machineTotal")) > 0.9;
        return;
    }
    SM_PUSH(&sampler->times, sm_jfr_time(chunk, event));
    uint32_t *thread = sm_map_at(&sampler->thread_of_key, sm_jfr_thread_key(event));
    if (*thread == SM_NONE) {
        *thread = (uint32_t)sampler->thread_samples.count;
        SM_PUSH(&sampler->thread_samples, 0);
    }
    sampler->thread_samples.items[*thread]++;
}

static size_t samples_in_full_rounds(sm_jfr_sampler *sampler, int64_t period)
{
    int64_t *times = sampler->times.items;
    sm_sort_integers(times, sampler->times.count);
    size_t count = 0;
    for (size_t i = 0; i + ROUND <= sampler->times.count; i++) {
        if (sm_range_length((sm_range){times[i], times[i + ROUND - 1]}) < period / 2) {
            count += ROUND;
            i += ROUND - 1;
        }
    }
    return count;
}

static size_t samples_beyond_busiest(sm_jfr_sampler *sampler)
{
    int64_t *counts = sampler->thread_samples.items;
    sm_sort_integers(counts, sampler->thread_samples.count);
    size_t count = 0;
    for (size_t i = 0; i + ROUND < sampler->thread_samples.count; i++)
        count += (size_t)counts[i];
    return count;
}

bool sm_jfr_sampler_fell_behind(sm_jfr_sampler *sampler, int64_t period)
{
    if (period == SM_UNKNOWN || sampler->thread_samples.count <= ROUND)
        return false;
    const size_t tenth = sampler->times.count / 10;
    /* A chunk that is too short for a reading may have been crowded too. */
    const bool is_crowded = sampler->full_loads * 2 >= sampler->loads;
    return (is_crowded && samples_beyond_busiest(sampler) > tenth) ||
           samples_in_full_rounds(sampler, period) > tenth;
}

void sm_jfr_sampler_free(sm_jfr_sampler *sampler)
{
    SM_RELEASE(&sampler->times);
    SM_RELEASE(&sampler->thread_samples);
    sm_map_free(&sampler->thread_of_key);
    *sampler = (sm_jfr_sampler){0};
}
