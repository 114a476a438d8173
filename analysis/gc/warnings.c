/* What GC logs cannot show: pauses that never end, events not understood, and several JVMs in one.
 */
#include "analysis/gc/finish.h"

/* A remark or an old cycle may have an earlier id than the pause before it; a young pause not. */
static bool steps_back(const sm_gc *gc, const sm_gc_event *earlier, const sm_gc_event *pause)
{
    const bool is_restart =
        earlier->part != pause->part &&
        (gc->parts.items[pause->part].starts_jvm || pause->id == 0 ||
         (pause->id == SM_NONE && pause->start != SM_UNKNOWN && pause->start < SM_MINUTE));
    if (is_restart)
        return false;
    /* A collection's sizes come with its end, and young ones end in the order of their ids. */
    const bool are_ends = earlier->heap.after != SM_UNKNOWN && pause->heap.after != SM_UNKNOWN;
    if (earlier->flags & pause->flags & SM_GC_YOUNG && earlier->id != SM_NONE &&
        (int64_t)pause->id + (are_ends ? 0 : 2) < earlier->id)
        return true;
    return earlier->start != SM_UNKNOWN && pause->start != SM_UNKNOWN &&
           sm_add_clamped(sm_gc_end(pause), SM_SECOND) < earlier->start;
}

/* One JVM gives each young collection a new id, and its sizes once. */
static bool shares_id(const sm_gc_event *earlier, const sm_gc_event *pause)
{
    return earlier->part == pause->part && earlier->flags & pause->flags & SM_GC_YOUNG &&
           pause->id == earlier->id && pause->id != SM_NONE && pause->id != 0 &&
           pause->kind == earlier->kind && pause->duration != earlier->duration &&
           pause->heap.after != SM_UNKNOWN && earlier->heap.after != SM_UNKNOWN;
}

/* Rotated files that were joined in the wrong order step back too, but only once or twice. */
void sm_gc_warn_of_mixtures(sm_profile *profile)
{
    enum { MANY_STEPS = 5 };
    const sm_gc *gc = &profile->gc;
    const sm_gc_event *earlier = NULL;
    bool *is_mixed = SM_NEW(bool, profile->sources.count);
    int64_t steps = 0;
    for (const sm_gc_event *pause = gc->events.items;
         pause && pause < gc->events.items + gc->events.count; pause++) {
        const sm_gc_part *part = &gc->parts.items[pause->part];
        if (pause->type != SM_GC_PAUSE || part->is_recording)
            continue;
        if (!earlier || gc->parts.items[earlier->part].source != part->source) {
            steps = 0;
        } else if (!is_mixed[part->source] &&
                   (shares_id(earlier, pause) ||
                    (steps_back(gc, earlier, pause) && ++steps == MANY_STEPS))) {
            is_mixed[part->source] = true;
            sm_source_lose(profile, part->source,
                           (sm_loss){.subjects = SM_LOST_ELAPSED,
                                     .cause = "several JVMs seem to have written it"});
            sm_source_warn(profile, part->source, (sm_position){NULL, -1, pause->line},
                           "times or GC ids step back or repeat, as if several JVMs wrote it; "
                           "throughput, rates and intervals need a file for each JVM");
        }
        earlier = pause;
    }
    for (size_t i = 0; i < gc->parts.count; i++)
        gc->parts.items[i].is_mixed = is_mixed[gc->parts.items[i].source];
    free(is_mixed);
}

static void lose(sm_profile *profile, const sm_gc_part *part, unsigned subjects, const char *cause)
{
    sm_source_lose(profile, part->source, (sm_loss){.subjects = subjects, .cause = cause});
}

/* A JVM that is killed because it does not answer is often in its longest pause. */
static void note_open_pause(sm_profile *profile, const sm_gc_part *part)
{
    sm_source_warn(profile, part->source, (sm_position){NULL, -1, part->open_pause_line},
                   "a pause starts here and never ends, so it is not counted");
    /* Damage to the file is the better reason, and becomes its loss later. */
    if (!profile->sources.items[part->source].damage)
        lose(profile, part, SM_LOST_PAUSES,
             sm_format("the pause that starts in line %u never ends", part->open_pause_line).text);
}

/* A log with no event shows that there was none only if it names a collector whose lines we know.
 */
void sm_gc_note_losses(sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    bool *is_understood = SM_NEW(bool, profile->sources.count);
    for (size_t i = 0; i < gc->parts.count; i++) {
        const sm_gc_part *part = &gc->parts.items[i];
        is_understood[part->source] |= part->event_count > 0 ||
                                       gc->lives.items[part->life].event_count > 0 ||
                                       part->collector != SM_GC_UNKNOWN_COLLECTOR;
    }
    for (size_t i = 0; i < gc->parts.count; i++) {
        const sm_gc_part *part = &gc->parts.items[i];
        const sm_gc_life *life = &gc->lives.items[part->life];
        if (part->open_pause_line != 0 && !part->is_contained)
            note_open_pause(profile, part);
        if (!is_understood[part->source] && !life->is_echo)
            lose(profile, part, SM_LOST_PAUSES, "no GC event in it was understood");
        if (life->clock == SM_NONE && life->event_count > 0 && !life->is_echo)
            lose(profile, part, SM_LOST_ELAPSED,
                 "it has no times, so its pauses are in no throughput");
    }
    free(is_understood);
}
