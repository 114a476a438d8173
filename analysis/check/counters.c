/* The rule on counters: --max-counter. */
#include "analysis/check/measures.h"
#include "analysis/compare/headlines.h"

#include <math.h>

static sm_status refuse_counter(const sm_trial *trial, const sm_headlines *headlines, sm_error *err)
{
    enum { LISTED = 30 };
    const char *key = trial->outcome->rule->subject;
    if (sm_counter_named(&trial->evidence->profile->counters, key))
        return sm_cannot(err, "the inputs hold no value of that counter");
    sm_error_set(err, SM_USAGE, SM_NOWHERE, "the inputs have no counter '%s'; they have", key);
    size_t count = 0;
    for (size_t i = 0; i < headlines->count; i++) {
        if (headlines->items[i].is_counter && count++ < LISTED)
            sm_error_append(err, "%s %s", count > 1 ? "," : "", headlines->items[i].key);
    }
    if (count == 0 || count > LISTED)
        sm_error_append(err, count ? " and more, which 'stackmill summary --json' lists" : " none");
    return SM_USAGE;
}

/* A limit in the counter's unit; NaN if it was given in one that does not convert. */
static double convert_limit(const sm_rule *rule, const char *unit)
{
    if (!rule->unit || strcmp(rule->unit, unit) == 0)
        return rule->limit;
    if (rule->bytes != SM_UNKNOWN && sm_unit_bytes(unit) > 0)
        return (double)rule->bytes / (double)sm_unit_bytes(unit);
    if (strcmp(rule->unit, "milliseconds") == 0 && sm_unit_nanos(unit) > 0)
        return rule->limit * SM_MILLISECOND / (double)sm_unit_nanos(unit);
    return NAN;
}

static sm_status judge_counter(sm_trial *trial, const sm_headlines *headlines, sm_error *err)
{
    sm_outcome *outcome = trial->outcome;
    const sm_headline *counter = sm_headline_named(headlines, true, outcome->rule->subject);
    if (!counter)
        return refuse_counter(trial, headlines, err);
    outcome->unit = counter->unit;
    outcome->limit = convert_limit(outcome->rule, counter->unit);
    if (isnan(outcome->limit))
        return sm_cannot(err,
                         "the limit is in %s, but the counter's unit is '%s'; give a plain number",
                         outcome->rule->unit, counter->unit);
    sm_trial_settle(trial, counter->pooling == SM_POOL_MAX ? counter->most : counter->sum, false);
    outcome->measured_text =
        sm_arena_printf(trial->arena, "%s %s", counter->label, outcome->measured_text);
    return SM_OK;
}

sm_status sm_measure_counter(sm_trial *trial, sm_error *err)
{
    sm_headlines headlines = sm_headlines_of(trial->evidence->profile);
    const sm_status status = judge_counter(trial, &headlines, err);
    SM_RELEASE(&headlines);
    return status;
}
