#include "analysis/check/measures.h"

const char *sm_verdict_name(sm_verdict verdict)
{
    static const char *const names[] = {"pass", "inconclusive", "fail"};
    return names[verdict];
}

/* How each rule is measured, and the losses that bear on it. */
static const struct {
    sm_measure *measure;
    unsigned subjects;
    bool reads_baseline;
} methods[] = {
    [SM_RULE_MAX_PAUSE] = {sm_measure_gc, SM_LOST_PAUSES, false},
    [SM_RULE_MAX_PAUSE_P99] = {sm_measure_gc, SM_LOST_PAUSES, false},
    [SM_RULE_MIN_THROUGHPUT] = {sm_measure_gc, SM_LOST_PAUSES | SM_LOST_ELAPSED, false},
    [SM_RULE_MAX_SHARE] = {sm_measure_share, SM_LOST_STACKS, false},
    [SM_RULE_MAX_COUNTER] = {sm_measure_counter, SM_LOST_COUNTERS, false},
    [SM_RULE_NO_STALLS] = {sm_measure_stalls, SM_LOST_STALLS, false},
    [SM_RULE_MAX_REGRESSION] = {sm_measure_regression, SM_LOST_STACKS, true},
    [SM_RULE_MAX_INCREASE] = {sm_measure_increase, 0, true}, /* they depend on its subject */
};

static sm_status try_rule(sm_trial *trial, sm_error *err)
{
    const sm_rule_kind kind = trial->outcome->rule->kind;
    SM_TRY(methods[kind].measure(trial, err));
    sm_trial_weigh_losses(trial, methods[kind].subjects, methods[kind].reads_baseline);
    if (kind == SM_RULE_MAX_REGRESSION)
        return sm_trial_weigh_unseen(trial, true, err);
    return SM_OK;
}

sm_status sm_check_run(sm_check *check, const sm_rules *rules, const sm_evidence *evidence,
                       sm_error *err)
{
    for (size_t i = 0; i < rules->list.count; i++) {
        const sm_rule *rule = &rules->list.items[i];
        SM_PUSH(&check->outcomes,
                (sm_outcome){.rule = rule, .limit = rule->limit, .unit = rule->unit});
        sm_trial trial = {evidence, &SM_LAST(&check->outcomes), &check->arena};
        sm_error cause;
        if (try_rule(&trial, &cause) != SM_OK)
            return sm_fail(err, SM_USAGE, SM_NOWHERE, "cannot check --%s: %s", rule->text,
                           cause.message);
        if (trial.outcome->verdict > check->verdict)
            check->verdict = trial.outcome->verdict;
    }
    return SM_OK;
}

void sm_check_free(sm_check *check)
{
    for (size_t i = 0; i < check->outcomes.count; i++) {
        SM_RELEASE(&check->outcomes.items[i].notes);
        SM_RELEASE(&check->outcomes.items[i].rises);
    }
    SM_RELEASE(&check->outcomes);
    sm_arena_free(&check->arena);
}
