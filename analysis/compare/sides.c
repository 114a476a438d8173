#include "analysis/compare/sides.h"

#include "analysis/runs/kept.h"
#include "analysis/runs/spread.h"
#include "analysis/runs/stacks.h"
#include "model/view/draft.h"
#include "model/view/methods.h"

#include <math.h>

/* Gives `part`, a copy of `view` with nodes of its own, the weights of one run. */
static int64_t weigh_run(sm_view *part, const sm_view *view, uint32_t run)
{
    sm_view_node *nodes = part->nodes.items;
    for (size_t i = 0; i < view->nodes.count; i++) {
        nodes[i] = view->nodes.items[i];
        nodes[i].self = nodes[i].total = 0;
    }
    int64_t events = 0;
    for (size_t i = 0; i < view->profile->weights.count; i++) {
        const sm_weight *weight = &view->profile->weights.items[i];
        if (weight->run == run && view->node_of_weight[i] != SM_NONE) {
            nodes[view->node_of_weight[i]].self += weight->value;
            events += weight->events;
        }
    }
    sm_view_sum(part);
    return events;
}

/* `whole` is the figure of the run's total. */
static void count_run(sm_side_runs *of, double whole, double samples)
{
    const double earlier = (double)of->runs++;
    of->whole += (whole - of->whole) / (earlier + 1);
    of->samples = earlier > 0 ? (earlier + 1) / (earlier / of->samples + 1 / samples) : samples;
}

static void mark(uint64_t *fingerprint, double share)
{
    *fingerprint = sm_hash_word(*fingerprint + (uint64_t)llround(share * 1e6) + 1);
}

static void add_run(sm_side_runs *of, uint64_t *fingerprints, const sm_view *part, int64_t events,
                    double whole)
{
    const int64_t total = part->nodes.items[0].total;
    count_run(of, whole, sm_samples_behind(part->metric, total, events));
    sm_methods methods = sm_methods_of(part);
    for (size_t i = 0; i < methods.count; i++) {
        const double share = sm_percent(methods.items[i].total, total);
        sm_level_add(&of->methods[i], share * (whole / 100));
        mark(&fingerprints[i], share);
    }
    SM_RELEASE(&methods);
}

static double jvm_share_of(const sm_view *view)
{
    int64_t own = 0;
    for (uint32_t i = 1; i < view->nodes.count; i++) {
        const sm_category category = sm_view_symbol(view, i)->category;
        if (category == SM_CATEGORY_VM || category == SM_CATEGORY_FAILED)
            own += view->nodes.items[i].self;
    }
    return view->total > 0 ? (double)own / (double)view->total : 0;
}

static void measure_weights(sm_side_runs *measured, uint64_t *fingerprints, const sm_view *view,
                            const sm_side *of, sm_basis basis, double point)
{
    sm_view part = *view;
    part.nodes.items = SM_NEW(sm_view_node, view->nodes.count);
    sm_ids runs = sm_profile_runs(view->profile, sm_profile_metric_id(view->profile, view->metric));
    for (size_t i = 0; i < runs.count; i++) {
        const int64_t events = weigh_run(&part, view, runs.items[i]);
        const int64_t total = part.nodes.items[0].total;
        if (total > 0)
            add_run(measured, fingerprints, &part, events,
                    sm_run_figure(view->profile, of, basis, runs.items[i], total) / point);
    }
    SM_RELEASE(&runs);
    free(part.nodes.items);
}

/* One run that a report keeps or, of a history, the mean of one build's runs. */
typedef struct kept_run {
    const sm_build *build;
    size_t first, end;
    double whole;
} kept_run;

typedef SM_ARRAY(kept_run) kept_runs;

static double mean_in(const kept_run *run, const sm_reading *reading)
{
    double sum = 0;
    for (size_t i = run->first; reading && i < run->end && i < reading->runs; i++)
        sum += run->build->values.items[reading->first + i];
    return sum / (double)(run->end - run->first);
}

/* A metric whose methods were not kept lists none of them. */
static const sm_reading *metric_in(const sm_build *build, uint32_t metric)
{
    const sm_reading *total = sm_build_reading(build, metric);
    return total && total->self < 100 ? total : NULL;
}

/* `whole` is the figure of the last build's mean total, or NaN for shares. */
static kept_runs list_kept_runs(sm_side_runs *measured, const sm_history *history, uint32_t metric,
                                double whole)
{
    const sm_build *last = &SM_LAST(&history->builds);
    const sm_reading *latest = metric_in(last, metric);
    kept_runs runs = {0};
    for (const sm_build *build = history->builds.items; latest && build < last; build++) {
        if (metric_in(build, metric))
            SM_PUSH(&runs, (kept_run){build, .end = metric_in(build, metric)->runs});
    }
    if (runs.count > 0) {
        measured->each = latest->runs;
        SM_PUSH(&runs, (kept_run){last, .end = latest->runs});
    }
    for (size_t i = 0; latest && latest->runs > 1 && measured->each == 0 && i < latest->runs; i++)
        SM_PUSH(&runs, (kept_run){last, .first = i, .end = i + 1});
    for (size_t i = 0; i < runs.count; i++) {
        kept_run *run = &runs.items[i];
        const sm_reading *total = metric_in(run->build, metric);
        run->whole =
            isnan(whole) ? 100 : whole * mean_in(run, total) / sm_reading_mean(last, latest);
        count_run(measured, run->whole,
                  total->events > 0 ? total->events * (double)(run->end - run->first) : NAN);
    }
    return runs;
}

static sm_level level_of_history(const sm_side_runs *of, const double *figures)
{
    const double share = fmin(fmax(figures[of->runs - 1] / of->whole, 0.001), 0.999);
    const double least = fmax(share * (1 - share) / of->samples, 1e-8);
    const double usual = SM_USUAL_SAMPLING * least + sm_usual_share_variance(share, of->jvm_share);
    return sm_latest_level(figures, of->runs, of->whole * sqrt(least), of->whole * sqrt(usual),
                           NULL);
}

static void measure_kept_methods(sm_side_runs *measured, uint64_t *fingerprints,
                                 const sm_view *view, const sm_history *history,
                                 const kept_runs *runs)
{
    double *figures = SM_NEW(double, runs->count);
    for (size_t i = 0; i < view->symbols.count; i++) {
        const uint32_t method = sm_history_find(
            history, sm_method_subject(view->symbols.items[i].text.data, view->metric->key));
        for (size_t at = 0; at < runs->count; at++) {
            const kept_run *run = &runs->items[at];
            const double share = mean_in(run, sm_build_reading(run->build, method));
            figures[at] = share * (run->whole / 100);
            sm_level_add(&measured->methods[i], figures[at]);
            mark(&fingerprints[i], share);
        }
        if (measured->each > 0 && method != SM_NONE)
            measured->methods[i] = level_of_history(measured, figures);
    }
    free(figures);
}

/* The stacks of a report are merged, so its runs and its history come from what it keeps of them.
 */
static void measure_kept(sm_side_runs *measured, uint64_t *fingerprints, const sm_diff *diff,
                         const sm_view *view, double whole)
{
    sm_history history = {0};
    if (view == &diff->before)
        sm_add_earlier_builds(&history, view->profile, &diff->query, SM_STACK_KINDS);
    sm_build_parts parts = sm_kept_parts(view->profile, &diff->query, SM_STACK_KINDS);
    const sm_build *build = sm_history_join(&history, parts.items, parts.count);
    const sm_reading *total = sm_build_metric(&history, build, view->metric->key);
    sm_ids own = sm_profile_runs(view->profile, sm_profile_metric_id(view->profile, view->metric));
    if (total && (history.builds.count > 1 || total->runs > own.count)) {
        kept_runs runs = list_kept_runs(measured, &history, total->subject, whole);
        measure_kept_methods(measured, fingerprints, view, &history, &runs);
        SM_RELEASE(&runs);
    }
    SM_RELEASE(&own);
    SM_RELEASE(&parts);
    sm_history_free(&history);
}

sm_side_runs sm_measure_side(const sm_diff *diff, const sm_view *view, double point,
                             uint64_t *fingerprints)
{
    const sm_side *of = view == &diff->before ? &diff->scale.before : &diff->scale.after;
    const sm_basis basis = diff->scale.basis;
    sm_side_runs measured = {.methods = SM_NEW(sm_level, view->symbols.count),
                             .jvm_share = jvm_share_of(view)};
    if (sm_runs_are_kept(view->profile, &diff->query))
        measure_kept(&measured, fingerprints, diff, view,
                     basis == SM_BASIS_SHARE ? NAN : sm_side_figure(of, of->total) / point);
    if (measured.runs == 0)
        measure_weights(&measured, fingerprints, view, of, basis, point);
    return measured;
}
