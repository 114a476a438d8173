/* Files that hold the same as another: copies, and conversions that do not say what they are. */
#include "analysis/inputs/cuts.h"
#include "base/map.h"

/* "profile" for "run/profile.hpl.gz". */
static sm_bytes stem_of(const sm_source *source)
{
    sm_bytes name = sm_path_name(sm_bytes_of(source->path));
    return sm_bytes_take_until(&name, '.');
}

/* Two dumps of a hung JVM can be the same to the byte, if they have no dates. So a file without
 * times is a copy only under its own name, to which packing may have added an ending. */
static bool is_copy(const sm_profile *profile, uint32_t first, uint32_t second)
{
    const sm_source *a = &profile->sources.items[first], *b = &profile->sources.items[second];
    if (a->has_times)
        return true;
    const sm_bytes x = sm_path_name(sm_bytes_of(a->path)), y = sm_path_name(sm_bytes_of(b->path));
    const size_t shorter = x.size < y.size ? x.size : y.size;
    const sm_bytes ending = sm_bytes_from(x.size < y.size ? y : x, shorter);
    int64_t number;
    const bool is_packed =
        sm_bytes_starts(ending, ".") && !sm_parse_int(sm_bytes_from(ending, 1), &number);
    return sm_bytes_equal(sm_bytes_head(x, shorter), sm_bytes_head(y, shorter)) &&
           (ending.size == 0 || is_packed) && !sm_may_be_two_runs(profile, first, second);
}

void sm_find_copies(sm_profile *profile)
{
    sm_map firsts = {0};
    for (uint32_t i = 0; i < profile->sources.count; i++) {
        sm_source *source = &profile->sources.items[i];
        if (!source->format || source->left_out)
            continue;
        const sm_bytes stem = source->has_times ? SM_BYTES("") : stem_of(source);
        uint32_t *first = sm_map_at(&firsts, source->digest ^ sm_hash_bytes(stem.data, stem.size));
        if (*first != SM_NONE && is_copy(profile, *first, i))
            source->left_out = sm_arena_printf(&profile->arena, "it is a copy of %s",
                                               profile->sources.items[*first].name);
        else
            *first = i;
    }
    sm_map_free(&firsts);
}

static bool is_compared(const sm_profile *profile, const sm_measurement *measurement)
{
    return measurement->shape != 0 && !measurement->is_left_out &&
           !profile->sources.items[measurement->source].left_out;
}

static int conversions_of(const sm_profile *profile, uint32_t measurement)
{
    return profile->sources.items[profile->measurements.items[measurement].source].conversions;
}

/* Of the measurements with one shape, those in a poorer format than the best were made from it. */
void sm_find_conversions(sm_profile *profile, sm_cuts *cuts)
{
    const sm_measurement *all = profile->measurements.items;
    sm_map bests = {0};
    for (uint32_t i = 0; i < profile->measurements.count; i++) {
        uint32_t *best = is_compared(profile, &all[i]) ? sm_map_at(&bests, all[i].shape) : NULL;
        if (best &&
            (*best == SM_NONE || conversions_of(profile, i) < conversions_of(profile, *best)))
            *best = i;
    }
    for (uint32_t i = 0; i < profile->measurements.count; i++) {
        const uint32_t best = is_compared(profile, &all[i]) ? sm_map_get(&bests, all[i].shape) : i;
        const bool is_marked = profile->sources.items[all[i].source].made_from.count > 0;
        if (conversions_of(profile, i) > conversions_of(profile, best) && !is_marked &&
            !sm_may_be_two_runs(profile, all[i].source, all[best].source))
            sm_add_cut(profile, cuts, i, SM_ALL_TIME, "it is converted from", all[best].source);
    }
    sm_map_free(&bests);
}
