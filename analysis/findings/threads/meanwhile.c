#include "analysis/findings/threads/meanwhile.h"

#include "analysis/stalls/activity.h"

static uint32_t name_of(const sm_profile *profile, uint32_t thread)
{
    return profile->labels.threads.items[thread].name;
}

/* The time of each weight's samples within the windows. The caller frees it. */
static int64_t *sum_samples(sm_survey *survey, const sm_windows *windows, const sm_metric *metric)
{
    const sm_profile *profile = survey->profile;
    int64_t *sums = SM_NEW(int64_t, profile->weights.count);
    sm_sample_cursor cursor = {.log = &profile->samples};
    while (sm_sample_cursor_next(&cursor)) {
        const sm_logged_sample *sample = &cursor.sample;
        const sm_weight *weight = &profile->weights.items[sample->weight];
        if (&profile->metrics.items[weight->metric] != metric)
            continue;
        sm_window moment = sm_sample_window(profile, sample, 0);
        bool is_within = sm_windows_next(windows, moment, NULL);
        moment.thread = name_of(profile, profile->labels.sets.items[weight->labels].thread);
        is_within = is_within || sm_windows_next(windows, moment, NULL);
        if (is_within)
            sums[sample->weight] =
                sm_add_clamped(sums[sample->weight], sm_sample_time(profile, sample));
    }
    survey->status = sm_sample_cursor_close(&cursor, survey->err);
    return sums;
}

static void add_samples(sm_survey *survey, const sm_windows *windows, sm_portions *doing)
{
    const sm_profile *profile = survey->profile;
    int64_t *sums = sum_samples(survey, windows, doing->metric);
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        const sm_label_set *set = &profile->labels.sets.items[weight->labels];
        if (sums[i] > 0 &&
            sm_activity_of(&profile->stacks, weight->stack, set->state) != SM_WAITS_FOR_LOCK)
            sm_portions_add(doing,
                            (sm_portion){weight->stack, set->thread, set->state, 0, sums[i]});
    }
    free(sums);
}

static void add_calls(const sm_profile *profile, const sm_windows *windows, sm_portions *doing)
{
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        if (!sm_span_is_call(span))
            continue;
        sm_window call = sm_span_window(profile, span, 0);
        int64_t nanos = sm_windows_overlap(windows, call);
        call.thread = name_of(profile, span->thread);
        if (nanos == 0)
            nanos = sm_windows_overlap(windows, call);
        sm_portions_add(doing, (sm_portion){span->stack, span->thread, span->state, 0, nanos});
    }
}

sm_portions sm_meanwhile(sm_survey *survey, const sm_windows *windows)
{
    const sm_metric *wall = sm_timed_wall(survey);
    sm_portions doing = {.metric = wall ? wall : sm_survey_metric(survey, "cpu"), .nanos_each = 1};
    if (windows->count > 0 && doing.metric && survey->status == SM_OK)
        add_samples(survey, windows, &doing);
    if (windows->count > 0 && !wall)
        add_calls(survey->profile, windows, &doing);
    return doing;
}
