/* One thread dump in two files, such as a console log and what was cut out of it. A dump is known
 * by its date and by all that it says of its threads. */
#include "analysis/inputs/cuts.h"
#include "base/map.h"

typedef struct dump {
    uint32_t measurement;
    int64_t time;
    uint64_t digest;
} dump;

typedef SM_ARRAY(dump) dumps;

static bool is_dated_sighting(const sm_profile *profile, const sm_logged_sample *sample)
{
    const sm_measurement *of = &profile->measurements.items[sample->measurement];
    return sample->is_sighting && sample->time != SM_UNKNOWN && !of->is_left_out &&
           !profile->sources.items[of->source].left_out &&
           profile->clocks.items[of->clock].kind != SM_CLOCK_OWN;
}

static sm_status list_dumps(const sm_profile *profile, dumps *all, sm_error *err)
{
    sm_sample_cursor cursor = {.log = &profile->samples};
    while (sm_sample_cursor_next(&cursor)) {
        const sm_logged_sample *sample = &cursor.sample;
        if (!is_dated_sighting(profile, sample))
            continue;
        if (all->count == 0 || SM_LAST(all).measurement != sample->measurement ||
            SM_LAST(all).time != sample->time)
            SM_PUSH(all, (dump){sample->measurement, sample->time, (uint64_t)sample->time});
        const uint64_t said[] = {SM_LAST(all).digest, sample->sighting.who,
                                 (uint64_t)sample->sighting.cpu,
                                 profile->weights.items[sample->weight].stack};
        SM_LAST(all).digest = sm_hash_bytes(said, sizeof said);
    }
    return sm_sample_cursor_close(&cursor, err);
}

static uint64_t key_of(uint32_t clock, int64_t time)
{
    return sm_hash_word((uint64_t)time) ^ clock;
}

static void drop_waits(sm_profile *profile, const sm_map *repeats)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->incident.blocked.count; i++) {
        const sm_blocked row = profile->incident.blocked.items[i];
        if (sm_map_get(repeats, key_of(row.clock, row.time)) == SM_NONE)
            profile->incident.blocked.items[kept++] = row;
    }
    profile->incident.blocked.count = kept;
    kept = 0;
    for (size_t i = 0; i < profile->stalls.deadlocks.count; i++) {
        sm_deadlock deadlock = profile->stalls.deadlocks.items[i];
        if (sm_map_get(repeats, key_of(deadlock.clock, deadlock.time)) == SM_NONE)
            profile->stalls.deadlocks.items[kept++] = deadlock;
        else
            SM_RELEASE(&deadlock.waits);
    }
    profile->stalls.deadlocks.count = kept;
}

sm_status sm_find_repeated_dumps(sm_profile *profile, sm_cuts *cuts, sm_error *err)
{
    const sm_measurement *measurements = profile->measurements.items;
    size_t holders = 0;
    for (size_t i = 0; i < profile->measurements.count; i++)
        holders += measurements[i].is_snapshots;
    dumps all = {0};
    const sm_status status = holders > 1 ? list_dumps(profile, &all, err) : SM_OK;
    sm_map first_sources = {0}, repeats = {0};
    for (size_t i = 0; i < all.count; i++) {
        const dump *at = &all.items[i];
        const sm_measurement *of = &measurements[at->measurement];
        uint32_t *first = sm_map_at(&first_sources, at->digest);
        *first = *first == SM_NONE ? of->source : *first;
        if (*first == of->source)
            continue;
        sm_add_cut(profile, cuts, at->measurement, (sm_range){at->time, at->time},
                   "the same thread dump is in", *first);
        *sm_map_at(&repeats, key_of(of->clock, at->time)) = 0;
    }
    drop_waits(profile, &repeats);
    sm_map_free(&first_sources);
    sm_map_free(&repeats);
    SM_RELEASE(&all);
    return status;
}
