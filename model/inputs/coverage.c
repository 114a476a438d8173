#include "model/inputs/coverage.h"

#include "model/profile.h"

unsigned sm_sight_of_metric(const char *name)
{
    static const struct {
        const char *name;
        unsigned sights;
    } metrics[] = {{"cpu", SM_SEES_CPU},
                   {"wall", SM_SEES_WAITING_THREADS},
                   {"lock", SM_SEES_CONTENTION},
                   {"io", SM_SEES_IO},
                   {"alloc", SM_SEES_ALLOCATION},
                   {"live", SM_SEES_LIVE_OBJECTS},
                   {"exceptions", SM_SEES_EXCEPTIONS}};
    for (size_t i = 0; i < SM_COUNT_OF(metrics); i++) {
        if (strcmp(name, metrics[i].name) == 0)
            return metrics[i].sights;
    }
    return 0;
}

unsigned sm_profile_sights(const sm_profile *profile, bool only_whole)
{
    unsigned sights = 0;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (!source->left_out && !(only_whole && source->damage))
            sights |= source->sights;
    }
    return sights;
}

static uint64_t mix(uint64_t hash, int64_t number)
{
    return sm_hash_word(hash * 31 + (uint64_t)number);
}

uint64_t sm_recording_id(const sm_profile *profile, uint32_t source, uint32_t clock_id)
{
    const uint64_t shape = profile->sources.items[source].shape;
    const uint64_t content = shape != 0 ? shape : profile->sources.items[source].digest;
    if (clock_id == SM_NONE)
        return content;
    const sm_clock *clock = &profile->clocks.items[clock_id];
    if (clock->jvm_start == SM_UNKNOWN)
        return mix(mix(content, clock->range.first), clock->range.last);
    return mix(mix(1, clock->jvm_start), clock->pid);
}

/* The stretch of a clock that --from and --to keep. */
static sm_range kept_range(const sm_profile *profile, uint32_t id)
{
    if (id == SM_NONE || profile->clocks.items[id].timeline == SM_NONE)
        return SM_ALL_TIME;
    const sm_clock *clock = &profile->clocks.items[id];
    const sm_range placed = {sm_clock_place(clock, clock->range.first),
                             sm_clock_place(clock, clock->range.last)};
    const sm_range kept = sm_timeline_clip(&profile->timelines.items[clock->timeline], placed);
    return (sm_range){sm_add_clamped(kept.first, -clock->shift),
                      sm_add_clamped(kept.last, -clock->shift)};
}

static int compare_marks(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_origin_mark *a = left, *b = right;
    int order = SM_ORDER(a->recording, b->recording);
    order = order ? order : SM_ORDER(a->range.first, b->range.first);
    order = order ? order : SM_ORDER(a->range.last, b->range.last);
    return order ? order : SM_ORDER(a->is_filtered, b->is_filtered);
}

static void add_marks(sm_origin_marks *marks, const sm_profile *profile, uint32_t source,
                      uint32_t clock)
{
    const sm_origin_marks *inherited = &profile->sources.items[source].made_from;
    for (size_t i = 0; i < inherited->count; i++)
        SM_PUSH(marks, inherited->items[i]);
    const sm_range range = kept_range(profile, clock);
    if (inherited->count == 0 && !sm_range_is_empty(range))
        SM_PUSH(marks, (sm_origin_mark){sm_recording_id(profile, source, clock), range, false});
}

sm_origin_marks sm_origin_marks_of(const sm_profile *profile, const bool *wanted, bool is_filtered)
{
    sm_origin_marks marks = {0};
    bool wants_gc = false;
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *measurement = &profile->measurements.items[i];
        const bool is_gc = profile->metrics.items[measurement->metric].origin == SM_FROM_GC &&
                           profile->sources.items[measurement->source].conversions == 0;
        wants_gc |= is_gc && wanted[measurement->metric];
        if (!is_gc && wanted[measurement->metric] && !measurement->is_left_out)
            add_marks(&marks, profile, measurement->source, measurement->clock);
    }
    for (size_t i = 0; i < profile->gc.parts.count && wants_gc; i++)
        add_marks(&marks, profile, profile->gc.parts.items[i].source,
                  profile->gc.parts.items[i].clock);
    for (size_t i = 0; i < marks.count; i++)
        marks.items[i].is_filtered |= is_filtered;
    sm_sort(marks.items, marks.count, sizeof *marks.items, compare_marks, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < marks.count; i++) {
        if (kept == 0 || compare_marks(&marks.items[kept - 1], &marks.items[i], NULL) != 0)
            marks.items[kept++] = marks.items[i];
    }
    marks.count = kept;
    return marks;
}
