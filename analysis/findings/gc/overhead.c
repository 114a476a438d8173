/* The time that collecting takes, and the allocation behind it. */
#include "analysis/findings/gc/common.h"

#define OVERHEAD_MATTERS 0.05
#define OVERHEAD_WARNS 0.10
#define SHORTEST_OVERHEAD (200 * SM_MILLISECOND)
#define SHORTEST_RUN SM_SECOND
#define PAUSE_MATTERS (200 * SM_MILLISECOND)
#define PAUSE_WARNS (500 * SM_MILLISECOND)
#define LONG_WAIT (50 * SM_MILLISECOND)
#define RATE_MATTERS (100.0 * (1 << 20))
#define RATE_WARNS (2048.0 * (1 << 20))

/* The others have findings of their own, or were asked for. */
static bool is_ordinary_pause(const sm_gc_event *event)
{
    return event->type == SM_GC_PAUSE && !(event->flags & (SM_GC_EXPLICIT | SM_GC_REQUESTED));
}

/* The time for which the collector itself waited in a pause, if that was much of it; else 0. */
static int64_t wait_within(const sm_gc *gc, const sm_gc_event *event)
{
    const sm_gc_details *times = sm_gc_details_of(gc, event);
    if (event->type != SM_GC_PAUSE || times->user < 0 || times->system < 0 || times->real < 0 ||
        event->flags & SM_GC_REQUESTED)
        return 0;
    const int64_t cpu = sm_add_clamped(times->user, times->system), wait = times->real - cpu;
    return wait >= LONG_WAIT && wait >= cpu ? wait : 0;
}

/* Pauses, and the time over which they are spread. */
typedef struct stretch {
    int64_t paused, elapsed;
    const sm_gc_event *first;
} stretch;

/* A run's pauses are in order, so those of a minute lie between two indexes. */
static void find_worst_minute(const sm_gc *gc, const sm_gc_life *life, stretch *worst)
{
    const sm_gc_event *events = gc->events.items + life->first_event;
    int64_t paused = 0;
    for (size_t first = 0, last = 0; last < life->event_count && life->elapsed > 2 * SM_MINUTE;
         last++) {
        if (!is_ordinary_pause(&events[last]) || events[last].start == SM_UNKNOWN)
            continue;
        paused = sm_add_clamped(paused, events[last].duration);
        for (; first < last; first++) {
            if (!is_ordinary_pause(&events[first]) || events[first].start == SM_UNKNOWN)
                continue;
            if (sm_range_length((sm_range){events[first].start, sm_gc_end(&events[last])}) <=
                SM_MINUTE)
                break;
            paused = sm_add_clamped(paused, -events[first].duration);
        }
        if (paused > worst->paused)
            *worst = (stretch){paused, SM_MINUTE, &events[first]};
    }
}

static const char *advise_on_pauses(sm_survey *survey, const sm_gc_event *event)
{
    const sm_gc_collector collector = sm_collector_of(survey, event);
    const sm_jvm *jvm = sm_jvm_of(survey, event);
    const char *young = sm_jvm_flag(jvm, "-Xmn");
    const char *more = "";
    if (young)
        more = sm_say(survey, " Try without %s, which fixes the young generation's size.", young);
    else if (collector == SM_GC_SERIAL && jvm->processors > 1)
        more = " Serial collects on one thread; -XX:+UseParallelGC would use all processors.";
    return sm_say(survey, "Allocate less or keep less alive, or raise %s.%s",
                  sm_heap_flag(survey, event), more);
}

void sm_find_gc_overhead(sm_survey *survey)
{
    const sm_gc *gc = &survey->profile->gc;
    if (!gc->figures || !gc->figures->pauses.longest || gc->figures->elapsed < SHORTEST_RUN)
        return;
    const sm_gc_stats *pauses = &gc->figures->pauses;
    stretch minute = {0};
    int64_t ordinary = 0, count = 0, waited = 0;
    for (size_t i = 0; i < gc->lives.count; i++)
        find_worst_minute(gc, &gc->lives.items[i], &minute);
    for (size_t i = 0; i < gc->events.count; i++) {
        if (!is_ordinary_pause(&gc->events.items[i]))
            continue;
        count++;
        ordinary = sm_add_clamped(ordinary, gc->events.items[i].duration);
        waited = sm_add_clamped(waited, wait_within(gc, &gc->events.items[i]));
    }
    const double share = sm_gc_share(survey, ordinary);
    const double worst = sm_share_of(minute.paused, minute.elapsed);
    if (ordinary < SHORTEST_OVERHEAD || (share < OVERHEAD_MATTERS && worst < OVERHEAD_WARNS))
        return;
    /* Where the machine made the collector wait, the program is not to blame. */
    const bool warns =
        share - sm_gc_share(survey, waited) >= OVERHEAD_WARNS || worst >= 2 * OVERHEAD_WARNS;
    sm_finding finding = {
        .severity = warns ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .message =
            sm_say(survey, "The collector paused the program for %s of the time, %s in %s%s.",
                   sm_format_percent(100 * share).text, sm_format_duration(ordinary).text,
                   sm_format_counted(count, "pause").text,
                   count < pauses->count ? ", besides those that were asked for" : ""),
        .next_step = advise_on_pauses(survey, pauses->longest),
        .stake = share,
        .nanos = ordinary};
    if (worst > 2 * share)
        finding.message =
            sm_say(survey, "%s In the minute from %s on it was %s.", finding.message,
                   sm_format_duration(sm_gc_place(survey->profile, minute.first, NULL)).text,
                   sm_format_percent(100 * worst).text);
    sm_blame_allocation(survey, &finding);
    sm_report_event(
        survey, finding,
        sm_say(survey, "The longest pause, %s, is", sm_format_duration(pauses->max).text),
        pauses->longest);
}

static const char *advise_on_length(sm_survey *survey, const sm_gc_event *event)
{
    const sm_gc_collector collector = sm_collector_of(survey, event);
    const char *flag = "";
    if (sm_jvm_release(sm_jvm_of(survey, event)) >= 15 && collector <= SM_GC_G1)
        flag = " -XX:+UseZGC keeps pauses under a millisecond, for more processor time.";
    else if (collector == SM_GC_G1)
        flag = " A lower -XX:MaxGCPauseMillis makes G1 collect less at a time.";
    else if (collector == SM_GC_SERIAL || collector == SM_GC_PARALLEL)
        flag = " -XX:+UseG1GC collects less at a time.";
    return sm_say(survey, "A pause grows with what survives it, so keep less alive.%s", flag);
}

/* Full collections are long by nature. They have a finding of their own, as have pauses that are
 * long because the collector had to wait. */
void sm_find_long_pauses(sm_survey *survey)
{
    const sm_gc *gc = &survey->profile->gc;
    const sm_gc_event *worst = NULL;
    int64_t count = 0, total = 0;
    for (size_t i = 0; i < gc->events.count; i++) {
        const sm_gc_event *event = &gc->events.items[i];
        if (!is_ordinary_pause(event) || event->flags & (SM_GC_FULL | SM_GC_DEGENERATED) ||
            event->duration - wait_within(gc, event) < PAUSE_MATTERS)
            continue;
        count++;
        total = sm_add_clamped(total, event->duration);
        worst = worst && worst->duration >= event->duration ? worst : event;
    }
    if (!worst)
        return;
    sm_finding finding = {
        .severity = worst->duration >= PAUSE_WARNS ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .message = sm_say(survey, "%s took 200 ms or more, %s in all, and the longest %s.",
                          sm_format_counted(count, "pause").text, sm_format_duration(total).text,
                          sm_format_duration(worst->duration).text),
        .next_step = advise_on_length(survey, worst),
        .stake = sm_gc_share(survey, total),
        .nanos = total};
    sm_blame_allocation(survey, &finding);
    sm_report_event(survey, finding, "The longest is", worst);
}

void sm_find_waiting_collector(sm_survey *survey)
{
    const sm_gc *gc = &survey->profile->gc;
    const sm_gc_event *worst = NULL;
    int64_t count = 0, longest = 0, total = 0;
    for (size_t i = 0; i < gc->events.count; i++) {
        const sm_gc_event *event = &gc->events.items[i];
        const int64_t wait = wait_within(gc, event);
        if (wait == 0)
            continue;
        count++;
        total = sm_add_clamped(total, wait);
        worst = wait > longest ? event : worst;
        longest = wait > longest ? wait : longest;
    }
    if (!worst)
        return;
    const int64_t real = sm_gc_details_of(gc, worst)->real;
    const sm_finding finding = {
        .severity = longest >= PAUSE_WARNS ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .message = sm_say(survey,
                          "In %s, real time was at least twice the CPU time, so the "
                          "collector was waiting, for %s in all.",
                          sm_format_counted(count, "pause").text, sm_format_duration(total).text),
        .next_step = "Look for a CPU limit, a busy host, swapping or a slow disk under the GC log.",
        .stake = sm_gc_share(survey, total),
        .nanos = total};
    sm_report_event(survey, finding,
                    sm_say(survey, "The worst took %s for %s of CPU time, and is",
                           sm_format_duration(real).text, sm_format_duration(real - longest).text),
                    worst);
}

/* The share of the running code that is in `method`. */
static double share_running(sm_survey *survey, const char *method)
{
    const sm_portions *running = sm_running_code(survey);
    return sm_share_of(sm_rank(survey, running, SM_BY_METHOD, method).total, running->total);
}

void sm_find_heavy_allocation(sm_survey *survey)
{
    sm_portions allocated = sm_portions_of(survey, sm_survey_metric(survey, "alloc"));
    const sm_ranked top = sm_rank(survey, &allocated, SM_BY_METHOD, NULL).rows[0];
    const int64_t bytes = allocated.total, elapsed = sm_survey_elapsed(survey, allocated.metric);
    SM_RELEASE(&allocated.list);
    if (!top.name || elapsed < SHORTEST_RUN || sm_was_reported(survey, NULL, top.name))
        return;
    const double rate = sm_metric_real(allocated.metric, bytes) * SM_SECOND / (double)elapsed;
    if (rate < RATE_MATTERS)
        return;
    const sm_gc_figures *figures = survey->profile->gc.figures;
    const double paused = figures ? sm_gc_share(survey, figures->pauses.total) : 0;
    /* What the site costs is its own running time, and its part of the pauses. */
    const double stake = paused * top.share + (1 - paused) * share_running(survey, top.name);
    sm_finding finding = {
        .severity = rate * top.share >= RATE_WARNS ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .message = sm_say(survey, "The program allocates %s a second.",
                          sm_unit_format(SM_UNIT_BYTES, rate).text),
        .next_step = "Reuse buffers, and leave out copies and temporary objects there.",
        .section = "methods",
        .stake = stake,
        .bytes = top.value};
    sm_blame_allocation(survey, &finding);
    sm_report(survey, finding);
}
