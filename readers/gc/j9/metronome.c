/* The metronome policy pauses in short quanta, and logs only a summary of each second's. */
#include "readers/gc/j9/j9.h"

#include "base/limit.h"

typedef struct quanta_summary {
    int64_t count, mean, max;
    int64_t max_offset; /* of the longest from `range.first`, or SM_UNKNOWN */
    sm_range range;     /* in which they lie; either end may be SM_UNKNOWN */
    uint32_t kind;
} quanta_summary;

/* A few bytes stand for many events here, so those are kept within the limit on memory. */
static bool is_plausible(const sm_gc_log *log, const quanta_summary *quanta)
{
    enum { COUNT_MAX = 100000 };
    const int64_t room =
        sm_limit_value(SM_LIMIT_BLOCK) / (int64_t)(sizeof(sm_gc_event) + sizeof(sm_gc_details)) -
        (int64_t)log->profile->gc.events.count;
    return quanta->count > 0 && quanta->count <= COUNT_MAX && quanta->count <= room &&
           quanta->mean >= 0 && quanta->mean <= quanta->max && quanta->max < SM_HOUR;
}

/* The longest is as logged. The others share the rest of the total and are spread evenly, which is
 * enough for totals and windows; SM_GC_AVERAGED keeps percentiles from being worked out of them. */
static bool add_quanta(sm_gc_log *log, const quanta_summary *quanta)
{
    if (!is_plausible(log, quanta))
        return false;
    const int64_t total = quanta->count * quanta->mean;
    sm_range range = quanta->range;
    if (range.last != SM_UNKNOWN &&
        (range.first == SM_UNKNOWN || range.first > sm_add_clamped(range.last, -total)))
        range.first = sm_add_clamped(range.last, -total);
    int64_t left = total > quanta->max ? total - quanta->max : 0;
    const int64_t length = range.last == SM_UNKNOWN ? total : sm_range_length(range);
    const int64_t gap = length > total ? (length - total) / quanta->count : 0;
    const int64_t longest_at =
        sm_add_clamped(range.first, quanta->max_offset > 0 ? quanta->max_offset : 0);
    int64_t others = quanta->count - 1, time = range.first;
    bool has_longest = false;
    for (int64_t i = 0; i < quanta->count; i++) {
        sm_gc_draft pause;
        sm_gc_draft_start(&pause, log, SM_GC_PAUSE);
        if (others == 0 || (!has_longest && time >= longest_at)) {
            pause.event.duration = quanta->max;
            has_longest = true;
        } else {
            pause.event.duration = left / others--;
            pause.event.flags = SM_GC_AVERAGED;
            sm_gc_draft_details(&pause)->at_most = quanta->max;
            left -= pause.event.duration;
        }
        pause.event.kind = quanta->kind;
        pause.event.start = range.last == SM_UNKNOWN ? SM_UNKNOWN : time;
        time = sm_add_clamped(time, sm_add_clamped(pause.event.duration, gap));
        sm_gc_log_add(log, &pause);
    }
    return true;
}

static void on_trigger(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    sm_j9_advance(reader, tag);
}

/* The metronome policy gives up its quanta, and finishes the cycle in one pause. */
void sm_j9_start_synchronous(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    sm_gc_event *event = &reader->pause.event;
    if (!reader->is_open) {
        sm_j9_clear_pause(reader);
        event->duration = sm_j9_number_of(tag, "timems", SM_MILLISECOND);
        event->start =
            sm_gc_log_start_before(&reader->log, sm_j9_advance(reader, tag), event->duration);
        reader->is_open = reader->is_synchronous = event->duration != SM_UNKNOWN;
    }
    event->kind = sm_gc_log_name(&reader->log, SM_BYTES("syncgc"));
    event->flags |= SM_GC_FULL | SM_GC_OLD;
}

static void on_quanta(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_short kind = sm_format("%.*s quantum", SM_SHOW(sm_xml_attribute(tag, "quantumType")));
    const quanta_summary quanta = {.count = sm_j9_number_of(tag, "quantumCount", 1),
                                   .mean = sm_j9_number_of(tag, "meanTimeMs", SM_MILLISECOND),
                                   .max = sm_j9_number_of(tag, "maxTimeMs", SM_MILLISECOND),
                                   .max_offset =
                                       sm_j9_number_of(tag, "maxTimestampMs", SM_MILLISECOND),
                                   .range = reader->heartbeat,
                                   .kind = sm_gc_log_name(&reader->log, sm_bytes_of(kind.text))};
    sm_gc_log_hint(&reader->log, SM_GC_J9);
    if (!add_quanta(&reader->log, &quanta))
        sm_gc_log_unparsed(&reader->log, reader->log.at->line, SM_BYTES("<quanta …"));
}

static void on_synchronous_reason(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const sm_bytes reason = sm_xml_attribute(tag, "reason");
    sm_j9_set_cause(reader,
                    sm_bytes_is_nocase(reason, "system GC") ? SM_BYTES("System.gc()") : reason);
}

/* Its heap never changes size. */
static void on_free_change(sm_j9_reader *reader, const sm_xml_tag *tag)
{
    const int64_t before = sm_j9_number_of(tag, "bytesBefore", 1),
                  after = sm_j9_number_of(tag, "bytesAfter", 1);
    const int64_t size = reader->heap_size;
    if (before >= 0 && before <= size && after >= 0 && after <= size && size > 0)
        reader->pause.event.heap = (sm_gc_space){size - before, size - after, size};
}

const sm_j9_element sm_j9_metronome_elements[] = {
    {"trigger-start", on_trigger},
    {"trigger-end", on_trigger},
    {"quanta", on_quanta},
    {"syncgc-info", on_synchronous_reason},
    {"free-mem-delta", on_free_change},
    {NULL, NULL},
};
