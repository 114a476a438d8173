#include "readers/gc/text.h"

#include "readers/gc/dialects.h"

sm_gc_text_log *sm_gc_text_open(const sm_position *at, sm_sink *sink)
{
    sm_gc_text_log *text = SM_NEW(sm_gc_text_log, 1);
    sm_gc_log_open(&text->log, at, sink);
    sm_gc_unified_open(&text->unified, &text->log, &text->titles);
    sm_gc_legacy_open(&text->legacy, &text->log, &text->titles);
    text->native_image.log = &text->log;
    return text;
}

static inline bool read_known(sm_gc_text_log *text, sm_bytes line)
{
    /* The record in hand belongs to its own run, which a unified line would end. */
    if (text->legacy.record.state == SM_GC_RECORD_CLOSED && sm_bytes_starts(line, "[0"))
        sm_gc_legacy_flush(&text->legacy);
    return sm_gc_unified_read_known(&text->unified, line);
}

bool sm_gc_text_read_line(sm_gc_text_log *text, sm_bytes line)
{
    return line.size > 0 &&
           (read_known(text, line) || sm_gc_unified_read(&text->unified, line) ||
            sm_gc_native_image_read(&text->native_image, line) ||
            sm_gc_unified_search(&text->unified, line) || sm_gc_legacy_read(&text->legacy, line));
}

sm_status sm_gc_text_close(sm_gc_text_log *text, sm_error *err)
{
    sm_gc_legacy_end_run(&text->legacy);
    const sm_status status = sm_gc_log_close(&text->log, err);
    sm_gc_preview_close(&text->preview);
    sm_gc_unified_close(&text->unified);
    sm_gc_titles_free(&text->titles);
    free(text);
    return status;
}

static void *text_open(const sm_position *at, sm_sink *out)
{
    return sm_gc_text_open(at, out);
}

static sm_status text_read(void *state, sm_line *line, sm_error *err)
{
    (void)err;
    sm_gc_text_log *text = state;
    if (text->best_sign != SM_BID_CERTAIN)
        sm_gc_settle_dialect(text->log.sink, &text->best_sign,
                             sm_gc_recognise_text(line->text, NULL));
    line->is_taken = sm_gc_text_read_line(text, line->text);
    return SM_OK;
}

static bool text_take_raw(void *state, sm_bytes line)
{
    sm_gc_text_log *text = state;
    return text->best_sign == SM_BID_CERTAIN && sm_gc_may_be_bare(line) && read_known(text, line);
}

static sm_preview text_preview(void *state)
{
    sm_gc_text_log *text = state;
    return sm_gc_preview_open(&text->preview, &text->unified.grammar);
}

static void text_take_previewed(void *state, sm_input *in, sm_position *at)
{
    sm_gc_text_log *text = state;
    if (text->best_sign == SM_BID_CERTAIN && text->legacy.record.state != SM_GC_RECORD_CLOSED)
        sm_gc_take_previewed(&text->unified, in, at);
}

static const sm_line_short_cuts short_cuts = {text_take_raw, text_preview, text_take_previewed};

static sm_status text_close(void *state, sm_error *err)
{
    sm_gc_text_log *text = state;
    /* The newest file of a rotated set may hold no more than the announcement of a pause. */
    if (text->best_sign != SM_BID_NO)
        sm_gc_log_part(&text->log);
    return sm_gc_text_close(text, err);
}

const sm_line_reader sm_gc_text_lines = {.recognise = sm_gc_recognise_text,
                                         .open = text_open,
                                         .read = text_read,
                                         .close = text_close,
                                         .short_cuts = &short_cuts,
                                         .is_newest_first = sm_gc_text_is_newest_first};
