#include "readers/gc/text.h"

#include "base/utf8.h"
#include "readers/gc/dialects.h"
#include "readers/gc/unified/preview.h"
#include "readers/text/prefixes.h"

enum { SHORT_FRAGMENT = 64 * 1024 };

sm_gc_text_log *sm_gc_text_open(const sm_input *in, sm_sink *sink)
{
    sm_gc_text_log *text = SM_NEW(sm_gc_text_log, 1);
    sm_gc_log_open(&text->log, in, sink);
    sm_gc_unified_open(&text->unified, &text->log, &text->titles);
    sm_gc_legacy_open(&text->legacy, &text->log, &text->titles);
    return text;
}

static inline void read_line(sm_gc_text_log *text, sm_bytes line)
{
    sm_gc_skip_build_stamp(&line);
    /* The record in hand belongs to its own run, which a unified line would end. */
    if (text->legacy.record.state == SM_GC_RECORD_CLOSED && sm_bytes_starts(line, "[0"))
        sm_gc_legacy_flush(&text->legacy);
    if (sm_gc_unified_read_known(&text->unified, line))
        return;
    line = sm_utf8_as_seen(&text->seen, line);
    if (sm_gc_unified_read(&text->unified, line))
        return;
    line = sm_gc_unwrap(line, &text->scratch);
    if (line.size > 0 && !sm_gc_unified_search(&text->unified, line))
        sm_gc_legacy_read(&text->legacy, line);
}

void sm_gc_text_read_line(sm_gc_text_log *text, sm_bytes line)
{
    read_line(text, line);
}

sm_status sm_gc_text_close(sm_gc_text_log *text, sm_error *err)
{
    sm_gc_legacy_flush(&text->legacy);
    sm_gc_legacy_abandon_step(&text->legacy);
    const sm_status status = sm_gc_log_close(&text->log, err);
    sm_gc_unified_close(&text->unified);
    sm_gc_titles_free(&text->titles);
    sm_buffer_free(&text->scratch);
    sm_buffer_free(&text->seen);
    free(text);
    return status;
}

sm_status sm_gc_read_text(sm_input *in, sm_sink *out, sm_error *err)
{
    sm_gc_text_log *text = sm_gc_text_open(in, out);
    sm_gc_preview preview;
    sm_gc_preview_start(&preview, &text->unified.grammar, in);
    /* A log that logrotate has truncated under a running JVM starts with a hole. */
    sm_input_skip_zeros(in);
    const bool is_log =
        sm_gc_is_log(sm_bytes_head(sm_input_peek(in, SHORT_FRAGMENT), SHORT_FRAGMENT));
    bool has_dump = false;
    for (sm_bytes line; sm_input_take_line(in, &line);) {
        if (!has_dump && sm_gc_opens_dump(line)) {
            has_dump = true;
            sm_warn_of_other_format(out, sm_input_line_position(in),
                                    sm_reader_named("thread-dump"));
        }
        read_line(text, line);
        if (in->notes.size > 0 && text->legacy.record.state != SM_GC_RECORD_CLOSED)
            sm_gc_take_previewed(&text->unified, in);
    }
    sm_gc_preview_stop(&preview, in);
    /* The newest file of a rotated set may hold no more than the announcement of a pause. */
    if (is_log)
        sm_gc_log_part(&text->log);
    return sm_gc_text_close(text, err);
}
