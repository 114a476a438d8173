#include "analysis/compare/baseline.h"

#include "analysis/runs/kept.h"

#include <math.h>

static bool is_unnamed(const sm_metric *metric)
{
    return strcmp(metric->name, "samples") == 0;
}

/* Collapsed stacks do not say what they count, so they stand in for any sampled metric. */
static int likeness(const sm_metric *a, const sm_metric *b)
{
    if (strcmp(a->name, b->name) == 0)
        return strcmp(a->unit, b->unit) == 0 ? 3 : 2;
    return sm_metric_is_sampled(a) && sm_metric_is_sampled(b) && (is_unnamed(a) || is_unnamed(b));
}

uint32_t sm_baseline_metric(const sm_profile *baseline, const sm_metric *metric)
{
    sm_ids metrics = sm_profile_ordered_metrics(baseline);
    uint32_t best = SM_NONE;
    int most = 0;
    for (size_t i = 0; i < metrics.count; i++) {
        const sm_metric *other = &baseline->metrics.items[metrics.items[i]];
        const int alike = likeness(metric, other);
        if (alike > most) {
            most = alike;
            best = metrics.items[i];
        }
    }
    SM_RELEASE(&metrics);
    return best;
}

static int64_t duration_of_run(const sm_profile *profile, uint32_t run)
{
    int64_t longest = 0;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->argument == run && source->duration > longest)
            longest = source->duration;
    }
    for (uint32_t t = 0; t < profile->timelines.count; t++) {
        sm_range range = SM_EMPTY_RANGE;
        for (size_t i = 0; i < profile->clocks.count; i++) {
            const sm_clock *clock = &profile->clocks.items[i];
            if (clock->timeline == t && profile->sources.items[clock->source].argument == run &&
                !sm_range_is_empty(clock->range)) {
                sm_range_cover(&range, sm_clock_place(clock, clock->range.first));
                sm_range_cover(&range, sm_clock_place(clock, clock->range.last));
            }
        }
        /* Timelines that are not tied may be of one JVM, so their lengths do not add up. */
        const int64_t length =
            sm_range_length(sm_timeline_clip(&profile->timelines.items[t], range));
        longest = length > longest ? length : longest;
    }
    return longest > 0 ? longest : SM_UNKNOWN;
}

static sm_side side_of(const sm_view *view)
{
    const sm_profile *profile = view->profile;
    sm_side side = {.metric = view->metric, .total = view->total, .nanos = view->nanos};
    if (strcmp(view->metric->unit, SM_UNIT_NANOSECONDS) == 0 && view->metric->decimals == 0)
        side.nanos = view->total;
    sm_ids runs = sm_profile_runs(profile, sm_profile_metric_id(profile, view->metric));
    for (size_t i = 0; i < runs.count && side.duration != SM_UNKNOWN; i++) {
        const int64_t duration = duration_of_run(profile, runs.items[i]);
        side.duration = duration == SM_UNKNOWN ? duration : sm_add_clamped(side.duration, duration);
    }
    for (size_t i = 0; i < runs.count; i++)
        side.runs += sm_runs_within(profile, runs.items[i], view->metric);
    side.duration = side.duration > 0 ? side.duration : SM_UNKNOWN;
    SM_RELEASE(&runs);
    return side;
}

static double nanos_per_weight(const sm_side *side)
{
    return side->total != 0 ? (double)side->nanos / (double)side->total : 0;
}

/* A sample every millisecond is not a sample every ten, so such sides are compared by time. */
static sm_status choose_unit(sm_scale *scale, sm_error *err)
{
    sm_side *before = &scale->before;
    sm_side *after = &scale->after;
    const bool has_times = before->nanos != SM_UNKNOWN && after->nanos != SM_UNKNOWN;
    const bool has_one_unit = strcmp(before->metric->unit, after->metric->unit) == 0;
    const bool has_one_period =
        strcmp(after->metric->unit, SM_UNIT_SAMPLES) != 0 ||
        (after->metric->period != SM_UNKNOWN && before->metric->period == after->metric->period);
    if (has_times && !(has_one_unit && has_one_period)) {
        scale->unit.unit = SM_UNIT_NANOSECONDS;
        before->scale = nanos_per_weight(before);
        after->scale = nanos_per_weight(after);
        return SM_OK;
    }
    if (!has_one_unit)
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "--compare %s: the baseline counts %s and the inputs count %s; compare "
                       "shares, or give the sampling period with --interval",
                       sm_basis_name(scale->basis), before->metric->unit, after->metric->unit);
    before->scale = sm_metric_real(before->metric, 1);
    after->scale = sm_metric_real(after->metric, 1);
    return SM_OK;
}

static sm_status divide_side(sm_side *side, sm_basis basis, const char *name, sm_error *err)
{
    if (basis == SM_BASIS_SHARE)
        side->scale = side->total != 0 ? 100 / (double)side->total : 0;
    else if (basis == SM_BASIS_ABSOLUTE)
        side->scale /= side->runs > 0 ? (double)side->runs : 1;
    else if (side->duration != SM_UNKNOWN)
        side->scale /= (double)side->duration / (double)SM_SECOND;
    else
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "--compare per-second: %s does not say how long its %s profile lasted", name,
                       side->metric->key);
    return SM_OK;
}

sm_status sm_scale_of(sm_scale *scale, const sm_view *before, const sm_view *after, sm_basis basis,
                      sm_error *err)
{
    *scale = (sm_scale){basis == SM_BASIS_USUAL ? SM_BASIS_SHARE : basis, side_of(before),
                        side_of(after), *after->metric};
    scale->unit.decimals = 0;
    if (scale->basis != SM_BASIS_SHARE)
        SM_TRY(choose_unit(scale, err));
    SM_TRY(divide_side(&scale->before, scale->basis, "a baseline", err));
    return divide_side(&scale->after, scale->basis, "an input", err);
}

double sm_run_figure(const sm_profile *profile, const sm_side *side, sm_basis basis, uint32_t run,
                     int64_t total)
{
    if (basis == SM_BASIS_SHARE)
        return 100;
    if (basis == SM_BASIS_ABSOLUTE)
        return sm_side_figure(side, total) * (double)side->runs /
               (double)sm_runs_within(profile, run, side->metric);
    return sm_side_figure(side, total) * (double)side->duration /
           (double)duration_of_run(profile, run);
}

const char *sm_basis_name(sm_basis basis)
{
    return basis == SM_BASIS_ABSOLUTE     ? "absolute"
           : basis == SM_BASIS_PER_SECOND ? "per-second"
                                          : "share";
}

const char *sm_scale_words(const sm_scale *scale)
{
    if (scale->basis == SM_BASIS_SHARE)
        return "shares of each side's total";
    if (scale->basis == SM_BASIS_PER_SECOND)
        return "weights per second of recording";
    return scale->before.runs > 1 || scale->after.runs > 1 ? "absolute weights, per run"
                                                           : "absolute weights";
}

static sm_short format_amount(const sm_scale *scale, double amount)
{
    sm_metric unit = scale->unit;
    unit.decimals = amount < 10 ? 2 : amount < 100 ? 1 : 0;
    const double scaled = fmin(amount * (double)sm_power_of_ten(unit.decimals), 9e18);
    return sm_format("%s%s", sm_metric_format(&unit, llround(scaled)).text,
                     scale->basis == SM_BASIS_PER_SECOND ? "/s" : "");
}

sm_short sm_scale_format(const sm_scale *scale, double figure)
{
    if (scale->basis == SM_BASIS_SHARE)
        return sm_format_percent(figure);
    return sm_format("%s%s", figure < 0 ? "-" : "", format_amount(scale, fabs(figure)).text);
}

sm_short sm_scale_format_change(const sm_scale *scale, double change)
{
    /* What rounds to nothing has no sign. */
    const char *sign = fabs(change) < 0.005 ? "" : change < 0 ? "-" : "+";
    if (scale->basis == SM_BASIS_SHARE)
        return sm_format("%s%.2f points", sign, fabs(change));
    return sm_format("%s%s", sign, format_amount(scale, fabs(change)).text);
}

sm_short sm_format_ratio(double before, double after)
{
    if (before == 0 || after == 0)
        return sm_format("%s", after != 0 ? "new" : before != 0 ? "removed" : "-");
    const double ratio = after / before;
    return sm_format("%.*f×", ratio >= 100 ? 0 : ratio >= 0.1 ? 2 : 3, ratio);
}
