#include "writers/pprof/layout.h"

#include "base/text/number.h"

static sm_pprof_layout parse(sm_bytes fields, sm_arena *arena)
{
    int64_t place = 0, period = 0;
    sm_parse_int(sm_bytes_take_until(&fields, '\t'), &place);
    sm_parse_int(sm_bytes_take_until(&fields, '\t'), &period);
    const char *type = sm_arena_copy(arena, sm_bytes_take_until(&fields, '\t'));
    return (sm_pprof_layout){(int)place, period, type, sm_arena_copy(arena, fields)};
}

sm_pprof_layout sm_pprof_layout_of(const sm_metric *metric, sm_arena *arena)
{
    sm_pprof_layout agreed = {0};
    for (size_t i = 0; i < metric->notes.count; i++) {
        sm_bytes note = sm_bytes_of(metric->notes.items[i]);
        if (!sm_bytes_skip(&note, SM_PPROF_LAYOUT_NOTE "\t"))
            continue;
        const sm_pprof_layout next = parse(note, arena);
        const sm_pprof_layout known = agreed.place > 0 ? agreed : next;
        int order = strcmp(next.period_type, known.period_type);
        order = order ? order : strcmp(next.period_unit, known.period_unit);
        agreed = order > 0 ? next : known;
        agreed.place = next.place > known.place ? next.place : known.place;
        if (order != 0 || next.period != known.period)
            agreed.period = 0;
    }
    return agreed;
}
