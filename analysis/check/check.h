/* A check: each rule's verdict on the inputs. */
#ifndef SM_ANALYSIS_CHECK_CHECK_H
#define SM_ANALYSIS_CHECK_CHECK_H

#include "analysis/check/gate.h"
#include "analysis/check/rules.h"

typedef struct sm_named_rise {
    const char *name;
    const char *caller; /* under which most of the rise arose; NULL if there is no such one */
    sm_rise rise;
} sm_named_rise;

/* The texts last as long as the check. They may quote an input. */
typedef struct sm_outcome {
    const sm_rule *rule;
    sm_verdict verdict;
    double measured, limit;
    const char *unit; /* of both */
    const char *measured_text, *limit_text;
    sm_texts notes;     /* sentences */
    const char *reason; /* the first of them that says why it is inconclusive, or NULL */
    /* Of a failed rule on pauses, as far as the inputs hold the events: */
    int64_t pauses_past_limit;
    const sm_gc_event *longest_pause;
    /* Of --max-regression, see sm_gate; and of --max-increase, in the metric's unit. */
    SM_ARRAY(sm_named_rise) rises;
    size_t runs_before, runs_after, runs_needed;
} sm_outcome;

typedef struct sm_check {
    SM_ARRAY(sm_outcome) outcomes; /* in the order of the rules */
    sm_verdict verdict;            /* the worst */
    bool is_strict;                /* inconclusive fails the build too */
    sm_arena arena;
} sm_check;

/* What the rules are asked of. It is all borrowed. */
typedef struct sm_evidence {
    const sm_profile *profile;
    const sm_baseline *baseline;
    const sm_query *query;
    bool metric_is_named;
} sm_evidence;

/* Fills a check that is zeroed but for `is_strict`. A rule that the inputs cannot answer is an
 * error. The check borrows the rules. Free it even if this fails. */
sm_status sm_check_run(sm_check *check, const sm_rules *rules, const sm_evidence *evidence,
                       sm_error *err);
void sm_check_free(sm_check *check);

static inline bool sm_check_fails(const sm_check *check, sm_verdict verdict)
{
    return verdict == SM_VERDICT_FAIL || (verdict == SM_VERDICT_INCONCLUSIVE && check->is_strict);
}

/* "pass", "inconclusive" or "fail" */
const char *sm_verdict_name(sm_verdict verdict);

#endif
