/* Gathering the pieces of collections. */
#include "readers/jfr/gc/pieces.h"

/* The JDK 8 G1, Parallel and CMS collectors do full collections as SerialOld, so a later row's
 * family overrides an earlier one's. */
static const sm_jfr_collector collectors[] = {
    {"", "Pause", SM_GC_UNKNOWN_COLLECTOR, true, false, 0},
    {"SerialOld", "Full", SM_GC_SERIAL, false, true, 0},
    {"DefNew", "Young", SM_GC_SERIAL, false, true, 0},
    {"PSMarkSweep", "Full", SM_GC_PARALLEL, false, true, 0},
    {"ParallelOld", "Full", SM_GC_PARALLEL, false, true, 0},
    {"ParallelScavenge", "Young", SM_GC_PARALLEL, false, true, 0},
    {"ParNew", "Young", SM_GC_CMS, false, true, 0},
    {"ConcurrentMarkSweep", "Concurrent Cycle", SM_GC_CMS, true, false, 0},
    {"G1New", "Young", SM_GC_G1, false, true, 0},
    {"G1Old", "Concurrent Cycle", SM_GC_G1, true, false, 0},
    {"G1Full", "Full", SM_GC_G1, false, true, 0},
    {"Shenandoah", "Garbage Collection", SM_GC_SHENANDOAH, true, true, SM_GC_OLD},
    {"ShenandoahGlobal", "Garbage Collection", SM_GC_SHENANDOAH_GENERATIONAL, true, true,
     SM_GC_OLD},
    {"ShenandoahYoung", "Young Collection", SM_GC_SHENANDOAH_GENERATIONAL, true, true, 0},
    {"ShenandoahOld", "Old Collection", SM_GC_SHENANDOAH_GENERATIONAL, true, false, 0},
    {"Z", "Garbage Collection", SM_GC_ZGC, true, true, SM_GC_OLD},
    {"ZGC Minor", "Minor Collection", SM_GC_ZGC_GENERATIONAL, true, true, 0},
    {"ZGC Major", "Major Collection", SM_GC_ZGC_GENERATIONAL, true, true, SM_GC_OLD},
};

const sm_jfr_collector *sm_jfr_collector_of(const sm_stacks *stacks, const sm_jfr_collection *of)
{
    sm_bytes name = sm_stacks_text(stacks, of->name);
    if (of->generation && sm_bytes_is(name, "Shenandoah"))
        name = sm_bytes_of(of->generation);
    size_t i = SM_COUNT_OF(collectors) - 1;
    while (i > 0 && !sm_bytes_is(name, collectors[i].name))
        i--;
    return &collectors[i];
}

/* Generational Shenandoah calls every cycle "Shenandoah". Only the phases name a generation. */
static void note_generation(sm_jfr_collection *of, sm_bytes phase)
{
    if (sm_bytes_contains(phase, "(Young)"))
        of->generation = "ShenandoahYoung";
    else if (sm_bytes_contains(phase, "(Global)"))
        of->generation = "ShenandoahGlobal";
    else if (sm_bytes_contains(phase, "(Old)") && !of->generation)
        of->generation = "ShenandoahOld";
}

static uint32_t collection_index(sm_jfr_gc *gc, uint32_t id)
{
    uint32_t *index = sm_map_at(&gc->collection_of_id, id);
    if (*index == SM_NONE) {
        *index = (uint32_t)gc->collections.count;
        SM_PUSH(&gc->collections, (sm_jfr_collection){.id = id,
                                                      .start = SM_UNKNOWN,
                                                      .concurrent_until = SM_UNKNOWN,
                                                      .heap = SM_GC_NO_SPACE,
                                                      .details = sm_gc_new_details()});
    }
    return *index;
}

static void note_space(sm_gc_space *space, sm_jfr_chunk *chunk, const sm_jfr_record *event,
                       sm_jfr_field used, sm_jfr_field committed)
{
    if (sm_bytes_starts(sm_jfr_text(chunk, event, SM_JFR_WHEN), "Before")) {
        space->before = sm_jfr_amount(event, used);
        return;
    }
    space->after = sm_jfr_amount(event, used);
    space->capacity = sm_jfr_has(event, committed) ? sm_jfr_amount(event, committed) : SM_UNKNOWN;
}

static void add_interval(sm_jfr_gc *gc, sm_jfr_chunk *chunk, const sm_jfr_record *event,
                         uint32_t of)
{
    SM_PUSH(&gc->intervals,
            (sm_jfr_interval){sm_jfr_time(chunk, event),
                              sm_jfr_duration(chunk, event, SM_JFR_DURATION), of,
                              sm_jfr_text_id(chunk, event, SM_JFR_NAME), event->type->role});
}

void sm_jfr_gather_gc(sm_jfr_gc *gc, sm_jfr_chunk *chunk, const sm_jfr_record *event)
{
    if (event->type->role == SM_JFR_ALLOCATION_STALL) {
        add_interval(gc, chunk, event, SM_NONE);
        return;
    }
    const uint32_t index = collection_index(gc, (uint32_t)sm_jfr_get(event, SM_JFR_GC_ID));
    sm_jfr_collection *of = &gc->collections.items[index];
    switch (event->type->role) {
    case SM_JFR_COLLECTION:
        of->name = sm_jfr_text_id(chunk, event, SM_JFR_NAME);
        of->cause = sm_jfr_text_id(chunk, event, SM_JFR_CAUSE);
        of->start = sm_jfr_time(chunk, event);
        of->duration = sm_jfr_duration(chunk, event, SM_JFR_DURATION);
        of->sum_of_pauses = sm_jfr_duration(chunk, event, SM_JFR_SUM_OF_PAUSES);
        of->longest_pause = sm_jfr_duration(chunk, event, SM_JFR_LONGEST_PAUSE);
        SM_PUSH(&gc->ended, index);
        break;
    case SM_JFR_G1_COLLECTION:
        of->g1_type = sm_jfr_text_id(chunk, event, SM_JFR_TYPE);
        break;
    case SM_JFR_HEAP_SUMMARY:
        note_space(&of->heap, chunk, event, SM_JFR_HEAP_USED, SM_JFR_HEAP_COMMITTED);
        break;
    case SM_JFR_METASPACE_SUMMARY:
        note_space(&of->details.metaspace, chunk, event, SM_JFR_USED, SM_JFR_COMMITTED);
        break;
    case SM_JFR_GC_CPU_TIME:
        sm_gc_sum(&of->details.user, sm_jfr_amount(event, SM_JFR_USER_TIME));
        sm_gc_sum(&of->details.system, sm_jfr_amount(event, SM_JFR_SYSTEM_TIME));
        sm_gc_sum(&of->details.real, sm_jfr_amount(event, SM_JFR_REAL_TIME));
        break;
    case SM_JFR_EVACUATION_FAILED:
    case SM_JFR_PROMOTION_FAILED:
        of->flags |= SM_GC_EVACUATION_FAILURE;
        break;
    case SM_JFR_CONCURRENT_MODE_FAILURE:
        of->flags |= SM_GC_CONCURRENT_MODE_FAILURE;
        break;
    default:
        of->has_pause |= event->type->role == SM_JFR_PAUSE;
        gc->has_pauses |= of->has_pause;
        add_interval(gc, chunk, event, index);
        note_generation(of, sm_stacks_text(chunk->stacks, SM_LAST(&gc->intervals).name));
        gc->is_generational |= of->generation != NULL;
    }
}
