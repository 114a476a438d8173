/* The rule on totals per run: --max-increase. */
#include "analysis/check/measures.h"
#include "analysis/check/total_names.h"
#include "analysis/compare/noise.h"
#include "analysis/compare/origins.h"
#include "analysis/runs/kept.h"
#include "analysis/runs/measure.h"
#include "analysis/runs/student.h"
#include "analysis/runs/subjects.h"
#include "analysis/runs/totals.h"
#include "analysis/trend/across.h"
#include "model/view/methods.h"

#include <math.h>

/* A rise of exactly the limit passes, whatever the rounding. */
#define ROUNDING 1e-9
/* The chance with which a pass may overlook a rise of twice the limit. */
#define OVERLOOKED 0.05
/* A method is named if it accounts for this part of the rise. */
#define NOTABLE 0.15
/* A method whose relative rise is at most this many times the total's has risen with the rest. */
#define ALIKE 1.15
enum { METHODS_NAMED = 3, TOTALS_NAMED = 10 };

/* Percentages are of the baseline's cost. */
typedef struct finding {
    const sm_subject *subject;
    sm_total_change change;
    double rise, noise;
    sm_verdict verdict;
} finding;

/* The rise in cost if the figure were worse than `value` by `more`. */
static double rise_at(const finding *f, double value, double more)
{
    return sm_cost_rise(f->subject, f->change.before,
                        sm_higher_is_better(f->subject) ? value - more : value + more);
}

static finding judge_total(const sm_history *totals, uint32_t id, size_t family, double limit)
{
    finding f = {&totals->subjects.items[id], sm_change_of_total(totals, id),
                 .verdict = SM_VERDICT_PASS};
    const double allowance = sm_total_allowance(&f.change, family);
    const double margin =
        f.change.spread.measured *
        sm_student_critical(OVERLOOKED, sm_noise_freedom(f.change.spread.freedom + 2));
    f.rise = rise_at(&f, f.change.after, 0);
    f.noise = rise_at(&f, f.change.before, allowance);
    if (f.rise > limit + ROUNDING)
        f.verdict = fabs(f.change.after - f.change.before) > allowance ? SM_VERDICT_FAIL
                                                                       : SM_VERDICT_INCONCLUSIVE;
    else if (f.change.before != 0 && rise_at(&f, f.change.after, margin) > limit + fmax(limit, 2))
        f.verdict = SM_VERDICT_INCONCLUSIVE;
    return f;
}

static int compare_findings(const void *left, const void *right, void *unused)
{
    (void)unused;
    const finding *a = left, *b = right;
    int order = SM_ORDER(b->verdict, a->verdict);
    order = order ? order : SM_ORDER(b->rise, a->rise);
    return order ? order : SM_ORDER(a->subject, b->subject);
}

static const char *title_of(sm_trial *trial, const sm_subject *subject)
{
    sm_buffer title = {0};
    sm_add_subject_title(&title, subject);
    const char *kept = sm_arena_copy(trial->arena, sm_buffer_bytes(&title));
    sm_buffer_free(&title);
    return kept;
}

static sm_short format_rise(double rise)
{
    return isinf(rise) ? sm_format("up from nothing") : sm_format("%+.1f%%", rise);
}

static void note_total(sm_trial *trial, const finding *f)
{
    const sm_short noise =
        isinf(f->noise) ? (sm_short){""} : sm_format(" Noise explains up to %.1f%%.", f->noise);
    sm_trial_note(trial, "%s went from %s to %s%s (%s%s).%s", title_of(trial, f->subject),
                  sm_subject_format(f->subject, f->change.before).text,
                  sm_subject_format(f->subject, f->change.after).text,
                  f->subject->kind == SM_SUBJECT_BENCHMARK ? "" : " a run",
                  format_rise(f->rise).text, sm_higher_is_better(f->subject) ? " in cost" : "",
                  noise.text);
}

/* The metric whose stacks could explain a rise of the subject, or SM_NONE. */
static uint32_t metric_behind(const sm_profile *profile, const sm_subject *subject)
{
    const char *key = subject->name;
    if (strcmp(key, "task-clock") == 0 || strcmp(key, "cpu-time") == 0)
        key = "cpu";
    else if (strcmp(key, "allocated_bytes") == 0)
        key = "alloc";
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        if (sm_metric_is_sampled(&profile->metrics.items[i]) &&
            strcmp(profile->metrics.items[i].key, key) == 0)
            return i;
    }
    return SM_NONE;
}

/* In time where that is known, as the total is. */
static sm_short format_weight(const sm_scale *scale, const sm_side *side, int64_t weight)
{
    if (side->nanos == SM_UNKNOWN)
        return sm_scale_format(scale, sm_side_figure(side, weight));
    const double nanos = (double)weight / (double)side->total * (double)side->nanos;
    return sm_unit_format(SM_UNIT_NANOSECONDS, nanos / (double)side->runs);
}

static void name_origins(sm_trial *trial, const sm_diff *diff)
{
    const sm_scale *scale = &diff->scale;
    const double before = sm_side_figure(&scale->before, scale->before.total);
    const double rise = sm_side_figure(&scale->after, scale->after.total) - before;
    if (rise <= 0 || before <= 0)
        return;
    sm_origins origins = sm_origins_of(diff, 1, NULL, METHODS_NAMED);
    sm_methods old = sm_methods_of(&diff->before), new = sm_methods_of(&diff->after);
    double left = 1;
    for (size_t i = 0; i < origins.count; i++) {
        const double part = fmin(origins.items[i].change / rise, left);
        if (i > 0 && part < NOTABLE)
            break;
        left -= part;
        const uint32_t symbol = origins.items[i].symbol;
        const sm_rise own = {symbol, sm_side_figure(&scale->before, old.items[symbol].total),
                             sm_side_figure(&scale->after, new.items[symbol].total), NAN};
        const char *name = sm_arena_copy(trial->arena, diff->after.symbols.items[symbol].text);
        const uint32_t above = sm_origin_caller(diff, symbol);
        const char *caller = NULL;
        if (above != SM_NONE)
            caller = sm_arena_copy(trial->arena, diff->after.symbols.items[above].text);
        SM_PUSH(&trial->outcome->rises, (sm_named_rise){name, caller, own});
        if (i == 0 && own.after - own.before <= ALIKE * own.before * rise / before)
            sm_trial_note(trial, "The methods' shares are much as they were, as they would be with "
                                 "more work or on a slower machine.");
        const char *subject =
            caller ? sm_arena_printf(trial->arena, "%s, called from %s,", name, caller) : name;
        sm_trial_note(trial,
                      "%s accounts for %.0f%% of the rise in %s: from %s to %s with its callees.",
                      subject, 100 * part, diff->after.metric->key,
                      format_weight(scale, &scale->before, old.items[symbol].total).text,
                      format_weight(scale, &scale->after, new.items[symbol].total).text);
    }
    SM_RELEASE(&origins);
    SM_RELEASE(&old);
    SM_RELEASE(&new);
}

/* Whether all those builds that have the metric's stacks have them in the last build's unit, and
 * some do. */
static bool have_like_stacks(const sm_history *history, sm_level_builds builds, const char *metric)
{
    const sm_reading *last = sm_build_stacks(history, &SM_LAST(&history->builds), metric);
    bool has_some = false;
    for (size_t i = builds.first; last && i <= builds.last; i++) {
        const sm_reading *old = sm_build_stacks(history, &history->builds.items[i], metric);
        if (old && old->subject != last->subject)
            return false;
        has_some |= old != NULL;
    }
    return has_some;
}

/* The baseline's own stacks are those of its last build, which may already have most of a creep. So
 * methods are compared with the builds that the total was compared with. */
static sm_status name_methods_in_history(sm_trial *trial, sm_level_builds builds,
                                         const char *metric, sm_error *err)
{
    const sm_evidence *evidence = trial->evidence;
    const sm_profile *baseline = evidence->baseline->profile;
    sm_history history = {0};
    sm_across across = {0};
    sm_add_earlier_builds(&history, baseline, evidence->query, SM_ALL_KINDS);
    sm_status status = sm_measure_build(&history, baseline, evidence->query, SM_ALL_KINDS, err);
    if (status == SM_OK)
        status = sm_measure_build(&history, evidence->profile, evidence->query, SM_ALL_KINDS, err);
    if (status == SM_OK && have_like_stacks(&history, builds, metric)) {
        const size_t new = history.builds.count - 1;
        const sm_sides_of_change sides = {
            metric, {builds.first, builds.last}, {new, new}, SM_BASIS_ABSOLUTE};
        status = sm_across_build(&across, &history, &sides, err);
        if (status == SM_OK)
            name_origins(trial, &across.diff);
    }
    sm_across_free(&across);
    sm_history_free(&history);
    return status;
}

static sm_status name_methods(sm_trial *trial, const finding *f, sm_error *err)
{
    const sm_evidence *evidence = trial->evidence;
    sm_query query = sm_flat_query(evidence->query);
    query.metric = metric_behind(evidence->profile, f->subject);
    const sm_baseline absolute = {evidence->baseline->profile, SM_BASIS_ABSOLUTE};
    if (!sm_can_diff(evidence->profile, &absolute, query.metric))
        return SM_OK;
    if (f->change.is_of_history)
        return name_methods_in_history(trial, f->change.builds,
                                       evidence->profile->metrics.items[query.metric].key, err);
    sm_diff diff;
    const sm_status status = sm_diff_build(&diff, evidence->profile, &absolute, &query, err);
    if (status == SM_OK)
        name_origins(trial, &diff);
    sm_diff_free(&diff);
    /* Stacks in units that do not compare explain nothing, but the verdict stands. */
    return status == SM_USAGE ? SM_OK : status;
}

static sm_status report(sm_trial *trial, const finding *all, size_t count, sm_error *err)
{
    sm_outcome *outcome = trial->outcome;
    const finding *worst = &all[0];
    outcome->verdict = worst->verdict == SM_VERDICT_FAIL ? SM_VERDICT_FAIL : SM_VERDICT_PASS;
    outcome->measured = worst->rise;
    outcome->measured_text =
        sm_arena_printf(trial->arena, "%s%s%s", format_rise(worst->rise).text,
                        count > 1 ? " in " : "", count > 1 ? title_of(trial, worst->subject) : "");
    outcome->limit_text = sm_arena_printf(trial->arena, "%g%%", outcome->limit);
    outcome->runs_before = worst->change.runs_before;
    outcome->runs_after = worst->change.runs_after;
    note_total(trial, worst);
    for (size_t i = 1; i < count && i < TOTALS_NAMED && all[i].verdict != SM_VERDICT_PASS; i++)
        note_total(trial, &all[i]);
    if (worst->verdict == SM_VERDICT_INCONCLUSIVE)
        sm_trial_doubt(trial, "%s More or longer runs, or a longer history, would settle it.",
                       worst->rise > outcome->limit
                           ? "The rise is past the limit, but chance could explain it."
                           : "The noise could hide a rise well past the limit.");
    if (worst->subject->kind == SM_SUBJECT_METRIC)
        sm_trial_weigh_timing_of_total(trial, worst->subject->name);
    if (outcome->verdict == SM_VERDICT_FAIL)
        SM_TRY(name_methods(trial, worst, err));
    sm_trial_note(
        trial, "Compared %s. %s",
        sm_format_sides(outcome->runs_before, outcome->runs_after, worst->change.is_of_history)
            .text,
        sm_noise_words(outcome->runs_before, outcome->runs_after, worst->change.is_of_history));
    return SM_OK;
}

/* A benchmark that broke leaves no score, which must not pass for no rise. */
static void doubt_missing(sm_trial *trial, const sm_history *totals, const char *wanted)
{
    for (uint32_t i = 0; i < totals->subjects.count; i++) {
        const sm_subject *subject = &totals->subjects.items[i];
        if (subject->kind == SM_SUBJECT_BENCHMARK && sm_names_total(wanted, subject) &&
            sm_build_reading(sm_totals_before(totals), i) &&
            !sm_build_reading(sm_totals_after(totals), i)) {
            sm_trial_doubt(trial, "Only the baseline has %s.", title_of(trial, subject));
            return;
        }
    }
}

static unsigned losses_bearing_on(const sm_subject *subject)
{
    if (subject->kind == SM_SUBJECT_GC)
        return SM_LOST_PAUSES;
    return subject->kind == SM_SUBJECT_COUNTER ? SM_LOST_COUNTERS : SM_LOST_STACKS;
}

static sm_status judge_increase(sm_trial *trial, const sm_history *totals, sm_error *err)
{
    const char *wanted = trial->outcome->rule->subject;
    sm_ids named;
    SM_TRY(sm_find_totals(totals, &wanted, &named, err));
    finding *all = SM_NEW(finding, named.count);
    for (size_t i = 0; i < named.count; i++)
        all[i] = judge_total(totals, named.items[i], named.count, trial->outcome->limit);
    sm_sort(all, named.count, sizeof *all, compare_findings, NULL);
    const sm_status status = report(trial, all, named.count, err);
    doubt_missing(trial, totals, wanted);
    sm_trial_weigh_losses(trial, losses_bearing_on(all[0].subject), true);
    sm_trial_note_sides(trial, totals);
    free(all);
    SM_RELEASE(&named);
    return status;
}

sm_status sm_measure_increase(sm_trial *trial, sm_error *err)
{
    const sm_evidence *evidence = trial->evidence;
    if (!evidence->baseline->profile)
        return sm_cannot(err, "there is no --baseline to compare with");
    sm_history totals = {0};
    sm_status status =
        sm_totals_of(&totals, evidence->profile, evidence->baseline->profile, evidence->query, err);
    if (status == SM_OK)
        status = judge_increase(trial, &totals, err);
    sm_history_free(&totals);
    return status;
}
