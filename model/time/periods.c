#include "model/time/periods.h"

void sm_periods_add(sm_periods *periods, uint64_t group, sm_range range)
{
    if (sm_range_is_empty(range))
        return;
    sm_period *last = periods->count > 0 ? &SM_LAST(periods) : NULL;
    if (last && last->group == group && last->range.last == range.first)
        last->range.last = range.last;
    else
        SM_PUSH(periods, (sm_period){group, range});
}

static int compare_periods(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_period *a = left, *b = right;
    const int order = SM_ORDER(a->group, b->group);
    return order ? order : SM_ORDER(a->range.first, b->range.first);
}

int64_t sm_periods_take_length(sm_periods *periods)
{
    sm_sort(periods->items, periods->count, sizeof *periods->items, compare_periods, NULL);
    int64_t length = 0, reached = 0;
    for (size_t i = 0; i < periods->count; i++) {
        const sm_period *period = &periods->items[i];
        if (i == 0 || period->group != period[-1].group || period->range.first > reached)
            reached = period->range.first;
        if (period->range.last > reached) {
            length = sm_add_clamped(length, sm_add_clamped(period->range.last, -reached));
            reached = period->range.last;
        }
    }
    SM_RELEASE(periods);
    return length;
}
