#include "readers/text/order.h"

#include "base/limit.h"
#include "base/number.h"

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
