/* What both the JSON and the document show. */
#include "writers/summary/gc/gc.h"

size_t sm_gc_find_gaps(const sm_profile *profile, sm_gc_gap gaps[SM_GC_GAPS_MAX])
{
    const sm_gc_figures *figures = profile->gc.figures;
    bool is_unified = false, is_timed = false, has_generations = false, is_hotspot_log = false;
    for (size_t i = 0; i < profile->gc.parts.count; i++) {
        const sm_gc_part *part = &profile->gc.parts.items[i];
        is_unified |= part->is_unified;
        is_timed |= part->clock != SM_NONE;
        has_generations |= part->collector <= SM_GC_G1;
        is_hotspot_log |= part->collector < SM_GC_J9 && !part->is_recording;
    }
    const char *details = is_unified ? SM_GC_FLAG_FOR_PAUSES : "-XX:+PrintGCDetails";
    const char *stamps =
        is_unified ? "-Xlog:gc*:file=gc.log:time,uptime,level,tags" : "-XX:+PrintGCTimeStamps";
    const bool has_pauses = figures->pauses.count > 0;
    const struct {
        bool is_missing;
        sm_gc_gap gap;
    } candidates[] = {
        {figures->lacks_some_pauses, {"pause_count", "pauses", details}},
        {figures->stopped.count == SM_UNKNOWN,
         {"stopped_total_ms", "stopped time",
          is_unified ? "-Xlog:safepoint" : "-XX:+PrintGCApplicationStoppedTime"}},
        {!is_timed, {"throughput_percent", "throughput and rates", stamps}},
        {has_pauses && figures->freed == SM_UNKNOWN, {"freed_bytes", "heap sizes", details}},
        {has_pauses && has_generations && figures->promoted == SM_UNKNOWN,
         {"promoted_bytes", "promotion", details}},
        {has_pauses && has_generations && figures->cpu_user == SM_UNKNOWN,
         {"cpu_user_ms", "CPU time", details}},
        {figures->freed != SM_UNKNOWN && figures->footprint == SM_UNKNOWN,
         {"footprint_bytes", "footprint", details}},
    };
    size_t count = 0;
    for (size_t i = 0; i < SM_COUNT_OF(candidates) && is_hotspot_log; i++) {
        if (candidates[i].is_missing)
            gaps[count++] = candidates[i].gap;
    }
    return count;
}

size_t sm_gc_find_longest(const sm_gc *gc, const sm_gc_event *pauses[SM_GC_LONGEST_SHOWN])
{
    size_t count = 0;
    for (const sm_gc_event *event = gc->events.items;
         event && event < gc->events.items + gc->events.count; event++) {
        if (event->type != SM_GC_PAUSE || event->flags & SM_GC_AVERAGED ||
            (count == SM_GC_LONGEST_SHOWN && event->duration <= pauses[count - 1]->duration))
            continue;
        count += count < SM_GC_LONGEST_SHOWN;
        size_t at = count - 1;
        for (; at > 0 && pauses[at - 1]->duration < event->duration; at--)
            pauses[at] = pauses[at - 1];
        pauses[at] = event;
    }
    return count;
}

int64_t sm_gc_count_lives(const sm_gc *gc)
{
    int64_t count = 0;
    for (size_t i = 0; i < gc->lives.count; i++) {
        const sm_gc_life *life = &gc->lives.items[i];
        /* A rotated file may hold nothing but a header. */
        count += sm_gc_is_own_life(life) && (life->event_count > 0 || life->clock != SM_NONE);
    }
    return count > 0 ? count : 1;
}
