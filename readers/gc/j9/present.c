/* The elements of OpenJ9, and of IBM Java from 7 on. */
#include "readers/gc/j9/j9.h"

static void on_header(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    (void)tag;
    sm_j9_abandon(reader);
    if (sm_gc_log_part(&reader->log)->event_count > 0)
        sm_gc_log_restart(&reader->log);
    sm_gc_log_hint(&reader->log, SM_GC_J9);
}

static void on_initialized(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    if (sm_j9_attribute_is(tag, "id", "1")) {
        on_header(reader, tag);
        sm_j9_advance(reader, tag);
    }
}

static void on_attribute(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    sm_bytes value = sm_xml_attribute(tag, "value");
    uint64_t size;
    int64_t count;
    if (sm_j9_attribute_is(tag, "name", "maxHeapSize") && sm_bytes_skip(&value, "0x") &&
        sm_take_hex(&value, &size) && size < INT64_MAX / 4)
        reader->heap_size = sm_gc_log_jvm(&reader->log)->heap_limit = (int64_t)size;
    else if (sm_j9_attribute_is(tag, "name", "numCPUs") && sm_parse_int(value, &count))
        sm_gc_log_jvm(&reader->log)->processors = count;
}

static void on_argument(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    sm_bytes argument = sm_xml_attribute(tag, "name");
    if (sm_bytes_starts(argument, "-X"))
        sm_gc_log_note_flags(&reader->log, sm_bytes_take_word(&argument));
    else if (sm_bytes_skip(&argument, "-Dsun.java.launcher.pid="))
        sm_parse_int(argument, &sm_gc_log_jvm(&reader->log)->pid);
}

void sm_j9_on_stop(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    enum { IDS_AT_START = 4 };
    sm_j9_abandon(reader);
    sm_j9_clear_pause(reader);
    reader->is_open = true;
    reader->pause.event.start = sm_j9_advance(reader, tag);
    const int64_t id = sm_j9_number_of(tag, "id", 1);
    sm_gc_part *part = sm_gc_log_part(&reader->log);
    if (strcmp(tag->name, "exclusive-start") == 0 && id != SM_UNKNOWN && id <= IDS_AT_START &&
        part->event_count == 0)
        part->starts_jvm = true;
}

static void on_response(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    reader->reaching = sm_j9_number_of(tag, "timems", SM_MILLISECOND);
}

void sm_j9_on_allocation_failure(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    (void)tag;
    sm_j9_set_cause(reader, SM_BYTES("Allocation Failure"));
}

static void on_taxation(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    (void)tag;
    sm_j9_set_cause(reader, SM_BYTES("Allocation Taxation"));
}

void sm_j9_on_request(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_bytes reason = sm_xml_attribute(tag, "reason");
    const bool is_explicit = reason.size == 0 || sm_bytes_is(reason, "explicit");
    sm_j9_set_cause(reader, is_explicit ? SM_BYTES("System.gc()") : reason);
    reader->pause.event.flags |= is_explicit ? 0 : SM_GC_REQUESTED;
}

void sm_j9_on_concurrent_end(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    (void)tag;
    sm_j9_set_cause(reader, SM_BYTES("Concurrent Collection"));
    reader->is_concurrent = true;
}

/* A pause that holds several collections is named after the last, which is the widest. */
void sm_j9_on_collection(sm_j9_reader *reader, const sm_xml_tag *tag)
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
    if (sm_j9_attribute_is(tag, "totalid", "1") && sm_gc_log_part(&reader->log)->event_count == 0)
        sm_gc_log_part(&reader->log)->starts_jvm = true;
}

static void on_collection_end(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    if (reader->collections == 0)
        sm_j9_on_collection(reader, tag);
    reader->is_after = reader->wants_sizes = true;
    sm_gc_details *details = sm_gc_draft_details(&reader->pause);
    sm_gc_sum(&details->user, sm_j9_number_of(tag, "usertimems", SM_MILLISECOND));
    sm_gc_sum(&details->system, sm_j9_number_of(tag, "systemtimems", SM_MILLISECOND));
    sm_gc_sum(&details->real, sm_j9_number_of(tag, "durationms", SM_MILLISECOND));
}

static void read_space(const sm_j9_reader *reader, sm_gc_space *space, int64_t free_bytes,
                       int64_t total)
{
    if (!reader->wants_sizes || free_bytes == SM_UNKNOWN || total < free_bytes)
        return;
    *(reader->is_after ? &space->after : &space->before) = total - free_bytes;
    space->capacity = total;
}

static void on_heap(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    read_space(reader, &reader->pause.event.heap, sm_j9_number_of(tag, "free", 1),
               sm_j9_number_of(tag, "total", 1));
}

void sm_j9_on_generation(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const bool is_old_form = strcmp(tag->name, "mem") != 0;
    const bool is_young = strcmp(tag->name, "nursery") == 0 ||
                          sm_j9_attribute_is(tag, "type", "nursery") ||
                          (sm_j9_attribute_is(tag, "type", "eden") && !reader->has_nursery);
    if (!is_young && !is_old_form && !sm_j9_attribute_is(tag, "type", "tenure"))
        return;
    reader->has_nursery |= is_young && !sm_j9_attribute_is(tag, "type", "eden");
    sm_gc_details *details = sm_gc_draft_details(&reader->pause);
    read_space(reader, is_young ? &details->young : &details->old,
               sm_j9_number_of(tag, is_old_form ? "freebytes" : "free", 1),
               sm_j9_number_of(tag, is_old_form ? "totalbytes" : "total", 1));
}

static void on_concurrent_start(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    reader->concurrent_start = sm_j9_advance(reader, tag);
}

static void on_concurrent_work_end(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const int64_t end = sm_j9_advance(reader, tag);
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

static void on_operation(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_bytes type = sm_xml_attribute(tag, "type");
    if (sm_bytes_is(type, "heartbeat")) {
        reader->heartbeat.first = reader->log.latest;
        reader->heartbeat.last = sm_j9_advance(reader, tag);
    } else if (sm_bytes_is(type, "syncgc")) {
        sm_j9_start_synchronous(reader, tag);
    } else if (!reader->is_in_concurrent_end) {
        sm_j9_add_phase(reader, type, sm_j9_number_of(tag, "timems", SM_MILLISECOND));
        /* The balanced policy sweeps in the first partial collection after a global mark. */
        if (sm_bytes_is(type, "sweep") && reader->pause.event.flags & SM_GC_YOUNG)
            reader->pause.event.flags |= SM_GC_OLD;
    }
}

static void on_resume(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const int64_t duration = sm_j9_number_of(tag, "durationms", SM_MILLISECOND),
                  end = sm_j9_advance(reader, tag);
    if (duration == SM_UNKNOWN) {
        sm_gc_log_unparsed(&reader->log, reader->log.at->line, sm_bytes_of(tag->name));
    } else {
        sm_j9_end_pause(reader, end, duration);
        if (reader->reaching != SM_UNKNOWN)
            sm_gc_log_add_safepoint(&reader->log, 0, end, duration + reader->reaching,
                                    reader->reaching);
    }
    sm_j9_clear_pause(reader);
}

const sm_j9_element sm_j9_present_elements[] = {
    {"verbosegc", on_header},
    {"initialized", on_initialized},
    {"exclusive-start", sm_j9_on_stop},
    {"response-info", on_response},
    {"af-start", sm_j9_on_allocation_failure},
    {"sys-start", sm_j9_on_request},
    {"allocation-taxation", on_taxation},
    {"concurrent-collection-start", sm_j9_on_concurrent_end},
    {"concurrent-global-final", sm_j9_on_concurrent_end},
    {"gc-start", sm_j9_on_collection},
    {"gc-end", on_collection_end},
    {"mem-info", on_heap},
    {"mem", sm_j9_on_generation},
    {"gc-op", on_operation},
    {"concurrent-start", on_concurrent_start},
    {"concurrent-end", on_concurrent_work_end},
    {"exclusive-end", on_resume},
    {"attribute", on_attribute},
    {"vmarg", on_argument},
    {NULL, NULL},
};
