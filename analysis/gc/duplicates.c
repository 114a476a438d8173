/* A JFR recording and a GC log of one life hold the same pauses, which must count once. */
#include "analysis/gc/finish.h"

/* How far the two may disagree on when a pause began. They take the JVM's start apart. */
#define SAME_TIME (SM_SECOND / 2)

/* A recording set against a log. Events are compared by a key: a time, or else a GC id. */
typedef struct overlap {
    sm_profile *profile;
    sm_gc_life *recording, *log;
    bool is_by_id;
    int64_t shift; /* from the recording's clock to the log's */
    sm_range keys; /* that the log covers */
} overlap;

static int64_t key_of(const overlap *both, const sm_gc_event *event, int64_t shift)
{
    if (both->is_by_id)
        return event->id == SM_NONE ? SM_UNKNOWN : (int64_t)event->id;
    return event->start == SM_UNKNOWN ? SM_UNKNOWN : sm_add_clamped(event->start, shift);
}

static void relate_clocks(overlap *both)
{
    const sm_clock *clocks = both->profile->clocks.items;
    both->is_by_id = true;
    if (both->recording->clock == SM_NONE || both->log->clock == SM_NONE)
        return;
    const sm_clock *recorded = &clocks[both->recording->clock], *logged = &clocks[both->log->clock];
    if (recorded->timeline == logged->timeline) {
        both->is_by_id = false;
        both->shift = sm_add_clamped(recorded->shift, -logged->shift);
    } else if (logged->kind == SM_CLOCK_UPTIME && recorded->jvm_start != SM_UNKNOWN) {
        both->is_by_id = false;
        both->shift = recorded->kind == SM_CLOCK_UPTIME ? 0 : -recorded->jvm_start;
    }
}

static bool is_comparable(const overlap *both, const sm_gc_event *event)
{
    return event->type == SM_GC_PAUSE || (both->log->hides_pauses && event->type == SM_GC_CYCLE);
}

static bool are_alike(const overlap *both, const sm_gc_event *recorded, const sm_gc_event *logged)
{
    if (recorded->id != SM_NONE && logged->id != SM_NONE &&
        llabs((int64_t)recorded->id - logged->id) > 1)
        return false;
    /* With both a time and an id in common, a slow write to the log cannot mislead. */
    if (both->log->hides_pauses ||
        (!both->is_by_id && recorded->id == logged->id && logged->id != SM_NONE &&
         llabs(sm_add_clamped(key_of(both, recorded, both->shift), -logged->start)) <
             SM_MILLISECOND))
        return true;
    return llabs(recorded->duration - logged->duration) <=
           logged->duration / 10 + SM_MILLISECOND / 2;
}

/* The logged event that is the same as `recorded`, or NULL. The search starts at `*from`. */
static const sm_gc_event *find_twin(const overlap *both, const sm_gc_event *recorded, size_t *from)
{
    enum { NEIGHBOURS_TRIED = 4096 };
    const sm_gc_event *logged = sm_gc_events_of(&both->profile->gc, both->log), *best = NULL;
    const int64_t key = key_of(both, recorded, both->shift);
    const int64_t slack = both->is_by_id ? 0 : SAME_TIME;
    int64_t least = INT64_MAX;
    for (size_t i = *from; i < both->log->event_count && i - *from < NEIGHBOURS_TRIED; i++) {
        const int64_t other = key_of(both, &logged[i], 0);
        const bool is_usable = other != SM_UNKNOWN && is_comparable(both, &logged[i]);
        const int64_t reach =
            both->log->hides_pauses && !both->is_by_id ? sm_gc_end(&logged[i]) : other;
        if (!is_usable || reach < sm_add_clamped(key, -slack)) {
            *from += i == *from;
            continue;
        }
        if (other > sm_add_clamped(key, slack))
            break;
        const int64_t apart = llabs(sm_add_clamped(other, -key));
        if (apart < least && are_alike(both, recorded, &logged[i])) {
            least = apart;
            best = &logged[i];
        }
    }
    return best;
}

static void measure_log(overlap *both)
{
    const sm_gc_event *logged = sm_gc_events_of(&both->profile->gc, both->log);
    both->keys = SM_EMPTY_RANGE;
    for (size_t i = 0; i < both->log->event_count; i++) {
        const int64_t key = key_of(both, &logged[i], 0);
        if (key == SM_UNKNOWN || !is_comparable(both, &logged[i]))
            continue;
        sm_range_cover(&both->keys, key);
        if (!both->is_by_id)
            sm_range_cover(&both->keys, sm_gc_end(&logged[i]));
    }
}

/* Whether most recorded pauses within the log's reach are in the log. If so, `shared` is the
 * stretch of the recording's clock that holds them. */
static bool is_same_life(overlap *both, sm_range *shared)
{
    const sm_gc_event *recorded = sm_gc_events_of(&both->profile->gc, both->recording);
    size_t within = 0, twins = 0, from = 0;
    *shared = SM_EMPTY_RANGE;
    for (size_t i = 0; i < both->recording->event_count; i++) {
        const int64_t key = key_of(both, &recorded[i], both->shift);
        if (key == SM_UNKNOWN || recorded[i].type != SM_GC_PAUSE)
            continue;
        const bool has_twin = find_twin(both, &recorded[i], &from) != NULL;
        if (!has_twin && (key < both->keys.first || key > both->keys.last))
            continue;
        within++;
        twins += has_twin;
        sm_range_cover(shared, recorded[i].start);
        sm_range_cover(shared, sm_gc_end(&recorded[i]));
    }
    return twins * 3 > within * 2;
}

static void mark_dropped(sm_gc_event *event)
{
    event->type = SM_GC_TYPE_COUNT;
}

static bool is_not_dropped(const sm_gc_event *event, const void *context)
{
    (void)context;
    return event->type != SM_GC_TYPE_COUNT;
}

/* Drops those events of `loser` in `shared` whose types `winner` has too. Returns the pauses left.
 */
static size_t yield_to(sm_profile *profile, const sm_gc_life *loser, const sm_gc_life *winner,
                       sm_range shared)
{
    const sm_gc *gc = &profile->gc;
    const char *reason = sm_arena_printf(&profile->arena, "the same GC events are in %s",
                                         sm_gc_file_of(profile, sm_gc_events_of(gc, winner)));
    bool is_told[SM_GC_TYPE_COUNT + 1] = {false};
    for (size_t i = 0; i < winner->event_count; i++)
        is_told[sm_gc_events_of(gc, winner)[i].type] = true;
    size_t left = 0;
    for (size_t i = 0; i < loser->event_count; i++) {
        sm_gc_event *event = &sm_gc_events_of(gc, loser)[i];
        const bool is_shared = sm_gc_end(event) >= shared.first && event->start <= shared.last;
        if (is_shared && event->type == SM_GC_PAUSE && is_told[SM_GC_PAUSE])
            sm_gc_exclude(profile, gc->parts.items[event->part].source, event->duration, reason);
        if (is_shared && (is_told[event->type] || event->type == SM_GC_CYCLE))
            mark_dropped(event);
        else if (is_shared)
            event->heap = SM_GC_NO_SPACE;
        left += event->type == SM_GC_PAUSE;
    }
    return left;
}

/* The time that the recording covers and the log does not. */
static int64_t time_beyond_log(const overlap *both, sm_range shared)
{
    const sm_clock *clocks = both->profile->clocks.items;
    const sm_clock *recorded = &clocks[both->recording->clock];
    sm_range covered = {sm_clock_place(recorded, shared.first),
                        sm_clock_place(recorded, shared.last)};
    if (both->log->clock != SM_NONE && clocks[both->log->clock].timeline == recorded->timeline)
        covered = both->log->range;
    const sm_range all = both->recording->range;
    const sm_range common = {all.first > covered.first ? all.first : covered.first,
                             all.last < covered.last ? all.last : covered.last};
    return sm_range_length(all) - sm_range_length(common);
}

static void merge(overlap *both, sm_range shared)
{
    if (both->log->collector == SM_GC_UNKNOWN_COLLECTOR)
        both->log->collector = both->recording->collector;
    both->recording->collector = both->log->collector;
    if (both->log->hides_pauses) {
        yield_to(both->profile, both->log, both->recording, (sm_range){INT64_MIN, INT64_MAX});
        both->log->hides_pauses = false;
        both->log->elapsed = 0;
        both->log->is_echo = true;
        return;
    }
    const size_t left = yield_to(both->profile, both->recording, both->log, shared);
    both->recording->is_echo = true;
    if (both->recording->elapsed != SM_UNKNOWN && both->log->elapsed != SM_UNKNOWN)
        both->recording->elapsed = left > 0 ? time_beyond_log(both, shared) : 0;
}

void sm_gc_drop_duplicates(sm_profile *profile)
{
    sm_gc *gc = &profile->gc;
    bool has_merged = false;
    for (size_t i = 0; i < gc->parts.count; i++) {
        if (!gc->parts.items[i].is_recording || gc->parts.items[i].clock == SM_NONE)
            continue;
        for (size_t j = 0; j < gc->lives.count; j++) {
            overlap both = {profile,
                            &gc->lives.items[gc->parts.items[i].life],
                            &gc->lives.items[j],
                            false,
                            0,
                            SM_EMPTY_RANGE};
            sm_range shared;
            if (both.log->event_count == 0 ||
                gc->parts.items[sm_gc_events_of(gc, both.log)->part].is_recording)
                continue;
            relate_clocks(&both);
            measure_log(&both);
            if (is_same_life(&both, &shared)) {
                merge(&both, shared);
                has_merged = true;
            }
        }
    }
    if (has_merged)
        sm_gc_keep_events(profile, is_not_dropped, NULL);
}
