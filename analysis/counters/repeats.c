/* Two files that hold one counter of one JVM over the same time. The one that starts first counts,
 * and the other from where that ends. Files that follow each other without a gap are joined. */
#include "analysis/counters/steps.h"

typedef struct stretch {
    uint32_t jvm;
    sm_range range;    /* on its timeline */
    size_t at;         /* of its series for the whole process, among the counter's */
    size_t first, end; /* the series that were read with it, which are its threads' */
} stretch;

typedef SM_ARRAY(stretch) stretches;

static sm_series *series_at(const sm_profile *profile, const sm_counter *counter, size_t at)
{
    return &profile->counters.series.items[counter->series.items[at]];
}

/* Only a file that states its JVM's start is surely of that JVM. */
static bool find_stretch(const sm_profile *profile, const sm_series *series, stretch *found)
{
    if (series->thread != 0 || series->clock == SM_NONE || series->points.count == 0)
        return false;
    const sm_clock *clock = &profile->clocks.items[series->clock];
    const int64_t first = series->points.items[0].time, last = SM_LAST(&series->points).time;
    if (clock->jvm == SM_NONE || clock->jvm_start == SM_UNKNOWN || clock->timeline != 0 ||
        first == SM_UNKNOWN || last == SM_UNKNOWN)
        return false;
    found->jvm = clock->jvm;
    found->range =
        (sm_range){sm_clock_place(clock, series->start != SM_UNKNOWN ? series->start : first),
                   sm_clock_place(clock, last)};
    return true;
}

static int compare_stretches(const void *left, const void *right, void *unused)
{
    (void)unused;
    const stretch *a = left, *b = right;
    int order = SM_ORDER(a->jvm, b->jvm);
    order = order ? order : SM_ORDER(a->range.first, b->range.first);
    order = order ? order : SM_ORDER(b->range.last, a->range.last);
    return order ? order : SM_ORDER(a->at, b->at);
}

static stretches find_stretches(const sm_profile *profile, const sm_counter *counter)
{
    stretches all = {0};
    for (size_t first = 0, end; first < counter->series.count; first = end) {
        end = sm_counter_run_end(&profile->counters, counter, first);
        for (size_t i = first; i < end; i++) {
            stretch found = {.at = i, .first = first, .end = end};
            if (find_stretch(profile, series_at(profile, counter, i), &found))
                SM_PUSH(&all, found);
        }
    }
    sm_sort(all.items, all.count, sizeof *all.items, compare_stretches, NULL);
    return all;
}

/* Drops the points within `repeated`, but not a gauge's levels above `peak`, and the share of the
 * next amount that lies there. Returns the amounts that it took. */
static int64_t cut(sm_series *series, sm_range repeated, int64_t peak)
{
    int64_t taken = 0, since = series->start;
    size_t kept = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        sm_point point = series->points.items[i];
        const bool is_repeated = point.time >= repeated.first && point.time <= repeated.last;
        if (is_repeated && point.value <= peak) {
            taken = sm_add_known(taken, point.amount);
            since = point.time;
            continue;
        }
        if (series->thread == 0 && point.amount > 0 && since != SM_UNKNOWN &&
            since < repeated.last) {
            const int64_t share = (int64_t)((double)point.amount * (double)(repeated.last - since) /
                                            (double)(point.time - since));
            point.amount -= share;
            taken = sm_add_clamped(taken, share);
        }
        since = point.time;
        series->points.items[kept++] = point;
    }
    series->points.count = kept;
    if (series->thread == 0)
        series->start = repeated.last;
    return taken;
}

static void cut_stretch(sm_profile *profile, const sm_counter *counter, const stretch *own,
                        const stretch *earlier, int64_t peak)
{
    sm_series *whole = series_at(profile, counter, own->at);
    const int64_t shift = profile->clocks.items[whole->clock].shift;
    const sm_range shared = sm_range_overlap(own->range, earlier->range);
    const sm_range repeated = {sm_add_clamped(shared.first, -shift),
                               sm_add_clamped(shared.last, -shift)};
    whole->repeated = cut(whole, repeated, counter->kind == SM_COUNTER_GAUGE ? peak : INT64_MAX);
    whole->repeats = series_at(profile, counter, earlier->at)->source;
    for (size_t i = own->first; i < own->end; i++) {
        if (series_at(profile, counter, i)->thread != 0)
            cut(series_at(profile, counter, i), repeated, INT64_MAX);
    }
}

/* The chunks of a JFR repository are a file each, and what lies between two files' readings is in
 * neither's steps. A chunk too short for a reading may lie between them. */
static void join(const sm_profile *profile, const sm_series *earlier, sm_series *later)
{
    const sm_clock *before = &profile->clocks.items[earlier->clock];
    const sm_clock *after = &profile->clocks.items[later->clock];
    const sm_point *last = &SM_LAST(&earlier->points);
    sm_point *first = &later->points.items[0];
    const int64_t gap = sm_add_clamped(after->recorded.first, -before->recorded.last);
    if (first->role != SM_POINT_BASE || before->shift != after->shift || gap > SM_SECOND ||
        last->value == SM_UNKNOWN || first->value < last->value)
        return;
    first->amount = first->value - last->value;
    later->start = last->time;
}

void sm_counter_drop_repeats(sm_profile *profile, const sm_counter *counter)
{
    stretches all = find_stretches(profile, counter);
    const stretch *furthest = NULL; /* of those before, of the same JVM */
    int64_t peak = SM_UNKNOWN;
    for (size_t i = 0; i < all.count && all.count > 1; i++) {
        const stretch *own = &all.items[i];
        if (furthest && furthest->jvm != own->jvm) {
            furthest = NULL;
            peak = SM_UNKNOWN;
        }
        if (furthest && own->range.first < furthest->range.last)
            cut_stretch(profile, counter, own, furthest, peak);
        else if (furthest)
            join(profile, series_at(profile, counter, furthest->at),
                 series_at(profile, counter, own->at));
        if (!furthest || own->range.last > furthest->range.last)
            furthest = own;
        const sm_series *series = series_at(profile, counter, own->at);
        for (size_t j = 0; j < series->points.count; j++)
            peak = series->points.items[j].value > peak ? series->points.items[j].value : peak;
    }
    SM_RELEASE(&all);
}

void sm_counter_note_repeats(sm_profile *profile, const sm_counter *counter)
{
    for (size_t i = 0; i < counter->series.count && counter->metric != SM_NONE; i++) {
        const sm_series *series = series_at(profile, counter, i);
        if (series->repeated > 0)
            sm_source_exclude(profile, series->source, counter->metric, series->repeated,
                              sm_arena_printf(&profile->arena,
                                              "the same time of the same JVM is in %s",
                                              profile->sources.items[series->repeats].name));
    }
}
