#include "analysis/compare/noise.h"

#include "analysis/compare/student.h"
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
    double samples;  /* NaN if unknown */
    double inverses; /* the sum of one over each run's samples */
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

static void add_run(side *of, sm_noise *noise, const sm_view *part, int64_t events)
{
    const int64_t total = part->nodes.items[0].total;
    const double samples = samples_behind(part->metric, total, events);
    of->runs++;
    of->samples += samples;
    of->inverses += 1 / samples;
    sm_methods methods = sm_methods_of(part);
    for (size_t i = 0; i < methods.count; i++) {
        moments *m = &of->methods[i];
        const double share = sm_percent(methods.items[i].total, total);
        const double step = share - m->mean;
        m->mean += step / (double)of->runs;
        m->squares += step * (share - m->mean);
        uint64_t *fingerprint = &noise->methods.items[i].fingerprint;
        *fingerprint = sm_hash_word(*fingerprint + (uint64_t)methods.items[i].total + 1);
    }
    SM_RELEASE(&methods);
}

static side measure_side(sm_noise *noise, const sm_view *view)
{
    side measured = {.methods = SM_NEW(moments, view->symbols.count)};
    sm_view part = *view;
    part.nodes.items = SM_NEW(sm_view_node, view->nodes.count);
    sm_ids runs = sm_profile_runs(view->profile, sm_profile_metric_id(view->profile, view->metric));
    for (size_t i = 0; i < runs.count; i++) {
        const int64_t events = weigh_run(&part, view, runs.items[i]);
        if (part.nodes.items[0].total > 0)
            add_run(&measured, noise, &part, events);
    }
    SM_RELEASE(&runs);
    free(part.nodes.items);
    return measured;
}

/* The variance of a side's mean share that sampling alone causes. The added sample on either hand
 * keeps a share of 0 or 100 in a short run from looking certain. */
static double sampling_variance(const side *of, double share)
{
    const double p = (fmin(fmax(share / 100, 0), 1) * of->samples + 1) / (of->samples + 2);
    return 1e4 * p * (1 - p) * of->inverses / (double)(of->runs * of->runs);
}

/* Runs can agree by luck, so their spread counts as no less than the sampling error. */
static double standard_error(const side *before, const side *after, size_t method)
{
    const moments b = before->methods[method];
    const moments a = after->methods[method];
    const double common =
        (b.mean * before->samples + a.mean * after->samples) / (before->samples + after->samples);
    /* fmax passes over the NaN of an unknown count. */
    double variance = fmax(sampling_variance(before, common) + sampling_variance(after, common),
                           sampling_variance(before, b.mean) + sampling_variance(after, a.mean));
    const size_t runs = before->runs + after->runs;
    if (runs > 2)
        variance = fmax(variance, (b.squares + a.squares) / (double)(runs - 2) *
                                      (1 / (double)before->runs + 1 / (double)after->runs));
    return sqrt(variance);
}

sm_noise sm_noise_of(const sm_diff *diff)
{
    sm_noise noise = {0};
    SM_EXTEND(&noise.methods, diff->after.symbols.count);
    const side before = measure_side(&noise, &diff->before);
    const side after = measure_side(&noise, &diff->after);
    noise.runs_before = before.runs;
    noise.runs_after = after.runs;
    noise.is_known = before.runs > 0 && after.runs > 0 &&
                     (before.runs + after.runs > 2 || !isnan(before.samples + after.samples));
    for (size_t i = 0; i < noise.methods.count; i++) {
        sm_estimate *method = &noise.methods.items[i];
        method->before = before.methods[i].mean;
        method->after = after.methods[i].mean;
        method->error = noise.is_known ? standard_error(&before, &after, i) : NAN;
    }
    free(before.methods);
    free(after.methods);
    return noise;
}

void sm_noise_free(sm_noise *noise)
{
    SM_RELEASE(&noise->methods);
}

/* With one or two degrees, no change could stand out, and a third run would weaken the test. */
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

double sm_noise_bar(size_t runs, size_t family)
{
    return sm_student_critical(FALSE_ALARMS / (double)family, sm_noise_freedom(runs));
}

const char *sm_noise_words(const sm_noise *noise)
{
    const size_t runs = noise->runs_before + noise->runs_after;
    if (!noise->is_known)
        return "The noise is unknown: that takes several runs a side, or a count of samples.";
    if (runs == 2)
        return "With one run a side, the noise is sampling error alone. This understates noise, "
               "as whole runs differ too: five runs a side measure that.";
    if (runs < FEWEST_DEGREES + 2)
        return "The noise is the spread between runs. So few runs can understate it: five a side "
               "measure it well.";
    return "The noise is the spread between runs.";
}
