/* Collections of a kind, or with a cause, that deserves a look. */
#include "analysis/findings/gc/common.h"

/* Pauses that take this share of the run, or one this long, are worth a warning. */
#define COSTLY_SHARE 0.02
#define COSTLY_TOTAL (100 * SM_MILLISECOND)
#define COSTLY_PAUSE (500 * SM_MILLISECOND)

/* The events that show one sign. */
typedef struct sighting {
    int64_t count; /* of collections: the events of one GC id count once */
    int64_t paused;
    bool has_full;
    const sm_gc_event *worst, *last;
} sighting;

/* Each of these gives the advice for the collector that logged `event`. */
typedef const char *adviser(sm_survey *survey, const sm_gc_event *event);

static const char *on_full(sm_survey *survey, const sm_gc_event *event)
{
    return sm_say(survey,
                  "Compare the heap after these collections with %s. If it is close, raise that or "
                  "look for a leak; if not, see what caused them.",
                  sm_heap_flag(survey, event));
}

static const char *on_explicit(sm_survey *survey, const sm_gc_event *event)
{
    const sm_gc_collector collector = sm_collector_of(survey, event);
    const char *flag = "-XX:+DisableExplicitGC turns the call off";
    if (collector == SM_GC_J9)
        flag = "-Xdisableexplicitgc turns the call off";
    else if ((collector == SM_GC_G1 || collector == SM_GC_CMS) && event->flags & SM_GC_FULL)
        flag = "-XX:+ExplicitGCInvokesConcurrent shortens the pause and -XX:+DisableExplicitGC "
               "removes it";
    return sm_say(survey,
                  "Remove the call, which may be RMI's or that of a library that frees "
                  "direct buffers. Until then, %s.",
                  flag);
}

static const char *on_evacuation(sm_survey *survey, const sm_gc_event *event)
{
    const bool is_g1 = sm_collector_of(survey, event) == SM_GC_G1;
    return sm_say(survey, "Raise %s%s.", sm_heap_flag(survey, event),
                  is_g1 ? " or -XX:G1ReservePercent" : ", or keep less alive");
}

static const char *on_concurrent_mode(sm_survey *survey, const sm_gc_event *event)
{
    return sm_say(survey,
                  "Start CMS earlier with a lower -XX:CMSInitiatingOccupancyFraction, or "
                  "raise %s.",
                  sm_heap_flag(survey, event));
}

static const char *on_falling_behind(sm_survey *survey, const sm_gc_event *event)
{
    return sm_say(survey, "Allocate less, or raise %s or -XX:ConcGCThreads.",
                  sm_heap_flag(survey, event));
}

static const char *on_humongous(sm_survey *survey, const sm_gc_event *event)
{
    (void)survey, (void)event;
    return "Objects of half a region or more bypass the young generation. Reuse or split them, or "
           "raise -XX:G1HeapRegionSize.";
}

static const char *on_metaspace(sm_survey *survey, const sm_gc_event *event)
{
    const bool is_old = !survey->profile->gc.parts.items[event->part].is_unified &&
                        sm_jvm_release(sm_jvm_of(survey, event)) < 8;
    return sm_say(survey,
                  "If they stop after start-up, raise -XX:MetaspaceSize%s. If they go on, "
                  "look for a class loader leak.",
                  is_old ? " (-XX:PermSize before JDK 8)" : "");
}

typedef struct sign {
    const char *id;
    uint16_t flags, unless;
    /* It is common in health, so it needs a full collection, this many, or this share of all. */
    int64_t many, percent;
    enum { FAILURE, WARNS_IF_COSTLY } kind;
    bool is_from_allocation;
    const char *noun, *predicate;
    adviser *advise;
} sign;

/* clang-format off */
static const sign signs[] = {
    {"gc-full", SM_GC_FULL, SM_GC_EXPLICIT | SM_GC_REQUESTED, 1, 0, WARNS_IF_COSTLY, true,
     "full collection", "stopped the application to collect the whole heap", on_full},
    {"gc-explicit", SM_GC_EXPLICIT, 0, 1, 0, WARNS_IF_COSTLY, false,
     "collection", "came from a call to System.gc()", on_explicit},
    {"gc-evacuation-failure", SM_GC_EVACUATION_FAILURE, 0, 1, 0, FAILURE, true,
     "collection", "found no room for surviving objects (evacuation or promotion failure)",
     on_evacuation},
    {"gc-concurrent-mode-failure", SM_GC_CONCURRENT_MODE_FAILURE, 0, 1, 0, FAILURE, true,
     "collection", "ended in concurrent mode failure, as the old generation filled before CMS had "
     "finished", on_concurrent_mode},
    {"gc-degenerated", SM_GC_DEGENERATED, SM_GC_EXPLICIT | SM_GC_REQUESTED, 1, 0, FAILURE, true,
     "cycle", "degenerated: memory ran out, and the work was finished with the application stopped",
     on_falling_behind},
    {"gc-humongous", SM_GC_HUMONGOUS, 0, 10, 5, WARNS_IF_COSTLY, false,
     "collection", "came from a humongous allocation", on_humongous},
    {"gc-metaspace", SM_GC_METASPACE, 0, 3, 25, WARNS_IF_COSTLY, false,
     "collection", "came from metaspace pressure", on_metaspace},
};
/* clang-format on */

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

/* From the stacks of any metric or span that has System.gc() in them. */
static void blame_caller(sm_survey *survey, sm_finding *finding)
{
    static const char *const calls[] = {"java.lang.System.gc", "java.lang.Runtime.gc", NULL};
    const sm_profile *profile = survey->profile;
    sm_portions callers = {0};
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        if (sm_culprit_calls(survey, weight->stack, calls))
            sm_portions_add(&callers, (sm_portion){.stack = weight->stack, .value = weight->value});
    }
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        if (sm_culprit_calls(survey, span->stack, calls))
            sm_portions_add(&callers, (sm_portion){.stack = span->stack, .value = span->duration});
    }
    finding->method = sm_rank(survey, &callers, SM_BY_METHOD, NULL).rows[0].name;
    if (finding->method)
        finding->message = sm_say(survey, "%s The caller is %s.", finding->message,
                                  sm_method_and_line(survey, &callers, finding->method));
    else
        finding->next_step = sm_say(survey,
                                    "%s To find it, record with --event wall, or with JFR "
                                    "from JDK 17.",
                                    finding->next_step);
    SM_RELEASE(&callers.list);
}

/* The method that allocates most may make only small objects, so the sites are only evidence. */
static void list_allocators(sm_survey *survey, sm_finding *finding)
{
    sm_finding blamed = *finding;
    sm_blame_allocation(survey, &blamed);
    finding->next_step = blamed.next_step;
    if (blamed.method)
        finding->evidence =
            sm_say(survey, "Samples do not tell which objects were large. %s", blamed.evidence);
}

static void report_sign(sm_survey *survey, const sign *of, const sighting *seen)
{
    const sm_gc_event *worst = seen->worst;
    const bool is_pause = worst->type == SM_GC_PAUSE;
    const double share = sm_gc_share(survey, seen->paused);
    const bool is_costly = (share >= COSTLY_SHARE && seen->paused >= COSTLY_TOTAL) ||
                           (is_pause && worst->duration >= COSTLY_PAUSE);
    /* Serial and Parallel have no other way to free old objects. The others fall back on it. */
    const bool is_last_resort = of->flags == SM_GC_FULL &&
                                sm_collector_of(survey, worst) >= SM_GC_CMS &&
                                sm_collector_of(survey, worst) != SM_GC_J9;
    sm_finding finding = {
        .severity = of->kind == FAILURE || is_last_resort || is_costly ? SM_SEVERITY_WARNING
                                                                       : SM_SEVERITY_INFO,
        .message =
            sm_say(survey, "%s %s.", sm_format_counted(seen->count, of->noun).text, of->predicate),
        .next_step = of->advise(survey, worst),
        .stake = share,
        .nanos = seen->paused};
    if (is_pause)
        finding.message = sm_say(survey, "%s The pauses took %s.", finding.message,
                                 sm_format_duration(seen->paused).text);
    if (of->flags == SM_GC_HUMONGOUS)
        list_allocators(survey, &finding);
    else if (of->is_from_allocation && !(worst->flags & SM_GC_METASPACE))
        sm_blame_allocation(survey, &finding);
    if (of->flags == SM_GC_EXPLICIT)
        blame_caller(survey, &finding);
    const char *longest =
        sm_say(survey, "The longest, %s, is", sm_format_duration(worst->duration).text);
    sm_report_event(survey, finding, is_pause ? longest : "One is", worst);
}

void sm_find_gc_sign(sm_survey *survey)
{
    const sm_gc *gc = &survey->profile->gc;
    const sign *of = signs;
    while (strcmp(of->id, survey->id) != 0)
        of++;
    if (!gc->figures || !(gc->figures->flags & of->flags))
        return;
    sighting seen = {0}, all = {0};
    for (size_t i = 0; i < gc->events.count; i++) {
        const sm_gc_event *event = &gc->events.items[i];
        if (event->type != SM_GC_PAUSE && event->type != SM_GC_CYCLE)
            continue;
        sight(&all, event);
        if (event->flags & of->flags && !(event->flags & of->unless))
            sight(&seen, event);
    }
    if (seen.count > 0 &&
        (seen.has_full || seen.count >= of->many || seen.count * 100 >= all.count * of->percent))
        report_sign(survey, of, &seen);
}

void sm_find_allocation_stalls(sm_survey *survey)
{
    const sm_gc_figures *figures = survey->profile->gc.figures;
    if (!figures || !figures->stalls.longest)
        return;
    const sm_gc_stats *stalls = &figures->stalls;
    sm_finding finding = {
        .severity = SM_SEVERITY_WARNING,
        .message = sm_say(survey,
                          "Threads waited for memory in %s, for %s in all. Stalls are not "
                          "counted as pauses.",
                          sm_format_counted(stalls->count, "allocation stall").text,
                          sm_format_duration(stalls->total).text),
        .next_step = on_falling_behind(survey, stalls->longest),
        .stake = sm_gc_share(survey, stalls->total),
        .nanos = stalls->total};
    sm_blame_allocation(survey, &finding);
    sm_report_event(survey, finding,
                    sm_say(survey, "The longest, %s, is", sm_format_duration(stalls->max).text),
                    stalls->longest);
}
