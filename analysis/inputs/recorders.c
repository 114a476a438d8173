/* Two recordings of one JVM that measure the same metric over the same time, such as our agent's
 * log and a JFR file. The one with more samples counts, and the other only outside it. */
#include "analysis/inputs/cuts.h"

/* Files that follow on from each other may overlap by this much. */
#define SEAM (100 * SM_MILLISECOND)

static const sm_clock *clock_of(const sm_profile *profile, uint32_t measurement)
{
    return &profile->clocks.items[profile->measurements.items[measurement].clock];
}

static sm_range recorded_range(const sm_profile *profile, uint32_t measurement)
{
    const sm_clock *clock = clock_of(profile, measurement);
    return sm_range_is_empty(clock->recorded) ? clock->range : clock->recorded;
}

static bool is_continuous(const sm_profile *profile, uint32_t id)
{
    const sm_measurement *measurement = &profile->measurements.items[id];
    const sm_source *source = &profile->sources.items[measurement->source];
    return measurement->clock != SM_NONE && !measurement->is_snapshots &&
           !measurement->is_left_out && !source->left_out && source->conversions == 0 &&
           clock_of(profile, id)->kind == SM_CLOCK_WALL && clock_of(profile, id)->jvm != SM_NONE;
}

static int compare_subjects(const sm_profile *profile, uint32_t a, uint32_t b)
{
    const int order = SM_ORDER(clock_of(profile, a)->jvm, clock_of(profile, b)->jvm);
    const sm_measurement *all = profile->measurements.items;
    return order ? order : SM_ORDER(all[a].metric, all[b].metric);
}

/* By JVM and metric, and then the one that counts first, whatever order the inputs were given in.
 */
static int compare_measurements(const void *a, const void *b, void *context)
{
    const sm_profile *profile = context;
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const sm_measurement *x = &profile->measurements.items[i], *y = &profile->measurements.items[j];
    int order = compare_subjects(profile, i, j);
    order = order ? order : SM_ORDER(y->samples, x->samples);
    order = order ? order : SM_ORDER(x->shape, y->shape);
    return order ? order : SM_ORDER(i, j);
}

/* Recorders start and stop a moment apart. What the lesser has of that moment alone would only
 * make the metric one of mixed periods. */
static bool lies_within(sm_range lesser, sm_range shared)
{
    const int64_t length = sm_range_length(lesser);
    const int64_t slack = length / 10 < SM_SECOND ? length / 10 : SM_SECOND;
    return length - sm_range_length(shared) <= slack;
}

static void cut_overlap(sm_profile *profile, sm_cuts *cuts, uint32_t lesser, uint32_t greater)
{
    const sm_measurement *all = profile->measurements.items;
    const sm_range own = recorded_range(profile, lesser);
    const sm_range shared = sm_range_overlap(own, recorded_range(profile, greater));
    if (all[lesser].source == all[greater].source || all[greater].is_left_out ||
        sm_range_is_empty(shared))
        return;
    const bool is_within = lies_within(own, shared);
    if (is_within || sm_range_length(shared) > SEAM)
        sm_add_cut(profile, cuts, lesser, is_within ? SM_ALL_TIME : shared,
                   "the same time of the same JVM is in", all[greater].source);
}

void sm_find_second_recorders(sm_profile *profile, sm_cuts *cuts)
{
    sm_ids order = {0};
    for (uint32_t i = 0; i < profile->measurements.count; i++) {
        if (is_continuous(profile, i))
            SM_PUSH(&order, i);
    }
    sm_sort(order.items, order.count, sizeof *order.items, compare_measurements, profile);
    for (size_t first = 0, i = 1; i < order.count; i++) {
        if (compare_subjects(profile, order.items[first], order.items[i]) != 0)
            first = i;
        const sm_measurement *lesser = &profile->measurements.items[order.items[i]];
        for (size_t j = first; j < i && !lesser->is_left_out; j++)
            cut_overlap(profile, cuts, order.items[i], order.items[j]);
    }
    SM_RELEASE(&order);
}
