/* Warnings of logs whose figures would mislead: copies, and the output of several JVMs in one. */
#include "analysis/gc/finish.h"

#include "base/map.h"

static bool is_collection(const sm_gc_event *event)
{
    return event->type == SM_GC_PAUSE || event->type == SM_GC_CYCLE;
}

/* The first pause or cycle of `part` from `event` on, or NULL. */
static const sm_gc_event *collection_from(const sm_gc *gc, const sm_gc_event *event, uint32_t part)
{
    for (; event < gc->events.items + gc->events.count && event->part == part; event++) {
        if (is_collection(event))
            return event;
    }
    return NULL;
}

/* It leaves out what differs between two logs of one JVM with other decorators. */
static uint64_t fingerprint(const sm_gc_event *event)
{
    const uint64_t place = event->id != SM_NONE ? event->id : (uint64_t)event->start;
    return sm_hash_word(sm_hash_word(place) ^ (uint64_t)event->duration) ^
           (uint64_t)event->heap.before;
}

static bool go_on_alike(const sm_gc *gc, const sm_gc_event *a, const sm_gc_event *b)
{
    enum { COMPARED = 32 };
    int same = 0;
    for (; a && b && same < COMPARED; same++) {
        if (fingerprint(a) != fingerprint(b))
            return false;
        a = collection_from(gc, a + 1, a->part);
        b = collection_from(gc, b + 1, b->part);
    }
    return same > 1;
}

static void warn_of_copies(sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    const sm_gc_event *events = gc->events.items;
    const sm_gc_part *parts = gc->parts.items;
    sm_map heads = {0}; /* the first collection of each part */
    for (uint32_t i = 0, part = SM_NONE; i < gc->events.count; i++) {
        if (events[i].part == part || !is_collection(&events[i]) ||
            parts[events[i].part].is_recording)
            continue;
        part = events[i].part;
        uint32_t *head = sm_map_at(&heads, fingerprint(&events[i]));
        *head = *head == SM_NONE ? i : *head;
    }
    for (uint32_t i = 0, warned = SM_NONE; i < gc->events.count; i++) {
        const sm_gc_part *part = &parts[events[i].part];
        if (part->source == warned || part->is_recording || !is_collection(&events[i]))
            continue;
        const uint32_t head = sm_map_get(&heads, fingerprint(&events[i]));
        if (head == SM_NONE || parts[events[head].part].source == part->source ||
            !go_on_alike(gc, &events[head], &events[i]))
            continue;
        warned = part->source;
        sm_source_warn(profile, warned, SM_NOWHERE,
                       "it seems to hold the same GC events as %s, and both are counted",
                       sm_gc_file_of(profile, &events[head]));
    }
    sm_map_free(&heads);
}

/* A remark or an old cycle may have an earlier id than the pause before it; a young pause not. */
static bool steps_back(const sm_gc *gc, const sm_gc_event *earlier, const sm_gc_event *pause)
{
    const bool is_restart =
        earlier->part != pause->part &&
        (gc->parts.items[pause->part].starts_jvm || pause->id == 0 ||
         (pause->id == SM_NONE && pause->start != SM_UNKNOWN && pause->start < SM_MINUTE));
    if (is_restart)
        return false;
    if (earlier->flags & pause->flags & SM_GC_YOUNG && earlier->id != SM_NONE &&
        (int64_t)pause->id + 2 < earlier->id)
        return true;
    return earlier->start != SM_UNKNOWN && pause->start != SM_UNKNOWN &&
           sm_add_clamped(sm_gc_end(pause), SM_SECOND) < earlier->start;
}

/* Rotated files that were joined in the wrong order step back too, but only once or twice. */
static void warn_of_mixtures(sm_profile *profile)
{
    enum { MANY_STEPS = 5 };
    const sm_gc *gc = &profile->gc;
    const sm_gc_event *earlier = NULL;
    int64_t steps = 0;
    for (const sm_gc_event *pause = gc->events.items; pause < gc->events.items + gc->events.count;
         pause++) {
        const sm_gc_part *part = &gc->parts.items[pause->part];
        if (pause->type != SM_GC_PAUSE || part->is_recording)
            continue;
        if (!earlier || gc->parts.items[earlier->part].source != part->source) {
            steps = 0;
        } else if (steps_back(gc, earlier, pause) && ++steps == MANY_STEPS) {
            sm_source_lose(profile, part->source,
                           (sm_loss){.subjects = SM_LOST_ELAPSED,
                                     .cause = "several JVMs seem to have written it"});
            sm_source_warn(profile, part->source, (sm_position){NULL, -1, pause->line},
                           "times or GC ids keep stepping back, as if several JVMs wrote it; "
                           "throughput, rates and intervals need a file for each JVM");
        }
        earlier = pause;
    }
}

void sm_gc_warn_of_doubts(sm_profile *profile)
{
    if (profile->sources.count > 1)
        warn_of_copies(profile);
    if (profile->gc.events.count > 0)
        warn_of_mixtures(profile);
}

static void lose(sm_profile *profile, const sm_gc_part *part, unsigned subjects, const char *cause)
{
    sm_source_lose(profile, part->source, (sm_loss){.subjects = subjects, .cause = cause});
}

static void note_gap(sm_profile *profile, const sm_gc_part *part)
{
    const sm_short cause =
        sm_format("the part of the log before GC(%u) is missing", part->first_id);
    sm_source_warn(profile, part->source, SM_NOWHERE,
                   "%s; its time is left out of throughput and rates", cause.text);
    lose(profile, part, SM_LOST_PAUSES, cause.text);
}

/* A log with no event shows that there was none only if it names a collector whose lines we know.
 */
void sm_gc_note_losses(sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    bool *is_understood = SM_NEW(bool, profile->sources.count);
    for (const sm_gc_part *part = gc->parts.items; part < gc->parts.items + gc->parts.count; part++)
        is_understood[part->source] |= part->event_count > 0 ||
                                       gc->runs.items[part->run].event_count > 0 ||
                                       part->collector != SM_GC_UNKNOWN_COLLECTOR;
    for (size_t i = 0; i < gc->parts.count; i++) {
        const sm_gc_part *part = &gc->parts.items[i];
        const sm_gc_run *run = &gc->runs.items[part->run];
        if (part->follows_gap)
            note_gap(profile, part);
        if (!is_understood[part->source] && !run->is_echo)
            lose(profile, part, SM_LOST_PAUSES, "no GC event in it was understood");
        if (run->clock == SM_NONE && run->event_count > 0 && !run->is_echo)
            lose(profile, part, SM_LOST_ELAPSED,
                 "it has no times, so its pauses are in no throughput");
    }
    free(is_understood);
}
