/* Files of our own among the inputs, which name the stretches of recordings that they hold.
 *
 * Such a file has no times, so it counts whole or not at all. It is left out if other inputs hold
 * all that it does. If it holds more, the recordings give way to it where they overlap it. */
#include "analysis/inputs/cuts.h"
#include "base/map.h"

/* A stretch of a recording that some input holds. */
typedef struct holding {
    sm_range range;
    uint32_t source;
    uint32_t measurement; /* SM_NONE for GC events and counters */
    uint32_t next;        /* of the same recording; SM_NONE ends the list */
} holding;

typedef struct holdings {
    sm_profile *profile;
    SM_ARRAY(holding) list;
    sm_map newest; /* by recording */
} holdings;

static void add_holding(holdings *all, uint64_t recording, holding added)
{
    uint32_t *newest = sm_map_at(&all->newest, recording);
    added.next = *newest;
    *newest = (uint32_t)all->list.count;
    SM_PUSH(&all->list, added);
}

static bool is_output(const sm_profile *profile, uint32_t source)
{
    return profile->sources.items[source].made_from.count > 0;
}

static void add_recording(holdings *all, uint32_t source, uint32_t clock, uint32_t measurement)
{
    const sm_profile *profile = all->profile;
    if (is_output(profile, source) || profile->sources.items[source].left_out)
        return;
    const sm_range range = clock != SM_NONE ? profile->clocks.items[clock].range : SM_ALL_TIME;
    add_holding(all, sm_recording_id(profile, source, clock),
                (holding){range, source, measurement, SM_NONE});
}

static void add_recordings(holdings *all)
{
    const sm_profile *profile = all->profile;
    for (uint32_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *measurement = &profile->measurements.items[i];
        if (!measurement->is_left_out)
            add_recording(all, measurement->source, measurement->clock, i);
    }
    for (size_t i = 0; i < profile->gc.parts.count; i++)
        add_recording(all, profile->gc.parts.items[i].source, profile->gc.parts.items[i].clock,
                      SM_NONE);
    const sm_series *series = profile->counters.series.items;
    for (size_t i = 0; i < profile->counters.series.count; i++) {
        if (i == 0 || series[i].source != series[i - 1].source ||
            series[i].clock != series[i - 1].clock)
            add_recording(all, series[i].source, series[i].clock, SM_NONE);
    }
}

static bool measures_same(const sm_profile *profile, const holding *held, const sm_measurement *own)
{
    if (held->measurement == SM_NONE)
        return !sm_metric_is_sampled(&profile->metrics.items[own->metric]);
    return profile->measurements.items[held->measurement].metric == own->metric;
}

/* Windows of one recording that only meet at a bound do not overlap. */
static bool overlap(sm_range a, sm_range b)
{
    const sm_range both = sm_range_overlap(a, b);
    return both.first < both.last || (a.first == b.first && a.last == b.last);
}

/* How an output's measurement stands to what is held already. */
typedef struct standing {
    bool is_covered; /* every stretch of it is held */
    bool is_filtered;
    bool meets_output;   /* it overlaps another output, which cannot give way */
    uint32_t overlapped; /* a source that holds some of the same, or SM_NONE */
} standing;

static standing compare(const holdings *all, const sm_measurement *own)
{
    const sm_profile *profile = all->profile;
    const sm_origin_marks *marks = &profile->sources.items[own->source].made_from;
    standing result = {.is_covered = true, .overlapped = SM_NONE};
    for (const sm_origin_mark *mark = marks->items; mark && mark < marks->items + marks->count;
         mark++) {
        bool is_held = false;
        for (uint32_t id = sm_map_get(&all->newest, mark->recording); id != SM_NONE;) {
            const holding *held = &all->list.items[id];
            id = held->next;
            if (held->source == own->source || !overlap(held->range, mark->range) ||
                sm_may_be_two_runs(profile, held->source, own->source))
                continue;
            is_held |=
                held->range.first <= mark->range.first && held->range.last >= mark->range.last;
            if (measures_same(profile, held, own)) {
                result.overlapped = held->source;
                result.meets_output |=
                    is_output(profile, held->source) || held->measurement == SM_NONE;
            }
        }
        result.is_covered &= is_held;
        result.is_filtered |= mark->is_filtered;
    }
    return result;
}

/* Enters an output's stretches, and cuts them from the recordings that have them. */
static void take_over(holdings *all, sm_cuts *cuts, uint32_t id)
{
    sm_profile *profile = all->profile;
    const sm_measurement *own = &profile->measurements.items[id];
    const sm_origin_marks *marks = &profile->sources.items[own->source].made_from;
    for (const sm_origin_mark *mark = marks->items; mark && mark < marks->items + marks->count;
         mark++) {
        for (uint32_t at = sm_map_get(&all->newest, mark->recording); at != SM_NONE;) {
            const holding *held = &all->list.items[at];
            at = held->next;
            if (is_output(profile, held->source) || !measures_same(profile, held, own) ||
                !overlap(held->range, mark->range) ||
                sm_may_be_two_runs(profile, held->source, own->source))
                continue;
            /* --to leaves its own moment out. */
            sm_range range = {mark->range.first,
                              mark->range.last - (mark->range.last < held->range.last)};
            if (range.first <= held->range.first && range.last >= held->range.last)
                range = SM_ALL_TIME;
            sm_add_cut(profile, cuts, held->measurement, range, "it is also in", own->source);
        }
        add_holding(all, mark->recording, (holding){mark->range, own->source, id, SM_NONE});
    }
}

static double extent_of(const sm_source *source)
{
    double extent = 0;
    for (size_t i = 0; i < source->made_from.count; i++) {
        const sm_origin_mark *mark = &source->made_from.items[i];
        extent += mark->is_filtered ? 0 : 1 + (double)sm_range_length(mark->range);
    }
    return extent;
}

/* The output that holds most comes first. */
static int compare_outputs(const void *a, const void *b, void *context)
{
    const sm_profile *profile = context;
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const sm_source *x = &profile->sources.items[profile->measurements.items[i].source];
    const sm_source *y = &profile->sources.items[profile->measurements.items[j].source];
    int order = SM_ORDER(y->made_from.count, x->made_from.count);
    order = order ? order : SM_ORDER(extent_of(y), extent_of(x));
    order = order ? order : SM_ORDER(x->digest, y->digest);
    return order ? order : SM_ORDER(i, j);
}

static void judge_output(holdings *all, sm_cuts *cuts, uint32_t id)
{
    sm_profile *profile = all->profile;
    const sm_measurement *own = &profile->measurements.items[id];
    const standing is = compare(all, own);
    if (is.overlapped == SM_NONE || !(is.is_covered || is.is_filtered || is.meets_output)) {
        /* Two filters may have chosen different samples of one stretch, so those are not entered.
         */
        if (!is.is_filtered)
            take_over(all, cuts, id);
        return;
    }
    sm_add_cut(profile, cuts, id, SM_ALL_TIME, "it was made from the same as", is.overlapped);
    if (!is.is_covered)
        sm_source_damage(
            profile, own->source, SM_NOWHERE,
            "part of its %s profile is also in %s and cannot be told from the rest, so "
            "all of it is left out; give the recordings that it was made from",
            profile->metrics.items[own->metric].name, profile->sources.items[is.overlapped].name);
}

void sm_find_own_outputs(sm_profile *profile, sm_cuts *cuts)
{
    sm_ids outputs = {0};
    for (uint32_t i = 0; i < profile->measurements.count; i++) {
        const uint32_t source = profile->measurements.items[i].source;
        if (is_output(profile, source) && !profile->sources.items[source].left_out)
            SM_PUSH(&outputs, i);
    }
    sm_sort(outputs.items, outputs.count, sizeof *outputs.items, compare_outputs, profile);
    holdings all = {.profile = profile};
    SM_RESERVE(&all.list, 1);
    if (outputs.count > 0)
        add_recordings(&all);
    for (size_t i = 0; i < outputs.count; i++)
        judge_output(&all, cuts, outputs.items[i]);
    SM_RELEASE(&all.list);
    sm_map_free(&all.newest);
    SM_RELEASE(&outputs);
}
