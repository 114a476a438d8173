/* The rule on methods that grew: --max-regression. */
#include "analysis/check/measures.h"
#include "analysis/compare/origins.h"
#include "analysis/runs/totals.h"

#include <math.h>

static void note_remedy(sm_trial *trial, const sm_gate *gate)
{
    const char *doubt = trial->outcome->measured > trial->outcome->limit
                            ? "The rise is past the limit, but chance could explain it."
                            : "The noise could hide a rise well past the limit.";
    if (gate->runs_needed == 0)
        sm_trial_doubt(trial,
                       "%s More runs like these would hardly settle it: record for much longer, or "
                       "make the runs more alike.",
                       doubt);
    else
        sm_trial_doubt(trial, "%s About %zu runs a side would settle it.", doubt,
                       gate->runs_needed);
}

/* The INPUTs that are no runs. A report may hold more than one. */
static size_t count_empty(const sm_profile *profile, size_t runs)
{
    const size_t arguments =
        profile->sources.count > 0 ? SM_LAST(&profile->sources).argument + 1 : 0;
    return arguments > runs ? arguments - runs : 0;
}

static void note_method(sm_trial *trial, const sm_diff *diff, const sm_gate *gate,
                        const sm_noise *noise)
{
    const bool has_shares = diff->scale.basis == SM_BASIS_SHARE;
    if (!has_shares)
        sm_trial_note(trial, "Percentages and points are of the baseline's total, %s.",
                      sm_scale_format(&diff->scale, 100 * noise->point).text);
    sm_trial_note(trial, "Compared the %s %s of %s, callees included, in %s. %s",
                  diff->after.metric->key, has_shares ? "shares" : "weights",
                  sm_format_counted((int64_t)gate->methods, "method").text,
                  sm_format_sides(noise->runs_before, noise->runs_after, noise->is_of_history).text,
                  sm_noise_words(noise->runs_before, noise->runs_after, noise->is_of_history));
    const size_t empty = count_empty(diff->before.profile, noise->runs_before) +
                         count_empty(diff->after.profile, noise->runs_after);
    if (empty > 0)
        sm_trial_note(
            trial, "Not counted as runs, for lack of %s weight: %zu of the inputs and baselines.",
            diff->after.metric->key, empty);
}

/* Failed walks are part of the total, so more of them lower every method's share. */
static void weigh_failed_walks(sm_trial *trial, const sm_diff *diff)
{
    const double before = sm_percent(diff->before.unattributed, diff->before.total);
    const double after = sm_percent(diff->after.unattributed, diff->after.total);
    if (fabs(after - before) <= fmax(trial->outcome->limit, 1))
        return;
    sm_trial_note(trial,
                  "Failed stack walks went from %s to %s, which shifts every method's share.",
                  sm_format_percent(before).text, sm_format_percent(after).text);
    if (trial->outcome->verdict == SM_VERDICT_PASS && 100 - after <= (100 - before) / 2) {
        sm_trial_doubt(trial, "That could hide a method that doubled. Runs whose walks fail about "
                              "as often would settle it.");
    }
}

static void report_gate(sm_trial *trial, const sm_diff *diff, const sm_gate *gate,
                        const sm_noise *noise)
{
    sm_outcome *outcome = trial->outcome;
    const sm_symbol *symbols = diff->after.symbols.items;
    outcome->verdict = gate->verdict;
    outcome->unit = "points";
    outcome->limit_text = sm_arena_printf(trial->arena, "%g points", outcome->limit);
    outcome->measured_text = "no method rose";
    outcome->runs_before = noise->runs_before;
    outcome->runs_after = noise->runs_after;
    outcome->runs_needed = gate->runs_needed;
    for (size_t i = 0; i < gate->rises.count; i++) {
        const sm_rise rise = gate->rises.items[i];
        const char *name = sm_arena_copy(trial->arena, symbols[rise.symbol].text);
        const sm_short change =
            sm_scale_format_change(&(sm_scale){.basis = SM_BASIS_SHARE}, rise.after - rise.before);
        const uint32_t above = sm_origin_caller(diff, rise.symbol);
        const char *caller =
            above != SM_NONE ? sm_arena_copy(trial->arena, symbols[above].text) : NULL;
        SM_PUSH(&outcome->rises, (sm_named_rise){name, caller, rise});
        if (i == 0) {
            outcome->measured = rise.after - rise.before;
            outcome->measured_text = sm_arena_printf(trial->arena, "%s in %s", change.text, name);
        }
        if (gate->verdict != SM_VERDICT_PASS)
            sm_trial_note(
                trial, "%s went from %s to %s (%s, %s)%s%s. Noise explains up to %.2f points.",
                name, sm_format_percent(rise.before).text, sm_format_percent(rise.after).text,
                change.text, sm_format_ratio(rise.before, rise.after).text,
                caller ? ", called from " : "", caller ? caller : "", rise.noise);
    }
    if (gate->verdict == SM_VERDICT_INCONCLUSIVE)
        note_remedy(trial, gate);
    weigh_failed_walks(trial, diff);
    const sm_side *before = &diff->scale.before, *after = &diff->scale.after;
    sm_trial_weigh_timing_of_shares(trial, diff->after.metric->key,
                                    sm_side_figure(after, after->total) /
                                        sm_side_figure(before, before->total));
    note_method(trial, diff, gate, noise);
}

static sm_status judge_regression(sm_trial *trial, const sm_diff *diff, sm_error *err)
{
    SM_TRY(sm_expect_weight(&diff->after, "the inputs hold", err));
    SM_TRY(sm_expect_weight(&diff->before, "the baseline holds", err));
    if (!sm_metric_is_sampled(diff->after.metric))
        return sm_cannot(err, "%s is no metric of sampled stacks", diff->after.metric->key);
    sm_noise noise = sm_noise_of(diff);
    const bool is_known = noise.is_known;
    if (is_known) {
        sm_gate gate = sm_gate_judge(diff, &noise, trial->outcome->limit);
        report_gate(trial, diff, &gate, &noise);
        sm_gate_free(&gate);
    }
    sm_noise_free(&noise);
    return is_known ? SM_OK
                    : sm_cannot(err, "the weights do not say how many samples they stand for, so "
                                     "one run a side tells nothing of noise; give several runs");
}

sm_status sm_measure_regression(sm_trial *trial, sm_error *err)
{
    const sm_evidence *evidence = trial->evidence;
    SM_TRY(sm_expect_stacks(evidence, err));
    if (!evidence->baseline->profile)
        return sm_cannot(err, "there is no --baseline to compare with");
    const sm_query query = sm_flat_query(evidence->query);
    sm_diff diff;
    sm_status status = sm_diff_build(&diff, evidence->profile, evidence->baseline, &query, err);
    if (status == SM_OK)
        status = judge_regression(trial, &diff, err);
    sm_diff_free(&diff);
    sm_history totals = {0};
    if (status == SM_OK)
        status = sm_totals_of(&totals, evidence->profile, evidence->baseline->profile, &query, err);
    if (status == SM_OK)
        sm_trial_note_sides(trial, &totals);
    sm_history_free(&totals);
    return status;
}
