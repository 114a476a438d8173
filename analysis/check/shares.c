/* The rule on a share of the stacks: --max-share. */
#include "analysis/check/measures.h"

/* With only a GC log, no frame would match and every rule on methods would pass. */
sm_status sm_expect_stacks(const sm_evidence *evidence, sm_error *err)
{
    const uint32_t metric = evidence->query->metric;
    const sm_profile *profile = evidence->profile;
    if (metric == SM_NONE ||
        (!sm_metric_is_sampled(&profile->metrics.items[metric]) && !evidence->metric_is_named))
        return sm_cannot(err, "the inputs hold no sampled stacks");
    return SM_OK;
}

sm_status sm_expect_weight(const sm_view *view, const char *side, sm_error *err)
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
    SM_TRY(sm_expect_weight(view, "the inputs hold", err));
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
    return sm_trial_weigh_hidden(trial, holds, err);
}

sm_status sm_measure_share(sm_trial *trial, sm_error *err)
{
    const sm_evidence *evidence = trial->evidence;
    SM_TRY(sm_expect_stacks(evidence, err));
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
