/* What in the GC events deserves a look. docs/gc-logs.md states each threshold. */
#include "analysis/findings/rules.h"
#include "analysis/gc/finish.h"

#define SLOW_TO_HALT (50 * SM_MILLISECOND)
#define LONG_WAIT (50 * SM_MILLISECOND)
#define SMALLEST_GROWTH (INT64_C(8) << 20)

/* The events that show one sign. */
typedef struct sighting {
    int64_t count; /* of collections: the events of one GC id count once */
    int64_t paused;
    bool has_full;
    const sm_gc_event *worst, *last;
} sighting;

typedef struct sign {
    const char *id;
    uint16_t flags, unless;
    /* It is common in health, so it needs a full collection, this many, or this share of all. */
    int64_t many, percent;
    const char *noun, *predicate;
    const char *next_step;
} sign;

static const sign signs[] = {
    {"gc-full", SM_GC_FULL, SM_GC_EXPLICIT | SM_GC_REQUESTED, 1, 0, "full collection",
     "stopped the application to collect the whole heap",
     "Compare the heap after these collections with -Xmx. If it is close, raise -Xmx or look for a "
     "leak in a heap dump; if not, see what caused them."},
    {"gc-explicit", SM_GC_EXPLICIT, 0, 1, 0, "collection", "came from a call to System.gc()",
     "Find the caller, which may be RMI or a library that frees direct buffers. Until then, "
     "-XX:+ExplicitGCInvokesConcurrent shortens the pause and -XX:+DisableExplicitGC removes it."},
    {"gc-evacuation-failure", SM_GC_EVACUATION_FAILURE, 0, 1, 0, "collection",
     "found no room for surviving objects (evacuation or promotion failure)",
     "Raise -Xmx. With G1, also try a higher -XX:G1ReservePercent or a lower "
     "-XX:InitiatingHeapOccupancyPercent."},
    {"gc-concurrent-mode-failure", SM_GC_CONCURRENT_MODE_FAILURE, 0, 1, 0, "collection",
     "ended in concurrent mode failure, as the old generation filled before CMS had finished",
     "Start CMS earlier with a lower -XX:CMSInitiatingOccupancyFraction, or raise -Xmx."},
    {"gc-degenerated", SM_GC_DEGENERATED, SM_GC_EXPLICIT | SM_GC_REQUESTED, 1, 0, "cycle",
     "degenerated: memory ran out, and the work was finished with the application stopped",
     "Raise -Xmx or -XX:ConcGCThreads, or allocate less."},
    {"gc-humongous", SM_GC_HUMONGOUS, 0, 10, 5, "collection", "came from a humongous allocation",
     "Objects of half a region or more bypass the young generation. Find them in an allocation "
     "profile, or raise -XX:G1HeapRegionSize."},
    {"gc-metaspace", SM_GC_METASPACE, 0, 3, 25, "collection", "came from metaspace pressure",
     "If they stop after start-up, raise -XX:MetaspaceSize (-XX:PermSize before JDK 8). If they go "
     "on, look for a class loader leak."},
};

/* `message` and `evidence` are emptied. The event's place ends the evidence. */
static void report(sm_survey *survey, sm_finding finding, sm_buffer *message, sm_buffer *evidence,
                   const sm_gc_event *event)
{
    sm_buffer_printf(evidence, " in %s%s.", sm_gc_file_of(survey->profile, event),
                     sm_gc_format_line(event).text);
    finding.message = sm_buffer_text(message);
    finding.evidence = sm_buffer_text(evidence);
    finding.section = "gc";
    sm_report(survey, finding);
    sm_buffer_free(message);
    sm_buffer_free(evidence);
}

static void sight(sighting *seen, const sm_gc_event *event)
{
    const sm_gc_event *last = seen->last, *worst = seen->worst;
    /* Without ids, only a pause that collects by itself is taken for a new collection. */
    const bool is_same =
        last && last->part == event->part && last->id == event->id &&
        (event->id != SM_NONE ||
         !(event->flags & (SM_GC_YOUNG | SM_GC_FULL | SM_GC_DEGENERATED | SM_GC_OLD)));
    seen->count += !is_same;
    seen->last = event;
    seen->has_full |= (event->flags & SM_GC_FULL) != 0;
    if (event->type == SM_GC_PAUSE)
        seen->paused = sm_add_clamped(seen->paused, event->duration);
    if (!worst || (event->type == worst->type ? event->duration > worst->duration
                                              : event->type == SM_GC_PAUSE))
        seen->worst = event;
}

static void report_sign(sm_survey *survey, const sign *of, const sighting *seen)
{
    sm_buffer message = {0}, evidence = {0};
    const sm_gc_event *worst = seen->worst;
    sm_buffer_printf(&message, "%s %s", sm_format_counted(seen->count, of->noun).text,
                     of->predicate);
    if (worst->type == SM_GC_PAUSE) {
        sm_buffer_printf(&message, ". The pauses took %s", sm_format_duration(seen->paused).text);
        sm_buffer_printf(&evidence, "The longest, %s, is",
                         sm_format_duration(worst->duration).text);
    } else {
        sm_buffer_add_text(&evidence, "One is");
    }
    sm_buffer_add_char(&message, '.');
    const bool is_mild = of->many > 1 && !seen->has_full;
    const sm_severity severity = is_mild ? SM_SEVERITY_INFO : SM_SEVERITY_WARNING;
    report(survey, (sm_finding){.id = of->id, .severity = severity, .next_step = of->next_step},
           &message, &evidence, worst);
}

void sm_find_gc_sign(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    if (!profile->gc.figures)
        return;
    const sm_gc *gc = &profile->gc;
    sighting seen[SM_COUNT_OF(signs)] = {0}, all = {0};
    for (const sm_gc_event *event = gc->events.items; event < gc->events.items + gc->events.count;
         event++) {
        if (event->type != SM_GC_PAUSE && event->type != SM_GC_CYCLE)
            continue;
        sight(&all, event);
        for (size_t i = 0; i < SM_COUNT_OF(signs) && event->flags & ~SM_GC_YOUNG; i++) {
            if (event->flags & signs[i].flags && !(event->flags & signs[i].unless))
                sight(&seen[i], event);
        }
    }
    for (size_t i = 0; i < SM_COUNT_OF(signs); i++) {
        if (strcmp(signs[i].id, survey->id) == 0 && seen[i].count > 0 &&
            (seen[i].has_full || seen[i].count >= signs[i].many ||
             seen[i].count * 100 >= all.count * signs[i].percent))
            report_sign(survey, &signs[i], &seen[i]);
    }
}

void sm_find_allocation_stalls(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    if (!profile->gc.figures)
        return;
    const sm_gc_stats *stalls = &profile->gc.figures->stalls;
    if (!stalls->longest)
        return;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_printf(
        &message,
        "Threads waited for memory in %s, for %s in all. Stalls are not counted as pauses.",
        sm_format_counted(stalls->count, "allocation stall").text,
        sm_format_duration(stalls->total).text);
    sm_buffer_printf(&evidence, "The longest, %s, is", sm_format_duration(stalls->max).text);
    report(survey,
           (sm_finding){.id = "gc-allocation-stall",
                        .severity = SM_SEVERITY_WARNING,
                        .next_step = "The collector is not keeping up. Raise -Xmx or "
                                     "-XX:ConcGCThreads, or allocate less."},
           &message, &evidence, stalls->longest);
}

void sm_find_slow_safepoints(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    if (!profile->gc.figures)
        return;
    const sm_gc_stats *halting = &profile->gc.figures->to_safepoint;
    if (halting->max < SLOW_TO_HALT)
        return;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_printf(&message,
                     "Threads took up to %s to reach a safepoint, which GC pause times leave out.",
                     sm_format_duration(halting->max).text);
    sm_buffer_printf(&evidence, "That stop took %s, and is",
                     sm_format_duration(halting->longest->duration).text);
    report(survey,
           (sm_finding){.id = "gc-slow-safepoint",
                        .severity = SM_SEVERITY_WARNING,
                        .next_step = "Run with -XX:+SafepointTimeout -XX:SafepointTimeoutDelay=50 "
                                     "to name the late threads. "
                                     "Long counted loops, large array copies, swapping and CPU "
                                     "limits are the usual causes."},
           &message, &evidence, halting->longest);
}

void sm_find_waiting_collector(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    if (!profile->gc.figures)
        return;
    const sm_gc *gc = &profile->gc;
    const sm_gc_event *worst = NULL;
    int64_t count = 0, longest = 0;
    for (const sm_gc_event *event = gc->events.items; event < gc->events.items + gc->events.count;
         event++) {
        const sm_gc_details *times = sm_gc_details_of(gc, event);
        if (event->type != SM_GC_PAUSE || times->user < 0 || times->system < 0 || times->real < 0 ||
            event->flags & SM_GC_REQUESTED)
            continue;
        const int64_t cpu = sm_add_clamped(times->user, times->system), wait = times->real - cpu;
        if (wait < LONG_WAIT || wait < cpu)
            continue;
        count++;
        worst = wait > longest ? event : worst;
        longest = wait > longest ? wait : longest;
    }
    if (!worst)
        return;
    sm_buffer message = {0}, evidence = {0};
    const int64_t real = sm_gc_details_of(gc, worst)->real;
    sm_buffer_printf(
        &message, "In %s, real time was at least twice the CPU time, so the collector was waiting.",
        sm_format_counted(count, "pause").text);
    sm_buffer_printf(&evidence, "The worst took %s for %s of CPU time, and is",
                     sm_format_duration(real).text, sm_format_duration(real - longest).text);
    report(survey,
           (sm_finding){
               .id = "gc-real-time",
               .severity = SM_SEVERITY_WARNING,
               .next_step =
                   "Look for a CPU limit, a busy host, swapping or a slow disk under the GC log."},
           &message, &evidence, worst);
}

enum { QUARTERS = 4 };

static bool shows_live_set(const sm_gc_event *event)
{
    return event->flags & SM_GC_OLD && event->heap.after != SM_UNKNOWN;
}

/* The heap after a collection holds some garbage, so each quarter of the run's collections is
 * judged by its lowest. False if there are too few. */
static bool find_floors(const sm_gc *gc, const sm_gc_life *life,
                        const sm_gc_event *floors[QUARTERS])
{
    const sm_gc_event *events = sm_gc_events_of(gc, life);
    size_t count = 0, seen = 0;
    for (size_t i = 0; i < life->event_count; i++)
        count += shows_live_set(&events[i]);
    for (size_t i = 0; i < life->event_count && count >= QUARTERS; i++) {
        if (!shows_live_set(&events[i]))
            continue;
        const sm_gc_event **lowest = &floors[seen++ * QUARTERS / count];
        if (!*lowest || events[i].heap.after < (*lowest)->heap.after)
            *lowest = &events[i];
    }
    return floors[0] && floors[1] && floors[2] && floors[3];
}

static bool find_growth(sm_survey *survey, const sm_gc_life *life)
{
    const sm_gc_event *floors[QUARTERS] = {NULL};
    if (!find_floors(&survey->profile->gc, life, floors))
        return false;
    const int64_t first = floors[0]->heap.after, last = floors[QUARTERS - 1]->heap.after;
    const int64_t growth = sm_add_clamped(last, -first);
    /* Growth that levels off is a program warming up. */
    for (int i = 1; i < QUARTERS; i++) {
        if (sm_add_clamped(floors[i]->heap.after, -floors[i - 1]->heap.after) < growth / 16)
            return false;
    }
    if (growth < SMALLEST_GROWTH || growth < first / 4 ||
        growth < floors[QUARTERS - 1]->heap.capacity / 10)
        return false;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_printf(&message,
                     "The live set grew through the whole run, from %s to %s, which may be a leak.",
                     sm_format_size(first).text, sm_format_size(last).text);
    sm_buffer_printf(&evidence,
                     "By quarter, the least heap after collecting old objects was %s, %s, %s and "
                     "%s; the last is",
                     sm_format_size(first).text, sm_format_size(floors[1]->heap.after).text,
                     sm_format_size(floors[2]->heap.after).text, sm_format_size(last).text);
    report(
        survey,
        (sm_finding){
            .id = "gc-live-set-growth",
            .severity = SM_SEVERITY_WARNING,
            .next_step =
                "Compare two class histograms taken some time apart: jcmd PID GC.class_histogram."},
        &message, &evidence, floors[QUARTERS - 1]);
    return true;
}

void sm_find_growth(sm_survey *survey)
{
    const sm_gc *gc = &survey->profile->gc;
    for (size_t i = 0; i < gc->lives.count && !find_growth(survey, &gc->lives.items[i]); i++) {
    }
}
