/* The verbosegc XML of OpenJ9 and IBM Java, in its present form and in that of Java 5 and 6. */
#include "readers/gc/dialects.h"
#include "readers/gc/log.h"
#include "readers/gc/metronome.h"
#include "readers/gc/xml.h"

typedef struct j9_reader {
    sm_gc_log log;
    sm_xml_scanner *scanner;
    sm_bid best_sign; /* of the dialect */
    sm_gc_draft pause;
    bool is_open;
    bool is_after;      /* the sizes that come next are those after the collection */
    bool wants_sizes;   /* they are a collection's, and the first before it or the last after it */
    bool is_concurrent; /* the pause only finishes a concurrent collection */
    bool has_nursery;
    int collections;  /* within the pause */
    int64_t reaching; /* how long the threads took to halt */
    int64_t concurrent_start;
    bool is_in_concurrent_end; /* whose operations are no pause's */
    /* For the metronome policy: */
    int64_t heap_size;
    sm_range heartbeat;
    bool is_synchronous; /* the pause is a <gc-op> by itself */
} j9_reader;

static int64_t number_of(const sm_xml_tag *tag, const char *name, int64_t unit)
{
    sm_bytes text = sm_xml_attribute(tag, name);
    int64_t value;
    return sm_take_scaled(&text, unit, &value) && text.size == 0 && value < INT64_MAX / 4
               ? value
               : SM_UNKNOWN;
}

static bool attribute_is(const sm_xml_tag *tag, const char *name, const char *value)
{
    return sm_bytes_is(sm_xml_attribute(tag, name), value);
}

/* "Mar 25 22:40:24 2010", perhaps after a weekday, as an ISO 8601 time. */
static sm_short rewrite_date(sm_bytes text)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    for (sm_bytes word; (word = sm_bytes_take_word(&text)).size == 3;) {
        for (size_t month = 0; month < 12; month++) {
            if (memcmp(word.data, months + 3 * month, 3) != 0)
                continue;
            const sm_bytes day = sm_bytes_take_word(&text), time = sm_bytes_take_word(&text);
            const sm_bytes year = sm_bytes_take_word(&text);
            return sm_format("%.*s-%02zu-%s%.*sT%.*s", SM_SHOW(year), month + 1,
                             day.size == 1 ? "0" : "", SM_SHOW(day), SM_SHOW(time));
        }
    }
    return (sm_short){""};
}

static int64_t advance(j9_reader *reader, const sm_xml_tag *tag)
{
    sm_gc_stamp stamp = SM_GC_NO_STAMP;
    sm_bytes text = sm_xml_attribute(tag, "timestamp");
    const sm_short rewritten = rewrite_date(text);
    text = rewritten.text[0] ? sm_bytes_of(rewritten.text) : text;
    if (!sm_take_date(&text, &stamp.date, &stamp.is_zoned))
        return SM_UNKNOWN;
    const int64_t time = sm_gc_log_advance(&reader->log, &stamp);
    sm_gc_log_hint(&reader->log, SM_GC_J9);
    return time;
}

static void abandon(j9_reader *reader)
{
    if (reader->is_open)
        sm_sink_damage(reader->log.sink, (sm_position){NULL, -1, reader->pause.event.line},
                       "a pause starts here and never ends, so it is not counted");
    reader->is_open = false;
}

static void clear_pause(j9_reader *reader)
{
    sm_gc_draft_start(&reader->pause, &reader->log, SM_GC_PAUSE);
    reader->is_synchronous = reader->is_in_concurrent_end = false;
    reader->is_open = reader->is_after = reader->wants_sizes = reader->is_concurrent = false;
    reader->collections = 0;
    reader->reaching = SM_UNKNOWN;
}

static void set_cause(j9_reader *reader, sm_bytes cause)
{
    if (reader->pause.event.cause == 0)
        reader->pause.event.cause = sm_gc_log_name(&reader->log, cause);
}

static void on_header(j9_reader *reader, const sm_xml_tag *tag)
{
    (void)tag;
    abandon(reader);
    if (sm_gc_log_part(&reader->log)->event_count > 0)
        sm_gc_log_restart(&reader->log);
    sm_gc_log_hint(&reader->log, SM_GC_J9);
}

static void on_initialized(j9_reader *reader, const sm_xml_tag *tag)
{
    if (attribute_is(tag, "id", "1")) {
        on_header(reader, tag);
        advance(reader, tag);
    }
}

static void on_attribute(j9_reader *reader, const sm_xml_tag *tag)
{
    sm_bytes value = sm_xml_attribute(tag, "value");
    uint64_t size;
    int64_t count;
    if (attribute_is(tag, "name", "maxHeapSize") && sm_bytes_skip(&value, "0x") &&
        sm_take_hex(&value, &size) && size < INT64_MAX / 4)
        reader->heap_size = sm_gc_log_jvm(&reader->log)->heap_limit = (int64_t)size;
    else if (attribute_is(tag, "name", "numCPUs") && sm_parse_int(value, &count))
        sm_gc_log_jvm(&reader->log)->processors = count;
}

static void on_argument(j9_reader *reader, const sm_xml_tag *tag)
{
    sm_bytes argument = sm_xml_attribute(tag, "name");
    if (sm_bytes_starts(argument, "-X"))
        sm_gc_log_note_flags(&reader->log, sm_bytes_take_word(&argument));
    else if (sm_bytes_skip(&argument, "-Dsun.java.launcher.pid="))
        sm_parse_int(argument, &sm_gc_log_jvm(&reader->log)->pid);
}

static void on_stop(j9_reader *reader, const sm_xml_tag *tag)
{
    enum { IDS_AT_START = 4 };
    abandon(reader);
    clear_pause(reader);
    reader->is_open = true;
    reader->pause.event.start = advance(reader, tag);
    const int64_t id = number_of(tag, "id", 1);
    sm_gc_part *part = sm_gc_log_part(&reader->log);
    if (strcmp(tag->name, "exclusive-start") == 0 && id != SM_UNKNOWN && id <= IDS_AT_START &&
        part->event_count == 0)
        part->starts_jvm = true;
}

static void on_response(j9_reader *reader, const sm_xml_tag *tag)
{
    reader->reaching = number_of(tag, "timems", SM_MILLISECOND);
}

static void on_allocation_failure(j9_reader *reader, const sm_xml_tag *tag)
{
    (void)tag;
    set_cause(reader, SM_BYTES("Allocation Failure"));
}

static void on_taxation(j9_reader *reader, const sm_xml_tag *tag)
{
    (void)tag;
    set_cause(reader, SM_BYTES("Allocation Taxation"));
}

static void on_request(j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_bytes reason = sm_xml_attribute(tag, "reason");
    const bool is_explicit = reason.size == 0 || sm_bytes_is(reason, "explicit");
    set_cause(reader, is_explicit ? SM_BYTES("System.gc()") : reason);
    reader->pause.event.flags |= is_explicit ? 0 : SM_GC_REQUESTED;
}

static void on_concurrent_end(j9_reader *reader, const sm_xml_tag *tag)
{
    (void)tag;
    set_cause(reader, SM_BYTES("Concurrent Collection"));
    reader->is_concurrent = true;
}

/* A pause that holds several collections is named after the last, which is the widest. */
static void on_collection(j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_bytes type = sm_xml_attribute(tag, "type");
    sm_gc_event *event = &reader->pause.event;
    event->kind = sm_gc_log_name(&reader->log, type);
    if (sm_bytes_starts(type, "scavenge") || sm_bytes_is(type, "partial gc"))
        event->flags |= SM_GC_YOUNG;
    if (sm_bytes_is(type, "global") || sm_bytes_is(type, "global garbage collect")) {
        /* Without a nursery, global collections are the policy and no sign of trouble. */
        const bool is_full =
            !reader->is_concurrent && (reader->has_nursery || type.size > sizeof "global");
        event->flags =
            (uint16_t)((event->flags & ~SM_GC_YOUNG) | SM_GC_OLD | (is_full ? SM_GC_FULL : 0));
    }
    const bool is_old_form = strcmp(tag->name, "gc") == 0;
    reader->is_after = is_old_form;
    reader->wants_sizes = is_old_form || reader->collections == 0;
    reader->collections++;
    reader->is_in_concurrent_end = false;
    if (attribute_is(tag, "totalid", "1") && sm_gc_log_part(&reader->log)->event_count == 0)
        sm_gc_log_part(&reader->log)->starts_jvm = true;
}

static void on_collection_end(j9_reader *reader, const sm_xml_tag *tag)
{
    if (reader->collections == 0)
        on_collection(reader, tag);
    reader->is_after = reader->wants_sizes = true;
    sm_gc_details *details = sm_gc_draft_details(&reader->pause);
    sm_gc_sum(&details->user, number_of(tag, "usertimems", SM_MILLISECOND));
    sm_gc_sum(&details->system, number_of(tag, "systemtimems", SM_MILLISECOND));
    sm_gc_sum(&details->real, number_of(tag, "durationms", SM_MILLISECOND));
}

static void read_space(const j9_reader *reader, sm_gc_space *space, int64_t free_bytes,
                       int64_t total)
{
    if (!reader->wants_sizes || free_bytes == SM_UNKNOWN || total < free_bytes)
        return;
    *(reader->is_after ? &space->after : &space->before) = total - free_bytes;
    space->capacity = total;
}

static void on_heap(j9_reader *reader, const sm_xml_tag *tag)
{
    read_space(reader, &reader->pause.event.heap, number_of(tag, "free", 1),
               number_of(tag, "total", 1));
}

static void on_generation(j9_reader *reader, const sm_xml_tag *tag)
{
    const bool is_old_form = strcmp(tag->name, "mem") != 0;
    const bool is_young = strcmp(tag->name, "nursery") == 0 ||
                          attribute_is(tag, "type", "nursery") ||
                          (attribute_is(tag, "type", "eden") && !reader->has_nursery);
    if (!is_young && !is_old_form && !attribute_is(tag, "type", "tenure"))
        return;
    reader->has_nursery |= is_young && !attribute_is(tag, "type", "eden");
    sm_gc_details *details = sm_gc_draft_details(&reader->pause);
    read_space(reader, is_young ? &details->young : &details->old,
               number_of(tag, is_old_form ? "freebytes" : "free", 1),
               number_of(tag, is_old_form ? "totalbytes" : "total", 1));
}

static void add_phase(j9_reader *reader, sm_bytes name, int64_t duration)
{
    if (duration > 0)
        sm_gc_draft_phase(&reader->pause, sm_gc_log_name(&reader->log, name), duration);
}

static void on_concurrent_start(j9_reader *reader, const sm_xml_tag *tag)
{
    reader->concurrent_start = advance(reader, tag);
}

static void on_concurrent_work_end(j9_reader *reader, const sm_xml_tag *tag)
{
    const int64_t end = advance(reader, tag);
    reader->is_in_concurrent_end = true;
    if (reader->concurrent_start != SM_UNKNOWN && end >= reader->concurrent_start) {
        sm_gc_draft work;
        sm_gc_draft_start(&work, &reader->log, SM_GC_CONCURRENT);
        work.event.start = reader->concurrent_start;
        work.event.duration = sm_add_clamped(end, -reader->concurrent_start);
        work.event.kind = sm_gc_log_name(&reader->log, sm_xml_attribute(tag, "type"));
        sm_gc_log_add(&reader->log, &work);
    }
    reader->concurrent_start = SM_UNKNOWN;
}

static void on_trigger(j9_reader *reader, const sm_xml_tag *tag)
{
    advance(reader, tag);
}

/* The metronome policy gives up its quanta, and finishes the cycle in one pause. */
static void start_synchronous(j9_reader *reader, const sm_xml_tag *tag)
{
    sm_gc_event *event = &reader->pause.event;
    if (!reader->is_open) {
        clear_pause(reader);
        event->duration = number_of(tag, "timems", SM_MILLISECOND);
        event->start = sm_gc_log_start_before(&reader->log, advance(reader, tag), event->duration);
        reader->is_open = reader->is_synchronous = event->duration != SM_UNKNOWN;
    }
    event->kind = sm_gc_log_name(&reader->log, SM_BYTES("syncgc"));
    event->flags |= SM_GC_FULL | SM_GC_OLD;
}

static void on_operation(j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_bytes type = sm_xml_attribute(tag, "type");
    if (sm_bytes_is(type, "heartbeat")) {
        reader->heartbeat.first = reader->log.latest;
        reader->heartbeat.last = advance(reader, tag);
    } else if (sm_bytes_is(type, "syncgc")) {
        start_synchronous(reader, tag);
    } else if (!reader->is_in_concurrent_end) {
        add_phase(reader, type, number_of(tag, "timems", SM_MILLISECOND));
        /* The balanced policy sweeps in the first partial collection after a global mark. */
        if (sm_bytes_is(type, "sweep") && reader->pause.event.flags & SM_GC_YOUNG)
            reader->pause.event.flags |= SM_GC_OLD;
    }
}

static void on_quanta(j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_short kind = sm_format("%.*s quantum", SM_SHOW(sm_xml_attribute(tag, "quantumType")));
    const sm_gc_quanta quanta = {.count = number_of(tag, "quantumCount", 1),
                                 .mean = number_of(tag, "meanTimeMs", SM_MILLISECOND),
                                 .max = number_of(tag, "maxTimeMs", SM_MILLISECOND),
                                 .max_offset = number_of(tag, "maxTimestampMs", SM_MILLISECOND),
                                 .range = reader->heartbeat,
                                 .kind = sm_gc_log_name(&reader->log, sm_bytes_of(kind.text))};
    sm_gc_log_hint(&reader->log, SM_GC_J9);
    if (!sm_gc_add_quanta(&reader->log, &quanta))
        sm_gc_log_unparsed(&reader->log, reader->log.at->line, SM_BYTES("<quanta …"));
}

static void on_synchronous_reason(j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_bytes reason = sm_xml_attribute(tag, "reason");
    set_cause(reader, sm_bytes_is_nocase(reason, "system GC") ? SM_BYTES("System.gc()") : reason);
}

/* Its heap never changes size. */
static void on_free_change(j9_reader *reader, const sm_xml_tag *tag)
{
    const int64_t before = number_of(tag, "bytesBefore", 1),
                  after = number_of(tag, "bytesAfter", 1);
    const int64_t size = reader->heap_size;
    if (before >= 0 && before <= size && after >= 0 && after <= size && size > 0)
        reader->pause.event.heap = (sm_gc_space){size - before, size - after, size};
}

static void end_pause(j9_reader *reader, int64_t end, int64_t duration)
{
    sm_gc_event *event = &reader->pause.event;
    event->duration = duration;
    event->line = sm_gc_log_line(&reader->log);
    if (!reader->is_open)
        event->start = sm_gc_log_start_before(&reader->log, end, duration);
    if (event->kind == 0)
        event->kind = sm_gc_log_name(&reader->log, SM_BYTES("exclusive access"));
    sm_gc_log_hint(&reader->log, SM_GC_J9);
    sm_gc_log_add(&reader->log, &reader->pause);
}

static void on_resume(j9_reader *reader, const sm_xml_tag *tag)
{
    const int64_t duration = number_of(tag, "durationms", SM_MILLISECOND),
                  end = advance(reader, tag);
    if (duration == SM_UNKNOWN) {
        sm_gc_log_unparsed(&reader->log, reader->log.at->line, sm_bytes_of(tag->name));
    } else {
        end_pause(reader, end, duration);
        if (reader->reaching != SM_UNKNOWN)
            sm_gc_log_add_safepoint(&reader->log, 0, end, duration + reader->reaching,
                                    reader->reaching);
    }
    clear_pause(reader);
}

static void on_old_stop(j9_reader *reader, const sm_xml_tag *tag)
{
    /* Most <con> elements are only notices. */
    const bool is_notice = tag->name[0] == 'c' && !attribute_is(tag, "event", "collection");
    if (is_notice && reader->is_open)
        return;
    on_stop(reader, tag);
    reader->wants_sizes = true;
    (tag->name[0] == 'a'   ? on_allocation_failure
     : tag->name[0] == 's' ? on_request
                           : on_concurrent_end)(reader, tag);
    reader->is_open = !is_notice;
}

static void on_old_phases(j9_reader *reader, const sm_xml_tag *tag)
{
    static const char *const names[] = {"mark", "sweep", "compact"};
    for (size_t i = 0; i < SM_COUNT_OF(names); i++)
        add_phase(reader, sm_bytes_of(names[i]), number_of(tag, names[i], SM_MILLISECOND));
}

/* The old form gives the generations, and the heap is their sum. */
static void on_old_time(j9_reader *reader, const sm_xml_tag *tag)
{
    const int64_t duration = number_of(tag, "totalms", SM_MILLISECOND);
    if (duration == SM_UNKNOWN)
        return;
    const sm_gc_details *details = sm_gc_draft_details(&reader->pause);
    sm_gc_space *heap = &reader->pause.event.heap;
    *heap = details->old;
    sm_gc_sum(&heap->before, details->young.before);
    sm_gc_sum(&heap->after, details->young.after);
    sm_gc_sum(&heap->capacity, details->young.capacity);
    reader->is_open = true;
    end_pause(reader, SM_UNKNOWN, duration);
    clear_pause(reader);
}

static const struct element {
    const char *name;
    void (*read)(j9_reader *reader, const sm_xml_tag *tag);
} elements[] = {
    {"verbosegc", on_header},
    {"initialized", on_initialized},
    {"exclusive-start", on_stop},
    {"response-info", on_response},
    {"af-start", on_allocation_failure},
    {"sys-start", on_request},
    {"allocation-taxation", on_taxation},
    {"concurrent-collection-start", on_concurrent_end},
    {"concurrent-global-final", on_concurrent_end},
    {"gc-start", on_collection},
    {"gc-end", on_collection_end},
    {"mem-info", on_heap},
    {"mem", on_generation},
    {"gc-op", on_operation},
    {"concurrent-start", on_concurrent_start},
    {"concurrent-end", on_concurrent_work_end},
    {"exclusive-end", on_resume},
    {"attribute", on_attribute},
    {"vmarg", on_argument},
    /* The metronome policy: */
    {"trigger-start", on_trigger},
    {"trigger-end", on_trigger},
    {"quanta", on_quanta},
    {"syncgc-info", on_synchronous_reason},
    {"free-mem-delta", on_free_change},
    /* The old form: */
    {"af", on_old_stop},
    {"sys", on_old_stop},
    {"con", on_old_stop},
    {"gc", on_collection},
    {"nursery", on_generation},
    {"tenured", on_generation},
    {"timesms", on_old_phases},
    {"time", on_old_time},
};

static const struct element *element_named(sm_bytes name)
{
    for (size_t i = 0; i < SM_COUNT_OF(elements); i++) {
        if (sm_bytes_is(name, elements[i].name))
            return &elements[i];
    }
    return NULL;
}

static void on_open(void *context, const sm_xml_tag *tag)
{
    const struct element *element = element_named(sm_bytes_of(tag->name));
    if (element)
        element->read(context, tag);
}

static void on_close(void *context, sm_bytes name)
{
    j9_reader *reader = context;
    if (sm_bytes_is(name, "gc-start") || sm_bytes_is(name, "gc-end") || sm_bytes_is(name, "gc"))
        reader->wants_sizes = false;
    if (sm_bytes_is(name, "concurrent-end"))
        reader->is_in_concurrent_end = false;
    if (sm_bytes_is(name, "gc-op") && reader->is_synchronous) {
        end_pause(reader, SM_UNKNOWN, reader->pause.event.duration);
        clear_pause(reader);
    }
}

/* Only the name is quoted, since other attributes hold host names and command lines. */
static void on_refuse(void *context, sm_bytes piece)
{
    j9_reader *reader = context;
    const sm_bytes name = sm_bytes_take_word(&piece);
    if (sm_bytes_is(name, "!--"))
        sm_sink_damage(reader->log.sink, SM_NOWHERE,
                       "a comment never ends, so all after its \"<!--\" is not read");
    else if (element_named(name) && !sm_bytes_is(name, "attribute") && !sm_bytes_is(name, "vmarg"))
        sm_gc_log_unparsed(&reader->log, reader->log.at->line,
                           sm_bytes_of(sm_format("<%.*s …", SM_SHOW(name)).text));
}

static void *j9_open(const sm_position *at, sm_sink *out)
{
    j9_reader *reader = SM_NEW(j9_reader, 1);
    sm_gc_log_open(&reader->log, at, out);
    clear_pause(reader);
    reader->concurrent_start = reader->heartbeat.first = reader->heartbeat.last = SM_UNKNOWN;
    reader->scanner = sm_xml_open((sm_xml_handlers){reader, on_open, on_close, NULL, on_refuse});
    return reader;
}

static sm_status j9_read(void *state, sm_line *line, sm_error *err)
{
    (void)err;
    j9_reader *reader = state;
    if (reader->best_sign != SM_BID_CERTAIN)
        sm_gc_settle_dialect(reader->log.sink, &reader->best_sign,
                             sm_gc_recognise_j9(line->text, NULL));
    line->is_taken = sm_xml_read(reader->scanner, line->text, reader->log.at->line);
    return SM_OK;
}

static sm_status j9_close(void *state, sm_error *err)
{
    j9_reader *reader = state;
    sm_xml_close(reader->scanner);
    abandon(reader);
    const sm_status status = sm_gc_log_close(&reader->log, err);
    free(reader);
    return status;
}

const sm_line_reader sm_gc_j9_lines = {.recognise = sm_gc_recognise_j9,
                                       .open = j9_open,
                                       .read = j9_read,
                                       .close = j9_close,
                                       .is_newest_first = sm_gc_j9_is_newest_first};
