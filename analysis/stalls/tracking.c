#include "analysis/stalls/tracking.h"

#include "base/map.h"

/* A thread that is not sampled for a quarter of --stall-after has been elsewhere, unless that is
 * only a few periods or hardly more than a second. */
enum { GAPS_PER_THRESHOLD = 4, PERIODS_PER_GAP = 5 };
#define SHORTEST_GAP (1500 * SM_MILLISECOND)

typedef enum use { USE_UNDECIDED, USE_NONE, USE_ON_CPU, USE_ALWAYS } use;

/* One thread in one metric. */
typedef struct follower {
    sm_candidates candidates;
    uint32_t clock;
    sm_range seen;
    bool sees_waiting;
    int64_t latest; /* the newest time since the last jump */
} follower;

/* What all samples of one weight share, worked out once. */
typedef struct shared {
    uint32_t how; /* a `use` */
    uint32_t stack, thread, state;
    uint32_t follower; /* SM_NONE if its use is USE_NONE */
} shared;

typedef struct tracker {
    sm_profile *profile;
    shared *by_weight;
    SM_ARRAY(follower) followers;
    sm_map follower_ids;
    sm_map sampled_clocks; /* the keys are those that have followed samples */
    sm_map wall_clocks;    /* those of them whose samples show waiting threads too */
    sm_stretch_store store;
    sm_stretches sightings;
    sm_map last_sightings; /* by thread */
} tracker;

/* Only samples taken by a clock say where a thread was; allocations and lock events do not. */
static use decide_use(const sm_metric *metric)
{
    if (sm_metric_is_derived(metric) || strcmp(metric->unit, SM_UNIT_SAMPLES) != 0)
        return USE_NONE;
    if (strcmp(metric->name, "cpu") == 0)
        return USE_ON_CPU;
    return strcmp(metric->name, "wall") == 0 || strcmp(metric->name, "samples") == 0 ? USE_ALWAYS
                                                                                     : USE_NONE;
}

static void note_watch(sm_stalls *stalls, uint32_t clock, sm_range seen, bool sees_waiting)
{
    const int64_t length = sm_range_length(seen);
    if (length == 0)
        return;
    sm_watch *watch = &stalls->watches.items[clock];
    stalls->can_show_stalls = true;
    watch->longest = length > watch->longest ? length : watch->longest;
    if (sees_waiting && length > watch->longest_waiting)
        watch->longest_waiting = length;
}

static uint32_t follower_of(tracker *tracking, uint32_t thread, uint32_t metric)
{
    uint32_t *id = sm_map_at(&tracking->follower_ids, sm_pair(thread, metric));
    if (*id == SM_NONE) {
        *id = (uint32_t)tracking->followers.count;
        SM_PUSH(&tracking->followers, (follower){.clock = SM_NONE, .seen = SM_EMPTY_RANGE});
    }
    return *id;
}

static const shared *shared_by(tracker *tracking, uint32_t id)
{
    shared *known = &tracking->by_weight[id];
    if (known->how != USE_UNDECIDED)
        return known;
    const sm_profile *profile = tracking->profile;
    const sm_weight *weight = &profile->weights.items[id];
    const sm_label_set *labels = &profile->labels.sets.items[weight->labels];
    known->how =
        labels->thread != 0 ? decide_use(&profile->metrics.items[weight->metric]) : USE_NONE;
    known->stack = sm_stretch_stack(&profile->stacks, weight->stack);
    known->thread = labels->thread;
    known->state = labels->state;
    known->follower =
        known->how != USE_NONE ? follower_of(tracking, labels->thread, weight->metric) : SM_NONE;
    return known;
}

/* A stretch of one sample. Threads of two JVMs can have one name and id. */
static inline sm_stretch stretch_of(const sm_profile *profile, const sm_logged_sample *sample,
                                    const shared *known)
{
    const uint32_t clock = profile->measurements.items[sample->measurement].clock;
    return (sm_stretch){.who = sm_pair(profile->clocks.items[clock].jvm, known->thread),
                        .clock = clock,
                        .stack = known->stack,
                        .state = known->state,
                        .weight = sample->weight,
                        .votes = 1,
                        .range = {sample->time, sample->time},
                        .samples = 1,
                        .cpu_first = SM_UNKNOWN,
                        .cpu_last = SM_UNKNOWN,
                        .on_cpu = SM_UNKNOWN};
}

static int64_t longest_gap(int64_t threshold, int64_t nanos)
{
    int64_t gap = threshold / GAPS_PER_THRESHOLD;
    gap = gap > SHORTEST_GAP ? gap : SHORTEST_GAP;
    return nanos > gap / PERIODS_PER_GAP && nanos < INT64_MAX / PERIODS_PER_GAP
               ? nanos * PERIODS_PER_GAP
               : gap;
}

static void track_sample(tracker *tracking, const sm_logged_sample *sample)
{
    sm_profile *profile = tracking->profile;
    const shared *known = shared_by(tracking, sample->weight);
    if (known->follower >= tracking->followers.count)
        return;
    sm_stretch next = stretch_of(profile, sample, known);
    follower *thread = &tracking->followers.items[known->follower];
    if (thread->clock != next.clock) {
        const uint32_t metric = profile->weights.items[sample->weight].metric;
        sm_candidates_close(&thread->candidates, &tracking->store);
        note_watch(&profile->stalls, thread->clock, thread->seen, thread->sees_waiting);
        *thread = (follower){.clock = next.clock, .seen = SM_EMPTY_RANGE, .latest = -INT64_MAX};
        sm_map_at(&tracking->sampled_clocks, next.clock);
        thread->sees_waiting =
            sm_sight_of_metric(profile->metrics.items[metric].name) & SM_SEES_WAITING_THREADS;
        if (thread->sees_waiting)
            sm_map_at(&tracking->wall_clocks, next.clock);
    }
    sm_range_cover(&thread->seen, sample->time);
    if (next.stack == SM_ROOT)
        return;
    next.on_cpu = known->how == USE_ON_CPU ? sample->nanos : SM_UNKNOWN;
    next.gap = longest_gap(tracking->store.threshold, sample->nanos);
    next.is_open_before = llabs(sm_add_clamped(sample->time, -thread->latest)) > next.gap;
    if (next.is_open_before)
        sm_candidates_close(&thread->candidates, &tracking->store);
    if (next.is_open_before || sample->time > thread->latest)
        thread->latest = sample->time;
    sm_candidates_add(&thread->candidates, &next, &tracking->store);
}

/* Dumps may come in any order, and from several files, so they are followed only at the end. */
static void track_sighting(tracker *tracking, const sm_logged_sample *sample)
{
    const sm_sighting sighting = sample->sighting;
    const sm_stacks *stacks = &tracking->profile->stacks;
    sm_stretch next = stretch_of(tracking->profile, sample, shared_by(tracking, sample->weight));
    next.who = sighting.who;
    next.cpu_first = next.cpu_last = sighting.cpu;
    uint32_t *id = sm_map_at(&tracking->last_sightings, sighting.who);
    sm_stretch *last = *id != SM_NONE ? &tracking->sightings.items[*id] : NULL;
    if (last && last->clock == next.clock && last->range.last <= sample->time &&
        sm_stretches_match(stacks, last, &next) && !sm_stretch_has_worked(stacks, last, &next)) {
        sm_stretch_join(last, &next);
        return;
    }
    *id = (uint32_t)tracking->sightings.count;
    SM_PUSH(&tracking->sightings, next);
}

static int compare_stretches(const void *a, const void *b, void *context)
{
    (void)context;
    const sm_stretch *x = a, *y = b;
    int order = SM_ORDER(x->timeline, y->timeline);
    order = order ? order : SM_ORDER(x->who, y->who);
    order = order ? order : SM_ORDER(x->range.first, y->range.first);
    order = order ? order : SM_ORDER(x->range.last, y->range.last);
    order = order ? order : SM_ORDER(x->cpu_first, y->cpu_first);
    order = order ? order : SM_ORDER(x->clock, y->clock);
    return order ? order : SM_ORDER(x->weight, y->weight);
}

/* Puts the stretches on their timelines, each thread's together and in order. */
static void place_stretches(const sm_profile *profile, sm_stretches *stretches)
{
    size_t kept = 0;
    for (size_t i = 0; i < stretches->count; i++) {
        sm_stretch stretch = stretches->items[i];
        const sm_clock *clock = &profile->clocks.items[stretch.clock];
        stretch.timeline = clock->timeline;
        stretch.range = (sm_range){sm_clock_place(clock, stretch.range.first),
                                   sm_clock_place(clock, stretch.range.last)};
        if (stretch.timeline != SM_NONE)
            stretches->items[kept++] = stretch;
    }
    stretches->count = kept;
    sm_sort(stretches->items, stretches->count, sizeof *stretches->items, compare_stretches, NULL);
}

static bool are_same_thread(const sm_stretch *a, const sm_stretch *b)
{
    return a->timeline == b->timeline && a->who == b->who;
}

static bool continues(const sm_stacks *stacks, const sm_stretch *stretch, const sm_stretch *next)
{
    const int64_t gap = sm_add_clamped(next->range.first, -stretch->range.last);
    return are_same_thread(stretch, next) && sm_stretches_match(stacks, stretch, next) &&
           (gap <= 0 || (stretch->is_open_after && next->is_open_before && gap <= stretch->gap));
}

/* Joins the parts of a stretch that were in several files or metrics, or out of order. */
static void join_parts(const sm_stacks *stacks, sm_stretches *stretches)
{
    size_t kept = 0;
    for (size_t i = 0; i < stretches->count; i++) {
        if (kept > 0 && continues(stacks, &stretches->items[kept - 1], &stretches->items[i]))
            sm_stretch_join(&stretches->items[kept - 1], &stretches->items[i]);
        else
            stretches->items[kept++] = stretches->items[i];
    }
    stretches->count = kept;
}

static void follow_sightings(sm_profile *profile, tracker *tracking)
{
    const sm_stretches *sightings = &tracking->sightings;
    sm_candidates candidates = {0};
    sm_range seen = SM_EMPTY_RANGE;
    for (size_t i = 0, first = 0; i < sightings->count; i++) {
        const sm_stretch *next = &sightings->items[i];
        sm_candidates_add(&candidates, next, &tracking->store);
        sm_range_cover(&seen, next->range.first);
        sm_range_cover(&seen, next->range.last);
        if (i + 1 == sightings->count || !are_same_thread(next, next + 1)) {
            sm_candidates_close(&candidates, &tracking->store);
            for (; first <= i; first++)
                note_watch(&profile->stalls, sightings->items[first].clock, seen, true);
            seen = SM_EMPTY_RANGE;
        }
    }
}

/* Samples that show only short-lived threads still show that none stalled, so a recording watches
 * for as long as it lasts, through all of its files. */
static void note_recordings(sm_profile *profile, const tracker *tracking, bool sees_waiting)
{
    const sm_map *clocks = sees_waiting ? &tracking->wall_clocks : &tracking->sampled_clocks;
    sm_stretches parts = {0};
    for (size_t i = 0; i < clocks->entries.count; i++) {
        const uint32_t clock = (uint32_t)clocks->entries.items[i].key;
        SM_PUSH(&parts, (sm_stretch){.who = profile->clocks.items[clock].jvm,
                                     .clock = clock,
                                     .range = profile->clocks.items[clock].range});
    }
    place_stretches(profile, &parts);
    const int64_t gap = longest_gap(tracking->store.threshold, SM_UNKNOWN);
    for (size_t first = 0, end = 0; first < parts.count; first = end) {
        const sm_stretch *start = &parts.items[first];
        sm_range whole = start->range;
        while (++end < parts.count && are_same_thread(start, &parts.items[end]) &&
               parts.items[end].range.first <= sm_add_clamped(whole.last, gap))
            sm_range_cover(&whole, parts.items[end].range.last);
        whole = sm_timeline_clip(&profile->timelines.items[start->timeline], whole);
        for (size_t i = first; i < end; i++)
            note_watch(&profile->stalls, parts.items[i].clock, whole, sees_waiting);
    }
    SM_RELEASE(&parts);
}

static void end_tracking(tracker *tracking)
{
    sm_profile *profile = tracking->profile;
    for (size_t i = 0; i < tracking->followers.count; i++) {
        sm_candidates_close(&tracking->followers.items[i].candidates, &tracking->store);
        note_watch(&profile->stalls, tracking->followers.items[i].clock,
                   tracking->followers.items[i].seen, tracking->followers.items[i].sees_waiting);
    }
    if (profile->stalls.can_show_stalls) {
        note_recordings(profile, tracking, false);
        note_recordings(profile, tracking, true);
    }
    place_stretches(profile, &tracking->store.stretches);
    join_parts(&profile->stacks, &tracking->store.stretches);
    place_stretches(profile, &tracking->sightings);
    follow_sightings(profile, tracking);
}

sm_status sm_track_threads(sm_profile *profile, sm_stretches *stretches, sm_error *err)
{
    tracker tracking = {
        .profile = profile,
        .by_weight = SM_NEW(shared, profile->weights.count),
        .store = {.stacks = &profile->stacks, .threshold = sm_stall_threshold(profile)}};
    SM_EXTEND(&profile->stalls.watches, profile->clocks.count);
    sm_sample_cursor cursor = {.log = &profile->samples};
    while (sm_sample_cursor_next(&cursor)) {
        if (cursor.sample.time == SM_UNKNOWN)
            continue;
        if (cursor.sample.is_sighting)
            track_sighting(&tracking, &cursor.sample);
        else
            track_sample(&tracking, &cursor.sample);
    }
    end_tracking(&tracking);
    *stretches = tracking.store.stretches;
    free(tracking.by_weight);
    SM_RELEASE(&tracking.followers);
    SM_RELEASE(&tracking.sightings);
    sm_map_free(&tracking.follower_ids);
    sm_map_free(&tracking.sampled_clocks);
    sm_map_free(&tracking.wall_clocks);
    sm_map_free(&tracking.last_sightings);
    return sm_sample_cursor_close(&cursor, err);
}
