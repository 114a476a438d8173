/* The rules for unified messages that have no GC id: headers, safepoints, triggers and stalls. */
#include "readers/gc/unified/unified.h"

static bool apply_header(sm_gc_unified *reader, sm_gc_message *message)
{
    const sm_gc_collector collector = (sm_gc_collector)message->rule->argument;
    const bool is_taken = sm_gc_log_part(reader->log)->event_count > 0;
    /* JDK 11 gives the size of a region before it names the collector. */
    const int64_t region_size = reader->region_size;
    sm_gc_log_header(reader->log);
    sm_gc_unified_follow(reader, message);
    reader->region_size = is_taken && collector != SM_GC_G1 ? SM_UNKNOWN : region_size;
    sm_gc_log_hint(reader->log, collector);
    sm_gc_log_part(reader->log)->hides_pauses = false;
    reader->has_collections = true;
    return true;
}

static bool apply_hint(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_log_hint(reader->log, (sm_gc_collector)message->rule->argument);
    return true;
}

static bool apply_version(sm_gc_unified *reader, sm_gc_message *message)
{
    if (message->tags != SM_GC_TAGS_UNKNOWN || sm_bytes_ends(message->text, "(release)"))
        sm_gc_log_note_version(reader->log, message->fields.texts[0]);
    return true;
}

static bool apply_processors(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_log_jvm(reader->log)->processors = message->fields.numbers[1];
    return true;
}

static bool apply_heap_limit(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_log_jvm(reader->log)->heap_limit = message->fields.numbers[0];
    return true;
}

static bool apply_region_size(sm_gc_unified *reader, sm_gc_message *message)
{
    if (message->fields.numbers[0] > 1 << 30)
        return false;
    reader->region_size = message->fields.numbers[0];
    return true;
}

static bool apply_exit(sm_gc_unified *reader, sm_gc_message *message)
{
    if (message->time > reader->log->settled)
        reader->log->settled = message->time;
    return true;
}

static void add_safepoint(sm_gc_unified *reader, const sm_gc_message *message, uint32_t kind,
                          int64_t total, int64_t reaching)
{
    sm_gc_log_add_safepoint(reader->log, kind, message->time, total, reaching);
    /* A log of safepoints alone does not show which of them were GC pauses. */
    if (!reader->has_collections)
        sm_gc_log_part(reader->log)->hides_pauses = true;
}

static bool apply_safepoint(sm_gc_unified *reader, sm_gc_message *message)
{
    const sm_gc_fields *fields = &message->fields;
    add_safepoint(reader, message, sm_gc_log_name(reader->log, fields->texts[0]),
                  fields->numbers[2], fields->numbers[1]);
    return true;
}

static bool apply_safepoint_name(sm_gc_unified *reader, sm_gc_message *message)
{
    reader->safepoint = sm_gc_log_name(reader->log, message->fields.texts[0]);
    return true;
}

static bool apply_stopped(sm_gc_unified *reader, sm_gc_message *message)
{
    add_safepoint(reader, message, reader->safepoint, message->fields.numbers[0],
                  message->fields.numbers[1]);
    reader->safepoint = 0;
    return true;
}

static bool apply_trigger(sm_gc_unified *reader, sm_gc_message *message)
{
    if (sm_gc_log_part(reader->log)->collector == SM_GC_UNKNOWN_COLLECTOR &&
        message->tags == SM_GC_TAGS_GC)
        sm_gc_log_hint(reader->log, SM_GC_SHENANDOAH);
    const sm_gc_collector collector = sm_gc_log_part(reader->log)->collector;
    if (collector == SM_GC_SHENANDOAH || collector == SM_GC_SHENANDOAH_GENERATIONAL)
        reader->trigger =
            sm_gc_cause_of_trigger(reader->log, message->fields.texts[message->rule->argument]);
    return true;
}

/* The thread's name is the stall's cause. It may hold anything, so the duration is read first. */
bool sm_gc_apply_stall(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_bytes thread = message->fields.texts[0];
    sm_bytes figure = sm_bytes_from(thread, sm_bytes_find_last(thread, ' ') + 1);
    thread.size -= figure.size;
    sm_gc_draft stall;
    sm_gc_draft_start(&stall, reader->log, SM_GC_STALL);
    if (!sm_gc_take_duration(&figure, &stall.event.duration) || !sm_bytes_drop(&thread, ") "))
        return sm_bytes_ends(message->text, ")");
    stall.event.start = sm_gc_log_start_before(reader->log, message->time, stall.event.duration);
    stall.event.kind =
        sm_gc_log_name(reader->log, sm_bytes_head(message->text, sizeof "Allocation Stall" - 1));
    stall.event.cause = sm_gc_log_name(reader->log, thread);
    sm_gc_log_add(reader->log, &stall);
    sm_gc_log_hint(reader->log, SM_GC_ZGC);
    return true;
}

/* Epsilon never collects, and only reports how full the heap is. */
static bool apply_occupancy(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_draft note;
    sm_gc_draft_start(&note, reader->log, SM_GC_READING);
    const int64_t *sizes = message->fields.numbers;
    note.event.start = message->time;
    note.event.heap = (sm_gc_space){sizes[2], sizes[2], sizes[1]};
    sm_gc_log_add(reader->log, &note);
    sm_gc_log_hint(reader->log, SM_GC_EPSILON);
    return true;
}

static bool refuse(sm_gc_unified *reader, sm_gc_message *message)
{
    (void)reader;
    (void)message;
    return false;
}

const sm_gc_rule sm_gc_rules_without_id[] = {
    {"Using Serial{$}", apply_header, SM_GC_SERIAL, "Using Serial"},
    {"Using Parallel{$}", apply_header, SM_GC_PARALLEL, "Using Parallel"},
    {"Using Concurrent Mark Sweep{$}", apply_header, SM_GC_CMS, "Using Concurrent Mark Sweep"},
    {"Using G1{$}", apply_header, SM_GC_G1, "Using G1"},
    {"Using Shenandoah{$}", apply_header, SM_GC_SHENANDOAH, "Using Shenandoah"},
    {"Using The Z Garbage Collector{$}", apply_header, SM_GC_ZGC, "Using The Z Garbage Collector"},
    {"Using Epsilon{$}", apply_header, SM_GC_EPSILON, "Using Epsilon"},
    {"Mode: Generational{$}", apply_hint, SM_GC_SHENANDOAH_GENERATIONAL, "Mode: Generational"},
    {"GC Workers for Old Generation", apply_hint, SM_GC_ZGC_GENERATIONAL,
     "GC Workers for Old Generation: 1 (dynamic)"},
    {"Version: {t} (", apply_version, 0, "Version: 21.0.5+10 (release)"},
    {"CPUs: {n} total, {n} available", apply_processors, 0, "CPUs: 16 total, 2 available"},
    {"Heap Max Capacity: {s}", apply_heap_limit, 0, "Heap Max Capacity: 4G"},
    {"Max Capacity: {s}{$}", apply_heap_limit, 0, "Max Capacity: 128M"},
    {"Heap Region Size: {s}", apply_region_size, 0, "Heap Region Size: 4M"},
    {"Heap region size: {s}", apply_region_size, 0, "Heap region size: 1M"},
    {"Heap{$}", apply_exit, 0, "Heap"},
    {"Heap: {s} reserved, {s} ({t}) committed, {s}", apply_occupancy, 0,
     "Heap: 64M reserved, 32M (50.00%) committed, 3M (5.02%) used"},
    {"Safepoint \"{t}\", Time since last: {d}, Reaching safepoint: {d},{t} Total: {d}",
     apply_safepoint, 0,
     "Safepoint \"Cleanup\", Time since last: 9 ns, Reaching safepoint: 5 ns, At safepoint: 2 ns, "
     "Total: 7 ns"},
    {"Safepoint \"{t}\", Time since", refuse, 0,
     "Safepoint \"Cleanup\", Time since last: 9 ns, Rea"},
    {"Entering safepoint region: {t}", apply_safepoint_name, 0,
     "Entering safepoint region: RevokeBias"},
    {SM_GC_STOPPED "{d}, Stopping threads took: {d}", apply_stopped, 0,
     SM_GC_STOPPED "0.0004 seconds, Stopping threads took: 0.0001 seconds"},
    {SM_GC_STOPPED, refuse, 0, SM_GC_STOPPED "0.00"},
    {"Trigger: {t}", apply_trigger, 0, "Trigger: Handle Allocation Failure"},
    {"Trigger ({t}): {t}", apply_trigger, 1, "Trigger (Young): Handle Allocation Failure"},
    {"Allocation Stall ({t}", sm_gc_apply_stall, 0, "Allocation Stall (main) 12.250ms"},
    {"Relocation Stall ({t}", sm_gc_apply_stall, 0, "Relocation Stall (main) 0.250ms"},
    {NULL, NULL, 0, NULL},
};
