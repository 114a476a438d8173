/* The rules for unified messages that carry a GC id. */
#include "readers/gc/unified/unified.h"

enum { YOUNG_SPACE, OLD_SPACE, META_SPACE };

/* Regions are a power of two in size, and those in use are more than half full on average. */
static int64_t region_size_of(const sm_gc_unified *reader, const sm_gc_collection *collection,
                              int64_t used)
{
    int64_t regions = 0, size = 1 << 20;
    for (int i = 0; i < SM_GC_REGION_COUNT; i++)
        regions += collection->regions_before[i];
    if (reader->region_size != SM_UNKNOWN || regions == 0 || used == SM_UNKNOWN)
        return reader->region_size;
    while (size < used / regions && size < 1 << 29)
        size *= 2;
    return size;
}

static void convert_regions(const sm_gc_unified *reader, sm_gc_collection *collection)
{
    const int64_t size = region_size_of(reader, collection, collection->draft.event.heap.before);
    const int64_t *before = collection->regions_before, *after = collection->regions_after;
    if (size == SM_UNKNOWN)
        return;
    sm_gc_details *details = sm_gc_draft_details(&collection->draft);
    details->young = (sm_gc_space){(before[SM_GC_EDEN] + before[SM_GC_SURVIVOR]) * size,
                                   (after[SM_GC_EDEN] + after[SM_GC_SURVIVOR]) * size,
                                   (collection->young_regions + after[SM_GC_SURVIVOR]) * size};
    details->old =
        (sm_gc_space){before[SM_GC_TENURED] * size, after[SM_GC_TENURED] * size, SM_UNKNOWN};
}

static void describe(sm_gc_unified *reader, const sm_gc_message *message,
                     const sm_gc_report *report, const sm_gc_title *title, sm_gc_event *event)
{
    const uint32_t inherited = sm_gc_collection_of(reader, message)->cause;
    sm_gc_log_hint(reader->log, title->collector);
    event->start = sm_gc_log_start_before(reader->log, message->time, report->duration);
    event->duration = report->duration;
    event->heap = report->heap;
    event->kind = title->kind;
    event->cause = title->cause != 0 ? title->cause : inherited != 0 ? inherited : reader->trigger;
    event->flags |= title->flags;
    event->id = (uint32_t)message->id;
    event->line = sm_gc_log_line(reader->log);
}

/* Serial and CMS can log one pause within another: a full collection within a young one, or a
 * young one within a remark. The application stopped once, for the outer time. */
static bool absorb_inner_pause(sm_gc_unified *reader, const sm_gc_event *outer)
{
    if (reader->last_pause == SIZE_MAX)
        return false;
    sm_gc_event *inner = &reader->log->profile->gc.events.items[reader->last_pause];
    const sm_gc_collector collector = sm_gc_log_part(reader->log)->collector;
    if (inner->id <= outer->id || inner->duration > outer->duration || collector > SM_GC_CMS)
        return false;
    const char *kind = sm_gc_text(reader->log->profile, outer->kind);
    const bool is_full =
        inner->flags & SM_GC_FULL && inner->id == outer->id + 1 && strcmp(kind, "Young") == 0;
    const bool is_scavenge = strcmp(kind, "Remark") == 0 && outer->start != SM_UNKNOWN &&
                             inner->start != SM_UNKNOWN &&
                             outer->start < sm_add_clamped(inner->start, inner->duration / 2) &&
                             inner->duration > 2 * SM_MILLISECOND;
    if (!is_full && !is_scavenge)
        return false;
    inner->kind = is_full ? inner->kind : outer->kind;
    inner->flags |= outer->flags | SM_GC_NESTS;
    inner->start = outer->start;
    inner->date = sm_gc_log_date(reader->log, outer->start);
    inner->duration = outer->duration;
    inner->heap = outer->heap;
    inner->id = outer->id;
    inner->line = outer->line;
    return true;
}

/* Without uptimes or a header, only the ids show that a JVM has started anew. */
static void check_restart(sm_gc_unified *reader, sm_gc_message *message, const sm_gc_title *title)
{
    const uint32_t last_id = sm_gc_log_part(reader->log)->last_id;
    if (message->id == 0 && title->opens_collection && last_id != SM_NONE && last_id > 1) {
        sm_gc_log_header(reader->log);
        sm_gc_unified_follow(reader, message);
    }
}

static bool apply_pause(sm_gc_unified *reader, sm_gc_message *message)
{
    const sm_gc_report report = sm_gc_read_report(message->fields.texts[0]);
    if (message->is_verbose)
        return true;
    if (report.duration == SM_UNKNOWN) {
        const bool is_start = report.is_whole && report.heap.before == SM_UNKNOWN;
        const bool is_statistic = sm_bytes_ends(report.title, "(G)") ||
                                  sm_bytes_ends(report.title, "(N)") ||
                                  sm_bytes_ends(report.title, "=");
        if (is_start && !is_statistic && message->id != SM_NONE && message->tags != SM_GC_TAGS_GC)
            sm_gc_log_part(reader->log)->open_pause_line = sm_gc_log_line(reader->log);
        return is_statistic || (is_start && message->tags != SM_GC_TAGS_GC);
    }
    const sm_gc_title title =
        sm_gc_read_title(reader->titles, reader->log, report.title, message->generation);
    if (title.is_subphase)
        return true;
    check_restart(reader, message, &title);
    sm_gc_log_part(reader->log)->open_pause_line = 0;
    sm_gc_collection *collection = sm_gc_collection_of(reader, message);
    describe(reader, message, &report, &title, &collection->draft.event);
    if (collection->has_regions)
        convert_regions(reader, collection);
    if (!absorb_inner_pause(reader, &collection->draft.event))
        reader->last_pause = sm_gc_log_add(reader->log, &collection->draft);
    reader->awaits_cpu = true;
    collection->has_regions = false;
    collection->has_updated_references = sm_bytes_starts(report.title, "Final Update Refs");
    sm_gc_draft_start(&collection->draft, reader->log, SM_GC_PAUSE);
    return report.is_whole;
}

/* A native image of JDK 21 leaves out the word "Pause". */
static bool apply_native_pause(sm_gc_unified *reader, sm_gc_message *message)
{
    message->fields.texts[0] = message->text;
    return apply_pause(reader, message);
}

static bool apply_concurrent(sm_gc_unified *reader, sm_gc_message *message)
{
    const sm_gc_report report = sm_gc_read_report(message->text);
    if (message->is_verbose || sm_bytes_find_char(report.title, ':') != SM_NOT_FOUND)
        return true;
    if (report.duration == SM_UNKNOWN) {
        if (sm_bytes_ends(report.title, " Cycle"))
            sm_gc_log_part(reader->log)->last_cycle_id = (uint32_t)message->id;
        return report.heap.before == SM_UNKNOWN;
    }
    const sm_gc_title title =
        sm_gc_read_title(reader->titles, reader->log, report.title, message->generation);
    sm_gc_collection *collection = sm_gc_collection_of(reader, message);
    /* G1's "Concurrent Mark" spans parts that have lines of their own. */
    if (title.is_subphase ||
        (collection->has_marking_parts && sm_bytes_is(report.title, "Concurrent Mark")))
        return true;
    collection->has_marking_parts |= sm_bytes_ends(report.title, "From Roots");
    sm_gc_draft draft;
    sm_gc_draft_start(&draft, reader->log,
                      sm_bytes_ends(report.title, " Cycle") ? SM_GC_CYCLE : SM_GC_CONCURRENT);
    describe(reader, message, &report, &title, &draft.event);
    if (collection->has_updated_references && report.heap.after != SM_UNKNOWN &&
        !sm_bytes_contains(report.title, "(Young)"))
        draft.event.flags |= SM_GC_OLD;
    sm_gc_log_add(reader->log, &draft);
    reader->log->has_swept |= sm_bytes_is(report.title, "Concurrent Sweep");
    reader->awaits_cpu = false;
    return true;
}

/* A ZGC cycle. The line that starts it has no sizes. */
static bool apply_cycle(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_report report = sm_gc_read_report(message->text);
    const bool is_aborted = sm_bytes_drop(&report.title, " Aborted");
    const sm_gc_title title = sm_gc_read_title(reader->titles, reader->log, report.title, 0);
    sm_gc_collection *collection = sm_gc_collection_of(reader, message);
    sm_gc_log_hint(reader->log, title.collector);
    if (report.heap.after == SM_UNKNOWN) {
        if (!sm_bytes_starts(report.title, "Minor"))
            sm_gc_log_part(reader->log)->last_cycle_id = (uint32_t)message->id;
        collection->cause = title.cause;
        collection->cycle_start = is_aborted ? SM_UNKNOWN : message->time;
        return report.is_whole;
    }
    if (report.duration == SM_UNKNOWN && collection->cycle_start != SM_UNKNOWN &&
        message->time >= collection->cycle_start)
        report.duration = sm_add_clamped(message->time, -collection->cycle_start);
    report.heap.capacity = collection->capacity;
    sm_gc_draft_start(&collection->draft, reader->log, SM_GC_CYCLE);
    sm_gc_draft_details(&collection->draft)->reclaimed = collection->reclaimed;
    collection->draft.details.metaspace.after = collection->metaspace;
    describe(reader, message, &report, &title, &collection->draft.event);
    sm_gc_log_add(reader->log, &collection->draft);
    sm_gc_log_part(reader->log)->hides_pauses = true;
    collection->id = SM_NONE;
    return report.is_whole;
}

static sm_gc_draft *draft_of(sm_gc_unified *reader, const sm_gc_message *message)
{
    return &sm_gc_collection_of(reader, message)->draft;
}

static bool apply_phase(sm_gc_unified *reader, sm_gc_message *message)
{
    /* Parts of a phase are indented further. */
    const bool is_top = message->text.data[2] != ' ';
    if (is_top && !message->is_verbose &&
        (message->tags == SM_GC_TAGS_PHASES || message->tags == SM_GC_TAGS_UNKNOWN))
        sm_gc_draft_phase(draft_of(reader, message),
                          sm_gc_log_name(reader->log, message->fields.texts[0]),
                          message->fields.numbers[0]);
    return true;
}

/* A phase of a full collection, or news of a sort that no rule knows. */
static bool apply_other(sm_gc_unified *reader, sm_gc_message *message)
{
    const bool is_phase =
        message->tags == SM_GC_TAGS_PHASES ||
        (message->tags == SM_GC_TAGS_UNKNOWN && sm_bytes_starts(message->text, "Phase "));
    if (message->is_verbose || message->generation ||
        (!is_phase && message->tags == SM_GC_TAGS_RELATED))
        return true;
    const sm_gc_report report = sm_gc_read_report(message->text);
    /* Without tags, only what has both sizes and a duration is surely a collection. */
    if (!is_phase && message->tags == SM_GC_TAGS_UNKNOWN)
        return report.duration == SM_UNKNOWN || report.heap.before == SM_UNKNOWN;
    if (is_phase && report.duration != SM_UNKNOWN && report.is_whole &&
        message->text.data[0] != ' ')
        sm_gc_draft_phase(draft_of(reader, message), sm_gc_log_name(reader->log, report.title),
                          report.duration);
    return is_phase || (report.duration == SM_UNKNOWN && report.heap.before == SM_UNKNOWN);
}

static bool apply_space(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_details *details = sm_gc_draft_details(draft_of(reader, message));
    const int space = message->rule->argument / SM_GC_COLLECTOR_COUNT;
    *(space == YOUNG_SPACE ? &details->young
      : space == OLD_SPACE ? &details->old
                           : &details->metaspace) = message->fields.change;
    sm_gc_log_hint(reader->log, (sm_gc_collector)(message->rule->argument % SM_GC_COLLECTOR_COUNT));
    return true;
}

static bool apply_regions(sm_gc_unified *reader, sm_gc_message *message)
{
    enum { REGIONS_MAX = 1 << 28 };
    sm_gc_collection *collection = sm_gc_collection_of(reader, message);
    const int64_t *counts = message->fields.numbers;
    const bool is_eden = message->rule->argument == SM_GC_EDEN;
    if (counts[0] > REGIONS_MAX || counts[1] > REGIONS_MAX || (is_eden && counts[2] > REGIONS_MAX))
        return false;
    if (is_eden) {
        memset(collection->regions_before, 0, sizeof collection->regions_before);
        memset(collection->regions_after, 0, sizeof collection->regions_after);
        collection->young_regions = counts[2];
        collection->has_regions = true;
        sm_gc_log_hint(reader->log, SM_GC_G1);
    }
    if (collection->has_regions) {
        collection->regions_before[message->rule->argument] += counts[0];
        collection->regions_after[message->rule->argument] += counts[1];
    }
    return true;
}

static bool apply_cpu(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc *gc = &reader->log->profile->gc;
    if (reader->awaits_cpu && gc->events.items[reader->last_pause].id == message->id) {
        sm_gc_details *details = sm_gc_edit_details(gc, &gc->events.items[reader->last_pause]);
        details->user = message->fields.numbers[0];
        details->system = message->fields.numbers[1];
        details->real = message->fields.numbers[2];
        reader->awaits_cpu = false;
    }
    return true;
}

static bool apply_flag(sm_gc_unified *reader, sm_gc_message *message)
{
    draft_of(reader, message)->event.flags |= (uint16_t)message->rule->argument;
    return true;
}

static bool apply_zgc_metaspace(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_collection_of(reader, message)->metaspace = message->fields.numbers[0];
    return true;
}

/* A row of ZGC's table of the heap, whose fourth column is the cycle's end. */
static bool apply_zgc_row(sm_gc_unified *reader, sm_gc_message *message)
{
    enum { LAST_COLUMN = 3 };
    sm_bytes cells = message->fields.texts[0], word;
    for (int column = 0; (word = sm_bytes_take_word(&cells)).size > 0;) {
        int64_t size;
        if (word.data[0] == '(' || column++ != LAST_COLUMN || !sm_gc_take_size(&word, &size))
            continue;
        sm_gc_collection *collection = sm_gc_collection_of(reader, message);
        if (message->rule->argument)
            sm_gc_sum(&collection->reclaimed, size);
        else
            collection->capacity = size;
    }
    return true;
}

/* ZGC aligns the names of its rows to the right. */
static bool apply_indented(sm_gc_unified *reader, sm_gc_message *message)
{
    if (sm_gc_log_part(reader->log)->collector < SM_GC_ZGC)
        return true;
    message->text = sm_bytes_trim_start(message->text);
    const sm_gc_rule *rule = sm_gc_find_rule(&reader->grammar.with_id, message);
    return !rule || rule->apply != apply_zgc_row || apply_zgc_row(reader, message);
}

static bool ignore(sm_gc_unified *reader, sm_gc_message *message)
{
    (void)reader;
    (void)message;
    return true;
}

#define SPACE(space, collector) ((space)*SM_GC_COLLECTOR_COUNT + (collector))

const sm_gc_rule sm_gc_rules_with_id[] = {
    {"Pause {t}", apply_pause, 0, "Pause Full (System.gc()) 96M->31M(256M) 48.210ms"},
    {"Incremental GC (", apply_native_pause, 0,
     "Incremental GC (Collect on allocation) 16.00M->3.50M 4.000ms"},
    {"Full GC (", apply_native_pause, 0, "Full GC (Collect on allocation) 17.00M->3.00M 20.000ms"},
    {"Concurrent mode failure", apply_flag, SM_GC_CONCURRENT_MODE_FAILURE,
     "Concurrent mode failure"},
    {"Concurrent {t}", apply_concurrent, 0, "Concurrent cleanup 90M->12M(128M) 0.061ms"},
    {"Coalescing {t}", apply_concurrent, 0, "Coalescing and filling old regions 1.512ms"},
    {"Rendezvous {t}", apply_concurrent, 0, "Rendezvous roots 0.050ms"},
    {"Garbage Collection (", apply_cycle, 0, "Garbage Collection (Warmup) 52M(10%)->16M(3%)"},
    {"Minor Collection (", apply_cycle, 0, "Minor Collection (Timer) 52M(10%)->16M(3%) 0.031s"},
    {"Major Collection (", apply_cycle, 0, "Major Collection (Proactive)"},
    {"Allocation Stall ({t}", sm_gc_apply_stall, 0, "Allocation Stall (main) 12.250ms"},
    {"Relocation Stall ({t}", sm_gc_apply_stall, 0, "Relocation Stall (main) 0.250ms"},
    {"  Old: {c}", apply_space, SPACE(OLD_SPACE, 0), "  Old: 15M->16M"},
    {"  {t}: {d}{$}", apply_phase, 0, "  Merge Heap Roots: 0.4ms"},
    {"  ", apply_indented, 0, "   Capacity:   64M (50%)   64M (50%)   64M (50%)   72M (56%)"},
    {" Capacity: {t}", apply_zgc_row, 0, " Capacity:  64M (50%)  64M (50%)  64M (50%)  72M (56%)"},
    {"Capacity: {t}", apply_zgc_row, 0, "Capacity:  64M (50%)  64M (50%)  64M (50%)  72M (56%)"},
    {"Reclaimed: {t}", apply_zgc_row, 1, "Reclaimed:   -   -   10M (8%)   40M (31%)"},
    {"Eden regions: {n}->{n}({n})", apply_regions, SM_GC_EDEN, "Eden regions: 23->0(21)"},
    {"Survivor regions: {n}->{n}", apply_regions, SM_GC_SURVIVOR, "Survivor regions: 0->3(3)"},
    {"Old regions: {n}->{n}", apply_regions, SM_GC_TENURED, "Old regions: 2->5"},
    {"Archive regions: {n}->{n}", apply_regions, SM_GC_OTHER_REGION, "Archive regions: 2->2"},
    {"Humongous regions: {n}->{n}", apply_regions, SM_GC_OTHER_REGION, "Humongous regions: 4->0"},
    {"DefNew: {c}", apply_space, SPACE(YOUNG_SPACE, SM_GC_SERIAL), "DefNew: 900K->90K(1152K)"},
    {"PSYoungGen: {c}", apply_space, SPACE(YOUNG_SPACE, SM_GC_PARALLEL),
     "PSYoungGen: 9K(9K)->1K(9K)"},
    {"ParNew: {c}", apply_space, SPACE(YOUNG_SPACE, SM_GC_CMS), "ParNew: 900K->90K(1152K)"},
    {"Tenured: {c}", apply_space, SPACE(OLD_SPACE, SM_GC_SERIAL), "Tenured: 0K->400K(768K)"},
    {"ParOldGen: {c}", apply_space, SPACE(OLD_SPACE, SM_GC_PARALLEL), "ParOldGen: 0K->8K(768K)"},
    {"PSOldGen: {c}", apply_space, SPACE(OLD_SPACE, SM_GC_PARALLEL), "PSOldGen: 0K->8K(768K)"},
    {"CMS: {c}", apply_space, SPACE(OLD_SPACE, SM_GC_CMS), "CMS: 0K->400K(768K)"},
    {"Metaspace: {c}", apply_space, SPACE(META_SPACE, 0), "Metaspace: 500K(704K)->500K(704K)"},
    {"Metaspace: {s} used", apply_zgc_metaspace, 0, "Metaspace: 8M used, 9M committed"},
    {"User={d} Sys={d} Real={d}", apply_cpu, 0, "User=0.05s Sys=0.00s Real=0.03s"},
    {"To-space exhausted", apply_flag, SM_GC_EVACUATION_FAILURE, "To-space exhausted"},
    {"Promotion failed{$}", apply_flag, SM_GC_EVACUATION_FAILURE, "Promotion failed"},
    {"Using ", ignore, 0, "Using 2 workers of 2 for evacuation"},
    {"Heap Dump", ignore, 0, "Heap Dump (before full gc) 210.004ms"},
    {"Class Histogram", ignore, 0, "Class Histogram (before full gc) 35.120ms"},
    {"{t}", apply_other, 0, "Phase 1: Mark live objects 7.810ms"},
    {NULL, NULL, 0, NULL},
};
