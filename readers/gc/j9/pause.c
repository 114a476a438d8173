/* What all forms share: attributes, stamps, and the pause that is being put together. */
#include "readers/gc/j9/j9.h"

int64_t sm_j9_number_of(const sm_xml_tag *tag, const char *name, int64_t unit)
{
    sm_bytes text = sm_xml_attribute(tag, name);
    int64_t value;
    return sm_take_scaled(&text, unit, &value) && text.size == 0 && value < INT64_MAX / 4
               ? value
               : SM_UNKNOWN;
}

bool sm_j9_attribute_is(const sm_xml_tag *tag, const char *name, const char *value)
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

int64_t sm_j9_advance(sm_j9_reader *reader, const sm_xml_tag *tag)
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

void sm_j9_abandon(sm_j9_reader *reader)
{
    if (reader->is_open)
        sm_sink_damage(reader->log.sink, (sm_position){NULL, -1, reader->pause.event.line},
                       "a pause starts here and never ends, so it is not counted");
    reader->is_open = false;
}

void sm_j9_clear_pause(sm_j9_reader *reader)
{
    sm_gc_draft_start(&reader->pause, &reader->log, SM_GC_PAUSE);
    reader->is_synchronous = reader->is_in_concurrent_end = false;
    reader->is_open = reader->is_after = reader->wants_sizes = reader->is_concurrent = false;
    reader->collections = 0;
    reader->reaching = SM_UNKNOWN;
}

void sm_j9_set_cause(sm_j9_reader *reader, sm_bytes cause)
{
    if (reader->pause.event.cause == 0)
        reader->pause.event.cause = sm_gc_log_name(&reader->log, cause);
}

void sm_j9_add_phase(sm_j9_reader *reader, sm_bytes name, int64_t duration)
{
    if (duration > 0)
        sm_gc_draft_phase(&reader->pause, sm_gc_log_name(&reader->log, name), duration);
}

void sm_j9_end_pause(sm_j9_reader *reader, int64_t end, int64_t duration)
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
