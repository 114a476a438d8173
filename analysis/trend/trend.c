#include "analysis/trend/trend.h"

#include "analysis/runs/segments.h"
#include "analysis/runs/spread.h"
#include "analysis/runs/subjects.h"
#include "analysis/trend/causes.h"

#include <math.h>

/* The chances that a history of unchanged code shows a change in any method, in any total that a
 * gate is likely to have, and in any other figure. Together they stay well under 1%. */
#define FALSE_METHODS 0.002
#define FALSE_TOTALS 0.003
#define FALSE_OTHERS 0.0005
/* Smaller changes are left out: in points, and as a part of a figure's usual deviation. */
#define LEAST_POINTS 0.5
#define LEAST_OF_USUAL (1.0 / 3)
/* In percent. A method with a smaller share gets less of the chance, as there are so many. */
#define HEAVY_SHARE 3.0

/* `is_listed` is by build: whether lacking the subject means 0. */
static void fill_series(const sm_history *history, uint32_t subject, const bool *is_listed,
                        double *values)
{
    for (size_t i = 0; i < history->builds.count; i++) {
        const sm_build *build = &history->builds.items[i];
        const sm_reading *reading = sm_build_reading(build, subject);
        values[i] = !reading && is_listed && is_listed[i] ? 0 : sm_reading_mean(build, reading);
    }
}

double *sm_trend_series(const sm_history *history, uint32_t id)
{
    const sm_subject *subject = &history->subjects.items[id];
    bool *is_listed = SM_NEW(bool, history->builds.count);
    for (size_t i = 0; i < history->builds.count && subject->kind == SM_SUBJECT_METHOD; i++)
        is_listed[i] = sm_build_stacks(history, &history->builds.items[i], subject->of) != NULL;
    double *values = SM_NEW(double, history->builds.count);
    fill_series(history, id, is_listed, values);
    free(is_listed);
    return values;
}

/* A series is cut on a scale on which its noise is about the same at every level: the arcsine of a
 * share's root, and for a figure the logarithm, which straightens out near 0. */
typedef struct scaled_series {
    uint32_t subject;
    const double *values;
    double floor; /* of a share: below it, builds do not list methods */
    double knee;  /* of a figure; 0 for a share */
    sm_series_noise noise;
} scaled_series;

static double scale(const scaled_series *s, double value)
{
    if (s->knee > 0)
        return asinh(value / s->knee);
    return isnan(value) ? NAN : asin(sqrt(fmin(fmax(value, s->floor), 100) / 100));
}

/* A level is the plain mean of its builds, and a drift's ends are those of its line. */
static double level_at(const scaled_series *s, const sm_segment *segment, bool is_end)
{
    const double end = is_end ? segment->finish : segment->start;
    if (segment->drifts)
        return s->knee > 0 ? s->knee * sinh(end) : 100 * pow(sin(fmax(end, 0)), 2);
    double sum = 0, count = 0;
    for (size_t i = segment->first; i <= segment->last; i++) {
        sum += isnan(s->values[i]) ? 0 : s->values[i];
        count += !isnan(s->values[i]);
    }
    return sum / count;
}

static void add_change(sm_trend *trend, sm_trend_change change)
{
    const sm_subject *subject = &trend->history->subjects.items[change.subject];
    const double least =
        subject->kind == SM_SUBJECT_METHOD
            ? LEAST_POINTS
            : fmax(LEAST_OF_USUAL * sm_usual_deviation(subject), 0.01) * fabs(change.before);
    change.is_worse = sm_cost_rise(subject, change.before, change.after) > 0;
    if (fabs(change.after - change.before) > least)
        SM_PUSH(&trend->changes, change);
}

static void follow(sm_trend *trend, const scaled_series *s)
{
    const size_t count = trend->history->builds.count;
    double *scaled = SM_NEW(double, count);
    for (size_t i = 0; i < count; i++)
        scaled[i] = scale(s, s->values[i]);
    sm_segments segments = sm_find_segments(scaled, count, s->noise);
    for (size_t i = 0; i < segments.count; i++) {
        const sm_segment *one = &segments.items[i];
        const sm_stretch_of_builds own = {one->first, one->last};
        if (one->steps)
            add_change(trend, (sm_trend_change){s->subject,
                                                .from = one[-1].last,
                                                .to = one->first,
                                                level_at(s, one - 1, true),
                                                level_at(s, one, false),
                                                {one[-1].first, one[-1].last},
                                                own});
        if (one->drifts)
            add_change(trend, (sm_trend_change){s->subject, .is_drift = true, .from = one->first,
                                                .to = one->last, level_at(s, one, false),
                                                level_at(s, one, true), own, own});
    }
    SM_RELEASE(&segments);
    free(scaled);
}

/* What the builds that have a subject say of it together. */
typedef struct survey {
    size_t builds;
    double size;         /* the mean of the values' sizes */
    double runs, events; /* the means */
} survey;

static survey survey_figure(const sm_history *history, uint32_t subject)
{
    survey sum = {0};
    for (size_t i = 0; i < history->builds.count; i++) {
        const sm_build *build = &history->builds.items[i];
        const sm_reading *reading = sm_build_reading(build, subject);
        if (reading)
            sum = (survey){sum.builds + 1, sum.size + fabs(sm_reading_mean(build, reading)),
                           sum.runs + reading->runs, sum.events + reading->events};
    }
    const double count = fmax((double)sum.builds, 1);
    return (survey){sum.builds, sum.size / count, sum.runs / count, sum.events / count};
}

static bool is_main_total(const sm_subject *subject)
{
    return subject->kind == SM_SUBJECT_METRIC || subject->kind == SM_SUBJECT_BENCHMARK ||
           strcmp(subject->name, "gc_pause") == 0 || strcmp(subject->name, "allocated_bytes") == 0;
}

static void follow_figures(sm_trend *trend)
{
    const sm_history *history = trend->history;
    size_t counts[2] = {0};
    for (uint32_t i = 0; i < history->subjects.count; i++) {
        if (history->subjects.items[i].kind != SM_SUBJECT_METHOD)
            counts[is_main_total(&history->subjects.items[i])]++;
    }
    double *values = SM_NEW(double, history->builds.count);
    for (uint32_t i = 0; i < history->subjects.count; i++) {
        const sm_subject *subject = &history->subjects.items[i];
        if (subject->kind == SM_SUBJECT_METHOD)
            continue;
        const survey all = survey_figure(history, i);
        trend->figures += all.builds > 1;
        if (all.builds < 2 || all.size == 0)
            continue;
        const double knee = fmax(10 * sm_least_deviation(subject, 0, 0), all.size / 1000);
        const double least = sm_least_deviation(subject, all.size, all.events) / sqrt(all.runs) /
                             hypot(all.size, knee);
        const double usual =
            sm_expected_deviation(subject, all.size, all.events) / hypot(all.size, knee);
        const bool is_main = is_main_total(subject);
        fill_series(history, i, NULL, values);
        follow(trend, &(scaled_series){
                          i,
                          values,
                          .knee = knee,
                          {least, usual,
                           (is_main ? FALSE_TOTALS : FALSE_OTHERS) / (double)counts[is_main]}});
    }
    free(values);
}

/* The builds that list a metric's methods. */
typedef struct listing {
    bool *is_listed;
    double floor;    /* the greatest share that one of them leaves out */
    double sampling; /* the variance that sampling gives the arcsine of a share's root */
} listing;

static listing list_builds(const sm_history *history, const char *metric)
{
    listing found = {SM_NEW(bool, history->builds.count), 0, 0};
    double count = 0;
    for (size_t i = 0; i < history->builds.count; i++) {
        const sm_reading *total = sm_build_stacks(history, &history->builds.items[i], metric);
        found.is_listed[i] = total != NULL;
        if (!total)
            continue;
        found.floor = fmax(found.floor, total->self);
        found.sampling += total->events > 0 ? 0.25 / total->events / total->runs : 0;
        count++;
    }
    found.sampling = fmax(found.sampling / fmax(count, 1), 1e-7);
    return found;
}

typedef struct candidate {
    uint32_t subject;
    double mean;
} candidate;

typedef SM_ARRAY(candidate) candidates;

static double weight_of(double mean)
{
    return pow(fmin(mean / HEAVY_SHARE, 1), 2);
}

/* The methods that are heavy enough to have changed. In `*weight`, those that weigh the same in
 * every build count once. A mean says nothing of the builds' order, so it may weigh a test. */
static candidates find_candidates(sm_trend *trend, const char *metric, const listing *builds,
                                  double *values, double *weight)
{
    const sm_history *history = trend->history;
    candidates found = {0};
    sm_map seen = {0};
    for (uint32_t id = 0; id < history->subjects.count; id++) {
        const sm_subject *subject = &history->subjects.items[id];
        if (subject->kind != SM_SUBJECT_METHOD || strcmp(subject->of, metric) != 0)
            continue;
        fill_series(history, id, builds->is_listed, values);
        double sum = 0, count = 0, peak = 0;
        for (size_t i = 0; i < history->builds.count; i++) {
            sum += isnan(values[i]) ? 0 : values[i];
            count += !isnan(values[i]);
            peak = fmax(peak, values[i]);
        }
        trend->methods += peak > 0 && count > 1;
        if (peak <= LEAST_POINTS || count < 2)
            continue;
        SM_PUSH(&found, (candidate){id, sum / count});
        uint32_t *first = sm_map_at(
            &seen, sm_hash_bytes((const char *)values, history->builds.count * sizeof *values));
        *weight += *first == SM_NONE ? weight_of(sum / count) : 0;
        *first = id;
    }
    sm_map_free(&seen);
    return found;
}

static void follow_methods(sm_trend *trend, const char *metric, double chance)
{
    const listing builds = list_builds(trend->history, metric);
    double *values = SM_NEW(double, trend->history->builds.count);
    double weight = 0;
    candidates methods = find_candidates(trend, metric, &builds, values, &weight);
    for (size_t i = 0; i < methods.count; i++) {
        const candidate *method = &methods.items[i];
        const double share = fmin(method->mean / 100, 0.99);
        const bool is_jvm = trend->history->subjects.items[method->subject].name[0] == '[';
        const double usual =
            SM_USUAL_SAMPLING * builds.sampling +
            sm_usual_share_variance(share, is_jvm ? 1 - share : SM_USUAL_JVM_SHARE) /
                (4 * share * (1 - share));
        fill_series(trend->history, method->subject, builds.is_listed, values);
        follow(trend, &(scaled_series){method->subject, values, builds.floor,
                                       .noise = {sqrt(builds.sampling), sqrt(usual),
                                                 chance * weight_of(method->mean) / weight}});
    }
    SM_RELEASE(&methods);
    free(values);
    free(builds.is_listed);
}

/* The metrics that have methods, those of the latest build first. */
static sm_texts list_metrics(const sm_history *history, const char *wanted)
{
    sm_texts metrics = {0};
    sm_strings seen = {0};
    for (size_t at = history->builds.count; at-- > 0;) {
        const sm_build *build = &history->builds.items[at];
        for (size_t i = 0; i < build->boxes.count; i++) {
            const char *metric = history->subjects.items[build->boxes.items[i].method].of;
            if (build->boxes.items[i].depth == 0 && (!wanted || strcmp(metric, wanted) == 0) &&
                sm_intern(&seen, sm_bytes_of(metric)) > metrics.count)
                SM_PUSH(&metrics, metric);
        }
    }
    sm_strings_free(&seen);
    return metrics;
}

static double size_of(const sm_subject *subject, const sm_trend_change *change)
{
    const double size = fabs(change->after - change->before);
    return subject->kind == SM_SUBJECT_METHOD ? size
                                              : size / (fabs(change->after) + fabs(change->before));
}

static int compare_changes(const void *left, const void *right, void *history)
{
    const sm_trend_change *a = left, *b = right;
    const sm_subject *subjects = ((const sm_history *)history)->subjects.items;
    const sm_subject *x = &subjects[a->subject], *y = &subjects[b->subject];
    int order = SM_ORDER(b->is_worse, a->is_worse);
    order = order ? order : SM_ORDER(x->kind, y->kind);
    order = order ? order : SM_ORDER(size_of(y, b), size_of(x, a));
    order = order ? order : SM_ORDER(a->subject, b->subject);
    return order ? order : SM_ORDER(a->to, b->to);
}

sm_status sm_trend_find(sm_trend *trend, const sm_history *history, const char *metric,
                        sm_error *err)
{
    *trend = (sm_trend){.history = history};
    sm_texts metrics = list_metrics(history, metric);
    trend->metric = metrics.count > 0 ? metrics.items[0] : NULL;
    follow_figures(trend);
    for (size_t i = 0; i < metrics.count; i++)
        follow_methods(trend, metrics.items[i], FALSE_METHODS / (double)metrics.count);
    SM_RELEASE(&metrics);
    if (metric && !trend->metric)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "no build has stacks of the metric '%s'", metric);
    SM_TRY(sm_keep_causes(trend, err));
    sm_sort(trend->changes.items, trend->changes.count, sizeof *trend->changes.items,
            compare_changes, (void *)history);
    return SM_OK;
}

void sm_trend_free(sm_trend *trend)
{
    SM_RELEASE(&trend->changes);
    sm_arena_free(&trend->arena);
}
