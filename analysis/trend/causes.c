/* A method that grows makes its callers grow, and the shares of all other methods shrink. Each
 * change is therefore looked at in the stacks across it, beside the others at the same builds. */
#include "analysis/trend/causes.h"

#include "analysis/compare/glue_frames.h"
#include "analysis/compare/origins.h"
#include "analysis/trend/across.h"
#include "model/view/methods.h"

#include <math.h>

/* The part of a method's change that must be its own. */
#define OWN_PART 0.4
enum { MOST_ORIGINS = 64 };

static const sm_subject *subject_of(const sm_trend *trend, const sm_trend_change *change)
{
    return &trend->history->subjects.items[change->subject];
}

/* Whether both are changes of methods in one metric, at about the same builds. */
static bool are_neighbours(const sm_trend *trend, const sm_trend_change *a,
                           const sm_trend_change *b)
{
    const sm_subject *x = subject_of(trend, a), *y = subject_of(trend, b);
    return x->kind == SM_SUBJECT_METHOD && y->kind == SM_SUBJECT_METHOD &&
           sm_changes_coincide(a, b) && strcmp(x->of, y->of) == 0;
}

/* A subject's mean over some builds: with `of_self`, that of a method without its callees. */
static double mean_over(const sm_history *history, uint32_t id, sm_stretch_of_builds builds,
                        const char *metric, bool of_self)
{
    double sum = 0, count = 0;
    for (size_t i = builds.first; i <= builds.last; i++) {
        const sm_build *build = &history->builds.items[i];
        const sm_reading *reading = sm_build_reading(build, id);
        if (!sm_build_stacks(history, build, metric))
            continue;
        count++;
        if (reading)
            sum += of_self ? reading->self : sm_reading_mean(build, reading);
    }
    return sum / count;
}

/* A method that is called from everywhere is in boxes too narrow to keep, but this finds it. */
static bool changed_itself(const sm_trend *trend, const sm_trend_change *change,
                           const sm_sides_of_change *sides)
{
    double changes[2];
    for (int of_self = 0; of_self < 2; of_self++)
        changes[of_self] =
            mean_over(trend->history, change->subject, sides->after, sides->metric, of_self) -
            mean_over(trend->history, change->subject, sides->before, sides->metric, of_self);
    return changes[1] / changes[0] > 1 - OWN_PART;
}

/* The stacks across one change, and what they say of its neighbours in one direction. */
typedef struct inquiry {
    sm_sides_of_change sides;
    bool is_worse;
    sm_across across;
    sm_map symbols; /* a subject, to its symbol */
    sm_origins origins;
    sm_methods before, after;
} inquiry;

static void end_inquiry(inquiry *q)
{
    sm_across_free(&q->across);
    sm_map_free(&q->symbols);
    SM_RELEASE(&q->origins);
    SM_RELEASE(&q->before);
    SM_RELEASE(&q->after);
}

static sm_status start_inquiry(inquiry *q, const sm_trend *trend, const sm_trend_change *change,
                               sm_error *err)
{
    SM_TRY(sm_across_build(&q->across, trend->history, &q->sides, err));
    const sm_diff *diff = &q->across.diff;
    for (uint32_t i = 0; i < diff->after.symbols.count; i++) {
        const sm_subject method =
            sm_method_subject(diff->after.symbols.items[i].text.data, q->sides.metric);
        *sm_map_at(&q->symbols, sm_history_find(trend->history, method)) = i;
    }
    bool *is_suspect = SM_NEW(bool, diff->after.symbols.count);
    for (size_t i = 0; i < trend->changes.count; i++) {
        const sm_trend_change *other = &trend->changes.items[i];
        const uint32_t symbol = sm_map_get(&q->symbols, other->subject);
        if (symbol != SM_NONE && other->is_worse == q->is_worse &&
            are_neighbours(trend, change, other))
            is_suspect[symbol] = !sm_is_lambda_glue(&diff->after.symbols.items[symbol]);
    }
    q->origins = sm_origins_of(diff, q->is_worse ? 1 : -1, is_suspect, MOST_ORIGINS);
    q->before = sm_methods_of(&diff->before);
    q->after = sm_methods_of(&diff->after);
    free(is_suspect);
    return SM_OK;
}

/* Failed walks and markers are no methods. */
static bool is_cause(const inquiry *q, sm_trend *trend, sm_trend_change *change)
{
    const sm_diff *diff = &q->across.diff;
    const uint32_t symbol = sm_map_get(&q->symbols, change->subject);
    if (symbol >= diff->after.symbols.count)
        return changed_itself(trend, change, &q->sides);
    const sm_category category = diff->after.symbols.items[symbol].category;
    if (category == SM_CATEGORY_FAILED || category == SM_CATEGORY_MARKER ||
        category == SM_CATEGORY_THREAD)
        return false;
    const double whole = sm_side_figure(&diff->scale.after, q->after.items[symbol].total) -
                         sm_side_figure(&diff->scale.before, q->before.items[symbol].total);
    const bool is_in_boxes = whole / (change->after - change->before) > OWN_PART;
    bool is_origin = !is_in_boxes && changed_itself(trend, change, &q->sides);
    for (size_t i = 0; i < q->origins.count; i++)
        is_origin |=
            q->origins.items[i].symbol == symbol && q->origins.items[i].change / whole > OWN_PART;
    const uint32_t caller =
        is_origin && change->is_worse ? sm_origin_caller(diff, symbol) : SM_NONE;
    if (caller != SM_NONE)
        change->caller = sm_arena_copy(&trend->arena, diff->after.symbols.items[caller].text);
    return is_origin;
}

/* Sets `is_dropped` for the changes that arise elsewhere. Those with the same sides share a diff.
 */
static sm_status find_callers(sm_trend *trend, bool *is_dropped, sm_error *err)
{
    const size_t count = trend->changes.count;
    sm_sides_of_change *sides = SM_NEW(sm_sides_of_change, count);
    for (size_t i = 0; i < count; i++) {
        if (subject_of(trend, &trend->changes.items[i])->kind == SM_SUBJECT_METHOD)
            sides[i] = sm_sides_of(trend, &trend->changes.items[i]);
    }
    sm_status status = SM_OK;
    for (size_t i = 0; i < count && status == SM_OK; i++) {
        if (!sides[i].metric)
            continue;
        inquiry q = {.sides = sides[i], .is_worse = trend->changes.items[i].is_worse};
        status = start_inquiry(&q, trend, &trend->changes.items[i], err);
        for (size_t j = i; j < count && status == SM_OK; j++) {
            if (trend->changes.items[j].is_worse != q.is_worse ||
                !sm_sides_equal(&sides[j], &q.sides))
                continue;
            is_dropped[j] = !is_cause(&q, trend, &trend->changes.items[j]);
            sides[j].metric = NULL;
        }
        end_inquiry(&q);
    }
    free(sides);
    return status;
}

/* The metric's total after a change over that before it. */
static double ratio_of_totals(const sm_trend *trend, const sm_trend_change *change)
{
    const sm_sides_of_change sides = sm_sides_of(trend, change);
    const sm_reading *total =
        sm_build_stacks(trend->history, &trend->history->builds.items[change->to], sides.metric);
    return mean_over(trend->history, total->subject, sides.after, sides.metric, false) /
           mean_over(trend->history, total->subject, sides.before, sides.metric, false);
}

/* A rise and a fall that each would explain the other: which is the cause? The total tells, if it
 * moved as one of them would move it. Otherwise the far greater ratio does, or else the rise. */
static bool is_fall_the_cause(const sm_trend *trend, const sm_trend_change *rise,
                              const sm_trend_change *fall)
{
    const double total = log(ratio_of_totals(trend, fall));
    const double if_rise = log((100 - rise->before) / (100 - rise->after));
    const double if_fall = log((100 - fall->before) / (100 - fall->after));
    if (total > if_rise / 2 || total < if_fall / 2)
        return total < 0;
    return rise->after < 1.25 * rise->before && fall->after < 0.6 * fall->before;
}

/* The causes in one direction at a change's builds, as one. Equal levels mean that there are none.
 */
static sm_trend_change add_up(const sm_trend *trend, const sm_trend_change *change, bool is_worse,
                              const bool *is_caller)
{
    sm_trend_change all = *change;
    all.before = all.after = 0;
    for (size_t i = 0; i < trend->changes.count; i++) {
        const sm_trend_change *other = &trend->changes.items[i];
        if (!is_caller[i] && other->is_worse == is_worse && are_neighbours(trend, change, other)) {
            all.before = fmin(all.before + other->before, 99.9);
            all.after = fmin(all.after + other->after, 99.9);
        }
    }
    return all;
}

static bool moved_aside(const sm_trend *trend, const sm_trend_change *change, const bool *is_caller)
{
    const sm_trend_change rise = add_up(trend, change, true, is_caller);
    const sm_trend_change fall = add_up(trend, change, false, is_caller);
    const sm_trend_change *others = change->is_worse ? &fall : &rise;
    return others->before != others->after &&
           sm_only_moved_aside(change->before, change->after, others->before, others->after) &&
           is_fall_the_cause(trend, &rise, &fall) == change->is_worse;
}

sm_status sm_keep_causes(sm_trend *trend, sm_error *err)
{
    const size_t count = trend->changes.count;
    bool *is_caller = SM_NEW(bool, 2 * count), *is_aside = is_caller + count;
    const sm_status status = find_callers(trend, is_caller, err);
    for (size_t i = 0; i < count; i++)
        is_aside[i] = !is_caller[i] && moved_aside(trend, &trend->changes.items[i], is_caller);
    trend->changes.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_caller[i] && !is_aside[i])
            trend->changes.items[trend->changes.count++] = trend->changes.items[i];
    }
    free(is_caller);
    return status;
}
