/* -XX:+LogVMOutput: the JVM's console output, within <tty> in an XML file. */
#include "base/limit.h"
#include "readers/gc/dialects.h"
#include "readers/gc/text.h"
#include "readers/gc/xml.h"

typedef struct unwrapper {
    sm_gc_text_log *text;
    enum { IN_CONSOLE, IN_ARGUMENTS, ELSEWHERE } place;
    sm_buffer line; /* tags can break one line of output into several pieces */
} unwrapper;

static void end_line(unwrapper *reader)
{
    sm_gc_text_read_line(reader->text, sm_buffer_bytes(&reader->line));
    reader->line.size = 0;
}

static void on_open(void *context, const sm_xml_tag *tag)
{
    unwrapper *reader = context;
    sm_gc_legacy *legacy = &reader->text->legacy;
    if (strcmp(tag->name, "hotspot_log") == 0) {
        end_line(reader);
        sm_gc_legacy_flush(legacy);
        sm_gc_log_header(legacy->log);
        sm_bytes start = sm_xml_attribute(tag, "time_ms");
        if (!sm_take_scaled(&start, SM_MILLISECOND, &legacy->jvm_start))
            legacy->jvm_start = SM_UNKNOWN;
        /* The JVM logs no GC here unless it is asked to. */
        sm_gc_log_part(legacy->log)->hides_pauses = true;
        reader->place = ELSEWHERE;
    } else if (strcmp(tag->name, "tty") == 0) {
        reader->place = IN_CONSOLE;
    } else if (strcmp(tag->name, "args") == 0 && reader->place == ELSEWHERE) {
        reader->place = IN_ARGUMENTS;
    }
}

static void on_close(void *context, sm_bytes name)
{
    unwrapper *reader = context;
    if (sm_bytes_is(name, "tty") || reader->place == IN_ARGUMENTS)
        reader->place = ELSEWHERE;
}

static void on_text(void *context, sm_bytes text, bool ends_line)
{
    unwrapper *reader = context;
    if (reader->place == IN_ARGUMENTS)
        sm_gc_legacy_read_flags(&reader->text->legacy, text);
    if (reader->place != IN_CONSOLE)
        return;
    sm_buffer_add(&reader->line, text);
    if (ends_line || (int64_t)reader->line.size > sm_limit_value(SM_LIMIT_LINE))
        end_line(reader);
}

/* Tags say nothing of GC, but a broken one may have swallowed a record. */
static void on_refuse(void *context, sm_bytes piece)
{
    sm_gc_log *log = &((unwrapper *)context)->text->log;
    if (sm_bytes_contains(piece, " secs]") || sm_bytes_contains(piece, " ms]"))
        sm_gc_log_unparsed(log, log->in->line, piece);
}

sm_status sm_gc_read_vmlog(sm_input *in, sm_sink *out, sm_error *err)
{
    unwrapper reader = {.text = sm_gc_text_open(in, out)};
    sm_xml_scan(in, &(sm_xml_handlers){&reader, on_open, on_close, on_text, on_refuse});
    end_line(&reader);
    sm_buffer_free(&reader.line);
    return sm_gc_text_close(reader.text, err);
}
