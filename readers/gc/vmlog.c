/* -XX:+LogVMOutput: the JVM's console output, within <tty> in an XML file. */
#include "base/limit.h"
#include "readers/gc/dialects.h"
#include "readers/gc/text.h"
#include "readers/gc/xml.h"

typedef struct vmlog {
    sm_gc_text_log *text;
    sm_xml_scanner *scanner;
    enum { IN_CONSOLE, IN_ARGUMENTS, ELSEWHERE } place;
    sm_buffer line;   /* tags can break one line of output into several pieces */
    sm_line *offered; /* the line in hand, or NULL */
    sm_buffer passed; /* its text, if that is for other readers */
} vmlog;

static void end_line(vmlog *reader)
{
    const sm_bytes line = sm_buffer_bytes(&reader->line);
    if (!sm_gc_text_read_line(reader->text, line) && reader->offered) {
        reader->passed.size = 0;
        sm_buffer_add(&reader->passed, line);
        *reader->offered = (sm_line){sm_buffer_bytes(&reader->passed), false};
    }
    reader->line.size = 0;
}

static void on_open(void *context, const sm_xml_tag *tag)
{
    vmlog *reader = context;
    sm_gc_legacy *legacy = &reader->text->legacy;
    if (strcmp(tag->name, "hotspot_log") == 0) {
        end_line(reader);
        sm_gc_legacy_flush(legacy);
        sm_gc_log_header(legacy->log);
        sm_bytes start = sm_xml_attribute(tag, "time_ms");
        if (!sm_take_scaled(&start, SM_MILLISECOND, &legacy->jvm_start))
            legacy->jvm_start = SM_UNKNOWN;
        int64_t pid;
        if (sm_parse_int(sm_xml_attribute(tag, "process"), &pid))
            sm_gc_log_jvm(legacy->log)->pid = pid;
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
    vmlog *reader = context;
    if (sm_bytes_is(name, "tty") || reader->place == IN_ARGUMENTS)
        reader->place = ELSEWHERE;
}

static void on_text(void *context, sm_bytes text, bool ends_line)
{
    vmlog *reader = context;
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
    sm_gc_log *log = &((vmlog *)context)->text->log;
    if (sm_bytes_contains(piece, " secs]") || sm_bytes_contains(piece, " ms]"))
        sm_gc_log_unparsed(log, log->at->line, piece);
}

static void *vmlog_open(const sm_position *at, sm_sink *out)
{
    vmlog *reader = SM_NEW(vmlog, 1);
    reader->text = sm_gc_text_open(at, out);
    reader->scanner = sm_xml_open((sm_xml_handlers){reader, on_open, on_close, on_text, on_refuse});
    return reader;
}

/* Output that is not the collector's, such as a thread dump, is passed on without its escapes. */
static sm_status vmlog_read(void *state, sm_line *line, sm_error *err)
{
    (void)err;
    vmlog *reader = state;
    reader->offered = line;
    line->is_taken = true;
    sm_xml_read(reader->scanner, line->text, reader->text->log.at->line);
    reader->offered = NULL;
    return SM_OK;
}

static sm_status vmlog_close(void *state, sm_error *err)
{
    vmlog *reader = state;
    sm_xml_close(reader->scanner);
    end_line(reader);
    const sm_status status = sm_gc_text_close(reader->text, err);
    sm_buffer_free(&reader->line);
    sm_buffer_free(&reader->passed);
    free(reader);
    return status;
}

const sm_line_reader sm_gc_vmlog_lines = {.recognise = sm_gc_recognise_vmlog,
                                          .open = vmlog_open,
                                          .read = vmlog_read,
                                          .close = vmlog_close};
