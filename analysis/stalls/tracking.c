#include "analysis/stalls/tracking.h"

#include "analysis/stalls/stretches.h"

/* A thread that is not sampled for a quarter of --stall-after has been elsewhere, unless that is
 * only a few periods or hardly more than a second. */
enum { GAPS_PER_THRESHOLD = 4, PERIODS_PER_GAP = 5 };
#define SHORTEST_GAP (1500 * SM_MILLISECOND)

typedef enum use { USE_UNDECIDED, USE_NONE, USE_ON_CPU, USE_ALWAYS } use;

/* One thread in one metric. */
typedef struct follower {
    sm_contest contest;
    uint32_t clock;
    sm_range seen;
    int64_t latest; /* the newest time since the last jump */
} follower;

struct sm_tracking {
    SM_ARRAY(use) uses; /* by metric */
    SM_ARRAY(follower) followers;
    sm_map follower_ids;
    sm_map sampled_clocks; /* the keys are those that have followed samples */
    sm_run_store store;
    sm_runs sightings;
    sm_map last_sightings; /* by thread */
};

static struct sm_tracking *tracking_of(sm_profile *profile)
{
    if (!profile->stalls.tracking) {
        profile->stalls.tracking = SM_NEW(struct sm_tracking, 1);
        profile->stalls.tracking->store =
            (sm_run_store){.stacks = &profile->stacks, .threshold = sm_stall_threshold(profile)};
    }
    return profile->stalls.tracking;
}

/* Only samples taken by a clock say where a thread was; allocations and lock events do not. */
static use decide_use(const sm_metric *metric)
{
    if (metric->is_derived || strcmp(metric->unit, SM_UNIT_SAMPLES) != 0)
        return USE_NONE;
    if (strcmp(metric->name, "cpu") == 0)
        return USE_ON_CPU;
    return strcmp(metric->name, "wall") == 0 || strcmp(metric->name, "samples") == 0 ? USE_ALWAYS
                                                                                     : USE_NONE;
}

static void note_watch(sm_stalls *stalls, sm_range seen)
{
    const int64_t length = sm_range_length(seen);
    stalls->can_show_stalls |= length > 0;
    stalls->longest_watch = length > stalls->longest_watch ? length : stalls->longest_watch;
}

static sm_run run_of(const sm_sink *sink, const sm_sample *sample, uint32_t weight)
{
    const sm_profile *profile = sink->profile;
    const sm_label_set *labels = &profile->labels.sets.items[sample->labels];
    return (sm_run){.who = labels->thread,
                    .clock = sink->clock,
                    .stack = sm_run_stack(&profile->stacks, sample->stack),
                    .state = labels->state,
                    .weight = weight,
                    .votes = 1,
                    .range = {sample->time, sample->time},
                    .samples = 1,
                    .cpu_first = SM_UNKNOWN,
                    .cpu_last = SM_UNKNOWN,
                    .on_cpu = SM_UNKNOWN};
}

static follower *follower_of(struct sm_tracking *tracking, uint32_t thread, uint32_t metric)
{
    uint32_t *id = sm_map_at(&tracking->follower_ids, sm_pair(thread, metric));
    if (*id == SM_NONE) {
        *id = (uint32_t)tracking->followers.count;
        SM_PUSH(&tracking->followers, (follower){.clock = SM_NONE, .seen = SM_EMPTY_RANGE});
    }
    return &tracking->followers.items[*id];
}

static int64_t longest_gap(int64_t threshold, int64_t nanos)
{
    int64_t gap = threshold / GAPS_PER_THRESHOLD;
    gap = gap > SHORTEST_GAP ? gap : SHORTEST_GAP;
    return nanos > gap / PERIODS_PER_GAP && nanos < INT64_MAX / PERIODS_PER_GAP
               ? nanos * PERIODS_PER_GAP
               : gap;
}

static void track_sample(const sm_sink *sink, const sm_sample *sample, uint32_t weight)
{
    sm_profile *profile = sink->profile;
    struct sm_tracking *tracking = tracking_of(profile);
    SM_EXTEND(&tracking->uses, (size_t)sample->metric + 1);
    use *how = &tracking->uses.items[sample->metric];
    if (*how == USE_UNDECIDED)
        *how = decide_use(&profile->metrics.items[sample->metric]);
    if (*how == USE_NONE)
        return;
    sm_run next = run_of(sink, sample, weight);
    if (next.who == 0)
        return;
    follower *thread = follower_of(tracking, (uint32_t)next.who, sample->metric);
    if (thread->clock != sink->clock) {
        sm_contest_close(&thread->contest, &tracking->store);
        note_watch(&profile->stalls, thread->seen);
        *thread = (follower){.clock = sink->clock, .seen = SM_EMPTY_RANGE, .latest = -INT64_MAX};
        sm_map_at(&tracking->sampled_clocks, sink->clock);
    }
    sm_range_cover(&thread->seen, sample->time);
    if (next.stack == SM_ROOT)
        return;
    next.on_cpu = *how == USE_ON_CPU ? sample->nanos : SM_UNKNOWN;
    next.gap = longest_gap(tracking->store.threshold, sample->nanos);
    next.is_open_before = llabs(sm_add_clamped(sample->time, -thread->latest)) > next.gap;
    if (next.is_open_before)
        sm_contest_close(&thread->contest, &tracking->store);
    if (next.is_open_before || sample->time > thread->latest)
        thread->latest = sample->time;
    sm_contest_add(&thread->contest, &next, &tracking->store);
}

/* Dumps may come in any order, and from several files, so they are followed only at the end. */
static void track_sighting(const sm_sink *sink, const sm_sample *sample, uint32_t weight,
                           sm_sighting sighting)
{
    struct sm_tracking *tracking = tracking_of(sink->profile);
    const sm_stacks *stacks = &sink->profile->stacks;
    sm_run next = run_of(sink, sample, weight);
    next.who = sighting.who;
    next.cpu_first = next.cpu_last = sighting.cpu;
    uint32_t *id = sm_map_at(&tracking->last_sightings, sighting.who);
    sm_run *last = *id != SM_NONE ? &tracking->sightings.items[*id] : NULL;
    if (last && last->clock == next.clock && last->range.last <= sample->time &&
        sm_runs_match(stacks, last, &next) && !sm_run_has_worked(stacks, last, &next)) {
        sm_run_join(last, &next);
        return;
    }
    *id = (uint32_t)tracking->sightings.count;
    SM_PUSH(&tracking->sightings, next);
}

void sm_track(const sm_sink *sink, const sm_sample *sample, uint32_t weight)
{
    if (sink->sighting)
        track_sighting(sink, sample, weight, *sink->sighting);
    else
        track_sample(sink, sample, weight);
}

static int compare_runs(const void *a, const void *b, void *context)
{
    (void)context;
    const sm_run *x = a, *y = b;
    int order = SM_ORDER(x->timeline, y->timeline);
    order = order ? order : SM_ORDER(x->who, y->who);
    order = order ? order : SM_ORDER(x->range.first, y->range.first);
    order = order ? order : SM_ORDER(x->range.last, y->range.last);
    order = order ? order : SM_ORDER(x->cpu_first, y->cpu_first);
    order = order ? order : SM_ORDER(x->clock, y->clock);
    return order ? order : SM_ORDER(x->weight, y->weight);
}

/* Puts the runs on their timelines, each thread's together and in order. */
static void place_runs(const sm_profile *profile, sm_runs *runs)
{
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        sm_run run = runs->items[i];
        const sm_clock *clock = &profile->clocks.items[run.clock];
        run.timeline = clock->timeline;
        run.range = (sm_range){sm_clock_place(clock, run.range.first),
                               sm_clock_place(clock, run.range.last)};
        if (run.timeline != SM_NONE)
            runs->items[kept++] = run;
    }
    runs->count = kept;
    sm_sort(runs->items, runs->count, sizeof *runs->items, compare_runs, NULL);
}

static bool are_same_thread(const sm_run *a, const sm_run *b)
{
    return a->timeline == b->timeline && a->who == b->who;
}

static bool continues(const sm_stacks *stacks, const sm_run *run, const sm_run *next)
{
    const int64_t gap = sm_add_clamped(next->range.first, -run->range.last);
    return are_same_thread(run, next) && sm_runs_match(stacks, run, next) &&
           (gap <= 0 || (run->is_open_after && next->is_open_before && gap <= run->gap));
}

/* Joins the parts of a run that were in several files or metrics, or out of order. */
static void join_parts(const sm_stacks *stacks, sm_runs *runs)
{
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (kept > 0 && continues(stacks, &runs->items[kept - 1], &runs->items[i]))
            sm_run_join(&runs->items[kept - 1], &runs->items[i]);
        else
            runs->items[kept++] = runs->items[i];
    }
    runs->count = kept;
}

static void follow_sightings(sm_profile *profile, struct sm_tracking *tracking)
{
    const sm_runs *sightings = &tracking->sightings;
    sm_contest contest = {0};
    sm_range seen = SM_EMPTY_RANGE;
    for (size_t i = 0; i < sightings->count; i++) {
        const sm_run *next = &sightings->items[i];
        sm_contest_add(&contest, next, &tracking->store);
        sm_range_cover(&seen, next->range.first);
        sm_range_cover(&seen, next->range.last);
        if (i + 1 == sightings->count || !are_same_thread(next, next + 1)) {
            sm_contest_close(&contest, &tracking->store);
            note_watch(&profile->stalls, seen);
            seen = SM_EMPTY_RANGE;
        }
    }
}

/* Samples that show only short-lived threads still show that none stalled, so a recording watches
 * for as long as it lasts, through all of its files. */
static void note_recordings(sm_profile *profile, const struct sm_tracking *tracking)
{
    sm_runs parts = {0};
    for (size_t i = 0; i < tracking->sampled_clocks.entries.count; i++) {
        const uint32_t clock = (uint32_t)tracking->sampled_clocks.entries.items[i].key;
        SM_PUSH(&parts, (sm_run){.clock = clock, .range = profile->clocks.items[clock].range});
    }
    place_runs(profile, &parts);
    const int64_t gap = longest_gap(tracking->store.threshold, SM_UNKNOWN);
    sm_range whole = SM_EMPTY_RANGE;
    for (size_t i = 0; i < parts.count; i++) {
        const sm_run *part = &parts.items[i];
        if (i == 0 || part->timeline != part[-1].timeline ||
            part->range.first > sm_add_clamped(whole.last, gap))
            whole = part->range;
        sm_range_cover(&whole, part->range.last);
        note_watch(&profile->stalls,
                   sm_timeline_clip(&profile->timelines.items[part->timeline], whole));
    }
    SM_RELEASE(&parts);
}

sm_runs sm_tracking_collect(sm_profile *profile)
{
    struct sm_tracking *tracking = tracking_of(profile);
    for (size_t i = 0; i < tracking->followers.count; i++) {
        sm_contest_close(&tracking->followers.items[i].contest, &tracking->store);
        note_watch(&profile->stalls, tracking->followers.items[i].seen);
    }
    if (profile->stalls.can_show_stalls)
        note_recordings(profile, tracking);
    place_runs(profile, &tracking->store.runs);
    join_parts(&profile->stacks, &tracking->store.runs);
    place_runs(profile, &tracking->sightings);
    follow_sightings(profile, tracking);
    const sm_runs runs = tracking->store.runs;
    tracking->store.runs = (sm_runs){0};
    sm_tracking_free(tracking);
    profile->stalls.tracking = NULL;
    return runs;
}

void sm_tracking_free(struct sm_tracking *tracking)
{
    if (!tracking)
        return;
    SM_RELEASE(&tracking->uses);
    SM_RELEASE(&tracking->followers);
    SM_RELEASE(&tracking->store.runs);
    SM_RELEASE(&tracking->sightings);
    sm_map_free(&tracking->follower_ids);
    sm_map_free(&tracking->sampled_clocks);
    sm_map_free(&tracking->last_sightings);
    free(tracking);
}
