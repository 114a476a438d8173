#include "readers/hpl/v1/facts.h"

#include "readers/hpl/common.h"

void sm_hpl_settle_facts(sm_hpl_facts *facts, sm_sink *out)
{
    facts->metric = sm_profile_metric(out->profile, facts->event, SM_UNIT_SAMPLES);
    facts->period = sm_sink_period(out, facts->metric, facts->interval);
    if (strcmp(facts->event, "cpu") == 0)
        sm_sink_sees(out, SM_SEES_CPU);
    else if (strcmp(facts->event, "wall") == 0)
        sm_sink_sees(out, SM_SEES_WAITING_THREADS);
}

/* False if the key is not one whose value is a number. */
static bool apply_number(sm_hpl_facts *facts, sm_bytes key, int64_t number, sm_position where,
                         sm_sink *out)
{
    if (sm_bytes_is(key, SM_HPL_KEY_VERSION)) {
        *facts = SM_HPL_NO_FACTS;
        if (number > 1)
            sm_sink_warn(out, where, "a newer stackmill wrote it; what that added is not read");
    } else if (sm_bytes_is(key, SM_HPL_KEY_INTERVAL)) {
        facts->interval = number > 0 ? number : SM_UNKNOWN;
        facts->metric = SM_NONE;
    } else if (sm_bytes_is(key, SM_HPL_KEY_DROPPED)) {
        const uint32_t id = sm_profile_metric(out->profile, facts->event, SM_UNIT_SAMPLES);
        sm_metric *metric = &out->profile->metrics.items[id];
        metric->dropped = sm_add_clamped(metric->dropped, number);
    } else {
        return false;
    }
    return true;
}

static void apply_text(sm_hpl_facts *facts, sm_bytes key, sm_bytes value, sm_sink *out)
{
    sm_stacks *stacks = &out->profile->stacks;
    if (sm_bytes_is(key, SM_HPL_KEY_STATE)) {
        facts->state = sm_stacks_string(stacks, value);
    } else if (sm_bytes_is(key, SM_HPL_KEY_EVENT)) {
        facts->event = sm_bytes_is(value, "wall")  ? "wall"
                       : sm_bytes_is(value, "cpu") ? "cpu"
                                                   : "samples";
        facts->metric = SM_NONE;
    } else {
        sm_hpl_add_jvm_fact(out, key, value);
    }
}

void sm_hpl_apply_fact(sm_hpl_facts *facts, const sm_hpl_record *fact, sm_position where,
                       sm_sink *out)
{
    int64_t number;
    if (!sm_parse_int(fact->name, &number) || number < 0 ||
        !apply_number(facts, fact->owner, number, where, out))
        apply_text(facts, fact->owner, fact->name, out);
}
