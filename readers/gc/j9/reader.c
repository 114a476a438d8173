/* The verbosegc XML of OpenJ9 and IBM Java, in its present form and in that of Java 5 and 6. */
#include "readers/gc/dialects.h"
#include "readers/gc/j9/j9.h"

static const sm_j9_element *element_named(sm_bytes name)
{
    const sm_j9_element *const forms[] = {sm_j9_present_elements, sm_j9_metronome_elements,
                                          sm_j9_old_elements};
    for (size_t i = 0; i < SM_COUNT_OF(forms); i++) {
        for (const sm_j9_element *element = forms[i]; element->name; element++) {
            if (sm_bytes_is(name, element->name))
                return element;
        }
    }
    return NULL;
}

static void on_open(void *context, const sm_xml_tag *tag)
{
    const sm_j9_element *element = element_named(sm_bytes_of(tag->name));
    if (element)
        element->read(context, tag);
}

static void on_close(void *context, sm_bytes name)
{
    sm_j9_reader *reader = context;
    if (sm_bytes_is(name, "gc-start") || sm_bytes_is(name, "gc-end") || sm_bytes_is(name, "gc"))
        reader->wants_sizes = false;
    if (sm_bytes_is(name, "concurrent-end"))
        reader->is_in_concurrent_end = false;
    if (sm_bytes_is(name, "gc-op") && reader->is_synchronous) {
        sm_j9_end_pause(reader, SM_UNKNOWN, reader->pause.event.duration);
        sm_j9_clear_pause(reader);
    }
}

/* Only the name is quoted, since other attributes hold host names and command lines. */
static void on_refuse(void *context, sm_bytes piece)
{
    sm_j9_reader *reader = context;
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
    sm_j9_reader *reader = SM_NEW(sm_j9_reader, 1);
    sm_gc_log_open(&reader->log, at, out);
    sm_j9_clear_pause(reader);
    reader->concurrent_start = reader->heartbeat.first = reader->heartbeat.last = SM_UNKNOWN;
    reader->scanner = sm_xml_open((sm_xml_handlers){reader, on_open, on_close, NULL, on_refuse});
    return reader;
}

static sm_status j9_read(void *state, sm_line *line, sm_error *err)
{
    (void)err;
    sm_j9_reader *reader = state;
    if (reader->best_sign != SM_BID_CERTAIN)
        sm_gc_settle_dialect(reader->log.sink, &reader->best_sign,
                             sm_gc_recognise_j9(line->text, NULL));
    line->is_taken = sm_xml_read(reader->scanner, line->text, reader->log.at->line);
    return SM_OK;
}

static sm_status j9_close(void *state, sm_error *err)
{
    sm_j9_reader *reader = state;
    sm_xml_close(reader->scanner);
    sm_j9_abandon(reader);
    const sm_status status = sm_gc_log_close(&reader->log, err);
    free(reader);
    return status;
}

const sm_line_reader sm_gc_j9_lines = {.recognise = sm_gc_recognise_j9,
                                       .open = j9_open,
                                       .read = j9_read,
                                       .close = j9_close,
                                       .is_newest_first = sm_gc_j9_is_newest_first};
