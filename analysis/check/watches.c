/* For --no-stalls: whether the threads of every JVM were watched well enough to show a stall. */
#include "analysis/check/measures.h"
#include "base/map.h"

/* What the inputs could have shown of one JVM's threads, or of all. */
typedef struct watched {
    sm_watch watch;
    unsigned sights;
    uint32_t source;
    bool is_sampled;    /* and not only in thread dumps */
    bool is_identified; /* by its process id or its start */
    int64_t age;        /* when it was last seen; INT64_MAX if unknown */
} watched;

typedef SM_ARRAY(watched) watched_jvms;

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void add_watched(watched *to, const watched *more)
{
    to->watch.longest = larger(to->watch.longest, more->watch.longest);
    to->watch.longest_waiting = larger(to->watch.longest_waiting, more->watch.longest_waiting);
    to->sights |= more->sights;
    to->is_sampled |= more->is_sampled;
    to->age = larger(to->age, more->age);
}

static int64_t age_at_end(const sm_clock *clock)
{
    if (clock->kind != SM_CLOCK_WALL || clock->jvm_start == SM_UNKNOWN)
        return clock->kind == SM_CLOCK_UPTIME ? clock->range.last : INT64_MAX;
    return sm_add_clamped(clock->range.last, -clock->jvm_start);
}

static bool shows_threads(const sm_profile *profile, const sm_measurement *of)
{
    if (of->is_left_out || profile->sources.items[of->source].left_out ||
        !sm_metric_is_sampled(&profile->metrics.items[of->metric]))
        return false;
    const sm_clock *clock = of->clock != SM_NONE ? &profile->clocks.items[of->clock] : NULL;
    if (!clock || clock->timeline == SM_NONE)
        return of->is_snapshots;
    const sm_range placed = {sm_clock_place(clock, clock->range.first),
                             sm_clock_place(clock, clock->range.last)};
    return !sm_range_is_empty(sm_timeline_clip(&profile->timelines.items[clock->timeline], placed));
}

/* A file that names no JVM stands alone. Its watch includes the files that carry it on. */
static watched_jvms find_jvms(const sm_profile *profile)
{
    watched_jvms all = {0};
    SM_RESERVE(&all, 1);
    sm_map places = {0};
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *of = &profile->measurements.items[i];
        if (!shows_threads(profile, of))
            continue;
        const sm_source *source = &profile->sources.items[of->source];
        watched seen = {.sights = source->sights,
                        .source = of->source,
                        .is_sampled = !of->is_snapshots,
                        .age = INT64_MAX};
        uint32_t jvm = source->jvm;
        if (of->clock != SM_NONE) {
            const sm_clock *clock = &profile->clocks.items[of->clock];
            seen.watch = profile->stalls.watches.items[of->clock];
            seen.age = age_at_end(clock);
            jvm = clock->jvm != SM_NONE ? clock->jvm : jvm;
        }
        seen.is_identified = jvm != SM_NONE && (profile->jvms.items[jvm].pid != SM_UNKNOWN ||
                                                profile->jvms.items[jvm].start != SM_UNKNOWN);
        uint32_t *place = sm_map_at(&places, seen.is_identified ? sm_pair(jvm, SM_NONE)
                                                                : sm_pair(SM_NONE, of->source));
        if (*place == SM_NONE) {
            *place = (uint32_t)all.count;
            SM_PUSH(&all, seen);
        }
        add_watched(&all.items[*place], &seen);
    }
    sm_map_free(&places);
    return all;
}

/* Dumps that may be of a sampled JVM are no JVM of their own. They add to what is known of it only
 * if there is no other that they could be of. */
static void place_dumps(watched_jvms *all)
{
    size_t sampled = 0, only = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].is_sampled && sampled++ == 0)
            only = i;
    }
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        const watched jvm = all->items[i];
        const bool may_be_sampled =
            sampled > 0 &&
            (!jvm.is_identified || (sampled == 1 && !all->items[only].is_identified));
        if (jvm.is_sampled || !may_be_sampled) {
            only = i == only ? kept : only;
            all->items[kept++] = jvm;
        } else if (sampled == 1) {
            add_watched(&all->items[only], &jvm);
        }
    }
    all->count = kept;
}

/* Samples of running threads miss one that is blocked. That takes samples of waiting threads, or
 * a record of all waits for locks, with those that never ended. `where` starts each doubt. */
static void weigh_watch(sm_trial *trial, const watched *jvm, const char *where)
{
    const int64_t threshold = sm_stall_threshold(trial->evidence->profile);
    const unsigned all_waits = SM_SEES_CONTENTION | SM_SEES_DEADLOCKS;
    const bool sees_waits = (jvm->sights & all_waits) == all_waits;
    const bool is_too_young = jvm->age < threshold; /* to have had a stall, but not a deadlock */
    if (is_too_young && jvm->sights & (SM_SEES_DEADLOCKS | SM_SEES_WAITING_THREADS))
        return;
    if (jvm->watch.longest_waiting == 0 && !sees_waits && jvm->is_sampled) {
        sm_trial_doubt(trial,
                       "%sOnly running threads were followed, so one that is blocked or "
                       "deadlocked would not show.",
                       where);
        if (jvm->sights & SM_SEES_CONTENTION)
            sm_trial_note(trial,
                          "Add thread dumps that are %s apart, for virtual threads from jcmd "
                          "Thread.dump_to_file, or record with --event wall.",
                          sm_format_duration(threshold).text);
        else
            sm_trial_note(trial,
                          "Record with --event cpu,lock or --event wall, or add thread dumps "
                          "that are %s apart.",
                          sm_format_duration(threshold).text);
    }
    const bool counts_all = sees_waits || jvm->watch.longest_waiting == 0;
    const int64_t watch = counts_all ? jvm->watch.longest : jvm->watch.longest_waiting;
    if (watch < threshold)
        sm_trial_doubt(trial,
                       "%s%s were watched for %s at most, and a stall takes %s: record for "
                       "longer, or lower --stall-after.",
                       where, watch < jvm->watch.longest ? "Waiting threads" : "Threads",
                       sm_format_duration(watch).text, sm_format_duration(threshold).text);
}

void sm_trial_weigh_watches(sm_trial *trial)
{
    const sm_profile *profile = trial->evidence->profile;
    watched_jvms jvms = find_jvms(profile);
    place_dumps(&jvms);
    watched all = {.is_sampled = true, .age = INT64_MAX};
    for (size_t i = 0; i < jvms.count; i++)
        add_watched(&all, &jvms.items[i]);
    weigh_watch(trial, &all, "");
    for (size_t i = 0; i < jvms.count && trial->outcome->verdict == SM_VERDICT_PASS; i++)
        weigh_watch(trial, &jvms.items[i],
                    sm_arena_printf(trial->arena, "The JVM of %s: ",
                                    profile->sources.items[jvms.items[i].source].name));
    SM_RELEASE(&jvms);
}
