#include "readers/dumps/order.h"

#include "readers/dumps/lines.h"
#include "readers/dumps/watchdog.h"
#include "readers/text/order.h"

static bool is_header(sm_bytes line)
{
    sm_thread_header header;
    return sm_parse_jstack_header(line, &header) || sm_parse_jmx_header(line, &header) ||
           sm_parse_plain_header(line, &header);
}

static bool is_state(sm_bytes line)
{
    return sm_bytes_starts(line, "java.lang.Thread.State: ");
}

/* A header has a blank line before it, and the thread's state after it. A watchdog's banner has
 * its title after it, which counts for as much as both. */
bool sm_dump_is_newest_first(sm_bytes head)
{
    sm_order order = {0};
    sm_bytes before = SM_BYTES(""), line = SM_BYTES("");
    for (sm_bytes after; !sm_order_is_clear(&order) && sm_bytes_take_line(&head, &after);) {
        after = sm_bytes_trim(after);
        if (is_header(line)) {
            order.rises += (before.size == 0 && after.size > 0) + is_state(after);
            order.falls += (before.size > 0 && after.size == 0) + is_state(before);
        } else if (sm_is_watch_banner(line)) {
            sm_watch_title title;
            order.rises += sm_parse_watch_title(after, &title) ? 2 : 0;
            order.falls += sm_parse_watch_title(before, &title) ? 2 : 0;
        }
        before = line;
        line = after;
    }
    return sm_order_is_reversed(&order);
}
