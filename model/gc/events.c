#include "model/gc/events.h"

#include "model/gc/figures.h"
#include "model/sink.h"

enum { FLAGS_ARE_KNOWN = 1 << 15 };

/* What the words of a kind or a cause imply, in every dialect. */
static const struct {
    const char *words;
    uint16_t flags;
} implications[] = {
    {"Full", SM_GC_FULL | SM_GC_OLD},
    {"Young", SM_GC_YOUNG},
    {"Minor", SM_GC_YOUNG},
    {"Incremental GC", SM_GC_YOUNG},
    {"(Mixed)", SM_GC_OLD},
    {"System.gc", SM_GC_EXPLICIT},
    {"Heap Dump", SM_GC_REQUESTED},
    {"Heap Inspection", SM_GC_REQUESTED},
    {"Diagnostic Command", SM_GC_REQUESTED},
    {"JvmtiEnv", SM_GC_REQUESTED},
    {"WhiteBox", SM_GC_REQUESTED},
    {"Evacuation Failure", SM_GC_EVACUATION_FAILURE},
    {"Concurrent Mode Failure", SM_GC_CONCURRENT_MODE_FAILURE},
    {"Degenerated", SM_GC_DEGENERATED},
    {"Humongous", SM_GC_HUMONGOUS},
    {"Metadata GC", SM_GC_METASPACE},
    {"Last ditch", SM_GC_METASPACE},
    {"Permanent Generation", SM_GC_METASPACE},
};

static const sm_gc_details no_details = {
    .young = {SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN},
    .old = {SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN},
    .metaspace = {SM_UNKNOWN, SM_UNKNOWN, SM_UNKNOWN},
    .user = SM_UNKNOWN,
    .system = SM_UNKNOWN,
    .real = SM_UNKNOWN,
    .reclaimed = SM_UNKNOWN,
    .at_most = SM_UNKNOWN,
};

uint32_t sm_gc_start_part(sm_sink *sink)
{
    sm_gc *gc = &sink->profile->gc;
    SM_PUSH(&gc->parts, (sm_gc_part){.last_cycle_id = SM_NONE,
                                     .repeats = SM_NONE,
                                     .repeats_until = SM_UNKNOWN,
                                     .source = sink->source,
                                     .clock = sink->clock,
                                     .life = SM_NONE,
                                     .first_id = SM_NONE,
                                     .last_id = SM_NONE});
    return (uint32_t)gc->parts.count - 1;
}

sm_gc_details sm_gc_new_details(void)
{
    return no_details;
}

uint32_t sm_gc_name(sm_profile *profile, sm_bytes text)
{
    return sm_stacks_string(&profile->stacks, text);
}

const char *sm_gc_text(const sm_profile *profile, uint32_t name)
{
    return sm_stacks_text(&profile->stacks, name).data;
}

static uint16_t flags_of_name(sm_profile *profile, uint32_t name)
{
    if (name >= profile->gc.name_flags.count)
        SM_EXTEND(&profile->gc.name_flags, (size_t)name + 1);
    uint16_t *flags = &profile->gc.name_flags.items[name];
    if (*flags == 0) {
        const sm_bytes text = sm_stacks_text(&profile->stacks, name);
        *flags = FLAGS_ARE_KNOWN;
        for (size_t i = 0; i < SM_COUNT_OF(implications); i++)
            *flags |= sm_bytes_contains(text, implications[i].words) ? implications[i].flags : 0;
    }
    return *flags & (FLAGS_ARE_KNOWN - 1);
}

static uint16_t flags_of_event(sm_profile *profile, const sm_gc_event *event)
{
    const uint16_t scope = SM_GC_YOUNG | SM_GC_FULL | SM_GC_OLD;
    if (event->type == SM_GC_SAFEPOINT || event->type == SM_GC_STALL)
        return event->flags;
    uint16_t flags = event->flags | flags_of_name(profile, event->kind) |
                     (flags_of_name(profile, event->cause) & ~scope);
    if (event->type != SM_GC_PAUSE)
        flags &= (uint16_t)~SM_GC_FULL;
    return flags & SM_GC_FULL ? flags & ~SM_GC_YOUNG : flags;
}

static void note_in_part(sm_profile *profile, const sm_gc_event *event)
{
    sm_gc_part *part = &profile->gc.parts.items[event->part];
    part->event_count++;
    if (event->id != SM_NONE) {
        part->first_id = event->id < part->first_id ? event->id : part->first_id;
        if (part->last_id == SM_NONE || event->id > part->last_id)
            part->last_id = event->id;
    }
    if (part->clock != SM_NONE && event->start != SM_UNKNOWN) {
        sm_range_cover(&profile->clocks.items[part->clock].range, event->start);
        sm_range_cover(&profile->clocks.items[part->clock].range, sm_gc_end(event));
    }
}

size_t sm_gc_add(sm_profile *profile, uint32_t part, const sm_gc_event *event,
                 const sm_gc_details *details, const sm_gc_phase *phases, size_t phase_count)
{
    sm_gc *gc = &profile->gc;
    SM_RESERVE(&gc->events, gc->events.count + 1);
    sm_gc_event *added = &gc->events.items[gc->events.count];
    *added = *event;
    added->part = part;
    added->flags = flags_of_event(profile, event);
    if (added->duration < 0)
        added->duration =
            added->type == SM_GC_CYCLE || added->type == SM_GC_CONCURRENT ? SM_UNKNOWN : 0;
    if (gc->parts.items[part].clock == SM_NONE)
        added->start = SM_UNKNOWN;
    added->details = details ? (uint32_t)gc->details.count : SM_NONE;
    if (details)
        SM_PUSH(&gc->details, *details);
    added->first_phase = (uint32_t)gc->phases.count;
    added->phase_count = phase_count < UINT8_MAX ? (uint8_t)phase_count : UINT8_MAX;
    for (size_t i = 0; i < added->phase_count; i++)
        SM_PUSH(&gc->phases, phases[i]);
    note_in_part(profile, added);
    return gc->events.count++;
}

const sm_gc_details *sm_gc_details_of(const sm_gc *gc, const sm_gc_event *event)
{
    return event->details == SM_NONE ? &no_details : &gc->details.items[event->details];
}

sm_gc_details *sm_gc_edit_details(sm_gc *gc, sm_gc_event *event)
{
    if (event->details == SM_NONE) {
        event->details = (uint32_t)gc->details.count;
        SM_PUSH(&gc->details, no_details);
    }
    return &gc->details.items[event->details];
}

int64_t sm_gc_drift(const sm_profile *profile, const sm_gc_event *event)
{
    if (!sm_has_dated_window(&profile->options.time) || event->date == SM_UNKNOWN ||
        event->start == SM_UNKNOWN)
        return 0;
    const sm_clock *clock = &profile->clocks.items[profile->gc.parts.items[event->part].clock];
    if (clock->kind != SM_CLOCK_UPTIME || clock->jvm_start == SM_UNKNOWN || clock->has_offset)
        return 0;
    return sm_add_clamped(event->date, -sm_add_clamped(clock->jvm_start, event->start));
}

int64_t sm_gc_place(const sm_profile *profile, const sm_gc_event *event, uint32_t *timeline)
{
    const uint32_t clock = profile->gc.parts.items[event->part].clock;
    const sm_clock *of = clock == SM_NONE ? NULL : &profile->clocks.items[clock];
    const bool is_placed = of && of->timeline != SM_NONE && event->start != SM_UNKNOWN;
    if (timeline)
        *timeline = is_placed ? of->timeline : SM_NONE;
    if (!is_placed)
        return SM_UNKNOWN;
    return sm_add_clamped(sm_clock_place(of, event->start), sm_gc_drift(profile, event));
}

int64_t sm_gc_place_end(const sm_profile *profile, const sm_gc_event *event)
{
    const int64_t start = sm_gc_place(profile, event, NULL);
    return start == SM_UNKNOWN ? SM_UNKNOWN : sm_add_known(start, event->duration);
}

sm_short sm_gc_format_line(const sm_gc_event *event)
{
    return event->line == 0 ? (sm_short){""} : sm_format(", line %u", (unsigned)event->line);
}

const char *sm_gc_file_of(const sm_profile *profile, const sm_gc_event *event)
{
    return profile->sources.items[profile->gc.parts.items[event->part].source].name;
}

const char *sm_gc_collector_name(sm_gc_collector collector)
{
    static const char *const names[SM_GC_COLLECTOR_COUNT] = {
        [SM_GC_SERIAL] = "Serial",
        [SM_GC_PARALLEL] = "Parallel",
        [SM_GC_PARNEW] = "ParNew",
        [SM_GC_CMS] = "CMS",
        [SM_GC_G1] = "G1",
        [SM_GC_SHENANDOAH] = "Shenandoah",
        [SM_GC_SHENANDOAH_GENERATIONAL] = "Generational Shenandoah",
        [SM_GC_ZGC] = "ZGC",
        [SM_GC_ZGC_GENERATIONAL] = "Generational ZGC",
        [SM_GC_EPSILON] = "Epsilon",
        [SM_GC_J9] = "J9",
        [SM_GC_NATIVE_IMAGE] = "Native Image Serial",
    };
    return names[collector];
}

const char *sm_gc_type_name(sm_gc_type type)
{
    static const char *const names[] = {"pause",     "concurrent", "cycle",
                                        "safepoint", "stall",      "reading"};
    return names[type];
}

void sm_gc_free(sm_gc *gc)
{
    sm_gc_figures *figures = gc->figures;
    if (figures) {
        SM_RELEASE(&figures->pauses_by_kind);
        SM_RELEASE(&figures->pauses_by_cause);
        SM_RELEASE(&figures->phases);
        SM_RELEASE(&figures->concurrent_by_kind);
        SM_RELEASE(&figures->cycles_by_cause);
        SM_RELEASE(&figures->safepoints_by_kind);
        SM_RELEASE(&figures->heap_points);
        free(figures);
    }
    SM_RELEASE(&gc->events);
    SM_RELEASE(&gc->details);
    SM_RELEASE(&gc->phases);
    SM_RELEASE(&gc->parts);
    SM_RELEASE(&gc->lives);
    SM_RELEASE(&gc->holes);
    SM_RELEASE(&gc->name_flags);
}

int64_t sm_gc_uptime_of(const sm_profile *profile, const sm_gc_event *event)
{
    if (event->start == SM_UNKNOWN)
        return SM_UNKNOWN;
    const sm_clock *clock = &profile->clocks.items[profile->gc.parts.items[event->part].clock];
    if (clock->kind == SM_CLOCK_UPTIME)
        return event->start;
    return clock->kind == SM_CLOCK_WALL && clock->jvm_start != SM_UNKNOWN
               ? sm_add_clamped(event->start, -clock->jvm_start)
               : SM_UNKNOWN;
}

int64_t sm_gc_date_of(const sm_profile *profile, const sm_gc_event *event)
{
    const uint32_t clock = profile->gc.parts.items[event->part].clock;
    if (event->date != SM_UNKNOWN && clock != SM_NONE && !profile->clocks.items[clock].has_offset)
        return event->date;
    uint32_t timeline;
    const int64_t time = sm_gc_place(profile, event, &timeline);
    const int64_t start =
        time == SM_UNKNOWN ? SM_UNKNOWN : profile->timelines.items[timeline].start;
    return start == SM_UNKNOWN ? SM_UNKNOWN : sm_add_clamped(start, time);
}
