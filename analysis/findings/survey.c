#include "analysis/findings/survey.h"

#include "model/names/method_lists.h"

/* Classes that are made at run time, and so have no source to change. */
static bool is_generated(sm_bytes owner)
{
    static const char *const marks[] = {
        "$$Lambda", "$$SpringCGLIB",   "$$EnhancerBy", "$$FastClass",
        "$Proxy",   "$HibernateProxy", "_jmhTest",     NULL};
    return sm_bytes_contains_any(owner, marks) || sm_bytes_starts(owner, "stackmill.Profiler");
}

/* The higher, the more a user can do about a function. 0 for what is not Java. */
static uint8_t rank_of(const sm_survey *survey, uint32_t function)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    /* Without its kind, which would make a native method count as native code. */
    const sm_frame bare = {.function = function};
    const sm_category category =
        sm_frame_category_in(stacks, &bare, survey->query.naming.application);
    if (!sm_category_is_java(category) ||
        is_generated(sm_stacks_text(stacks, stacks->functions.items[function].owner)))
        return 0;
    if (category == SM_CATEGORY_APPLICATION)
        return 3;
    return category == SM_CATEGORY_LIBRARY ? 2 : 1;
}

static void find_culprits(sm_survey *survey)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    uint8_t *ranks = SM_NEW(uint8_t, stacks->functions.count);
    for (uint32_t i = 0; i < stacks->functions.count; i++)
        ranks[i] = rank_of(survey, i);
    uint8_t *best = SM_NEW(uint8_t, stacks->nodes.count);
    survey->culprits = SM_NEW(uint32_t, stacks->nodes.count);
    for (uint32_t i = 1; i < stacks->nodes.count; i++) {
        const sm_node *node = &stacks->nodes.items[i];
        const uint8_t rank = ranks[stacks->frames.items[node->frame].function];
        const bool is_better = rank > 0 && rank >= best[node->parent];
        best[i] = is_better ? rank : best[node->parent];
        survey->culprits[i] = is_better ? i : survey->culprits[node->parent];
    }
    free(best);
    free(ranks);
}

sm_status sm_survey_open(sm_survey *survey, const sm_profile *profile, const sm_query *query,
                         sm_findings *findings, sm_error *err)
{
    *survey = (sm_survey){.profile = profile,
                          .query = *query,
                          .follows_filters = true,
                          .findings = findings,
                          .err = err};
    find_culprits(survey);
    survey->kept_weights = SM_NEW(bool, profile->weights.count);
    survey->kept_spans = SM_NEW(bool, profile->spans.list.count);
    SM_TRY(sm_filter_apply(query->filter, profile, query->naming, survey->kept_weights, err));
    return sm_filter_spans(query->filter, profile, query->naming, survey->kept_spans, err);
}

void sm_survey_close(sm_survey *survey)
{
    free(survey->kept_weights);
    free(survey->kept_spans);
    free(survey->culprits);
    free(survey->wastes);
    for (size_t i = 0; i < SM_COUNT_OF(survey->running); i++) {
        if (survey->running[i])
            SM_RELEASE(&survey->running[i]->list);
        free(survey->running[i]);
    }
    sm_strings_free(&survey->names);
    sm_map_free(&survey->name_ids);
    sm_arena_free(&survey->arena);
}

static bool holds(const sm_findings *findings, const char *id, const char *method)
{
    for (size_t i = 0; i < findings->list.count && method; i++) {
        const sm_finding *known = &findings->list.items[i];
        if ((!id || strcmp(known->id, id) == 0) && known->method &&
            strcmp(known->method, method) == 0)
            return true;
    }
    return false;
}

bool sm_was_reported(const sm_survey *survey, const char *id, const char *method)
{
    return holds(survey->findings, id, method);
}

void sm_report(sm_survey *survey, sm_finding finding)
{
    /* A saved report has its findings, and also the stacks in which they would be found again. */
    if (!finding.id && holds(&survey->profile->findings, survey->id, finding.method))
        return;
    finding.id = finding.id ? finding.id : survey->id;
    finding.is_unfiltered = !survey->follows_filters && sm_filter_is_set(survey->query.filter);
    if (finding.is_unfiltered)
        finding.message = sm_say(
            survey, "%s This describes the whole run, whatever the filters keep.", finding.message);
    sm_findings_add(survey->findings, finding);
}

bool sm_culprit_calls(const sm_survey *survey, uint32_t stack, const char *const *methods)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    for (uint32_t at = stack; at != sm_culprit(survey, stack);
         at = stacks->nodes.items[at].parent) {
        if (sm_method_is_listed(stacks, sm_stacks_leaf(stacks, at), methods))
            return true;
    }
    return false;
}

const char *sm_survey_name(sm_survey *survey, sm_bytes text)
{
    const uint32_t id = sm_intern(&survey->names, text);
    return sm_string(&survey->names, id).data;
}

const char *sm_leaf_name(sm_survey *survey, uint32_t stack)
{
    if (stack == SM_ROOT)
        return NULL;
    const sm_stacks *stacks = &survey->profile->stacks;
    uint32_t *id = sm_map_at(&survey->name_ids, stacks->nodes.items[stack].frame);
    if (*id == SM_NONE) {
        const sm_naming asked = survey->query.naming;
        sm_buffer name = {0};
        sm_add_leaf_name(&name, stacks, stack,
                         (sm_naming){.simple = asked.simple,
                                     .normalised = asked.normalised,
                                     .no_folders = true});
        *id = sm_intern(&survey->names, sm_buffer_bytes(&name));
        sm_buffer_free(&name);
    }
    return sm_string(&survey->names, *id).data;
}

const char *sm_culprit_name(sm_survey *survey, uint32_t stack)
{
    return sm_leaf_name(survey, sm_culprit(survey, stack));
}

const sm_metric *sm_survey_metric(const sm_survey *survey, const char *key)
{
    for (size_t i = 0; i < survey->profile->metrics.count; i++) {
        const sm_metric *metric = &survey->profile->metrics.items[i];
        if (sm_metric_is_sampled(metric) && strcmp(metric->key, key) == 0)
            return metric;
    }
    return NULL;
}

const sm_metric *sm_timed_wall(const sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    const sm_metric *wall = sm_survey_metric(survey, "wall");
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *of = &profile->measurements.items[i];
        if (&profile->metrics.items[of->metric] == wall && !of->is_snapshots && !of->is_left_out)
            return wall;
    }
    return NULL;
}

int64_t sm_sample_time(const sm_profile *profile, const sm_logged_sample *sample)
{
    const sm_measurement *of = &profile->measurements.items[sample->measurement];
    int64_t nanos = 0;
    if (of->is_snapshots)
        return 0;
    if (sample->nanos > 0)
        return sample->nanos;
    if (sample->events > 0 && __builtin_mul_overflow(sample->events, of->shortest_period, &nanos))
        return INT64_MAX;
    return nanos;
}

static int64_t length_of(const sm_profile *profile, const sm_measurement *of)
{
    const sm_clock *clock = of->clock == SM_NONE ? NULL : &profile->clocks.items[of->clock];
    if (!clock || clock->timeline == SM_NONE)
        return profile->sources.items[of->source].duration;
    const sm_range range = sm_range_is_empty(clock->recorded) ? clock->range : clock->recorded;
    const sm_range placed = {sm_clock_place(clock, range.first), sm_clock_place(clock, range.last)};
    return sm_range_length(sm_timeline_clip(&profile->timelines.items[clock->timeline], placed));
}

int64_t sm_survey_elapsed(const sm_survey *survey, const sm_metric *metric)
{
    const sm_profile *profile = survey->profile;
    int64_t sum = 0;
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *of = &profile->measurements.items[i];
        if (!of->is_left_out && &profile->metrics.items[of->metric] == metric)
            sum = sm_add_clamped(sum, length_of(profile, of));
    }
    return sum;
}

double sm_share_of(int64_t part, int64_t whole)
{
    if (part <= 0 || whole <= 0)
        return 0;
    return part < whole ? (double)part / (double)whole : 1;
}
