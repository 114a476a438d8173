/* A heap that keeps growing, and the code whose objects stay in it.
 *
 * The heap after a collection holds some garbage, so each quarter of a run is judged by its lowest,
 * its floor. Collections of old objects give the truest floors, but a JVM may run none until it is
 * about to die. So all collections are tried too. Their floors also rise with garbage that was
 * promoted, so they prove a leak only if an old collection in the last quarter bears them out. */
#include "analysis/findings/gc/common.h"
#include "analysis/spans/windows.h"

enum { QUARTERS = 4, FEWEST_SURVIVORS = 5 };
#define SMALLEST_GROWTH (INT64_C(8) << 20)
#define SMALLEST_UNPROVEN (INT64_C(24) << 20)
#define NEARLY_FULL 0.9

typedef struct growth {
    const sm_gc_event *floors[QUARTERS];
    const sm_gc_event *peak; /* of the collections in the last quarter that count */
    bool is_of_old, is_proven;
} growth;

static bool tells_heap(const sm_gc_event *event, bool only_old)
{
    return event->heap.after != SM_UNKNOWN &&
           (only_old ? event->flags & SM_GC_OLD : event->start != SM_UNKNOWN);
}

/* G1's marking ends in a cleanup. Garbage that it found would be collected at once. */
static bool has_judged_old(const sm_profile *profile, const sm_gc_event *event)
{
    return event->flags & SM_GC_OLD || strcmp(sm_gc_text(profile, event->kind), "Cleanup") == 0;
}

static void note(const sm_profile *profile, growth *found, const sm_gc_event *event, size_t quarter)
{
    const sm_gc_event **lowest = &found->floors[quarter];
    if (!*lowest || event->heap.after < (*lowest)->heap.after)
        *lowest = event;
    if (quarter != QUARTERS - 1)
        return;
    found->is_proven |= has_judged_old(profile, event);
    if (!found->peak || event->heap.after > found->peak->heap.after)
        found->peak = event;
}

/* Old collections are quartered by their number. All are by time, as a full heap has many. */
static growth find_floors(const sm_profile *profile, const sm_gc_life *life, bool only_old)
{
    const sm_gc_event *events = profile->gc.events.items + life->first_event;
    growth found = {.is_of_old = only_old};
    sm_range times = SM_EMPTY_RANGE;
    size_t count = 0, seen = 0;
    for (size_t i = 0; i < life->event_count; i++) {
        if (tells_heap(&events[i], only_old)) {
            count++;
            sm_range_cover(&times, only_old ? 0 : events[i].start);
        }
    }
    const int64_t length = sm_range_length(times);
    /* Collections that end early in the run saw only its start. */
    const sm_range placed = sm_window_at(profile, life->clock, times, 0).range;
    if (count < QUARTERS || life->is_mixed ||
        (!only_old && sm_range_length((sm_range){placed.last, life->range.last}) > length))
        return found;
    for (size_t i = 0; i < life->event_count; i++) {
        if (!tells_heap(&events[i], only_old))
            continue;
        size_t quarter = seen++ * QUARTERS / count;
        if (!only_old && count >= 3 * QUARTERS)
            quarter = (size_t)(sm_range_length((sm_range){times.first, events[i].start}) /
                               (length / QUARTERS + 1));
        note(profile, &found, &events[i], quarter);
    }
    return found;
}

static bool is_steady(const growth *found)
{
    const sm_gc_event *const *floors = found->floors;
    if (!floors[0] || !floors[1] || !floors[2] || !floors[3])
        return false;
    const int64_t first = floors[0]->heap.after;
    const int64_t rise = sm_add_clamped(floors[QUARTERS - 1]->heap.after, -first);
    /* Growth that levels off is a program warming up. */
    for (int i = 1; i < QUARTERS; i++) {
        if (sm_add_clamped(floors[i]->heap.after, -floors[i - 1]->heap.after) <
            rise / (found->is_of_old ? 16 : 10))
            return false;
    }
    return rise >= (found->is_proven ? SMALLEST_GROWTH : SMALLEST_UNPROVEN) && rise >= first / 4 &&
           rise >= floors[QUARTERS - 1]->heap.capacity / 10;
}

/* The field that keeps most of a method's objects, if JFR was asked for the paths to them. */
static const char *holding_field(sm_survey *survey, const sm_metric *live, const char *method)
{
    const sm_profile *profile = survey->profile;
    const uint32_t key = sm_strings_find(&profile->stacks.strings, SM_BYTES("field"));
    sm_portions fields = {0};
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        if (&profile->metrics.items[weight->metric] == live)
            sm_portions_add(&fields, (sm_portion){.stack = weight->stack,
                                                  .value = weight->value,
                                                  .class_name = sm_labels_text(
                                                      &profile->labels, weight->labels, key)});
    }
    const char *field = sm_rank(survey, &fields, SM_BY_CLASS, method).rows[0].name;
    SM_RELEASE(&fields.list);
    return field ? sm_say(survey, ", and are kept by %s", field) : "";
}

/* How many of the sampled objects come from `method`. */
static int64_t count_survivors(sm_survey *survey, const sm_metric *live, const char *method)
{
    const sm_profile *profile = survey->profile;
    int64_t count = 0;
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        if (&profile->metrics.items[weight->metric] == live &&
            sm_culprit_name(survey, weight->stack) == method)
            count += live->lacks_events ? FEWEST_SURVIVORS : weight->events;
    }
    return count;
}

/* Returns the share of the survivors that the first site has; 0 without a profile of them. */
static double blame_survivors(sm_survey *survey, sm_finding *finding)
{
    sm_portions live = sm_portions_of(survey, sm_survey_metric(survey, "live"));
    const sm_ranking sites = sm_rank(survey, &live, SM_BY_METHOD, NULL);
    const sm_ranking classes = sm_rank(survey, &live, SM_BY_CLASS, NULL);
    sm_ranked top = sites.rows[0];
    if (top.name && count_survivors(survey, live.metric, top.name) < FEWEST_SURVIVORS)
        top = (sm_ranked){0};
    if (top.name) {
        finding->message = sm_say(survey, "%s Of the surviving objects, %s come from %s%s.",
                                  finding->message, sm_format_percent(100 * top.share).text,
                                  sm_method_and_line(survey, &live, top.name),
                                  holding_field(survey, live.metric, top.name));
        finding->evidence = sm_say(
            survey, "The survivors were allocated in %s%s%s.", sm_ranking_text(survey, &sites),
            classes.count > 0 ? "; as " : "", sm_ranking_text(survey, &classes));
        finding->next_step = "See what keeps these objects: a map, list or queue with no bound, a "
                             "listener that is never removed, a ThreadLocal.";
        finding->method = top.name;
        finding->metric = live.metric->key;
    }
    SM_RELEASE(&live.list);
    return top.share;
}

/* Growth that is not proven is reported only if the inputs name code to look at. */
static bool report(sm_survey *survey, const growth *found)
{
    const sm_gc_event *const *floors = found->floors;
    const sm_gc_event *last = floors[QUARTERS - 1];
    const int64_t from = floors[0]->heap.after;
    const int64_t to = found->is_of_old ? last->heap.after : found->peak->heap.after;
    const int64_t limit = sm_jvm_of(survey, last)->heap_limit;
    sm_finding finding = {
        .message = sm_say(
            survey, "The %s grew through the whole run, from %s to %s, which may be a leak%s.",
            found->is_of_old ? "live set" : "heap after collections", sm_format_size(from).text,
            sm_format_size(to).text,
            found->is_proven ? "" : " or garbage that no old collection has met yet"),
        .next_step = "See which code the survivors come from with 'stackmill record', or compare "
                     "two class histograms taken some time apart: jcmd PID GC.class_histogram.",
        .bytes = sm_add_clamped(to, -from)};
    finding.stake = sm_share_of(finding.bytes, found->is_proven || limit < to ? to : limit);
    const double one_site = blame_survivors(survey, &finding);
    if (!finding.method && sm_survey_metric(survey, "alloc"))
        sm_blame_allocation(survey, &finding);
    if (!found->is_proven && !finding.method)
        return false;
    finding.severity = SM_SEVERITY_INFO;
    if (found->is_proven || (one_site > 0.5 && sm_share_of(to, limit) > 0.33))
        finding.severity = SM_SEVERITY_WARNING;
    if (found->is_proven && sm_share_of(last->heap.after, limit) > NEARLY_FULL)
        finding.severity = SM_SEVERITY_CRITICAL;
    sm_report_event(
        survey, finding,
        sm_say(survey, "By quarter, the least heap after %s was %s, %s, %s and %s; the last is",
               found->is_of_old ? "collecting old objects" : "a collection",
               sm_format_size(from).text, sm_format_size(floors[1]->heap.after).text,
               sm_format_size(floors[2]->heap.after).text, sm_format_size(last->heap.after).text),
        last);
    return true;
}

void sm_find_growth(sm_survey *survey)
{
    const sm_gc *gc = &survey->profile->gc;
    for (size_t i = 0; i < gc->lives.count; i++) {
        const growth of_old = find_floors(survey->profile, &gc->lives.items[i], true);
        const growth of_all = find_floors(survey->profile, &gc->lives.items[i], false);
        /* Old collections that start late miss the start of the growth. */
        const bool sees_more = is_steady(&of_all) && of_all.is_proven && is_steady(&of_old) &&
                               of_all.floors[0]->heap.after < of_old.floors[0]->heap.after / 2;
        const growth *best = is_steady(&of_old) && !sees_more ? &of_old : &of_all;
        if (is_steady(best) && report(survey, best))
            return;
    }
}

/* Where too few collections ran to show a trend, the agent's live objects still show a hoard. */
void sm_find_survivors(sm_survey *survey)
{
    sm_portions live = sm_portions_of(survey, sm_survey_metric(survey, "live"));
    const sm_ranked top = sm_rank(survey, &live, SM_BY_METHOD, NULL).rows[0];
    SM_RELEASE(&live.list);
    if (top.share < 0.5 || strcmp(live.metric->unit, SM_UNIT_BYTES) != 0 ||
        top.value < SMALLEST_UNPROVEN || sm_was_reported(survey, "gc-live-set-growth", top.name))
        return;
    const sm_gc_figures *figures = survey->profile->gc.figures;
    sm_finding finding = {.severity = SM_SEVERITY_INFO,
                          .message =
                              sm_say(survey,
                                     "%s that the program allocated outlived a collection, and was "
                                     "still in the heap at the end.",
                                     sm_format_size(live.total).text),
                          .section = "methods",
                          .stake = figures ? sm_share_of(top.value, figures->footprint) : 0,
                          .bytes = top.value};
    if (blame_survivors(survey, &finding) > 0)
        sm_report(survey, finding);
}
