#include "analysis/check/rules.h"

#include "base/times.h"

const char *sm_rule_name(sm_rule_kind kind)
{
    static const char *const names[] = {"max-pause",      "max-pause-p99", "min-throughput",
                                        "max-share",      "max-counter",   "no-stalls",
                                        "max-regression", "max-increase"};
    return names[kind];
}

static bool parse_duration(sm_rule *rule, sm_bytes text)
{
    int64_t nanos;
    if (!sm_parse_duration(text, &nanos) || nanos < 0)
        return false;
    rule->limit = (double)nanos / SM_MILLISECOND;
    rule->unit = "milliseconds";
    return true;
}

/* The sign is required: a throughput of 0.95 that was meant as 95% would always pass. */
static bool parse_percent(sm_rule *rule, sm_bytes text)
{
    rule->unit = "percent";
    return sm_bytes_drop(&text, "%") && sm_parse_double(sm_bytes_trim(text), &rule->limit) &&
           rule->limit >= 0;
}

static bool parse_amount(sm_rule *rule, sm_bytes text)
{
    if (sm_parse_double(text, &rule->limit))
        return true;
    int64_t bytes;
    const bool is_size = sm_parse_size(text, &bytes);
    rule->bytes = is_size ? bytes : SM_UNKNOWN;
    if (parse_duration(rule, text))
        return true;
    if (!is_size)
        return parse_percent(rule, text);
    rule->limit = (double)bytes;
    rule->unit = "bytes";
    return true;
}

static sm_status expect(bool is_met, const char *what, sm_error *err)
{
    return is_met ? SM_OK : sm_fail(err, SM_USAGE, SM_NOWHERE, "expected %s", what);
}

/* Patterns and counters' names can hold an equals sign, and limits cannot. */
static bool take_subject(sm_rule *rule, sm_bytes *value, sm_arena *arena)
{
    const size_t at = sm_bytes_find_last(*value, '=');
    if (at == SM_NOT_FOUND || at == 0)
        return false;
    rule->subject = sm_arena_copy(arena, sm_bytes_head(*value, at));
    *value = sm_bytes_trim(sm_bytes_from(*value, at + 1));
    return true;
}

static sm_status parse(sm_rule *rule, sm_bytes value, sm_arena *arena, sm_error *err)
{
    switch (rule->kind) {
    case SM_RULE_MAX_PAUSE:
    case SM_RULE_MAX_PAUSE_P99:
        return expect(parse_duration(rule, value), "a duration with a unit, such as 200ms", err);
    case SM_RULE_MIN_THROUGHPUT:
    case SM_RULE_MAX_REGRESSION:
        return expect(parse_percent(rule, value) && rule->limit <= 100,
                      "a percentage from 0% to 100%, with its % sign", err);
    case SM_RULE_MAX_SHARE:
        SM_TRY(expect(take_subject(rule, &value, arena) && parse_percent(rule, value) &&
                          rule->limit <= 100,
                      "REGEX=P%, such as 'java\\.util\\.regex=5%'", err));
        return sm_patterns_add(&rule->pattern, rule->subject, err);
    case SM_RULE_MAX_COUNTER:
        return expect(take_subject(rule, &value, arena) && parse_amount(rule, value),
                      "NAME=VALUE, such as FGC=0, OU=512M or GCT=2s", err);
    case SM_RULE_MAX_INCREASE:
        return expect(take_subject(rule, &value, arena) && parse_percent(rule, value),
                      "NAME=P%, such as cpu=10% or alloc=2%", err);
    case SM_RULE_NO_STALLS:
        rule->unit = "count";
    }
    return SM_OK;
}

sm_status sm_rules_add(sm_rules *rules, sm_rule_kind kind, const char *value, sm_error *err)
{
    sm_rule rule = {.kind = kind,
                    .bytes = SM_UNKNOWN,
                    .text = sm_arena_printf(&rules->arena, "%s%s%s", sm_rule_name(kind),
                                            value ? " " : "", value ? value : "")};
    for (size_t i = 0; i < rules->list.count; i++) {
        if (strcmp(rules->list.items[i].text, rule.text) == 0)
            return SM_OK;
    }
    SM_TRY(parse(&rule, sm_bytes_of(value ? value : ""), &rules->arena, err));
    SM_PUSH(&rules->list, rule);
    return SM_OK;
}

bool sm_rules_have(const sm_rules *rules, sm_rule_kind kind)
{
    for (size_t i = 0; i < rules->list.count; i++) {
        if (rules->list.items[i].kind == kind)
            return true;
    }
    return false;
}

void sm_rules_free(sm_rules *rules)
{
    for (size_t i = 0; i < rules->list.count; i++)
        sm_patterns_free(&rules->list.items[i].pattern);
    SM_RELEASE(&rules->list);
    sm_arena_free(&rules->arena);
}
