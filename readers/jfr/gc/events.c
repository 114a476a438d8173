/* Putting the pieces of collections together as the model's events. */
#include "readers/jfr/gc/pieces.h"

/* A pause of a concurrent collector has its own name. Any other is just "GC Pause". */
static uint32_t kind_of_pause(sm_profile *profile, const sm_jfr_collection *of, uint32_t own_name)
{
    sm_bytes name = sm_bytes_head(sm_stacks_text(&profile->stacks, own_name), SM_METRIC_NAME_MAX);
    const sm_jfr_collector *by = sm_jfr_collector_of(&profile->stacks, of);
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
    const sm_jfr_interval *a = left;
    const sm_jfr_interval *b = right;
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

static entry new_entry(sm_gc_type type, int64_t start, int64_t duration,
                       const sm_jfr_collection *of)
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
static void give_heap(entry *to, sm_jfr_collection *of)
{
    if (of->has_told_heap)
        return;
    of->has_told_heap = true;
    to->event.heap = of->heap;
    to->event.flags |= of->flags;
    to->details = &of->details;
}

/* Without events for its pauses, a cycle tells only their sum and the longest. They are taken to be
 * as few as those two allow, and are spread over the cycle. */
static void infer_pauses(sm_jfr_gc *gc, uint32_t index)
{
    enum { MOST = 8 };
    const sm_jfr_collection *of = &gc->collections.items[index];
    const int64_t sum = of->sum_of_pauses;
    const int64_t longest = of->longest_pause > sum / MOST ? of->longest_pause : sum;
    if (sum == 0)
        return;
    const int64_t gaps = (sum - 1) / longest;
    const int64_t gap = gaps > 0 && of->duration > sum ? (of->duration - sum) / gaps : 0;
    int64_t start = of->start;
    for (int64_t left = sum; left > 0; left -= longest) {
        const int64_t duration = left < longest ? left : longest;
        SM_PUSH(&gc->intervals, (sm_jfr_interval){start, duration, index, 0, SM_JFR_PAUSE});
        start = sm_add_clamped(start, sm_add_clamped(duration, gap));
    }
}

static void list_collection(sm_profile *profile, sm_jfr_gc *gc, uint32_t index, entry_list *entries)
{
    sm_jfr_collection *of = &gc->collections.items[index];
    const sm_jfr_collector *by = sm_jfr_collector_of(&profile->stacks, of);
    if (of->start == SM_UNKNOWN)
        return;
    if (!by->is_concurrent) {
        if (!of->has_pause) /* the recorder's settings left its pause out */
            SM_PUSH(&gc->intervals,
                    (sm_jfr_interval){of->start, of->sum_of_pauses, index, 0, SM_JFR_PAUSE});
        return;
    }
    if (!gc->has_pauses)
        infer_pauses(gc, index);
    entry cycle = new_entry(SM_GC_CYCLE, of->start, of->duration, of);
    cycle.event.kind = of->name;
    if (by->family != SM_GC_UNKNOWN_COLLECTOR)
        cycle.event.kind = sm_gc_name(profile, sm_bytes_of(by->kind));
    cycle.event.flags = by->flags;
    if (by->family == SM_GC_SHENANDOAH && gc->is_generational)
        cycle.event.flags = 0; /* its generation is not told */
    if (by->tells_heap)
        give_heap(&cycle, of);
    SM_PUSH(entries, cycle);
}

static void list_interval(sm_profile *profile, sm_jfr_gc *gc, size_t index, entry_list *entries)
{
    const sm_jfr_interval *at = &gc->intervals.items[index];
    sm_jfr_collection *of =
        at->collection != SM_NONE ? &gc->collections.items[at->collection] : NULL;
    entry made = new_entry(SM_GC_STALL, at->start, at->duration, NULL);
    if (!of) {
        made.event.kind = sm_gc_name(profile, SM_BYTES("Allocation Stall"));
    } else if (at->role == SM_JFR_PAUSE) {
        made = new_entry(SM_GC_PAUSE, at->start, at->duration, of);
        made.event.kind = kind_of_pause(profile, of, at->name);
        made.interval = index;
        if (!sm_jfr_collector_of(&profile->stacks, of)->is_concurrent)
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
    const sm_jfr_interval *all = gc->intervals.items;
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

static sm_gc_collector family_of(const sm_stacks *stacks, const sm_jfr_gc *gc)
{
    const sm_jfr_collector *deciding = NULL;
    for (size_t i = 0; i < gc->collections.count; i++) {
        const sm_jfr_collector *by = sm_jfr_collector_of(stacks, &gc->collections.items[i]);
        deciding = !deciding || by > deciding ? by : deciding;
    }
    if (!deciding)
        return SM_GC_UNKNOWN_COLLECTOR;
    const bool is_generational = deciding->family == SM_GC_SHENANDOAH && gc->is_generational;
    return is_generational ? SM_GC_SHENANDOAH_GENERATIONAL : deciding->family;
}

void sm_jfr_finish_gc(sm_jfr_gc *gc, sm_sink *out, int64_t allocated)
{
    sm_profile *profile = out->profile;
    const sm_jvm *jvm = sm_sink_jvm(out);
    gc->is_generational |= sm_jvm_flag(jvm, "-XX:ShenandoahGCMode=generational") != NULL;
    const bool has_cycles = sm_jfr_balance_cycles(gc, out, &allocated);
    entry_list entries = {0};
    for (uint32_t i = 0; i < gc->collections.count; i++)
        list_collection(profile, gc, i, &entries);
    sm_sort(gc->intervals.items, gc->intervals.count, sizeof(sm_jfr_interval), compare_intervals,
            NULL);
    for (size_t i = 0; i < gc->intervals.count; i++)
        list_interval(profile, gc, i, &entries);
    sm_sort(entries.items, entries.count, sizeof(entry), compare_entries, NULL);
    const uint32_t part = entries.count > 0 || gc->is_watched ? sm_gc_start_part(out) : SM_NONE;
    if (part != SM_NONE) {
        sm_gc_part *told = &profile->gc.parts.items[part];
        told->collector = family_of(&profile->stacks, gc);
        told->is_recording = true;
        told->is_unified = sm_jvm_release(jvm) != 8;
        told->allocated = has_cycles ? allocated : 0;
    }
    for (size_t i = 0; i < entries.count; i++) {
        sm_gc_phase phases[64];
        const size_t count = find_phases(gc, &entries.items[i], phases, SM_COUNT_OF(phases));
        sm_gc_add(profile, part, &entries.items[i].event, entries.items[i].details, phases, count);
    }
    SM_RELEASE(&entries);
    SM_RELEASE(&gc->collections);
    SM_RELEASE(&gc->intervals);
    sm_map_free(&gc->collection_of_id);
    SM_RELEASE(&gc->cycles);
    SM_RELEASE(&gc->ended);
    *gc = (sm_jfr_gc){0};
}
