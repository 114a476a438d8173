/* Leaving out the GC events that another input holds too, and saying so. */
#include "analysis/gc/finish.h"

void sm_gc_exclude(sm_profile *profile, uint32_t source, int64_t paused, const char *reason)
{
    if (paused <= 0)
        return;
    const uint32_t metric = sm_profile_metric(profile, "gc_pause", SM_UNIT_NANOSECONDS);
    profile->metrics.items[metric].origin = SM_FROM_GC;
    sm_source_exclude(profile, source, metric, paused, reason);
}

/* What becomes of a part that repeats another. */
typedef struct remains {
    int64_t paused; /* in the events that it loses */
    size_t collections;
    uint32_t first_id;
} remains;

static void drop_events(sm_gc *gc, const bool *is_repeated, remains *parts)
{
    size_t kept = 0;
    for (size_t i = 0; i < gc->events.count; i++) {
        const sm_gc_event event = gc->events.items[i];
        remains *of = &parts[event.part];
        if (is_repeated[i]) {
            sm_gc_sum(&of->paused, event.type == SM_GC_PAUSE ? event.duration : 0);
            gc->parts.items[event.part].event_count--;
            continue;
        }
        gc->events.items[kept++] = event;
        const bool is_later = sm_gc_end(&event) >= gc->parts.items[event.part].repeats_until;
        if (is_later && (event.type == SM_GC_PAUSE || event.type == SM_GC_CYCLE) &&
            of->collections++ == 0)
            of->first_id = event.id;
    }
    gc->events.count = kept;
}

static const char *reason_of(sm_profile *profile, const sm_gc_part *part)
{
    return sm_arena_printf(&profile->arena, "the same GC events are in %s",
                           profile->sources.items[part->repeats].name);
}

/* What is left of a part may carry on a rotated log, from where the other input ends. */
static void trim_part(sm_profile *profile, sm_gc_part *part, const remains *left)
{
    sm_gc_exclude(profile, part->source, left->paused, reason_of(profile, part));
    part->starts_jvm = false;
    part->is_contained = left->collections == 0;
    part->hides_pauses &= !part->is_contained;
    if (!part->is_contained)
        part->first_id = left->first_id;
    if (part->repeats_until > part->first_stamp)
        part->first_stamp = part->repeats_until;
}

/* A log with nothing of its own is left out whole, and so is its damage. */
static void leave_out_copies(sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    bool *has_own = SM_NEW(bool, profile->sources.count);
    for (const sm_gc_part *part = gc->parts.items; part && part < gc->parts.items + gc->parts.count;
         part++)
        has_own[part->source] |= part->event_count > 0 || part->is_recording;
    for (const sm_gc_part *part = gc->parts.items; part && part < gc->parts.items + gc->parts.count;
         part++) {
        if (!has_own[part->source] && part->repeats != SM_NONE)
            profile->sources.items[part->source].left_out = reason_of(profile, part);
    }
    free(has_own);
}

void sm_gc_drop_repeats(sm_profile *profile)
{
    sm_gc *gc = &profile->gc;
    if (gc->parts.count < 2 || profile->sources.count < 2)
        return;
    bool *is_repeated = SM_NEW(bool, gc->events.count);
    sm_gc_find_repeats(profile, is_repeated);
    remains *parts = SM_NEW(remains, gc->parts.count);
    drop_events(gc, is_repeated, parts);
    for (size_t i = 0; i < gc->parts.count; i++) {
        if (gc->parts.items[i].repeats != SM_NONE)
            trim_part(profile, &gc->parts.items[i], &parts[i]);
    }
    leave_out_copies(profile);
    free(parts);
    free(is_repeated);
}
