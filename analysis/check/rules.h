/* The rules of `check`, as the user wrote them. */
#ifndef SM_ANALYSIS_CHECK_RULES_H
#define SM_ANALYSIS_CHECK_RULES_H

#include "base/arena.h"
#include "model/names/patterns.h"

typedef enum sm_rule_kind {
    SM_RULE_MAX_PAUSE,
    SM_RULE_MAX_PAUSE_P99,
    SM_RULE_MIN_THROUGHPUT,
    SM_RULE_MAX_SHARE,
    SM_RULE_MAX_COUNTER,
    SM_RULE_NO_STALLS,
    SM_RULE_MAX_REGRESSION,
    SM_RULE_MAX_INCREASE
} sm_rule_kind;

typedef struct sm_rule {
    sm_rule_kind kind;
    const char *text;    /* the whole rule, such as "max-share Regex=10%". No two are the same */
    const char *subject; /* the pattern, or the name of a counter or a total; else NULL */
    double limit;        /* in `unit` */
    /* "milliseconds", "percent", "bytes" or "count"; NULL for whatever the counter's is. */
    const char *unit;
    /* The limit as a size, or SM_UNKNOWN. Only the counter tells whether "512m" is minutes. */
    int64_t bytes;
    sm_patterns pattern;
} sm_rule;

/* Empty when zeroed. */
typedef struct sm_rules {
    SM_ARRAY(sm_rule) list;
    sm_arena arena;
} sm_rules;

/* The option's name without its dashes. */
const char *sm_rule_name(sm_rule_kind kind);
/* `value` is copied, and is NULL for a rule that takes none. The error says only what is wrong. */
sm_status sm_rules_add(sm_rules *rules, sm_rule_kind kind, const char *value, sm_error *err);
bool sm_rules_have(const sm_rules *rules, sm_rule_kind kind);
void sm_rules_free(sm_rules *rules);

#endif
