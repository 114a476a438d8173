/* A GC log's order, from the times and ids of its lines. */
#include "readers/text/order.h"
#include "readers/gc/dialects.h"
#include "readers/gc/text.h"

enum { LINE_SEARCHED = 512 };

static sm_gc_stamp stamp_of(sm_bytes line)
{
    sm_gc_decorators decorators = {0};
    sm_bytes rest = line;
    sm_gc_stamp native = SM_GC_NO_STAMP;
    if (sm_bytes_skip(&rest, "[") && sm_take_scaled(&rest, SM_MILLISECOND, &native.uptime) &&
        sm_bytes_starts(rest, " msec: "))
        return native;
    rest = line;
    if (sm_gc_find_decorators(&decorators, &rest))
        return decorators.stamp;
    return sm_gc_stamp_before(sm_bytes_head(line, sm_bytes_find_char(line, '[')), NULL);
}

bool sm_gc_text_is_newest_first(sm_bytes head)
{
    sm_order dates = {0}, uptimes = {0}, ids = {0}, all = {0};
    for (sm_bytes line; !sm_order_is_clear(&all) && sm_bytes_take_line(&head, &line);) {
        line = sm_bytes_head(line, LINE_SEARCHED);
        if (sm_gc_recognise_text(line, NULL).bid != SM_BID_CERTAIN)
            continue;
        const sm_gc_stamp stamp = stamp_of(line);
        sm_order_note(&dates, stamp.date);
        sm_order_note(&uptimes, stamp.uptime);
        uint32_t id;
        line = sm_bytes_from(line, sm_bytes_find(line, "GC("));
        if (sm_gc_take_id(&line, &id))
            sm_order_note(&ids, id);
        all.rises = dates.rises + uptimes.rises + ids.rises;
        all.falls = dates.falls + uptimes.falls + ids.falls;
    }
    /* Cycles overlap, so their ids can go to and fro in either order. */
    return sm_order_is_reversed(&all) || sm_order_is_reversed(&dates) ||
           sm_order_is_reversed(&uptimes);
}

bool sm_gc_j9_is_newest_first(sm_bytes head)
{
    if (!sm_bytes_contains(head, " timestamp=\""))
        return false;
    sm_order ids = {0};
    for (sm_bytes line; !sm_order_is_clear(&ids) && sm_bytes_take_line(&head, &line);) {
        int64_t id;
        sm_bytes text = sm_bytes_from(line, sm_bytes_find(line, " id=\""));
        if (sm_bytes_skip(&text, " id=\"") && sm_take_int(&text, &id) &&
            sm_gc_recognise_j9(line, NULL).bid == SM_BID_CERTAIN)
            sm_order_note(&ids, id);
    }
    return sm_order_is_reversed(&ids);
}
