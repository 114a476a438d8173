#include "analysis/trend/across.h"

#include "model/names/spelling.h"

#include <math.h>

enum { BUILDS_A_SIDE = 5, DECIMALS_OF_SAMPLES = 3 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The total of the first build there that has the metric's stacks, or NULL. */
static const sm_subject *total_in(const sm_history *history, sm_stretch_of_builds builds,
                                  const char *metric)
{
    for (size_t i = builds.first; metric && i <= builds.last; i++) {
        const sm_reading *total = sm_build_stacks(history, &history->builds.items[i], metric);
        if (total)
            return &history->subjects.items[total->subject];
    }
    return NULL;
}

sm_sides_of_change sm_sides_of(const sm_trend *trend, const sm_trend_change *change)
{
    const sm_subject *subject = &trend->history->subjects.items[change->subject];
    sm_sides_of_change sides = {.metric = trend->metric, .basis = SM_BASIS_ABSOLUTE};
    if (change->is_drift) {
        const size_t more = least(BUILDS_A_SIDE - 1, (change->to - change->from) / 4);
        sides.before = (sm_stretch_of_builds){change->from, change->from + more};
        sides.after = (sm_stretch_of_builds){change->to - more, change->to};
    } else {
        sides.before = (sm_stretch_of_builds){
            change->from - least(BUILDS_A_SIDE - 1, change->from - change->old_level.first),
            change->from};
        sides.after = (sm_stretch_of_builds){
            change->to, least(change->to + BUILDS_A_SIDE - 1, change->new_level.last)};
    }
    if (subject->kind == SM_SUBJECT_METHOD)
        sides.metric = subject->of;
    else if (subject->kind == SM_SUBJECT_METRIC)
        sides.metric = subject->name;
    else if (subject->kind == SM_SUBJECT_GC && total_in(trend->history, sides.after, "alloc"))
        sides.metric = "alloc";
    const sm_subject *before = total_in(trend->history, sides.before, sides.metric);
    const sm_subject *after = total_in(trend->history, sides.after, sides.metric);
    if (!before || !after)
        sides.metric = NULL;
    if (subject->kind == SM_SUBJECT_METHOD || before != after)
        sides.basis = SM_BASIS_SHARE;
    return sides;
}

bool sm_sides_equal(const sm_sides_of_change *a, const sm_sides_of_change *b)
{
    return a->metric && b->metric && strcmp(a->metric, b->metric) == 0 && a->basis == b->basis &&
           a->before.first == b->before.first && a->before.last == b->before.last &&
           a->after.first == b->after.first && a->after.last == b->after.last;
}

static uint32_t frame_named(sm_stacks *stacks, const char *name)
{
    const sm_function function = sm_function_spelled(stacks, sm_bytes_of(name), SM_CODE_OTHER);
    return sm_stacks_frame(stacks, sm_stacks_function(stacks, function), 0, SM_KIND_UNKNOWN);
}

/* `whole` is the weight of 100%. */
static void add_boxes(sm_profile *profile, const sm_history *history, const sm_build *build,
                      double whole, sm_map *frames)
{
    sm_stacks *stacks = &profile->stacks;
    sm_ids path = {0};
    for (size_t i = 0; i < build->boxes.count; i++) {
        const sm_box *box = &build->boxes.items[i];
        const sm_subject *method = &history->subjects.items[box->method];
        if (strcmp(method->of, profile->metrics.items[0].name) != 0)
            continue;
        uint32_t *frame = sm_map_at(frames, box->method);
        if (*frame == SM_NONE)
            *frame = frame_named(stacks, method->name);
        path.count = least(box->depth, path.count);
        SM_PUSH(&path, sm_stacks_child(stacks, path.count > 0 ? SM_LAST(&path) : SM_ROOT, *frame));
        const int64_t value = llround(fmin(fmax(whole * box->self / 100, 0), 1e18));
        /* A total too great to hold only loses its last boxes. */
        if (value > 0)
            sm_profile_add(profile,
                           (sm_weight){.stack = SM_LAST(&path),
                                       .value = value,
                                       .events = SM_UNKNOWN,
                                       .nanos = SM_UNKNOWN},
                           NULL);
    }
    SM_RELEASE(&path);
}

static sm_profile *profile_of(const sm_history *history, sm_stretch_of_builds builds,
                              const char *metric)
{
    const sm_subject *total = total_in(history, builds, metric);
    const uint32_t id = (uint32_t)(total - history->subjects.items);
    const bool is_fine = sm_unit_nanos(total->unit) == 1 || sm_unit_bytes(total->unit) == 1;
    const int decimals = is_fine ? 0 : DECIMALS_OF_SAMPLES;
    sm_profile *profile = sm_profile_new(&(sm_profile_options){0});
    sm_profile_refine_metric(profile, sm_profile_metric(profile, metric, total->unit), decimals);
    double count = 0;
    for (size_t i = builds.first; i <= builds.last; i++)
        count += sm_build_reading(&history->builds.items[i], id) &&
                 history->builds.items[i].boxes.count > 0;
    sm_map frames = {0};
    for (size_t i = builds.first; i <= builds.last; i++) {
        const sm_build *build = &history->builds.items[i];
        const double mean = sm_reading_mean(build, sm_build_reading(build, id));
        if (mean > 0)
            add_boxes(profile, history, build, mean / count * (double)sm_power_of_ten(decimals),
                      &frames);
    }
    sm_map_free(&frames);
    sm_profile_name_metrics(profile);
    return profile;
}

sm_status sm_across_build(sm_across *across, const sm_history *history,
                          const sm_sides_of_change *sides, sm_error *err)
{
    *across = (sm_across){.before = profile_of(history, sides->before, sides->metric),
                          .after = profile_of(history, sides->after, sides->metric)};
    return sm_diff_build(&across->diff, across->after, &(sm_baseline){across->before, sides->basis},
                         &(sm_query){.metric = 0}, err);
}

void sm_across_free(sm_across *across)
{
    sm_diff_free(&across->diff);
    sm_profile_free(across->before);
    sm_profile_free(across->after);
    *across = (sm_across){0};
}
