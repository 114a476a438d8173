/* Telling whether a log stands newest first, and turning it round. */
#ifndef SM_READERS_TEXT_ORDER_H
#define SM_READERS_TEXT_ORDER_H

#include "readers/io/input.h"

/* How a series of times or ids has moved. Empty when zeroed. */
typedef struct sm_order {
    int64_t rises, falls;
    int64_t last;
    bool has_last;
} sm_order;

/* SM_UNKNOWN is passed over. */
void sm_order_note(sm_order *order, int64_t value);
/* Whether there is no need to look further. */
bool sm_order_is_clear(const sm_order *order);
/* Whether it falls so steadily that restarts and threads writing out of turn cannot be why. */
bool sm_order_is_reversed(const sm_order *order);

/* A title has its body after it. Whether some title has a line of the body within `reach` lines
 * before it only, and none has one after it only. A title holds `mark`, and `is_title` may be NULL
 * if that is enough. Both tests get trimmed lines. */
typedef struct sm_titled {
    const char *mark;
    bool (*is_title)(sm_bytes line), (*is_body)(sm_bytes line);
    int reach;
} sm_titled;
bool sm_body_precedes_title(sm_bytes head, sm_titled format);

/* Takes the rest of the input, within SM_LIMIT_BLOCK, and adds its lines to `out` last first. */
sm_status sm_reverse_lines(sm_input *in, sm_buffer *out, sm_error *err);

#endif
