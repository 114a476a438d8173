/* The rules on GC figures and counters. */
#include "analysis/check/measures.h"
#include "analysis/compare/headlines.h"
#include "model/gc/figures.h"

#include <math.h>

static sm_status judge_gc(sm_trial *trial, const sm_headlines *headlines, sm_error *err)
{
    const sm_rule_kind kind = trial->outcome->rule->kind;
    const sm_gc_figures *figures = trial->evidence->profile->gc.figures;
    const sm_headline *count = sm_headline_named(headlines, false, "pause_count");
    const sm_headline *throughput = sm_headline_named(headlines, false, "throughput_percent");
    const sm_headline *pause = sm_headline_named(
        headlines, false, kind == SM_RULE_MAX_PAUSE ? "pause_max_ms" : "pause_p99_ms");
    if (!count)
        return sm_cannot(err, "%s; record one with " SM_GC_FLAG_FOR_PAUSES,
                         figures ? "the GC log does not show its pauses"
                                 : "the inputs hold no GC log");
    if (count->sum == 0 && !throughput)
        return sm_cannot(err, "the GC log holds no pause, and covers no time");
    if (kind == SM_RULE_MIN_THROUGHPUT && !throughput)
        return sm_cannot(err, "the GC log does not tell how long the JVM ran");
    if (kind != SM_RULE_MIN_THROUGHPUT && !pause && count->sum > 0)
        return sm_cannot(err, "the inputs do not tell how long the pauses were");
    if (kind == SM_RULE_MIN_THROUGHPUT)
        sm_trial_settle(trial, throughput->least, true);
    else
        sm_trial_settle(trial, pause ? pause->most : 0, false);
    const bool lacks_some =
        trial->evidence->profile->reports_lack_pauses || (figures && figures->lacks_some_pauses);
    if (lacks_some && trial->outcome->verdict == SM_VERDICT_PASS)
        return sm_cannot(
            err,
            "one of the GC logs does not show its pauses; record it with " SM_GC_FLAG_FOR_PAUSES);
    if (count->sum == 0)
        sm_trial_note(trial, "The GC log holds no pause.");
    return SM_OK;
}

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

static sm_status judge_with(sm_status (*judge)(sm_trial *, const sm_headlines *, sm_error *),
                            sm_trial *trial, sm_error *err)
{
    sm_headlines headlines = sm_headlines_of(trial->evidence->profile);
    const sm_status status = judge(trial, &headlines, err);
    SM_RELEASE(&headlines);
    return status;
}

sm_status sm_measure_gc(sm_trial *trial, sm_error *err)
{
    return judge_with(judge_gc, trial, err);
}

sm_status sm_measure_counter(sm_trial *trial, sm_error *err)
{
    return judge_with(judge_counter, trial, err);
}
