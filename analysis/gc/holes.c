/* Lines and files that are missing from the middle of a JVM's log.
 *
 * Collections are logged with rising ids, so a missing one shows as a jump. The ids that a jump
 * passes over can also be a cycle's, which is logged later or has only concurrent phases. Those are
 * gathered first. What is still unaccounted for is a hole, and the time between the collections on
 * its two sides counts in no throughput or rate. */
#include "analysis/gc/finish.h"

typedef struct search {
    sm_profile *profile;
    uint32_t life;
    sm_gc_event *events, *end;
    sm_ids others; /* sorted: the ids that something other than a new collection shows */
    bool has_young, has_concurrent;
    /* The holes of the part in hand: */
    const sm_gc_event *after_first;
    int64_t first_missing, missing;
} search;

static const sm_gc_part *part_of(const search *s, const sm_gc_event *event)
{
    return &s->profile->gc.parts.items[event->part];
}

static bool is_collection(const sm_gc_event *event)
{
    return event->type == SM_GC_PAUSE || event->heap.after != SM_UNKNOWN;
}

/* The events that another input holds too were dropped, which leaves holes of our own. */
static bool has_telling_id(const search *s, const sm_gc_event *event)
{
    const sm_gc_part *part = part_of(s, event);
    return event->id != SM_NONE && !part->is_recording && !part->is_contained && !part->is_mixed &&
           (part->repeats == SM_NONE || event->start > part->repeats_until);
}

static int compare_ids(const void *a, const void *b, void *unused)
{
    (void)unused;
    return SM_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void gather_other_ids(search *s)
{
    sm_ids *others = &s->others;
    int64_t highest = -1;
    for (const sm_gc_event *event = s->events; event < s->end; event++) {
        const bool starts_part = event == s->events || event->part != event[-1].part;
        if (starts_part && part_of(s, event)->last_cycle_id != SM_NONE)
            SM_PUSH(others, part_of(s, event)->last_cycle_id);
        if (!has_telling_id(s, event))
            continue;
        s->has_young |= (event->flags & SM_GC_YOUNG) != 0;
        s->has_concurrent |= event->type != SM_GC_PAUSE;
        if (is_collection(event) && event->id >= highest)
            highest = event->id;
        else if (others->count == 0 || SM_LAST(others) != event->id)
            SM_PUSH(others, event->id);
    }
    sm_sort(others->items, others->count, sizeof *others->items, compare_ids, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < others->count; i++) {
        if (kept == 0 || others->items[kept - 1] != others->items[i])
            others->items[kept++] = others->items[i];
    }
    others->count = kept;
}

static int64_t count_below(const sm_ids *sorted, int64_t id)
{
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (sorted->items[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return (int64_t)low;
}

/* Whether a whole log can have one unused id between these two collections. */
static bool may_skip_one(const search *s, const sm_gc_event *before, const sm_gc_event *after)
{
    const sm_gc_collector collector = s->profile->gc.lives.items[s->life].collector;
    /* A cycle that is cancelled before it starts logs nothing. A long pause does its work. */
    if (collector == SM_GC_CMS || collector == SM_GC_SHENANDOAH)
        return (before->flags | after->flags) & (SM_GC_FULL | SM_GC_DEGENERATED);
    if (collector == SM_GC_SHENANDOAH_GENERATIONAL)
        return true;
    /* Of a cycle that G1 undoes, a selection of the lines with pauses holds none. */
    return !s->has_concurrent &&
           strstr(sm_gc_text(s->profile, before->kind), "Concurrent Start") != NULL;
}

static void leave_out(search *s, sm_gc_event *after, sm_range range)
{
    after->flags |= SM_GC_FOLLOWS_HOLE;
    if (range.first != SM_UNKNOWN && range.last != SM_UNKNOWN && range.first < range.last)
        SM_PUSH(&s->profile->gc.holes, (sm_gc_hole){s->life, range});
}

/* A remark can stand between the two sides, and nothing tells on which side of it the hole is. */
static void leave_out_between(search *s, sm_gc_event *before, const sm_gc_event *after)
{
    for (sm_gc_event *event = before + 1; event <= after; event++) {
        if (!is_collection(event))
            continue;
        leave_out(
            s, event,
            (sm_range){sm_gc_place_end(s->profile, before), sm_gc_place(s->profile, event, NULL)});
        before = event;
    }
}

static void report(sm_profile *profile, uint32_t source, sm_position where, const char *cause,
                   const char *lack)
{
    sm_source_warn(profile, source, where, "%s; the figures lack %s", cause, lack);
    /* Damage to the file is the better reason, and becomes its loss later. */
    if (!profile->sources.items[source].damage)
        sm_source_lose(profile, source, (sm_loss){.subjects = SM_LOST_PAUSES, .cause = cause});
}

/* One warning tells of all the holes in a part. */
static void report_holes(search *s)
{
    const sm_gc_event *after = s->after_first;
    if (!after)
        return;
    sm_short cause = sm_format("the part of the log before GC(%u) is missing", after->id);
    if (s->first_missing > part_of(s, after)->first_id)
        cause = sm_format("the part between GC(%lld) and GC(%u) is missing",
                          (long long)s->first_missing - 1, after->id);
    report(s->profile, part_of(s, after)->source, (sm_position){NULL, -1, after->line}, cause.text,
           sm_format("%s in all", sm_format_counted(s->missing, "collection").text).text);
    s->after_first = NULL;
    s->missing = 0;
}

static void count_hole(search *s, int64_t first_missing, const sm_gc_event *after, int64_t missing)
{
    if (s->after_first && s->after_first->part != after->part)
        report_holes(s);
    if (!s->after_first) {
        s->after_first = after;
        s->first_missing = first_missing;
    }
    s->missing += missing;
}

static int64_t count_missing(const search *s, int64_t expected, const sm_gc_event *event)
{
    return event->id - expected -
           (count_below(&s->others, event->id) - count_below(&s->others, expected));
}

/* A log that has its JVM's first lines has its first collections too. */
static void check_start(search *s, sm_gc_event *first)
{
    const sm_gc_part *part = part_of(s, s->events);
    const int64_t missing = count_missing(s, 0, first);
    if (!part->starts_jvm || part->repeats != SM_NONE || missing <= may_skip_one(s, first, first))
        return;
    count_hole(s, 0, first, missing);
    leave_out(s, first, (sm_range){-INT64_MAX, sm_gc_place(s->profile, first, NULL)});
}

/* A file may start with the end of a cycle whose id is long past, so the search starts at the first
 * young or full collection, if the collector has generations. */
static void find_missing_ids(search *s)
{
    sm_gc_event *before = NULL; /* the last collection with the highest id */
    int64_t expected = 0;
    const bool may_start_in_cycle = s->has_young && !part_of(s, s->events)->starts_jvm;
    for (sm_gc_event *event = s->events; event < s->end; event++) {
        if (!is_collection(event) || !has_telling_id(s, event) ||
            (!before && may_start_in_cycle && !(event->flags & (SM_GC_YOUNG | SM_GC_FULL))))
            continue;
        if (!before) {
            check_start(s, event);
        } else if (event->id > expected) {
            const int64_t missing = count_missing(s, expected, event);
            if (missing > may_skip_one(s, before, event)) {
                count_hole(s, expected, event, missing);
                leave_out_between(s, before, event);
            }
        }
        if (!before || event->id >= before->id)
            before = event;
        if (event->id >= expected)
            expected = (int64_t)event->id + 1;
        expected += (event->flags & SM_GC_NESTS) != 0;
    }
    report_holes(s);
}

/* Without ids, only the numbers in the files' names tell. */
static void find_missing_files(search *s)
{
    for (sm_gc_event *event = s->events + 1; event < s->end; event++) {
        const sm_gc_part *part = part_of(s, event);
        if (event->part == event[-1].part || !part->skips_file || part->first_id != SM_NONE)
            continue;
        leave_out(s, event,
                  (sm_range){sm_gc_place_end(s->profile, event - 1),
                             sm_gc_place(s->profile, event, NULL)});
        report(s->profile, part->source, SM_NOWHERE, "the rotated file before it is missing",
               "its collections");
    }
}

void sm_gc_find_holes(sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    for (uint32_t i = 0; i < gc->lives.count; i++) {
        sm_gc_event *events = sm_gc_events_of(gc, &gc->lives.items[i]);
        search s = {profile, i, events, .end = events + gc->lives.items[i].event_count};
        if (s.events == s.end)
            continue;
        gather_other_ids(&s);
        find_missing_ids(&s);
        if (part_of(&s, s.events) != part_of(&s, s.end - 1))
            find_missing_files(&s);
        SM_RELEASE(&s.others);
    }
}
