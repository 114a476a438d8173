#include "analysis/counters/finish.h"

#include "analysis/counters/steps.h"

static bool is_taken(const sm_strings *taken, const sm_counter *counter)
{
    return sm_strings_find(taken, sm_bytes_of(counter->key)) != SM_NONE;
}

/* Of counters with one name, the first keeps it. */
static void give_keys(sm_profile *profile)
{
    sm_strings taken = {0};
    for (size_t i = 0; i < profile->counters.list.count; i++) {
        sm_counter *counter = &profile->counters.list.items[i];
        counter->key = counter->name;
        if (is_taken(&taken, counter))
            counter->key = sm_arena_printf(&profile->arena, "%s_%s", counter->name,
                                           sm_counter_kind_name(counter->kind));
        while (is_taken(&taken, counter))
            counter->key = sm_arena_printf(&profile->arena, "%s#%zu", counter->key, i + 1);
        sm_intern(&taken, sm_bytes_of(counter->key));
    }
    sm_strings_free(&taken);
}

sm_status sm_counters_finish(sm_profile *profile, sm_error *err)
{
    sm_counters *counters = &profile->counters;
    give_keys(profile);
    SM_TRY(sm_counters_empty_log(profile, err));
    for (size_t i = 0; i < counters->series.count; i++) {
        sm_series *series = &counters->series.items[i];
        sm_series_settle(profile, series);
        sm_series_drop_overlap(&counters->list.items[series->counter], series);
    }
    for (size_t i = 0; i < counters->series.count; i++) {
        sm_series *series = &counters->series.items[i];
        if (series->stopwatch != SM_NONE)
            series->elapsed = sm_series_total(&counters->series.items[series->stopwatch]);
    }
    for (uint32_t id = 0; id < counters->list.count; id++) {
        sm_counter *counter = &counters->list.items[id];
        sm_counter_add_wholes(profile, id);
        sm_counter_drop_repeats(profile, counter);
        int64_t outside = 0;
        for (size_t i = 0; i < counter->series.count; i++) {
            sm_series *series = &counters->series.items[counter->series.items[i]];
            const int64_t dropped = sm_series_clip(profile, series);
            outside = sm_add_clamped(outside, series->thread == 0 ? dropped : 0);
        }
        SM_TRY(sm_counter_measure(profile, counter, err));
        SM_TRY(sm_counter_grow_tree(profile, counter, outside, err));
        sm_counter_note_repeats(profile, counter);
    }
    return SM_OK;
}
