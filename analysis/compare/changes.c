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

sm_change sm_change_in_runs(const sm_changes *changes, uint32_t symbol)
{
    const sm_noise *noise = &changes->noise;
    if (!noise->is_known)
        return sm_change_in_total(changes, symbol);
    const sm_estimate *method = &noise->methods.items[symbol];
    return (sm_change){method->before * noise->point, method->after * noise->point};
}

/* As the gate would reckon it with a limit just below each change, in tenths of a point. */
static bool *find_clear(const sm_noise *noise, size_t symbols)
{
    bool *is_clear = SM_NEW(bool, symbols);
    sm_map families = {0};
    for (size_t i = 0; i < symbols; i++) {
        is_clear[i] = !noise->is_known;
        const sm_estimate *method = noise->is_known ? &noise->methods.items[i] : NULL;
        const double size = method ? fabs(method->after - method->before) : 0;
        if (!method || size < 0.1 || size <= method->spread.measured)
            continue;
        const double tenths = floor(fmin(size, 1e6) * 10);
        uint32_t *family = sm_map_at(&families, (uint64_t)tenths);
        if (*family == SM_NONE)
            *family = (uint32_t)sm_noise_family(noise, tenths / 10);
        is_clear[i] = size > sm_noise_allowance(method->spread, *family);
    }
    sm_map_free(&families);
    return is_clear;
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
    changes->grown = sm_origins_of(diff, 1, NULL, origins);
    changes->shrunk = sm_origins_of(diff, -1, NULL, origins);
    if (sm_metric_is_sampled(diff->after.metric)) {
        changes->noise = sm_noise_of(diff);
        changes->spread = sm_student_critical(
            0.025, sm_noise_freedom(changes->noise.runs_before + changes->noise.runs_after));
    }
    changes->is_clear = find_clear(&changes->noise, diff->after.symbols.count);
    changes->clearly_grown = sm_origins_of(diff, 1, changes->is_clear, origins);
    changes->clearly_shrunk = sm_origins_of(diff, -1, changes->is_clear, origins);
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
    SM_RELEASE(&changes->clearly_grown);
    SM_RELEASE(&changes->clearly_shrunk);
    free(changes->is_clear);
    sm_noise_free(&changes->noise);
}
