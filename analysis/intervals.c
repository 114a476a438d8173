#include "analysis/intervals.h"

/* For periods that are no multiples of each other. */
enum { DECIMALS = 3 };

static bool has_mixed_periods(const sm_metric *metric)
{
    return strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 && metric->period == SM_UNKNOWN &&
           !metric->lacks_nanos && metric->nanos_bound > 0;
}

/* A pprof file of mixed samples tells their time and no period, so its weights stand in. */
static int64_t find_shortest_period(const sm_profile *profile, uint32_t id)
{
    const sm_metric *metric = &profile->metrics.items[id];
    int64_t shortest = metric->shortest_period;
    for (size_t i = 0; i < profile->weights.count && metric->decimals == 0; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        const bool tells =
            weight->metric == id && weight->value > 0 && weight->nanos >= weight->value;
        if (tells && (shortest == 0 || weight->nanos / weight->value < shortest))
            shortest = weight->nanos / weight->value;
    }
    return shortest;
}

static void weigh(sm_profile *profile, uint32_t id, int64_t period)
{
    sm_metric *metric = &profile->metrics.items[id];
    bool is_whole = true;
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        is_whole &= weight->metric != id || weight->nanos % period == 0;
    }
    const int decimals = is_whole || metric->decimals > DECIMALS ? metric->decimals : DECIMALS;
    if (metric->nanos_bound / period >= INT64_MAX / 2 / sm_power_of_ten(decimals) ||
        !sm_profile_refine_metric(profile, id, decimals))
        return;
    metric->period = period;
    metric->is_weighed = true;
    metric->value_bound = 0;
    for (size_t i = 0; i < profile->weights.count; i++) {
        sm_weight *weight = &profile->weights.items[i];
        if (weight->metric == id) {
            weight->value = sm_metric_weigh(metric, weight->nanos);
            metric->value_bound += llabs(weight->value);
        }
    }
}

/* Without every period, the samples can only be added as they are. */
static void warn_of_unknown_periods(sm_profile *profile, uint32_t id)
{
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *of = &profile->measurements.items[i];
        if (of->metric == id && of->lacks_nanos && !of->is_left_out && !of->is_snapshots) {
            sm_source_lose(
                profile, of->source,
                (sm_loss){.subjects = SM_LOST_STACKS,
                          .cause =
                              "its sampling interval, which --interval can give, is not known"});
            sm_source_warn(profile, of->source, SM_NOWHERE,
                           "it does not say how often %s was sampled, so each sample counts as one "
                           "of the other inputs'; --interval gives its period",
                           profile->metrics.items[id].name);
        }
    }
}

void sm_weigh_by_time(sm_profile *profile)
{
    for (uint32_t id = 0; id < profile->metrics.count; id++) {
        const sm_metric *metric = &profile->metrics.items[id];
        const int64_t period = has_mixed_periods(metric) ? find_shortest_period(profile, id) : 0;
        if (period > 0)
            weigh(profile, id, period);
        else if (strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 && metric->shortest_period > 0 &&
                 metric->lacks_nanos && metric->period == SM_UNKNOWN)
            warn_of_unknown_periods(profile, id);
    }
}
