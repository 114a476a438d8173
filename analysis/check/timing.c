/* CPU time that was not sampled, or not fairly, can decide a rule either way. */
#include "analysis/check/measures.h"

#include <math.h>

void sm_trial_bound_by_timing(sm_trial *trial, double least, double most)
{
    sm_outcome *outcome = trial->outcome;
    const bool could_pass = outcome->verdict == SM_VERDICT_FAIL && least <= outcome->limit;
    const bool could_fail = outcome->verdict == SM_VERDICT_PASS && most > outcome->limit;
    if (least == most || !(could_pass || could_fail))
        return;
    outcome->verdict = SM_VERDICT_INCONCLUSIVE;
    sm_trial_doubt(
        trial,
        "The CPU time that has no samples, or skewed ones, could put the figure %s the limit.",
        could_pass ? "within" : "past");
    sm_trial_note(trial, "%s", SM_TIMING_REMEDY);
}

static sm_timing timing_in(const sm_profile *profile, const char *metric)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        if (strcmp(profile->metrics.items[i].key, metric) == 0)
            return sm_timing_of(&profile->metrics.items[i]);
    }
    return (sm_timing){0};
}

/* What both sides lack alike, such as the last moments of threads, is taken to be the same work. */
void sm_trial_weigh_timing_of_shares(sm_trial *trial, const char *metric, double growth)
{
    const sm_timing before = timing_in(trial->evidence->baseline->profile, metric);
    const sm_timing after = timing_in(trial->evidence->profile, metric);
    /* Each side's whole, in points of the baseline's samples. */
    const double first = 100 / (1 - before.unsampled),
                 second = 100 * growth / (1 - after.unsampled);
    const double points = fabs(second * after.unsampled - first * before.unsampled) +
                          first * before.skewed + second * after.skewed;
    const double rise = trial->outcome->measured;
    sm_trial_bound_by_timing(trial, rise - points, rise + points);
}

void sm_trial_weigh_timing_of_total(sm_trial *trial, const char *metric)
{
    const double before = 1 - timing_in(trial->evidence->baseline->profile, metric).unsampled;
    const double after = 1 - timing_in(trial->evidence->profile, metric).unsampled;
    if (before == after)
        return;
    const double rise = trial->outcome->measured;
    const double by_clock = after > 0 ? (100 + rise) * before / after - 100 : INFINITY;
    sm_trial_bound_by_timing(trial, fmin(rise, by_clock), fmax(rise, by_clock));
}
