#include "analysis/selection.h"

#include "analysis/inputs/removal.h"

enum { NAMES_LISTED = 12 };

static void count_outside(sm_profile *profile, const sm_logged_sample *sample)
{
    sm_metric *metric = &profile->metrics.items[profile->weights.items[sample->weight].metric];
    metric->outside = sm_add_clamped(metric->outside, sm_logged_value(profile, sample));
}

/* A process id, a main class, or that without its package. */
static bool names_jvm(const char *name, const sm_jvm *jvm)
{
    int64_t pid;
    if (sm_parse_int(sm_bytes_of(name), &pid))
        return pid == jvm->pid;
    sm_bytes main_class = sm_bytes_of(jvm->main_class ? jvm->main_class : "");
    return jvm->main_class && sm_bytes_drop(&main_class, name) &&
           (main_class.size == 0 || sm_bytes_ends(main_class, "."));
}

static bool is_unchosen(const sm_profile *profile, uint32_t source, uint32_t clock,
                        const void *unused)
{
    (void)unused;
    uint32_t jvm = clock != SM_NONE ? profile->clocks.items[clock].jvm : SM_NONE;
    if (jvm == SM_NONE)
        jvm = profile->sources.items[source].jvm;
    return jvm == SM_NONE || profile->jvms.items[jvm].is_left_out;
}

static bool is_of_chosen_jvm(const sm_logged_sample *sample, void *context)
{
    sm_profile *profile = context;
    if (!profile->measurements.items[sample->measurement].is_left_out)
        return true;
    count_outside(profile, sample);
    return false;
}

static sm_status refuse_jvm(const sm_profile *profile, const char *name, sm_error *err)
{
    sm_error_set(err, SM_USAGE, SM_NOWHERE, "--jvm: the inputs have no JVM '%s'; they name", name);
    size_t listed = 0;
    for (size_t i = 0; i < profile->jvms.count && listed < NAMES_LISTED; i++) {
        const sm_jvm *jvm = &profile->jvms.items[i];
        if (jvm->pid == SM_UNKNOWN && !jvm->main_class)
            continue;
        sm_error_append(err, "%s", listed++ > 0 ? "," : "");
        if (jvm->pid != SM_UNKNOWN)
            sm_error_append(err, " %lld", (long long)jvm->pid);
        if (jvm->main_class)
            sm_error_append(err, " %s", jvm->main_class);
    }
    sm_error_append(err, "%s", listed == 0 ? " none" : "");
    return SM_USAGE;
}

sm_status sm_select_jvms(sm_profile *profile, sm_error *err)
{
    const sm_texts *names = &profile->options.jvms;
    bool has_recorded_jvm = false;
    for (size_t i = 0; i < profile->jvms.count; i++)
        has_recorded_jvm |= !profile->sources.items[profile->jvms.items[i].source].report;
    /* A baseline may be a report of that JVM alone, which had another process id then. */
    if (names->count == 0 || (profile->options.is_baseline && !has_recorded_jvm))
        return SM_OK;
    if (profile->jvms.count > 0 && !has_recorded_jvm)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "--jvm: a report does not keep its JVMs apart; choose one when writing it");
    for (size_t i = 0; i < profile->jvms.count; i++)
        profile->jvms.items[i].is_left_out = true;
    for (size_t n = 0; n < names->count; n++) {
        bool is_found = false;
        for (size_t i = 0; i < profile->jvms.count; i++) {
            const bool is_named = names_jvm(names->items[n], &profile->jvms.items[i]);
            profile->jvms.items[i].is_left_out &= !is_named;
            is_found |= is_named;
        }
        if (!is_found)
            return refuse_jvm(profile, names->items[n], err);
    }
    sm_remove_inputs(profile, is_unchosen, NULL);
    return sm_profile_keep_samples(profile, is_of_chosen_jvm, profile, err);
}

/* A window cannot apply to an input without times. That is an error only if none has any. */
sm_status sm_check_window(sm_profile *profile, sm_error *err)
{
    if (!sm_has_window(&profile->options.time))
        return SM_OK;
    bool *is_timed = SM_NEW(bool, profile->sources.count);
    for (size_t i = 0; i < profile->clocks.count; i++) {
        if (profile->clocks.items[i].timeline != SM_NONE)
            is_timed[profile->clocks.items[i].source] = true;
    }
    sm_status status = SM_OK;
    for (uint32_t i = 0; i < profile->sources.count && status == SM_OK; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (is_timed[i] || !source->format || source->left_out)
            continue;
        if (profile->timelines.count == 0 && !profile->options.is_baseline)
            status = sm_fail(err, SM_USAGE, SM_IN_FILE(source->path),
                             "it has no times, so --from and --to cannot apply");
        else
            sm_source_warn(profile, i, SM_NOWHERE,
                           "it has no times, so --from and --to leave all of it in");
    }
    free(is_timed);
    return status;
}

/* A time in which a thread was within a chosen span. */
typedef struct interval {
    uint64_t who;
    sm_range range; /* on its timeline */
} interval;

typedef struct selector {
    sm_profile *profile;
    bool has_spans;
    SM_ARRAY(interval) intervals; /* sorted, and none overlaps another */
} selector;

static uint64_t who_is(const sm_clock *clock, uint32_t thread)
{
    return sm_hash_word(sm_pair(clock->timeline, clock->jvm)) + thread;
}

static int compare_intervals(const void *left, const void *right, void *unused)
{
    (void)unused;
    const interval *a = left, *b = right;
    int order = SM_ORDER(a->who, b->who);
    order = order ? order : SM_ORDER(a->range.first, b->range.first);
    return order ? order : SM_ORDER(a->range.last, b->range.last);
}

static sm_status refuse_span(const sm_profile *profile, const char *name, sm_error *err)
{
    sm_error_set(err, SM_USAGE, SM_NOWHERE, "--span: the inputs have no span '%s'; they have",
                 name);
    sm_map listed = {0};
    for (size_t i = 0; i < profile->spans.list.count && listed.entries.count < NAMES_LISTED; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        if (span->kind != SM_SPAN_USER || sm_map_get(&listed, span->name) != SM_NONE)
            continue;
        *sm_map_at(&listed, span->name) = 0;
        sm_error_append(err, "%s %s", listed.entries.count > 1 ? "," : "",
                        sm_stacks_text(&profile->stacks, span->name).data);
    }
    sm_error_append(err, "%s", listed.entries.count == 0 ? " none" : "");
    sm_map_free(&listed);
    return SM_USAGE;
}

static sm_status add_intervals(selector *s, const char *name, sm_error *err)
{
    const sm_profile *profile = s->profile;
    const uint32_t wanted = sm_strings_find(&profile->stacks.strings, sm_bytes_of(name));
    const size_t before = s->intervals.count;
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        const sm_clock *clock = &profile->clocks.items[span->clock];
        if (span->name == wanted)
            SM_PUSH(&s->intervals, (interval){who_is(clock, span->thread),
                                              {sm_clock_place(clock, span->start),
                                               sm_clock_place(clock, sm_span_end(span))}});
    }
    return s->intervals.count > before ? SM_OK : refuse_span(profile, name, err);
}

static sm_status find_intervals(selector *s, sm_error *err)
{
    const sm_profile *profile = s->profile;
    /* A baseline may be a report of those spans alone, which has none left. */
    s->has_spans = profile->options.spans.count > 0 &&
                   !(profile->options.is_baseline && profile->spans.list.count == 0);
    for (size_t i = 0; i < profile->options.spans.count && s->has_spans; i++)
        SM_TRY(add_intervals(s, profile->options.spans.items[i], err));
    interval *all = s->intervals.items;
    sm_sort(all, s->intervals.count, sizeof *all, compare_intervals, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < s->intervals.count; i++) {
        if (kept > 0 && all[kept - 1].who == all[i].who &&
            all[i].range.first <= all[kept - 1].range.last)
            sm_range_cover(&all[kept - 1].range, all[i].range.last);
        else
            all[kept++] = all[i];
    }
    s->intervals.count = kept;
    return SM_OK;
}

static bool is_within_spans(const selector *s, uint32_t clock_id, uint32_t thread, int64_t time)
{
    if (time == SM_UNKNOWN)
        return false;
    const sm_clock *clock = &s->profile->clocks.items[clock_id];
    const interval moment = {who_is(clock, thread), {sm_clock_place(clock, time), INT64_MAX}};
    size_t after = 0; /* the first interval that starts later */
    for (size_t end = s->intervals.count; after < end;) {
        const size_t middle = after + (end - after) / 2;
        if (compare_intervals(&s->intervals.items[middle], &moment, NULL) <= 0)
            after = middle + 1;
        else
            end = middle;
    }
    return after > 0 && s->intervals.items[after - 1].who == moment.who &&
           s->intervals.items[after - 1].range.last >= moment.range.first;
}

/* GC events and counters are not a thread's, so --span leaves their trees whole. */
static bool is_selected(const sm_logged_sample *sample, void *context)
{
    const selector *s = context;
    sm_profile *profile = s->profile;
    const uint32_t clock = profile->measurements.items[sample->measurement].clock;
    const sm_weight *weight = &profile->weights.items[sample->weight];
    bool is_kept = sm_profile_keeps(profile, clock, sample->time);
    if (is_kept && s->has_spans && sm_metric_is_sampled(&profile->metrics.items[weight->metric]))
        is_kept = is_within_spans(s, clock, profile->labels.sets.items[weight->labels].thread,
                                  sample->time);
    if (!is_kept)
        count_outside(profile, sample);
    return is_kept;
}

static void select_spans(const selector *s)
{
    sm_spans *spans = &s->profile->spans;
    size_t kept = 0;
    for (size_t i = 0; i < spans->list.count; i++) {
        const sm_span span = spans->list.items[i];
        if (sm_profile_keeps(s->profile, span.clock, span.start) &&
            (!s->has_spans || is_within_spans(s, span.clock, span.thread, span.start)))
            spans->list.items[kept++] = span;
    }
    spans->list.count = kept;
}

sm_status sm_select_times(sm_profile *profile, sm_error *err)
{
    if (!sm_has_window(&profile->options.time) && profile->options.spans.count == 0)
        return SM_OK;
    selector s = {.profile = profile};
    sm_status status = find_intervals(&s, err);
    if (status == SM_OK) {
        select_spans(&s);
        status = sm_profile_keep_samples(profile, is_selected, &s, err);
    }
    SM_RELEASE(&s.intervals);
    return status;
}
