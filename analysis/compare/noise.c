#include "analysis/compare/noise.h"

#include "analysis/compare/sides.h"
#include "base/map.h"

#include <math.h>

/* The chance that any method of unchanged code stands out. */
#define FALSE_ALARMS 0.01
enum { FEWEST_DEGREES = 3 };

/* The runs of one build share a machine and a moment, so against builds they count as one. */
static void count_as_one_build(sm_side_runs *after, const sm_side_runs *before, size_t methods)
{
    const double count = fmin(1, (double)after->runs / (double)before->each);
    for (size_t i = 0; i < methods; i++)
        after->methods[i] = (sm_level){after->methods[i].mean, .count = count};
    after->samples *= (double)after->runs / count;
}

/* From 0 to 1. */
static double share_of(const sm_side_runs *of, size_t method)
{
    return fmin(fmax(of->methods[method].mean / of->whole, 0), 1);
}

/* The variance of a side's mean that sampling alone causes. The added sample on either hand keeps a
 * share of 0 or 100 in a short run from looking certain. */
static double sampling_variance(const sm_side_runs *of, size_t method, double share, sm_basis basis)
{
    const double p = (share * of->samples + 1) / (of->samples + 2);
    const double of_one = basis == SM_BASIS_SHARE ? p * (1 - p) : p;
    return of->whole * of->whole * of_one / of->samples / of->methods[method].count;
}

/* The same for what usually differs between whole runs. */
static double usual_variance(const sm_side_runs *of, double share, const sm_diff *diff,
                             size_t method)
{
    const bool is_jvm = diff->after.symbols.items[method].category == SM_CATEGORY_VM;
    double variance = sm_usual_share_variance(share, is_jvm ? 1 - share : of->jvm_share);
    if (diff->scale.basis != SM_BASIS_SHARE) {
        const bool is_size = sm_unit_bytes(diff->after.metric->unit) > 0;
        variance += pow(share * (is_size ? SM_USUAL_ALLOCATION : SM_USUAL_TIME), 2);
    }
    return of->whole * of->whole * variance / of->methods[method].count;
}

/* Runs can agree by luck, so their spread counts as no less than the sampling error. */
static sm_spread spread_of(const sm_side_runs *before, const sm_side_runs *after,
                           const sm_diff *diff, size_t method)
{
    const sm_basis basis = diff->scale.basis;
    const double b = share_of(before, method);
    const double a = share_of(after, method);
    const double weight_b = before->samples * before->methods[method].count;
    const double weight_a = after->samples * after->methods[method].count;
    const double common = (b * weight_b + a * weight_a) / (weight_b + weight_a);
    /* fmax passes over the NaN of an unknown count. */
    const double sampling = fmax(fmax(sampling_variance(before, method, common, basis) +
                                          sampling_variance(after, method, common, basis),
                                      sampling_variance(before, method, b, basis) +
                                          sampling_variance(after, method, a, basis)),
                                 0);
    const double usual = SM_USUAL_SAMPLING * sampling + usual_variance(before, b, diff, method) +
                         usual_variance(after, a, diff, method);
    const sm_level old = before->methods[method], new = after->methods[method];
    return (sm_spread){sqrt(fmax(sampling, sm_levels_variance(old, new))),
                       old.freedom + new.freedom, sqrt(usual)};
}

sm_noise sm_noise_of(const sm_diff *diff)
{
    const sm_scale *scale = &diff->scale;
    sm_noise noise = {.point = 1};
    if (scale->basis != SM_BASIS_SHARE)
        noise.point = sm_side_figure(&scale->before, scale->before.total) / 100;
    SM_EXTEND(&noise.methods, diff->after.symbols.count);
    uint64_t *fingerprints = SM_NEW(uint64_t, noise.methods.count);
    const sm_side_runs before = sm_measure_side(diff, &diff->before, noise.point, fingerprints);
    sm_side_runs after = sm_measure_side(diff, &diff->after, noise.point, fingerprints);
    noise.is_of_history = before.each > 0;
    if (noise.is_of_history && after.runs > 0)
        count_as_one_build(&after, &before, noise.methods.count);
    noise.runs_before = before.runs;
    noise.runs_after = after.runs;
    noise.is_known = before.runs > 0 && after.runs > 0 && noise.point > 0 &&
                     (before.runs + after.runs > 2 || !isnan(before.samples + after.samples));
    for (size_t i = 0; i < noise.methods.count && noise.is_known; i++) {
        sm_estimate *method = &noise.methods.items[i];
        method->fingerprint = fingerprints[i];
        method->before = before.methods[i].mean;
        method->after = after.methods[i].mean;
        method->spread = spread_of(&before, &after, diff, i);
    }
    free(fingerprints);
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

sm_short sm_format_sides(size_t runs_before, size_t runs_after, bool is_of_history)
{
    const sm_short after = sm_format_counted((int64_t)runs_after, "run");
    if (is_of_history)
        return sm_format("%.20s against a history of %zu builds", after.text, runs_before);
    return sm_format("%.20s against %zu of the baseline", after.text, runs_before);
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
