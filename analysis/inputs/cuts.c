#include "analysis/inputs/cuts.h"

void sm_add_cut(sm_profile *profile, sm_cuts *cuts, uint32_t measurement, sm_range range,
                const char *reason, uint32_t other)
{
    profile->measurements.items[measurement].is_left_out |= range.first == -INT64_MAX;
    SM_PUSH(cuts, (sm_cut){measurement, range,
                           sm_arena_printf(&profile->arena, "%s %s", reason,
                                           profile->sources.items[other].name)});
}

bool sm_may_be_two_runs(const sm_profile *profile, uint32_t a, uint32_t b)
{
    const sm_source *x = &profile->sources.items[a], *y = &profile->sources.items[b];
    return profile->options.keeps_runs && x->argument != y->argument &&
           !(x->has_times && y->has_times);
}
