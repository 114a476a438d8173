#include "analysis/compare/noise.h"

#include "base/map.h"
#include "model/view/draft.h"
#include "model/view/methods.h"

#include <math.h>

/* The chance that any method of unchanged code stands out. */
#define FALSE_ALARMS 0.01
enum { FEWEST_DEGREES = 3 };

typedef struct moments {
    double mean, squares; /* of the deviations from the mean */
} moments;

typedef struct side {
    moments *methods;
    size_t runs;
    double whole;     /* the mean of the runs' totals; 100 for shares */
    double jvm_share; /* from 0 to 1 */
    double samples;   /* NaN if unknown */
    double inverses;  /* the sum of one over each run's samples */
} side;

static double samples_behind(const sm_metric *metric, int64_t weight, int64_t events)
{
    if (!metric->lacks_events && events > 0)
        return (double)events;
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 || strcmp(metric->unit, "count") == 0)
        return metric->decimals == 0 ? (double)weight : NAN;
    if (metric->period > 1)
        return fmax(1, sm_metric_real(metric, weight) / (double)metric->period);
    return NAN;
}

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
static void add_run(side *of, sm_noise *noise, const sm_view *part, int64_t events, double whole)
{
    const int64_t total = part->nodes.items[0].total;
    const double samples = samples_behind(part->metric, total, events);
    of->runs++;
    of->whole += (whole - of->whole) / (double)of->runs;
    of->samples += samples;
    of->inverses += 1 / samples;
    sm_methods methods = sm_methods_of(part);
    for (size_t i = 0; i < methods.count; i++) {
        moments *m = &of->methods[i];
        const double figure = sm_percent(methods.items[i].total, total) * (whole / 100);
        const double step = figure - m->mean;
        m->mean += step / (double)of->runs;
        m->squares += step * (figure - m->mean);
        uint64_t *fingerprint = &noise->methods.items[i].fingerprint;
        *fingerprint = sm_hash_word(*fingerprint + (uint64_t)methods.items[i].total + 1);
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

static side measure_side(sm_noise *noise, const sm_view *view, const sm_side *of, sm_basis basis)
{
    side measured = {.methods = SM_NEW(moments, view->symbols.count),
                     .jvm_share = jvm_share_of(view)};
    sm_view part = *view;
    part.nodes.items = SM_NEW(sm_view_node, view->nodes.count);
    sm_ids runs = sm_profile_runs(view->profile, sm_profile_metric_id(view->profile, view->metric));
    for (size_t i = 0; i < runs.count; i++) {
        const int64_t events = weigh_run(&part, view, runs.items[i]);
        const int64_t total = part.nodes.items[0].total;
        if (total > 0)
            add_run(&measured, noise, &part, events,
                    sm_run_figure(view->profile, of, basis, runs.items[i], total) / noise->point);
    }
    SM_RELEASE(&runs);
    free(part.nodes.items);
    return measured;
}

/* From 0 to 1. */
static double share_of(const side *of, size_t method)
{
    return fmin(fmax(of->methods[method].mean / of->whole, 0), 1);
}

/* The variance of a side's mean that sampling alone causes. The added sample on either hand keeps a
 * share of 0 or 100 in a short run from looking certain. */
static double sampling_variance(const side *of, double share, sm_basis basis)
{
    const double p = (share * of->samples + 1) / (of->samples + 2);
    const double of_one = basis == SM_BASIS_SHARE ? p * (1 - p) : p;
    return of->whole * of->whole * of_one * of->inverses / (double)(of->runs * of->runs);
}

/* The same for what usually differs between whole runs. */
static double usual_variance(const side *of, double share, const sm_diff *diff, size_t method)
{
    const bool is_jvm = diff->after.symbols.items[method].category == SM_CATEGORY_VM;
    double variance = sm_usual_share_variance(share, is_jvm ? 1 - share : of->jvm_share);
    if (diff->scale.basis != SM_BASIS_SHARE) {
        const bool is_size = sm_unit_bytes(diff->after.metric->unit) > 0;
        variance += pow(share * (is_size ? SM_USUAL_ALLOCATION : SM_USUAL_TIME), 2);
    }
    return of->whole * of->whole * variance / (double)of->runs;
}

/* Runs can agree by luck, so their spread counts as no less than the sampling error. */
static sm_spread spread_of(const side *before, const side *after, const sm_diff *diff,
                           size_t method)
{
    const sm_basis basis = diff->scale.basis;
    const double b = share_of(before, method);
    const double a = share_of(after, method);
    const double common =
        (b * before->samples + a * after->samples) / (before->samples + after->samples);
    /* fmax passes over the NaN of an unknown count. */
    const double sampling = fmax(
        fmax(sampling_variance(before, common, basis) + sampling_variance(after, common, basis),
             sampling_variance(before, b, basis) + sampling_variance(after, a, basis)),
        0);
    const double usual = SM_USUAL_SAMPLING * sampling + usual_variance(before, b, diff, method) +
                         usual_variance(after, a, diff, method);
    const size_t freedom = before->runs + after->runs - 2;
    double measured = sampling;
    if (freedom > 0)
        measured = fmax(sampling,
                        (before->methods[method].squares + after->methods[method].squares) /
                            (double)freedom * (1 / (double)before->runs + 1 / (double)after->runs));
    return (sm_spread){sqrt(measured), freedom, sqrt(usual)};
}

sm_noise sm_noise_of(const sm_diff *diff)
{
    const sm_scale *scale = &diff->scale;
    sm_noise noise = {.point = 1};
    if (scale->basis != SM_BASIS_SHARE)
        noise.point = sm_side_figure(&scale->before, scale->before.total) / 100;
    SM_EXTEND(&noise.methods, diff->after.symbols.count);
    const side before = measure_side(&noise, &diff->before, &scale->before, scale->basis);
    const side after = measure_side(&noise, &diff->after, &scale->after, scale->basis);
    noise.runs_before = before.runs;
    noise.runs_after = after.runs;
    noise.is_known = before.runs > 0 && after.runs > 0 && noise.point > 0 &&
                     (before.runs + after.runs > 2 || !isnan(before.samples + after.samples));
    for (size_t i = 0; i < noise.methods.count && noise.is_known; i++) {
        sm_estimate *method = &noise.methods.items[i];
        method->before = before.methods[i].mean;
        method->after = after.methods[i].mean;
        method->spread = spread_of(&before, &after, diff, i);
    }
    free(before.methods);
    free(after.methods);
    return noise;
}

void sm_noise_free(sm_noise *noise)
{
    SM_RELEASE(&noise->methods);
}

/* With one or two degrees, no margin could be met, and a third run would widen it. */
size_t sm_noise_freedom(size_t runs)
{
    if (runs <= 2)
        return 0;
    return runs - 2 > FEWEST_DEGREES ? runs - 2 : FEWEST_DEGREES;
}

/* A method is chosen by its weight in all runs together, which says nothing of which side has more.
 * So leaving out the light ones costs the test none of its validity. */
size_t sm_noise_family(const sm_noise *noise, double points)
{
    const double before = (double)noise->runs_before;
    const double after = (double)noise->runs_after;
    sm_map distinct = {0};
    for (size_t i = 0; i < noise->methods.count; i++) {
        const sm_estimate *method = &noise->methods.items[i];
        if (method->before * before + method->after * after > points * fmin(before, after))
            sm_map_at(&distinct, method->fingerprint);
    }
    const size_t count = distinct.entries.count;
    sm_map_free(&distinct);
    return count > 0 ? count : 1;
}

double sm_noise_allowance(sm_spread spread, size_t family)
{
    return sm_spread_allowance(spread, FALSE_ALARMS / (double)family);
}

const char *sm_noise_words(size_t runs_before, size_t runs_after, bool is_of_history)
{
    const size_t runs = runs_before + (is_of_history ? 1 : runs_after);
    if (runs == 2)
        return "With one run a side, the noise is what is usual between runs, not a measurement: "
               "five runs a side, or a history, measure it.";
    if (runs < FEWEST_DEGREES + 2)
        return "So few runs say little of noise, so what is usual between runs counts too.";
    return is_of_history ? "The noise is the spread between the history's builds."
                         : "The noise is the spread between runs.";
}
