#include "analysis/compare/changes.h"

#include "analysis/runs/student.h"

#include <math.h>

sm_change sm_change_in_self(const sm_changes *changes, uint32_t symbol)
{
    const sm_scale *scale = &changes->diff.scale;
    return (sm_change){sm_side_figure(&scale->before, changes->before.items[symbol].self),
                       sm_side_figure(&scale->after, changes->after.items[symbol].self)};
}

sm_change sm_change_in_total(const sm_changes *changes, uint32_t symbol)
{
    const sm_scale *scale = &changes->diff.scale;
    return (sm_change){sm_side_figure(&scale->before, changes->before.items[symbol].total),
                       sm_side_figure(&scale->after, changes->after.items[symbol].total)};
}

double sm_change_margin(const sm_changes *changes, uint32_t symbol)
{
    const sm_noise *noise = &changes->noise;
    return noise->is_known
               ? changes->spread * noise->methods.items[symbol].spread.measured * noise->point
               : NAN;
}

bool sm_change_may_be_noise(const sm_changes *changes, uint32_t symbol)
{
    const sm_noise *noise = &changes->noise;
    if (!noise->is_known)
        return false;
    const sm_estimate *method = &noise->methods.items[symbol];
    const double size = fabs(method->after - method->before);
    return size <= sm_noise_allowance(method->spread, sm_noise_family(noise, size));
}

static double size_of(sm_change change)
{
    return fabs(change.after - change.before);
}

static int compare_changes(const void *left, const void *right, void *changes)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    int order =
        SM_ORDER(size_of(sm_change_in_self(changes, b)), size_of(sm_change_in_self(changes, a)));
    if (order == 0)
        order = SM_ORDER(size_of(sm_change_in_total(changes, b)),
                         size_of(sm_change_in_total(changes, a)));
    return order ? order : SM_ORDER(a, b);
}

sm_status sm_changes_build(sm_changes *changes, const sm_profile *profile,
                           const sm_baseline *baseline, const sm_query *query, size_t origins,
                           sm_error *err)
{
    *changes = (sm_changes){0};
    const sm_diff *diff = &changes->diff;
    const sm_query flat = sm_flat_query(query);
    SM_TRY(sm_diff_build(&changes->diff, profile, baseline, &flat, err));
    changes->before = sm_methods_of(&diff->before);
    changes->after = sm_methods_of(&diff->after);
    for (uint32_t i = 0; i < diff->after.symbols.count; i++)
        SM_PUSH(&changes->ranked, i);
    sm_sort(changes->ranked.items, changes->ranked.count, sizeof(uint32_t), compare_changes,
            changes);
    changes->grown = sm_origins_of(diff, 1, origins);
    changes->shrunk = sm_origins_of(diff, -1, origins);
    if (diff->scale.basis == SM_BASIS_SHARE && sm_metric_is_sampled(diff->after.metric)) {
        changes->noise = sm_noise_of(diff);
        changes->spread = sm_student_critical(
            0.025, sm_noise_freedom(changes->noise.runs_before + changes->noise.runs_after));
    }
    return SM_OK;
}

void sm_changes_free(sm_changes *changes)
{
    sm_diff_free(&changes->diff);
    SM_RELEASE(&changes->before);
    SM_RELEASE(&changes->after);
    SM_RELEASE(&changes->ranked);
    SM_RELEASE(&changes->grown);
    SM_RELEASE(&changes->shrunk);
    sm_noise_free(&changes->noise);
}
