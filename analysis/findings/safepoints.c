/* Stops that GC pause times leave out: threads that are slow to halt, and other VM operations.
 * A log's safepoint lines tell of them, and so do JFR's spans. */
#include "analysis/findings/gc/common.h"
#include "analysis/findings/threads/meanwhile.h"

#define SLOW_TO_HALT (50 * SM_MILLISECOND)
#define LONG_STOP (500 * SM_MILLISECOND)
#define STOPS_MATTER 0.05
#define STOPS_WARN 0.10

static bool is_named(const sm_profile *profile, const sm_span *span, const char *name)
{
    return span->kind == SM_SPAN_VM &&
           sm_bytes_is(sm_stacks_text(&profile->stacks, span->name), name);
}

static int64_t time_covered(sm_survey *survey)
{
    const sm_gc_figures *figures = survey->profile->gc.figures;
    if (figures && figures->elapsed > 0)
        return figures->elapsed;
    return sm_survey_elapsed(survey, sm_running_code(survey)->metric);
}

static sm_severity severity_of(double share, int64_t total, int64_t longest)
{
    const bool warns = longest >= LONG_STOP || (share >= STOPS_WARN && total >= LONG_STOP);
    return warns ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO;
}

/* The slow halts, from a log if one has any, and else from JFR. */
static sm_windows find_halts(const sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    sm_windows halts = {0};
    const bool logs_any = gc->figures && gc->figures->to_safepoint.max >= SLOW_TO_HALT;
    for (size_t i = 0; i < gc->events.count && logs_any; i++) {
        const sm_gc_event *event = &gc->events.items[i];
        if (event->type != SM_GC_SAFEPOINT || event->phase_count == 0 || event->start == SM_UNKNOWN)
            continue;
        const int64_t nanos = gc->phases.items[event->first_phase].duration;
        const sm_range range = {event->start, sm_add_clamped(event->start, nanos)};
        if (nanos >= SLOW_TO_HALT)
            sm_windows_add(&halts,
                           sm_window_at(profile, gc->parts.items[event->part].clock, range, 0), 0);
    }
    for (size_t i = 0, logged = halts.count; i < profile->spans.list.count && logged == 0; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        if (span->duration >= SLOW_TO_HALT && is_named(profile, span, "time to safepoint"))
            sm_windows_add(&halts, sm_span_window(profile, span, 0), 0);
    }
    return halts;
}

/* While the others stand still, only the late thread runs. */
static void blame_late_thread(sm_survey *survey, const sm_windows *halts, sm_finding *finding)
{
    sm_portions all = sm_meanwhile(survey, halts), running = sm_portions_like(&all);
    for (size_t i = 0; i < all.list.count; i++) {
        const sm_portion *portion = &all.list.items[i];
        if (sm_activity_of(&survey->profile->stacks, portion->stack, portion->state) == SM_RUNS)
            sm_portions_add(&running, *portion);
    }
    const sm_ranked top = sm_rank(survey, &running, SM_BY_METHOD, NULL).rows[0];
    if (top.share > 0.5 && top.value >= SLOW_TO_HALT) {
        finding->message = sm_say(survey, "%s What still ran meanwhile was %s.", finding->message,
                                  sm_method_and_line(survey, &running, top.name));
        finding->method = top.name;
        finding->metric = running.metric->key;
    }
    SM_RELEASE(&all.list);
    SM_RELEASE(&running.list);
}

void sm_find_slow_safepoints(sm_survey *survey)
{
    const sm_gc_figures *figures = survey->profile->gc.figures;
    const sm_gc_event *logged =
        figures && figures->to_safepoint.max >= SLOW_TO_HALT ? figures->to_safepoint.longest : NULL;
    sm_windows halts = find_halts(survey->profile);
    int64_t longest = logged ? figures->to_safepoint.max : 0;
    for (size_t i = 0; i < halts.count; i++) {
        if (sm_range_length(halts.items[i].range) > longest)
            longest = sm_range_length(halts.items[i].range);
    }
    const int64_t total = halts.count > 0 ? sm_windows_join(&halts) : longest;
    const double share = sm_share_of(total, time_covered(survey));
    sm_finding finding = {
        .severity = severity_of(share, total, longest),
        .message = sm_say(survey,
                          "Threads took up to %s to reach a safepoint, which GC pause times "
                          "leave out. The slow halts took %s in all.",
                          sm_format_duration(longest).text, sm_format_duration(total).text),
        .next_step =
            "Long counted loops, large array copies, swapping and CPU limits are the usual "
            "causes. -XX:+SafepointTimeout -XX:SafepointTimeoutDelay=50 names the late threads.",
        .section = "counters",
        .stake = share,
        .nanos = total};
    blame_late_thread(survey, &halts, &finding);
    if (logged)
        sm_report_event(survey, finding,
                        sm_say(survey, "The worst stop took %s, and is",
                               sm_format_duration(logged->duration).text),
                        logged);
    else if (longest > 0)
        sm_report(survey, finding);
    SM_RELEASE(&halts);
}

/* Operations that a program or a tool asks for. Collections and the like have other names. */
static bool is_asked_for(sm_bytes name)
{
    static const char *const names[] = {"ThreadDump",
                                        "FindDeadlocks",
                                        "PrintThreads",
                                        "HeapDumper",
                                        "GC_HeapInspection",
                                        "RedefineClasses",
                                        "GetAllStackTraces",
                                        "Deoptimize",
                                        "RevokeBias",
                                        "GetThreadListStackTraces",
                                        NULL};
    return sm_bytes_contains_any(name, names);
}

static sm_portions find_operations(const sm_profile *profile, int64_t *longest)
{
    sm_portions stops = {0};
    sm_map asked_for = {0};
    const sm_gc_figures *figures = profile->gc.figures;
    for (size_t i = 0; figures && i < figures->safepoints_by_kind.count; i++) {
        const uint32_t kind = figures->safepoints_by_kind.items[i].name;
        if (is_asked_for(sm_stacks_text(&profile->stacks, kind)))
            *sm_map_at(&asked_for, kind) = 0;
    }
    for (size_t i = 0; i < profile->gc.events.count && asked_for.entries.count > 0; i++) {
        const sm_gc_event *event = &profile->gc.events.items[i];
        if (event->type == SM_GC_SAFEPOINT && sm_map_get(&asked_for, event->kind) != SM_NONE)
            sm_portions_add(&stops,
                            (sm_portion){.class_name = event->kind, .value = event->duration});
    }
    sm_map_free(&asked_for);
    for (size_t i = 0, logged = stops.list.count; i < profile->spans.list.count && logged == 0;
         i++) {
        const sm_span *span = &profile->spans.list.items[i];
        if (span->kind == SM_SPAN_VM && is_asked_for(sm_stacks_text(&profile->stacks, span->name)))
            sm_portions_add(&stops,
                            (sm_portion){.class_name = span->name, .value = span->duration});
    }
    for (size_t i = 0; i < stops.list.count; i++)
        *longest = stops.list.items[i].value > *longest ? stops.list.items[i].value : *longest;
    return stops;
}

void sm_find_vm_operations(sm_survey *survey)
{
    int64_t longest = 0;
    sm_portions stops = find_operations(survey->profile, &longest);
    const sm_ranking kinds = sm_rank(survey, &stops, SM_BY_CLASS, NULL);
    const double share = sm_share_of(stops.total, time_covered(survey));
    if (longest >= LONG_STOP || (share >= STOPS_MATTER && stops.total >= 2 * SLOW_TO_HALT))
        sm_report(
            survey,
            (sm_finding){
                .severity = severity_of(share, stops.total, longest),
                .message = sm_say(
                    survey, "Operations other than collections stopped the program for %s: %s.",
                    sm_format_duration(stops.total).text, sm_ranking_text(survey, &kinds)),
                .evidence = sm_say(survey, "There were %s, and the longest took %s.",
                                   sm_format_count((int64_t)stops.list.count).text,
                                   sm_format_duration(longest).text),
                .next_step =
                    "See which code, agent or monitoring tool asks for them, and ask less often.",
                .section = "gc",
                .stake = share,
                .nanos = stops.total});
    SM_RELEASE(&stops.list);
}
