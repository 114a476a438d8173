/* Each part comes from the most exact input that has it: the thread's CPU clock, recorded waits and
 * calls, or else samples. A GC pause stops every thread, so it takes precedence over the others. */
#include "analysis/spans/split.h"

#include "analysis/spans/windows.h"
#include "analysis/stalls/activity.h"

typedef struct splitter {
    sm_survey *survey;
    sm_split_span *spans;
    sm_windows windows; /* of `spans` */
    sm_windows pauses;  /* on thread 0 */
    sm_windows logged;  /* the time that inputs with pauses cover, on thread 0 */
    const sm_metric *cpu, *wall;
    bool has_waits, has_calls;
    bool *is_sampled; /* by thread */
} splitter;

static void find_pauses(splitter *s)
{
    const sm_profile *profile = s->survey->profile;
    const sm_gc *gc = &profile->gc;
    for (size_t i = 0; i < gc->events.count; i++) {
        const sm_gc_event *event = &gc->events.items[i];
        const sm_range range = {event->start, sm_gc_end(event)};
        if (event->type == SM_GC_PAUSE)
            sm_windows_add(&s->pauses,
                           sm_window_at(profile, gc->parts.items[event->part].clock, range, 0), 0);
    }
    for (size_t i = 0; i < gc->lives.count; i++) {
        if (!gc->lives.items[i].hides_pauses)
            sm_windows_add(&s->logged,
                           sm_window_at(profile, gc->lives.items[i].clock, SM_ALL_TIME, 0), 0);
    }
    for (uint32_t i = 0; i < profile->clocks.count; i++) {
        if (profile->sources.items[profile->clocks.items[i].source].sights & SM_SEES_PAUSES &&
            gc->lives.count == 0)
            sm_windows_add(&s->logged, sm_window_at(profile, i, SM_ALL_TIME, 0), 0);
    }
    sm_windows_join(&s->pauses);
    sm_windows_join(&s->logged);
}

static sm_window of_any_thread(sm_window window)
{
    window.thread = 0;
    return window;
}

static void count(sm_split_span *to, sm_part part, uint32_t stack, int64_t nanos)
{
    to->split.parts[part] = sm_add_clamped(to->split.parts[part], nanos);
    sm_portions_add(&to->stacks[part], (sm_portion){.stack = stack, .value = nanos});
}

static void count_waits_and_calls(splitter *s)
{
    const sm_profile *profile = s->survey->profile;
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        sm_part part = span->kind == SM_SPAN_LOCK ? SM_PART_LOCK : SM_PART_REST;
        if (span->kind == SM_SPAN_IO)
            part = SM_PART_IO;
        if (part == SM_PART_REST && (!sm_span_is_call(span) || s->wall))
            continue;
        const sm_window wait = sm_span_window(profile, span, span->thread);
        for (const sm_window *at = NULL; (at = sm_windows_next(&s->windows, wait, at));) {
            sm_window shared = of_any_thread(wait);
            shared.range = sm_range_overlap(wait.range, at->range);
            count(&s->spans[at->owner], part, span->stack,
                  sm_range_length(shared.range) - sm_windows_overlap(&s->pauses, shared));
        }
    }
}

/* SM_PART_COUNT for a sample that a better input has accounted for. */
static sm_part part_of(const splitter *s, const sm_weight *weight)
{
    const sm_profile *profile = s->survey->profile;
    if (&profile->metrics.items[weight->metric] == s->cpu)
        return SM_PART_CPU;
    switch (sm_activity_of(&profile->stacks, weight->stack,
                           profile->labels.sets.items[weight->labels].state)) {
    case SM_RUNS:
        return s->cpu ? SM_PART_COUNT : SM_PART_CPU;
    case SM_WAITS_FOR_LOCK:
        return s->has_waits ? SM_PART_COUNT : SM_PART_LOCK;
    case SM_WAITS_FOR_IO:
        return s->has_calls ? SM_PART_COUNT : SM_PART_IO;
    default:
        return SM_PART_REST;
    }
}

/* A time on one clock in which a thread has no window. Most samples fall in the last one found. */
typedef struct lull {
    uint32_t clock;
    int64_t from, until;
} lull;

static void count_sample(splitter *s, const sm_logged_sample *sample, uint32_t thread, lull *known)
{
    const sm_profile *profile = s->survey->profile;
    const uint32_t clock = profile->measurements.items[sample->measurement].clock;
    if (clock == known->clock && sample->time >= known->from && sample->time < known->until)
        return;
    const sm_weight *weight = &profile->weights.items[sample->weight];
    const sm_window moment = sm_sample_window(profile, sample, thread);
    const sm_window *at = sm_windows_next(&s->windows, moment, NULL);
    if (!at && moment.timeline != SM_NONE) {
        const int64_t next = sm_windows_next_start(&s->windows, moment);
        *known = (lull){clock, sample->time,
                        sm_add_clamped(sample->time, sm_add_clamped(next, -moment.range.first))};
    }
    for (; at; at = sm_windows_next(&s->windows, moment, at)) {
        const sm_part part = part_of(s, weight);
        if (part != SM_PART_COUNT && !sm_windows_next(&s->pauses, of_any_thread(moment), NULL))
            count(&s->spans[at->owner], part, weight->stack, sm_sample_time(profile, sample));
    }
}

static void count_samples(splitter *s)
{
    const sm_profile *profile = s->survey->profile;
    lull *lulls = SM_NEW(lull, profile->labels.threads.count);
    sm_sample_cursor cursor = {.log = &profile->samples};
    while (sm_sample_cursor_next(&cursor)) {
        const sm_weight *weight = &profile->weights.items[cursor.sample.weight];
        const sm_metric *metric = &profile->metrics.items[weight->metric];
        if (metric != s->cpu && metric != s->wall)
            continue;
        const uint32_t thread = profile->labels.sets.items[weight->labels].thread;
        s->is_sampled[thread] = true;
        count_sample(s, &cursor.sample, thread, &lulls[thread]);
    }
    free(lulls);
    s->survey->status = sm_sample_cursor_close(&cursor, s->survey->err);
}

/* Samples can add up to more than a span lasted, so the more exact parts are served first. */
static void settle(const splitter *s, sm_split_span *of)
{
    static const sm_part order[] = {SM_PART_PAUSE, SM_PART_LOCK, SM_PART_IO, SM_PART_CPU};
    const sm_profile *profile = s->survey->profile;
    const sm_window window = sm_span_window(profile, of->span, 0);
    const int64_t clocked =
        sm_span_number(&profile->spans, &profile->stacks, of->span, SM_LABEL_CPU);
    const bool is_sampled = s->is_sampled[of->span->thread];
    int64_t *parts = of->split.parts;
    parts[SM_PART_PAUSE] = sm_windows_overlap(&s->pauses, window);
    if (!sm_windows_next(&s->logged, window, NULL))
        parts[SM_PART_PAUSE] = SM_UNKNOWN;
    if (clocked >= 0 || !is_sampled)
        parts[SM_PART_CPU] = clocked >= 0 ? clocked : SM_UNKNOWN;
    if (!s->has_waits && !(s->wall && is_sampled))
        parts[SM_PART_LOCK] = SM_UNKNOWN;
    if (!s->has_calls && !(s->wall && is_sampled))
        parts[SM_PART_IO] = SM_UNKNOWN;
    int64_t left = of->split.duration = of->span->duration;
    for (size_t i = 0; i < SM_COUNT_OF(order); i++) {
        int64_t *part = &parts[order[i]];
        if (*part == SM_UNKNOWN)
            continue;
        *part = *part < left ? *part : left;
        left -= *part;
    }
    parts[SM_PART_REST] = left;
}

void sm_split_spans(sm_survey *survey, sm_split_span *spans, size_t count)
{
    const sm_profile *profile = survey->profile;
    const unsigned sights = sm_profile_sights(profile, false);
    splitter s = {.survey = survey,
                  .spans = spans,
                  .cpu = sm_survey_metric(survey, "cpu"),
                  .wall = sm_timed_wall(survey),
                  .has_waits = sights & SM_SEES_CONTENTION,
                  .has_calls = sights & SM_SEES_IO,
                  .is_sampled = SM_NEW(bool, profile->labels.threads.count)};
    for (uint32_t i = 0; i < count; i++) {
        if (spans[i].span->thread != 0)
            sm_windows_add(&s.windows,
                           sm_span_window(profile, spans[i].span, spans[i].span->thread), i);
    }
    sm_windows_sort(&s.windows);
    find_pauses(&s);
    count_waits_and_calls(&s);
    count_samples(&s);
    s.is_sampled[0] = false;
    for (size_t i = 0; i < count; i++)
        settle(&s, &spans[i]);
    SM_RELEASE(&s.windows);
    SM_RELEASE(&s.pauses);
    SM_RELEASE(&s.logged);
    free(s.is_sampled);
}
