#include "analysis/gc/finish.h"

#include "base/os/threads.h"
#include "model/time/periods.h"

enum { MANY_EVENTS = 10000 };

static bool is_in_window(const sm_gc_event *event, const void *context)
{
    const sm_profile *profile = context;
    uint32_t timeline;
    const int64_t start = sm_gc_place(profile, event, &timeline);
    return start == SM_UNKNOWN || sm_timeline_keeps(&profile->timelines.items[timeline], start);
}

/* By part, the drift of its last event. The caller frees it. */
static int64_t *find_drifts(const sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    int64_t *drifts = SM_NEW(int64_t, gc->parts.count);
    for (size_t i = 0; i < gc->events.count && sm_has_dated_window(&profile->options.time); i++)
        drifts[gc->events.items[i].part] = sm_gc_drift(profile, &gc->events.items[i]);
    return drifts;
}

static void cover_part(sm_profile *profile, const sm_gc_part *part, int64_t drift)
{
    sm_gc_life *life = &profile->gc.lives.items[part->life];
    const sm_clock *clock = part->clock == SM_NONE ? NULL : &profile->clocks.items[part->clock];
    if (!clock || clock->timeline == SM_NONE || sm_range_is_empty(clock->range))
        return;
    const int64_t first =
        part->repeats_until > clock->range.first ? part->repeats_until : clock->range.first;
    if (part->repeats != SM_NONE && life->elapsed == SM_UNKNOWN)
        life->elapsed = 0;
    const sm_range whole = {sm_clock_place(clock, first),
                            sm_add_clamped(sm_clock_place(clock, clock->range.last), drift)};
    sm_timeline *timeline = &profile->timelines.items[clock->timeline];
    if (whole.last > timeline->length)
        timeline->length = whole.last;
    sm_range range = sm_timeline_clip(timeline, whole);
    if (!sm_range_is_empty(life->range))
        range.first = life->range.last;
    if (sm_range_is_empty(range))
        return;
    life->elapsed =
        sm_add_clamped(life->elapsed == SM_UNKNOWN ? 0 : life->elapsed, sm_range_length(range));
    sm_range_cover(&life->range, range.first);
    sm_range_cover(&life->range, range.last);
}

static void measure_lives(sm_profile *profile)
{
    sm_gc *gc = &profile->gc;
    uint32_t *order = SM_NEW(uint32_t, gc->parts.count);
    for (uint32_t i = 0; i < gc->parts.count; i++) {
        order[gc->parts.items[i].rank] = i;
        gc->lives.items[gc->parts.items[i].life].elapsed = SM_UNKNOWN;
        gc->lives.items[gc->parts.items[i].life].hides_pauses |= gc->parts.items[i].hides_pauses;
    }
    int64_t *drifts = find_drifts(profile);
    for (size_t i = 0; i < gc->parts.count; i++)
        cover_part(profile, &gc->parts.items[order[i]], drifts[order[i]]);
    free(drifts);
    free(order);
    for (size_t i = 0; i < gc->holes.count; i++) {
        sm_gc_life *life = &gc->lives.items[gc->holes.items[i].life];
        const int64_t gap =
            sm_range_length(sm_range_overlap(gc->holes.items[i].range, life->range));
        if (life->elapsed != SM_UNKNOWN)
            life->elapsed -= gap < life->elapsed ? gap : life->elapsed;
    }
    for (size_t i = 0; i < gc->parts.count; i++) {
        sm_gc_life *life = &gc->lives.items[gc->parts.items[i].life];
        life->is_mixed |= gc->parts.items[i].is_mixed;
        if (life->is_mixed)
            life->elapsed = SM_UNKNOWN;
    }
    for (size_t i = 0; i < gc->events.count; i++) {
        if (gc->events.items[i].type == SM_GC_PAUSE)
            gc->lives.items[gc->parts.items[gc->events.items[i].part].life].hides_pauses = false;
    }
}

static const char *name_collectors(sm_profile *profile)
{
    bool is_used[SM_GC_COLLECTOR_COUNT] = {false};
    for (size_t i = 0; i < profile->gc.lives.count; i++)
        is_used[profile->gc.lives.items[i].collector] = true;
    const char *names = NULL;
    for (int i = SM_GC_UNKNOWN_COLLECTOR + 1; i < SM_GC_COLLECTOR_COUNT; i++) {
        const char *name = sm_gc_collector_name((sm_gc_collector)i);
        if (is_used[i])
            names = names ? sm_arena_printf(&profile->arena, "%s, %s", names, name) : name;
    }
    return names;
}

/* Sampling can be started and stopped, while a GC log runs on. */
static int64_t find_sampled_time(const sm_profile *profile, int64_t elapsed)
{
    sm_periods periods = {0};
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *of = &profile->measurements.items[i];
        if (of->clock == SM_NONE || of->is_left_out || of->is_snapshots ||
            !sm_metric_is_sampled(&profile->metrics.items[of->metric]))
            continue;
        const sm_clock *clock = &profile->clocks.items[of->clock];
        const sm_range on = sm_range_is_empty(clock->recorded) ? clock->range : clock->recorded;
        if (clock->timeline != SM_NONE && !sm_range_is_empty(on))
            sm_periods_add(&periods, sm_pair(clock->timeline, clock->jvm),
                           sm_timeline_clip(&profile->timelines.items[clock->timeline],
                                            (sm_range){sm_clock_place(clock, on.first),
                                                       sm_clock_place(clock, on.last)}));
    }
    const int64_t sampled = sm_periods_take_length(&periods);
    const bool is_less =
        sampled > 0 && elapsed != SM_UNKNOWN && elapsed - sampled > elapsed / 10 + SM_SECOND;
    return is_less ? sampled : SM_UNKNOWN;
}

static void *measure_times_and_memory(void *context)
{
    const sm_profile *profile = context;
    sm_gc_measure_times(&profile->gc, profile->gc.figures);
    sm_gc_measure_memory(profile, profile->gc.figures);
    return NULL;
}

sm_status sm_gc_finish(sm_profile *profile, sm_error *err)
{
    sm_gc *gc = &profile->gc;
    if (gc->parts.count == 0)
        return SM_OK;
    SM_RESERVE(&gc->events, 1);
    sm_gc_warn_of_mixtures(profile);
    sm_gc_order_events(gc);
    sm_gc_find_holes(profile);
    measure_lives(profile);
    sm_gc_pair_safepoint_logs(profile);
    sm_gc_drop_duplicates(profile);
    sm_gc_note_losses(profile);
    /* The tree is given every event, and applies the window itself. */
    const bool has_window = sm_has_window(&profile->options.time);
    if (has_window) {
        SM_TRY(sm_gc_build_tree(profile, err));
        sm_gc_keep_events(profile, is_in_window, profile);
    }
    gc->figures = SM_NEW(sm_gc_figures, 1);
    gc->figures->collector = name_collectors(profile);
    sm_task task = sm_task_start(measure_times_and_memory, profile, gc->events.count > MANY_EVENTS);
    const sm_status status = has_window ? SM_OK : sm_gc_build_tree(profile, err);
    sm_gc_measure_phases(gc, gc->figures);
    sm_task_wait(&task);
    SM_TRY(status);
    gc->figures->sampled = find_sampled_time(profile, gc->figures->elapsed);
    sm_gc_order_groups(profile, gc->figures);
    return SM_OK;
}
