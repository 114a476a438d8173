#include "readers/text/order.h"

#include "base/limit.h"
#include "base/text/number.h"

void sm_order_note(sm_order *order, int64_t value)
{
    if (value == SM_UNKNOWN)
        return;
    order->rises += order->has_last && value > order->last;
    order->falls += order->has_last && value < order->last;
    order->last = value;
    order->has_last = true;
}

bool sm_order_is_clear(const sm_order *order)
{
    enum { STEPS = 64 };
    return order->rises + order->falls >= STEPS;
}

bool sm_order_is_reversed(const sm_order *order)
{
    return order->falls > 1 + 3 * order->rises;
}

/* The line that `text` ends in, which is taken off it. */
static sm_bytes take_last_line(sm_bytes *text)
{
    const size_t end = sm_bytes_find_last(*text, '\n');
    const sm_bytes line = sm_bytes_from(*text, end == SM_NOT_FOUND ? 0 : end + 1);
    text->size = end == SM_NOT_FOUND ? 0 : end;
    return line;
}

bool sm_body_precedes_title(sm_bytes head, sm_titled format)
{
    bool precedes = false;
    sm_bytes rest = head;
    for (size_t at; (at = sm_bytes_find(rest, format.mark)) != SM_NOT_FOUND;) {
        sm_bytes before = sm_bytes_head(head, head.size - rest.size + at);
        const size_t indent = take_last_line(&before).size;
        rest = sm_bytes_from(rest, at - indent);
        const sm_bytes title = sm_bytes_trim(sm_bytes_take_until(&rest, '\n'));
        if (format.is_title && !format.is_title(title))
            continue;
        sm_bytes after = rest;
        bool is_before = false, is_after = false;
        for (int i = 0; i < format.reach; i++) {
            is_before |= format.is_body(sm_bytes_trim(take_last_line(&before)));
            is_after |= format.is_body(sm_bytes_trim(sm_bytes_take_until(&after, '\n')));
        }
        if (is_after && !is_before)
            return false;
        precedes |= is_before && !is_after;
    }
    return precedes;
}

static void reverse(char *start, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        const char kept = start[i];
        start[i] = start[size - 1 - i];
        start[size - 1 - i] = kept;
    }
}

/* Each line is turned round as it is added, and then the whole. */
sm_status sm_reverse_lines(sm_input *in, sm_buffer *out, sm_error *err)
{
    for (sm_bytes line; sm_input_take_line(in, &line);) {
        sm_buffer_add_char(out, '\n');
        sm_buffer_add(out, line);
        reverse(out->data + out->size - line.size, line.size);
        SM_TRY(sm_limit_check(SM_LIMIT_BLOCK, out->size, SM_IN_FILE(in->path), err));
    }
    reverse(out->data, out->size);
    return SM_OK;
}
