#include "analysis/runs/totals.h"

#include "analysis/runs/measure.h"
#include "analysis/runs/subjects.h"

#include <math.h>

/* The chance that a total of unchanged code stands out. Real noise has longer tails than the normal
 * distribution, so this is half of the rate that is aimed at. */
#define FALSE_ALARMS 0.005

sm_status sm_totals_of(sm_history *totals, const sm_profile *profile, const sm_profile *baseline,
                       const sm_query *query, sm_error *err)
{
    const unsigned kinds = SM_ALL_KINDS & ~SM_KIND_BIT(SM_SUBJECT_METHOD);
    sm_add_earlier_builds(totals, baseline, query, kinds);
    SM_TRY(sm_measure_build(totals, baseline, query, kinds, err));
    return sm_measure_build(totals, profile, query, kinds, err);
}

static sm_level level_of_runs(const sm_build *build, const sm_reading *reading)
{
    sm_level level = {0};
    for (size_t i = 0; i < reading->runs; i++)
        sm_level_add(&level, build->values.items[reading->first + i]);
    return level;
}

/* Of the mean of that reading's runs. */
static double least_variance(const sm_subject *subject, const sm_reading *reading, double value)
{
    return pow(sm_least_deviation(subject, value, reading->events), 2) / reading->runs;
}

static double usual_variance(const sm_subject *subject, const sm_reading *reading, double value)
{
    return pow(sm_expected_deviation(subject, value, reading->events), 2);
}

/* Returns how many builds have the subject, and with more than one sets their level. */
static size_t level_of_history(const sm_history *totals, uint32_t id, const sm_reading *last,
                               sm_level *level, sm_level_builds *builds)
{
    const sm_subject *subject = &totals->subjects.items[id];
    const double sign = sm_higher_is_better(subject) ? -1 : 1;
    const size_t count = totals->builds.count - 1;
    double *means = SM_NEW(double, count);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        const sm_build *build = &totals->builds.items[i];
        means[i] = sign * sm_reading_mean(build, sm_build_reading(build, id));
        known += !isnan(means[i]);
    }
    const double least = least_variance(subject, last, level->mean);
    if (known > 1) {
        *level = sm_latest_level(means, count, sqrt(least),
                                 sqrt(usual_variance(subject, last, level->mean)), builds);
        level->mean *= sign;
    }
    free(means);
    return known;
}

sm_total_change sm_change_of_total(const sm_history *totals, uint32_t id)
{
    const sm_reading *old = sm_build_reading(sm_totals_before(totals), id);
    const sm_reading *new = sm_build_reading(sm_totals_after(totals), id);
    sm_total_change change = {.before = sm_reading_mean(sm_totals_before(totals), old),
                              .after = sm_reading_mean(sm_totals_after(totals), new)};
    if (!old || !new)
        return change;
    const sm_subject *subject = &totals->subjects.items[id];
    sm_level before = level_of_runs(sm_totals_before(totals), old);
    sm_level after = level_of_runs(sm_totals_after(totals), new);
    const size_t builds = level_of_history(totals, id, old, &before, &change.builds);
    change.is_of_history = builds > 1;
    change.runs_before = builds > 1 ? builds : old->runs;
    change.runs_after = new->runs;
    change.before = before.mean;
    /* The runs of one build share a machine and a moment, so against builds they count as one. */
    if (change.is_of_history)
        after = (sm_level){after.mean, .count = fmin(1, (double)new->runs / old->runs)};
    const double least =
        least_variance(subject, old, before.mean) / (change.is_of_history ? before.count : 1) +
        least_variance(subject, new, after.mean);
    const double usual = usual_variance(subject, old, before.mean) / before.count +
                         usual_variance(subject, new, after.mean) / after.count;
    change.spread = (sm_spread){sqrt(fmax(least, sm_levels_variance(before, after))),
                                before.freedom + after.freedom, sqrt(usual)};
    return change;
}

double sm_total_allowance(const sm_total_change *change, size_t family)
{
    return sm_spread_allowance(change->spread, FALSE_ALARMS / (double)family);
}
