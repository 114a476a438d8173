#include "analysis/check/measures.h"

#include <math.h>

const char *sm_verdict_name(sm_verdict verdict)
{
    static const char *const names[] = {"pass", "inconclusive", "fail"};
    return names[verdict];
}

/* With no trailing zeros. */
static void add_number(sm_buffer *out, double value, int decimals, bool is_grouped)
{
    const sm_short number = sm_format("%.*f", decimals, value);
    sm_bytes fraction = sm_bytes_of(number.text);
    const sm_bytes whole = sm_bytes_take_until(&fraction, '.');
    int64_t count;
    if (is_grouped && sm_parse_int(whole, &count) && count != 0)
        sm_buffer_add_text(out, sm_format_count(count).text);
    else
        sm_buffer_add(out, whole);
    while (sm_bytes_drop(&fraction, "0")) {
    }
    if (fraction.size > 0)
        sm_buffer_printf(out, ".%.*s", SM_SHOW(fraction));
}

static void add_unit(sm_buffer *out, const char *unit)
{
    static const char *const symbols[][2] = {
        {"milliseconds", " ms"}, {"seconds", " s"}, {"percent", "%"}, {"count", ""}, {"", ""}};
    for (size_t i = 0; i < SM_COUNT_OF(symbols); i++) {
        if (strcmp(unit, symbols[i][0]) == 0) {
            sm_buffer_add_text(out, symbols[i][1]);
            return;
        }
    }
    sm_buffer_printf(out, " %s", unit);
}

/* The value and its limit stand side by side, so both have their digits grouped or neither has. */
static const char *format_amount(const sm_trial *trial, double value, int decimals)
{
    const sm_outcome *outcome = trial->outcome;
    sm_buffer text = {0};
    add_number(&text, value, decimals, fmax(fabs(outcome->measured), fabs(outcome->limit)) >= 1e4);
    add_unit(&text, outcome->unit);
    const char *kept = sm_arena_copy(trial->arena, sm_buffer_bytes(&text));
    sm_buffer_free(&text);
    return kept;
}

void sm_trial_settle(sm_trial *trial, double measured, bool is_floor)
{
    enum { MOST_DECIMALS = 9 };
    sm_outcome *outcome = trial->outcome;
    const double excess = is_floor ? outcome->limit - measured : measured - outcome->limit;
    outcome->measured = measured;
    /* The last bits are those of converting units. */
    outcome->verdict = excess > 1e-15 * fabs(measured) ? SM_VERDICT_FAIL : SM_VERDICT_PASS;
    /* A value past the limit must not read the same as the limit. */
    int decimals = strcmp(outcome->unit, "percent") == 0 ? 2 : 3;
    while (outcome->verdict == SM_VERDICT_FAIL && decimals < MOST_DECIMALS &&
           excess < pow(10, -decimals))
        decimals++;
    outcome->measured_text = format_amount(trial, measured, decimals);
    outcome->limit_text =
        format_amount(trial, outcome->limit, outcome->limit < 1e6 ? MOST_DECIMALS : 3);
}

void sm_trial_doubt(sm_trial *trial, const char *format, ...)
{
    sm_outcome *outcome = trial->outcome;
    sm_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    sm_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    sm_trial_note(trial, "%s", sm_buffer_text(&text));
    sm_buffer_free(&text);
    if (outcome->verdict == SM_VERDICT_FAIL)
        return;
    outcome->verdict = SM_VERDICT_INCONCLUSIVE;
    if (!outcome->reason)
        outcome->reason = SM_LAST(&outcome->notes);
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
