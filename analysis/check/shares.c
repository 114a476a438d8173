/* The rules on shares of the stacks: --max-share and --max-regression. */
#include "analysis/check/measures.h"
#include "analysis/compare/origins.h"

#include <math.h>

/* With only a GC log, no frame would match and every rule on methods would pass. */
static sm_status expect_stacks(const sm_evidence *evidence, sm_error *err)
{
    const uint32_t metric = evidence->query->metric;
    const sm_profile *profile = evidence->profile;
    if (metric == SM_NONE ||
        (!sm_metric_is_sampled(&profile->metrics.items[metric]) && !evidence->metric_is_named))
        return sm_cannot(err, "the inputs hold no sampled stacks");
    return SM_OK;
}

static sm_status expect_weight(const sm_view *view, const char *side, sm_error *err)
{
    if (view->total <= 0)
        return sm_cannot(err, "%s no %s weight%s", side, view->metric->key,
                         view->filtered != 0 || view->metric->outside != 0 ? " after the filters"
                                                                           : "");
    if (view->unattributed == view->total)
        return sm_cannot(err, "%s only failed stack walks", side);
    return SM_OK;
}

static sm_status judge_share(sm_trial *trial, const sm_view *view, bool *holds, sm_error *err)
{
    const sm_profile *profile = view->profile;
    SM_TRY(expect_weight(view, "the inputs hold", err));
    SM_TRY(sm_match_stacks(&trial->outcome->rule->pattern, &profile->stacks,
                           trial->evidence->query->naming, holds, err));
    int64_t matching = 0;
    for (size_t i = 0; i < profile->weights.count; i++) {
        if (view->node_of_weight[i] != SM_NONE && holds[profile->weights.items[i].stack])
            matching += profile->weights.items[i].value;
    }
    sm_trial_settle(trial, sm_percent(matching, view->total), false);
    trial->outcome->measured_text =
        sm_arena_printf(trial->arena, "%s of %s", trial->outcome->measured_text, view->metric->key);
    if (matching == 0)
        sm_trial_note(trial, "No frame matches the pattern.");
    return SM_OK;
}

sm_status sm_measure_share(sm_trial *trial, sm_error *err)
{
    const sm_evidence *evidence = trial->evidence;
    SM_TRY(expect_stacks(evidence, err));
    const sm_query query = sm_flat_query(evidence->query);
    bool *holds = SM_NEW(bool, evidence->profile->stacks.nodes.count);
    sm_view view;
    sm_status status = sm_view_build(&view, evidence->profile, &query, err);
    if (status == SM_OK)
        status = judge_share(trial, &view, holds, err);
    sm_view_free(&view);
    free(holds);
    return status;
}

static void note_remedy(sm_trial *trial, const sm_gate *gate, const sm_noise *noise)
{
    const char *doubt = trial->outcome->measured > trial->outcome->limit
                            ? "The rise is past the limit, but chance could explain it."
                            : "The noise could hide a rise well past the limit.";
    if (gate->runs_needed == 0)
        sm_trial_note(trial,
                      "%s More runs like these would hardly settle it: record for much longer, or "
                      "make the runs more alike.",
                      doubt);
    else
        sm_trial_note(
            trial, "%s About %zu runs a side%s would settle it.", doubt, gate->runs_needed,
            noise->runs_before + noise->runs_after == 2 ? ", or as many times the samples in one,"
                                                        : "");
}

static size_t count_arguments(const sm_profile *profile)
{
    return profile->sources.count > 0 ? SM_LAST(&profile->sources).argument + 1 : 0;
}

static void note_method(sm_trial *trial, const sm_diff *diff, const sm_gate *gate,
                        const sm_noise *noise)
{
    sm_trial_note(trial,
                  "Compared the %s shares of %s, callees included, in %s against %s of the "
                  "baseline. %s",
                  diff->after.metric->key, sm_format_counted((int64_t)gate->methods, "method").text,
                  sm_format_counted((int64_t)noise->runs_after, "run").text,
                  sm_format_count((int64_t)noise->runs_before).text, sm_noise_words(noise));
    const size_t empty = count_arguments(diff->before.profile) - noise->runs_before +
                         count_arguments(diff->after.profile) - noise->runs_after;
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
        trial->outcome->verdict = SM_VERDICT_INCONCLUSIVE;
        sm_trial_note(trial, "That could hide a method that doubled. Runs whose walks fail about "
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
        const sm_short change = sm_scale_format_change(&diff->scale, rise.after - rise.before);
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
        note_remedy(trial, gate, noise);
    weigh_failed_walks(trial, diff);
    note_method(trial, diff, gate, noise);
}

static sm_status judge_regression(sm_trial *trial, const sm_diff *diff, sm_error *err)
{
    SM_TRY(expect_weight(&diff->after, "the inputs hold", err));
    SM_TRY(expect_weight(&diff->before, "the baseline holds", err));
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
    SM_TRY(expect_stacks(evidence, err));
    if (!evidence->baseline->profile)
        return sm_cannot(err, "there is no --baseline to compare with");
    const sm_query query = sm_flat_query(evidence->query);
    const sm_baseline shares = {evidence->baseline->profile, SM_BASIS_SHARE};
    sm_diff diff;
    sm_status status = sm_diff_build(&diff, evidence->profile, &shares, &query, err);
    if (status == SM_OK)
        status = judge_regression(trial, &diff, err);
    sm_diff_free(&diff);
    return status;
}
