/* Lines that are missing from the middle of a log, which shows in its GC ids.
 *
 * A cycle is logged when it ends, after later young collections, so it is the set of a part's ids
 * that counts and not their order. A collection that is cancelled, or that becomes part of another,
 * leaves one id unused. More than that in a row are a hole, as they are between two files. */
#include "analysis/gc/finish.h"

enum { IDS_SKIPPED = 1 };

typedef struct sighting {
    uint32_t part, id, line;
    bool is_young;
} sighting;

static int compare_sightings(const void *a, const void *b, void *context)
{
    (void)context;
    const sighting *x = a, *y = b;
    if (x->part != y->part)
        return SM_ORDER(x->part, y->part);
    return x->id != y->id ? SM_ORDER(x->id, y->id) : SM_ORDER(x->line, y->line);
}

/* The events that another input holds too were dropped, which leaves holes of our own. */
static bool tells_of_holes(const sm_gc_part *part, const sm_gc_event *event)
{
    return event->id != SM_NONE && !part->is_recording && !part->is_contained && !part->is_mixed &&
           (part->repeats == SM_NONE || event->start > part->repeats_until);
}

/* `seen` is one part's. A file may start with the end of a cycle whose id is long past, so the
 * search starts at the first young collection, if there is one. */
static void note_holes(sm_profile *profile, const sighting *seen, size_t count)
{
    size_t start = 0;
    while (start < count && !seen[start].is_young)
        start++;
    const sighting *after_first = NULL;
    int64_t missing = 0;
    for (size_t i = start < count ? start + 1 : 1; i < count; i++) {
        const int64_t unused = (int64_t)seen[i].id - seen[i - 1].id - 1;
        if (unused <= IDS_SKIPPED)
            continue;
        missing += unused;
        after_first = after_first ? after_first : &seen[i];
    }
    if (!after_first)
        return;
    const uint32_t source = profile->gc.parts.items[seen->part].source;
    const sm_short cause = sm_format("the part between GC(%u) and GC(%u) is missing",
                                     after_first[-1].id, after_first->id);
    sm_source_warn(profile, source, (sm_position){NULL, -1, after_first->line},
                   "%s; the figures lack %s in all", cause.text,
                   sm_format_counted(missing, "collection").text);
    /* Damage to the file is the better reason, and becomes its loss later. */
    if (!profile->sources.items[source].damage)
        sm_source_lose(profile, source, (sm_loss){.subjects = SM_LOST_PAUSES, .cause = cause.text});
}

void sm_gc_note_holes(sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    SM_ARRAY(sighting) seen = {0};
    bool is_sorted = true;
    for (size_t i = 0; i < gc->events.count; i++) {
        const sm_gc_event *event = &gc->events.items[i];
        if (!tells_of_holes(&gc->parts.items[event->part], event))
            continue;
        const sighting next = {event->part, event->id, event->line,
                               (event->flags & SM_GC_YOUNG) != 0};
        sighting *last = seen.count > 0 ? &SM_LAST(&seen) : NULL;
        if (last && last->part == next.part && last->id == next.id) {
            last->is_young |= next.is_young;
            continue;
        }
        is_sorted &= !last || compare_sightings(last, &next, NULL) < 0;
        SM_PUSH(&seen, next);
    }
    if (!is_sorted)
        sm_sort(seen.items, seen.count, sizeof *seen.items, compare_sightings, NULL);
    for (size_t first = 0, end = 0; first < seen.count; first = end) {
        while (end < seen.count && seen.items[end].part == seen.items[first].part)
            end++;
        note_holes(profile, seen.items + first, end - first);
    }
    SM_RELEASE(&seen);
}
