#include "readers/jfr/gc.h"

typedef struct sm_jfr_collection {
    uint32_t id;
    uint32_t name, cause, g1_type; /* 0 if not told */
    uint16_t flags;
    bool has_pause, has_told_heap;
    int64_t start, duration, sum_of_pauses;
    int64_t concurrent_until;
    sm_gc_space heap;
    sm_gc_details details;
} collection;

typedef struct sm_jfr_interval {
    int64_t start, duration;
    uint32_t collection; /* SM_NONE for a stall */
    uint32_t name;
    sm_jfr_role role;
} interval;

typedef struct collector {
    const char *name; /* JFR's */
    const char *kind; /* as GC logs have it */
    sm_gc_collector family;
    bool is_concurrent;
    bool tells_heap; /* no other collection frees memory between its start and its end */
    uint16_t flags;
} collector;

/* The JDK 8 G1, Parallel and CMS collectors do full collections as SerialOld, so a later row's
 * family overrides an earlier one's. */
static const collector collectors[] = {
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
    {"ShenandoahYoung", "Young Collection", SM_GC_SHENANDOAH_GENERATIONAL, true, true, 0},
    {"ShenandoahOld", "Old Collection", SM_GC_SHENANDOAH_GENERATIONAL, true, false, 0},
    {"Z", "Garbage Collection", SM_GC_ZGC, true, true, SM_GC_OLD},
    {"ZGC Minor", "Minor Collection", SM_GC_ZGC_GENERATIONAL, true, true, 0},
    {"ZGC Major", "Major Collection", SM_GC_ZGC_GENERATIONAL, true, true, SM_GC_OLD},
};

static uint32_t collection_index(sm_jfr_gc *gc, uint32_t id)
{
    uint32_t *index = sm_map_at(&gc->collection_of_id, id);
    if (*index == SM_NONE) {
        *index = (uint32_t)gc->collections.count;
        SM_PUSH(&gc->collections, (collection){.id = id,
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
            (interval){sm_jfr_time(chunk, event), sm_jfr_duration(chunk, event, SM_JFR_DURATION),
                       of, sm_jfr_text_id(chunk, event, SM_JFR_NAME), event->type->role});
}

void sm_jfr_gather_gc(sm_jfr_gc *gc, sm_jfr_chunk *chunk, const sm_jfr_record *event)
{
    if (event->type->role == SM_JFR_ALLOCATION_STALL) {
        add_interval(gc, chunk, event, SM_NONE);
        return;
    }
    const uint32_t index = collection_index(gc, (uint32_t)sm_jfr_get(event, SM_JFR_GC_ID));
    collection *of = &gc->collections.items[index];
    switch (event->type->role) {
    case SM_JFR_COLLECTION:
        of->name = sm_jfr_text_id(chunk, event, SM_JFR_NAME);
        of->cause = sm_jfr_text_id(chunk, event, SM_JFR_CAUSE);
        of->start = sm_jfr_time(chunk, event);
        of->duration = sm_jfr_duration(chunk, event, SM_JFR_DURATION);
        of->sum_of_pauses = sm_jfr_duration(chunk, event, SM_JFR_SUM_OF_PAUSES);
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
        add_interval(gc, chunk, event, index);
    }
}

static const collector *collector_of(const sm_profile *profile, const collection *of)
{
    const sm_bytes name = sm_stacks_text(&profile->stacks, of->name);
    size_t i = SM_COUNT_OF(collectors) - 1;
    while (i > 0 && !sm_bytes_is(name, collectors[i].name))
        i--;
    return &collectors[i];
}

/* A pause of a concurrent collector has its own name. Any other is just "GC Pause". */
static uint32_t kind_of_pause(sm_profile *profile, const collection *of, uint32_t own_name)
{
    sm_bytes name = sm_bytes_head(sm_stacks_text(&profile->stacks, own_name), SM_METRIC_NAME_MAX);
    const collector *by = collector_of(profile, of);
    if (name.size > 0 && !sm_bytes_is(name, "GC Pause")) {
        sm_bytes_skip(&name, "Pause ");
        return sm_gc_name(profile, name);
    }
    const char *kind = by->is_concurrent ? "Pause" : by->kind;
    const sm_short typed = sm_format("%s (%.32s)", kind, sm_gc_text(profile, of->g1_type));
    return sm_gc_name(profile, sm_bytes_of(of->g1_type != 0 ? typed.text : kind));
}

static int compare_intervals(const void *left, const void *right, void *unused)
{
    (void)unused;
    const interval *a = left;
    const interval *b = right;
    int order = SM_ORDER(a->start, b->start);
    order = order ? order : SM_ORDER(a->role, b->role);
    order = order ? order : SM_ORDER(b->duration, a->duration);
    order = order ? order : SM_ORDER(a->collection, b->collection);
    return order ? order : SM_ORDER(a->name, b->name);
}

/* An event, and where to find the rest of it once the events are in order. */
typedef struct entry {
    sm_gc_event event;
    const sm_gc_details *details;
    size_t interval; /* the one after which its phases stand; SIZE_MAX if it has none */
} entry;

typedef SM_ARRAY(entry) entry_list;

static entry new_entry(sm_gc_type type, int64_t start, int64_t duration, const collection *of)
{
    entry made = {sm_gc_new_event(type), NULL, SIZE_MAX};
    made.event.start = start;
    made.event.duration = duration;
    if (of) {
        made.event.id = of->id;
        made.event.cause = type != SM_GC_CONCURRENT ? of->cause : 0;
    }
    return made;
}

/* A collection's sizes stand on one of its events only. */
static void give_heap(entry *to, collection *of)
{
    if (of->has_told_heap)
        return;
    of->has_told_heap = true;
    to->event.heap = of->heap;
    to->event.flags |= of->flags;
    to->details = &of->details;
}

static void list_collection(sm_profile *profile, sm_jfr_gc *gc, uint32_t index, entry_list *entries)
{
    collection *of = &gc->collections.items[index];
    const collector *by = collector_of(profile, of);
    if (of->start == SM_UNKNOWN)
        return;
    if (!by->is_concurrent) {
        if (!of->has_pause) /* the recorder's settings left its pause out */
            SM_PUSH(&gc->intervals,
                    (interval){of->start, of->sum_of_pauses, index, 0, SM_JFR_PAUSE});
        return;
    }
    entry cycle = new_entry(SM_GC_CYCLE, of->start, of->duration, of);
    cycle.event.kind = of->name;
    if (by->family != SM_GC_UNKNOWN_COLLECTOR)
        cycle.event.kind = sm_gc_name(profile, sm_bytes_of(by->kind));
    cycle.event.flags = by->flags;
    if (by->tells_heap)
        give_heap(&cycle, of);
    SM_PUSH(entries, cycle);
}

static void list_interval(sm_profile *profile, sm_jfr_gc *gc, size_t index, entry_list *entries)
{
    const interval *at = &gc->intervals.items[index];
    collection *of = at->collection != SM_NONE ? &gc->collections.items[at->collection] : NULL;
    entry made = new_entry(SM_GC_STALL, at->start, at->duration, NULL);
    if (!of) {
        made.event.kind = sm_gc_name(profile, SM_BYTES("Allocation Stall"));
    } else if (at->role == SM_JFR_PAUSE) {
        made = new_entry(SM_GC_PAUSE, at->start, at->duration, of);
        made.event.kind = kind_of_pause(profile, of, at->name);
        made.interval = index;
        if (!collector_of(profile, of)->is_concurrent)
            give_heap(&made, of);
    } else if (at->role == SM_JFR_CONCURRENT_PHASE && at->start >= of->concurrent_until) {
        /* Shenandoah also reports phases within phases. */
        made = new_entry(SM_GC_CONCURRENT, at->start, at->duration, of);
        made.event.kind = at->name;
        of->concurrent_until = sm_gc_end(&made.event);
    } else {
        return;
    }
    SM_PUSH(entries, made);
}

/* The phases that lie one after another within a pause. */
static size_t find_phases(const sm_jfr_gc *gc, const entry *pause, sm_gc_phase *phases, size_t room)
{
    if (pause->interval == SIZE_MAX)
        return 0;
    const interval *all = gc->intervals.items;
    const int64_t end = sm_gc_end(&pause->event);
    int64_t reached = pause->event.start;
    size_t count = 0;
    for (size_t i = pause->interval + 1;
         i < gc->intervals.count && all[i].role != SM_JFR_PAUSE && count < room; i++) {
        const int64_t phase_end = sm_add_clamped(all[i].start, all[i].duration);
        if (all[i].role == SM_JFR_PAUSE_PHASE && all[i].start >= reached && phase_end <= end) {
            phases[count++] = (sm_gc_phase){all[i].name, all[i].duration};
            reached = phase_end;
        }
    }
    return count;
}

static int compare_entries(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_gc_event *a = &((const entry *)left)->event;
    const sm_gc_event *b = &((const entry *)right)->event;
    int order = SM_ORDER(sm_gc_end(a), sm_gc_end(b));
    order = order ? order : SM_ORDER(a->type, b->type);
    order = order ? order : SM_ORDER(a->id, b->id);
    order = order ? order : SM_ORDER(a->start, b->start);
    return order ? order : SM_ORDER(a->kind, b->kind);
}

static void describe_part(const sm_profile *profile, const sm_jfr_gc *gc, sm_gc_part *part)
{
    const collector *deciding = collectors;
    bool has_pause = false;
    bool has_paused = false;
    for (size_t i = 0; i < gc->collections.count; i++) {
        const collection *of = &gc->collections.items[i];
        const collector *by = collector_of(profile, of);
        deciding = by > deciding ? by : deciding;
        has_pause |= of->has_pause;
        has_paused |= by->is_concurrent && of->sum_of_pauses > 0;
    }
    part->collector = deciding->family;
    part->hides_pauses = has_paused && !has_pause;
    part->is_recording = true;
    part->is_unified = !gc->is_jdk_8;
}

void sm_jfr_finish_gc(sm_jfr_gc *gc, sm_sink *out)
{
    sm_profile *profile = out->profile;
    entry_list entries = {0};
    for (uint32_t i = 0; i < gc->collections.count; i++)
        list_collection(profile, gc, i, &entries);
    sm_sort(gc->intervals.items, gc->intervals.count, sizeof(interval), compare_intervals, NULL);
    for (size_t i = 0; i < gc->intervals.count; i++)
        list_interval(profile, gc, i, &entries);
    sm_sort(entries.items, entries.count, sizeof(entry), compare_entries, NULL);
    const uint32_t part = entries.count > 0 ? sm_gc_start_part(out) : SM_NONE;
    if (part != SM_NONE)
        describe_part(profile, gc, &profile->gc.parts.items[part]);
    for (size_t i = 0; i < entries.count; i++) {
        sm_gc_phase phases[64];
        const size_t count = find_phases(gc, &entries.items[i], phases, SM_COUNT_OF(phases));
        sm_gc_add(profile, part, &entries.items[i].event, entries.items[i].details, phases, count);
    }
    SM_RELEASE(&entries);
    SM_RELEASE(&gc->collections);
    SM_RELEASE(&gc->intervals);
    sm_map_free(&gc->collection_of_id);
    gc->is_jdk_8 = false;
}
