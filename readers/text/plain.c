#include "readers/text/plain.h"

#include "readers/text/console.h"
#include "readers/text/order.h"

enum { HEAD_SIZE = 64 << 10, ORDER_HEAD_SIZE = 1 << 20 };

void sm_plain_text_open(sm_plain_text *text, sm_input *raw)
{
    *text = (sm_plain_text){.in = raw, .raw = raw};
    if (sm_console_is_text(sm_bytes_head(sm_input_peek(raw, HEAD_SIZE), HEAD_SIZE)))
        text->export = sm_export_open(raw);
    if (text->export) {
        sm_input_open(&text->unwrapped, raw->path, sm_export_feed(text->export));
        text->in = &text->unwrapped;
    }
}

sm_status sm_plain_text_put_in_order(sm_plain_text *text, sm_error *err)
{
    if (!sm_console_is_newest_first(
            sm_bytes_head(sm_input_peek(text->in, ORDER_HEAD_SIZE), ORDER_HEAD_SIZE)))
        return SM_OK;
    SM_TRY(sm_reverse_lines(text->in, &text->reversed_lines, err));
    text->reversed_feed = (sm_memory_feed){sm_buffer_bytes(&text->reversed_lines), SIZE_MAX};
    sm_input_open(&text->reversed, text->raw->path, sm_feed_from_memory(&text->reversed_feed));
    text->in = &text->reversed;
    return SM_OK;
}

void sm_plain_text_stop(sm_plain_text *text)
{
    sm_input_stop(text->raw);
    if (text->raw->failure.status == SM_OK) {
        text->raw->failure = text->unwrapped.failure;
        text->raw->line_is_too_long = text->unwrapped.line_is_too_long;
    }
}

void sm_plain_text_describe(const sm_plain_text *text, sm_sink *sink)
{
    if (text->export)
        sm_export_describe(text->export, sink);
    if (text->in == &text->reversed)
        sm_sink_fact(sink, "order", SM_BYTES("newest first"));
    if (text->raw->hole >= 0)
        sm_sink_damage(sink, (sm_position){NULL, text->raw->hole, 0},
                       "zero bytes stand among the lines: text was lost there, or was appended as "
                       "UTF-16, which is not read");
}

void sm_plain_text_close(sm_plain_text *text)
{
    sm_input_close(&text->reversed);
    sm_buffer_free(&text->reversed_lines);
    sm_input_close(&text->unwrapped);
    if (text->export)
        sm_export_close(text->export);
}
