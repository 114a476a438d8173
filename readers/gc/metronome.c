#include "readers/gc/metronome.h"

#include "base/limit.h"

/* A few bytes stand for many events here, so those are kept within the limit on memory. */
static bool is_plausible(const sm_gc_log *log, const sm_gc_quanta *quanta)
{
    enum { COUNT_MAX = 100000 };
    const int64_t room =
        sm_limit_value(SM_LIMIT_BLOCK) / (int64_t)(sizeof(sm_gc_event) + sizeof(sm_gc_details)) -
        (int64_t)log->profile->gc.events.count;
    return quanta->count > 0 && quanta->count <= COUNT_MAX && quanta->count <= room &&
           quanta->mean >= 0 && quanta->mean <= quanta->max && quanta->max < SM_HOUR;
}

/* The longest is as logged. The others share the rest of the total and are spread evenly, which is
 * enough for totals and windows; SM_GC_AVERAGED keeps percentiles from being worked out of them. */
bool sm_gc_add_quanta(sm_gc_log *log, const sm_gc_quanta *quanta)
{
    if (!is_plausible(log, quanta))
        return false;
    const int64_t total = quanta->count * quanta->mean;
    sm_range range = quanta->range;
    if (range.last != SM_UNKNOWN &&
        (range.first == SM_UNKNOWN || range.first > sm_add_clamped(range.last, -total)))
        range.first = sm_add_clamped(range.last, -total);
    int64_t left = total > quanta->max ? total - quanta->max : 0;
    const int64_t length = range.last == SM_UNKNOWN ? total : sm_range_length(range);
    const int64_t gap = length > total ? (length - total) / quanta->count : 0;
    const int64_t longest_at =
        sm_add_clamped(range.first, quanta->max_offset > 0 ? quanta->max_offset : 0);
    int64_t others = quanta->count - 1, time = range.first;
    bool has_longest = false;
    for (int64_t i = 0; i < quanta->count; i++) {
        sm_gc_draft pause;
        sm_gc_draft_start(&pause, log, SM_GC_PAUSE);
        if (others == 0 || (!has_longest && time >= longest_at)) {
            pause.event.duration = quanta->max;
            has_longest = true;
        } else {
            pause.event.duration = left / others--;
            pause.event.flags = SM_GC_AVERAGED;
            sm_gc_draft_details(&pause)->at_most = quanta->max;
            left -= pause.event.duration;
        }
        pause.event.kind = quanta->kind;
        pause.event.start = range.last == SM_UNKNOWN ? SM_UNKNOWN : time;
        time = sm_add_clamped(time, sm_add_clamped(pause.event.duration, gap));
        sm_gc_log_add(log, &pause);
    }
    return true;
}
