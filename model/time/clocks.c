#include "model/time/clocks.h"

#include "base/map.h"
#include "model/profile.h"

/* The wall time at which the clock read 0, as far as the files tell. */
static int64_t zero_from_files(const sm_profile *profile, const sm_clock *clock)
{
    if (clock->kind == SM_CLOCK_WALL)
        return 0;
    if (clock->kind != SM_CLOCK_UPTIME)
        return SM_UNKNOWN;
    if (clock->jvm_start != SM_UNKNOWN || clock->is_ambiguous || clock->jvm == SM_NONE)
        return clock->jvm_start;
    const sm_jvm *jvm = &profile->jvms.items[clock->jvm];
    return jvm->uptime_start != SM_UNKNOWN ? jvm->uptime_start : jvm->start;
}

static bool names_source(const sm_offset *offset, const sm_source *source)
{
    const sm_bytes path = sm_bytes_of(source->path);
    const size_t start = path.size - offset->file.size;
    return path.size >= offset->file.size &&
           sm_bytes_equal(sm_bytes_from(path, start), offset->file) &&
           (start == 0 || path.data[start - 1] == '/');
}

/* The offset for a clock. It places only the first clock of its file. */
static const sm_offset *offset_of(const sm_profile *profile, size_t clock)
{
    const sm_clock *clocks = profile->clocks.items;
    const sm_time_options *options = &profile->options.time;
    if (clock > 0 && clocks[clock - 1].source == clocks[clock].source)
        return NULL;
    for (size_t i = options->offsets.count; i-- > 0;) {
        if (names_source(&options->offsets.items[i], &profile->sources.items[clocks[clock].source]))
            return &options->offsets.items[i];
    }
    return NULL;
}

static sm_status check_offsets(const sm_profile *profile, sm_error *err)
{
    const sm_time_options *options = &profile->options.time;
    for (size_t i = 0; i < options->offsets.count; i++) {
        const sm_offset *offset = &options->offsets.items[i];
        bool is_used = false;
        for (size_t clock = 0; clock < profile->clocks.count; clock++) {
            const sm_source *source = &profile->sources.items[profile->clocks.items[clock].source];
            is_used |= names_source(offset, source);
        }
        if (!is_used)
            return sm_fail(err, SM_USAGE, SM_NOWHERE,
                           "--offset: no input that has times is named %.*s",
                           SM_SHOW(offset->file));
    }
    return SM_OK;
}

/* A clock of dates has no start of its own, so an offset places its first event. */
static int64_t shift_for_start(const sm_clock *clock, int64_t start)
{
    const bool has_dates = clock->kind == SM_CLOCK_WALL || clock->kind == SM_CLOCK_LOCAL;
    return has_dates ? sm_add_clamped(start, -clock->range.first) : start;
}

static const char *why_apart(sm_clock_kind kind)
{
    if (kind == SM_CLOCK_UPTIME)
        return "it counts JVM uptime, and no file beside it says when that JVM started";
    if (kind == SM_CLOCK_LOCAL)
        return "its dates have no time zone";
    return "it does not say when its clock started";
}

static uint32_t add_timeline(sm_profile *profile, const char *apart)
{
    SM_PUSH(&profile->timelines, (sm_timeline){SM_UNKNOWN, 0, -INT64_MAX, INT64_MAX, apart});
    return (uint32_t)profile->timelines.count - 1;
}

/* Where each timeline's events lie, given the shifts so far. The caller frees it. */
static sm_range *measure_timelines(const sm_profile *profile)
{
    sm_range *ranges = SM_NEW(sm_range, profile->timelines.count);
    for (size_t i = 0; i < profile->timelines.count; i++)
        ranges[i] = SM_EMPTY_RANGE;
    for (size_t i = 0; i < profile->clocks.count; i++) {
        const sm_clock *clock = &profile->clocks.items[i];
        if (clock->timeline != SM_NONE && !sm_range_is_empty(clock->range)) {
            sm_range_cover(&ranges[clock->timeline], sm_clock_place(clock, clock->range.first));
            sm_range_cover(&ranges[clock->timeline], sm_clock_place(clock, clock->range.last));
        }
    }
    return ranges;
}

static void place_in_wall_time(sm_profile *profile)
{
    for (size_t i = 0; i < profile->clocks.count; i++) {
        sm_clock *clock = &profile->clocks.items[i];
        const sm_offset *offset = offset_of(profile, i);
        clock->has_offset = offset != NULL;
        if (sm_range_is_empty(clock->range) || (offset && offset->time.kind != SM_BOUND_WALL))
            continue;
        const int64_t zero =
            offset ? shift_for_start(clock, offset->time.nanos) : zero_from_files(profile, clock);
        if (zero != SM_UNKNOWN) {
            clock->timeline = profile->timelines.count > 0 ? 0 : add_timeline(profile, NULL);
            clock->shift = zero;
        }
    }
}

/* Gives a placed clock's place to the clocks that read the same as it. */
static void place_alike(sm_profile *profile)
{
    sm_clock *clocks = profile->clocks.items;
    for (size_t i = profile->clocks.count; i-- > 0;) {
        sm_clock *earlier = clocks[i].same_as < i ? &clocks[clocks[i].same_as] : NULL;
        if (earlier && earlier->timeline == SM_NONE) {
            earlier->timeline = clocks[i].timeline;
            earlier->shift = clocks[i].shift;
        }
    }
    for (size_t i = 0; i < profile->clocks.count; i++) {
        if (clocks[i].same_as < i && clocks[i].timeline == SM_NONE) {
            clocks[i].timeline = clocks[clocks[i].same_as].timeline;
            clocks[i].shift = clocks[clocks[i].same_as].shift;
        }
    }
}

/* Uptime clocks of one JVM count from the same start. Two files of one format may be of two JVMs
 * that nothing tells apart, so they are left to their reader. `firsts` has each JVM's first clock.
 */
static uint32_t timeline_of_same_jvm(const sm_profile *profile, uint32_t id, sm_map *firsts)
{
    const sm_clock *clock = &profile->clocks.items[id];
    if (clock->kind != SM_CLOCK_UPTIME || clock->is_ambiguous || clock->jvm == SM_NONE)
        return SM_NONE;
    uint32_t *first = sm_map_at(firsts, clock->jvm);
    if (*first == SM_NONE)
        *first = id;
    const sm_clock *other = &profile->clocks.items[*first];
    const sm_source *sources = profile->sources.items;
    if (strcmp(sources[other->source].format, sources[clock->source].format) == 0)
        return SM_NONE;
    return other->timeline;
}

static void place_apart(sm_profile *profile)
{
    sm_map firsts = {0};
    for (uint32_t i = 0; i < profile->clocks.count; i++) {
        sm_clock *clock = &profile->clocks.items[i];
        if (clock->timeline != SM_NONE || sm_range_is_empty(clock->range) || offset_of(profile, i))
            continue;
        const uint32_t of_jvm = timeline_of_same_jvm(profile, i, &firsts);
        if (clock->same_as < i)
            clock->timeline = profile->clocks.items[clock->same_as].timeline;
        if (clock->timeline == SM_NONE)
            clock->timeline = of_jvm;
        if (clock->timeline == SM_NONE)
            clock->timeline = add_timeline(profile, why_apart(clock->kind));
    }
    sm_map_free(&firsts);
}

/* Makes each clock of a series read the same as the one before it. */
static void chain_series(sm_profile *profile)
{
    sm_strings versions = {0};
    sm_map lasts = {0};
    for (uint32_t i = 0; i < profile->clocks.count; i++) {
        sm_clock *clock = &profile->clocks.items[i];
        if (!clock->is_of_series || sm_range_is_empty(clock->range))
            continue;
        const char *version =
            sm_source_fact_named(&profile->sources.items[clock->source], "jvm_version");
        uint32_t *last =
            sm_map_at(&lasts, sm_intern(&versions, sm_bytes_of(version ? version : "")));
        clock->same_as = *last;
        *last = i;
    }
    sm_map_free(&lasts);
    sm_strings_free(&versions);
}

/* Places the clocks whose offset is a duration, counted from the first timeline's first event. */
static void place_after_others(sm_profile *profile)
{
    sm_range *ranges = measure_timelines(profile);
    const int64_t first = profile->timelines.count > 0 ? ranges[0].first : 0;
    free(ranges);
    for (size_t i = 0; i < profile->clocks.count; i++) {
        sm_clock *clock = &profile->clocks.items[i];
        const sm_offset *offset = offset_of(profile, i);
        if (!offset || offset->time.kind == SM_BOUND_WALL || sm_range_is_empty(clock->range))
            continue;
        if (profile->timelines.count == 0)
            add_timeline(profile, "--offset gives its start only as a duration");
        clock->timeline = 0;
        clock->shift = shift_for_start(clock, sm_add_clamped(first, offset->time.nanos));
    }
}

/* Lays compared runs over each other, so that "--from 10s" drops the warm-up of every one. */
static void start_runs_together(sm_profile *profile)
{
    const sm_time_options *time = &profile->options.time;
    if (!profile->options.keeps_runs || !sm_has_window(time) || sm_has_dated_window(time))
        return;
    sm_range *ranges = measure_timelines(profile);
    sm_map run_ids = {0};
    SM_ARRAY(sm_range) runs = {0}; /* of each INPUT on each timeline */
    uint32_t *run_of = SM_NEW(uint32_t, profile->clocks.count);
    for (size_t i = 0; i < profile->clocks.count; i++) {
        const sm_clock *clock = &profile->clocks.items[i];
        uint32_t *id = sm_map_at(
            &run_ids, sm_pair(clock->timeline, profile->sources.items[clock->source].argument));
        if (*id == SM_NONE) {
            *id = (uint32_t)runs.count;
            SM_PUSH(&runs, SM_EMPTY_RANGE);
        }
        run_of[i] = *id;
        if (!sm_range_is_empty(clock->range))
            sm_range_cover(&runs.items[*id], sm_clock_place(clock, clock->range.first));
    }
    for (size_t i = 0; i < profile->clocks.count; i++) {
        sm_clock *clock = &profile->clocks.items[i];
        if (clock->timeline == SM_NONE)
            continue;
        const sm_range delay = {ranges[clock->timeline].first, runs.items[run_of[i]].first};
        clock->shift = sm_add_clamped(clock->shift, -sm_range_length(delay));
    }
    free(run_of);
    SM_RELEASE(&runs);
    sm_map_free(&run_ids);
    free(ranges);
}

static void start_timelines_at_zero(sm_profile *profile)
{
    sm_range *ranges = measure_timelines(profile);
    for (size_t i = 0; i < profile->timelines.count; i++) {
        sm_timeline *timeline = &profile->timelines.items[i];
        timeline->start = timeline->apart ? SM_UNKNOWN : ranges[i].first;
        timeline->length = sm_range_length(ranges[i]);
    }
    for (size_t i = 0; i < profile->clocks.count; i++) {
        sm_clock *clock = &profile->clocks.items[i];
        if (clock->timeline != SM_NONE)
            clock->shift = sm_add_clamped(clock->shift, -ranges[clock->timeline].first);
    }
    free(ranges);
}

static sm_status place_bound(const sm_profile *profile, const sm_clock *clock, sm_bound bound,
                             int64_t *placed, sm_error *err)
{
    const sm_timeline *timeline = &profile->timelines.items[clock->timeline];
    if (bound.kind == SM_BOUND_WALL && timeline->apart)
        return sm_fail(err, SM_USAGE, SM_IN_FILE(profile->sources.items[clock->source].path),
                       "--from and --to cannot take a date here: %s; give a duration such as 90s, "
                       "or the clock's start with --offset FILE=TIME",
                       timeline->apart);
    if (bound.kind == SM_BOUND_WALL)
        *placed = sm_add_clamped(bound.nanos, -timeline->start);
    else if (bound.kind == SM_BOUND_AFTER_START)
        *placed = bound.nanos;
    return SM_OK;
}

static sm_status place_window(sm_profile *profile, sm_error *err)
{
    const sm_time_options *options = &profile->options.time;
    for (size_t i = 0; i < profile->clocks.count; i++) {
        const sm_clock *clock = &profile->clocks.items[i];
        if (clock->timeline == SM_NONE)
            continue;
        sm_timeline *timeline = &profile->timelines.items[clock->timeline];
        SM_TRY(place_bound(profile, clock, options->from, &timeline->from, err));
        SM_TRY(place_bound(profile, clock, options->to, &timeline->to, err));
        if (timeline->from >= timeline->to)
            return sm_fail(err, SM_USAGE, SM_NOWHERE, "--from must be earlier than --to");
    }
    return SM_OK;
}

sm_status sm_clocks_tie(sm_profile *profile, sm_error *err)
{
    SM_TRY(check_offsets(profile, err));
    chain_series(profile);
    place_in_wall_time(profile);
    place_alike(profile);
    place_apart(profile);
    place_after_others(profile);
    place_alike(profile);
    start_runs_together(profile);
    start_timelines_at_zero(profile);
    return place_window(profile, err);
}

sm_range sm_timeline_clip(const sm_timeline *timeline, sm_range range)
{
    return sm_range_overlap(range, (sm_range){timeline->from, timeline->to});
}
