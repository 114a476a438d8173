/* Weight whose methods are not known: cut stacks, failed walks, dropped samples, and CPU time that
 * was not sampled, or not fairly.
 *
 * Any of it could be the method that a rule asks about. So a share is known only to lie between
 * what matches, and that plus all of this weight. */
#include "analysis/check/measures.h"

#include <math.h>

typedef enum flaw { WHOLE, CUT, FAILED, DROPPED, UNSAMPLED, SKEWED, FLAW_COUNT } flaw;

static const struct {
    const char *what, *remedy;
} flaws[FLAW_COUNT] = {
    [CUT] = {"cut stacks", "Record deeper stacks: for JFR with "
                           "-XX:FlightRecorderOptions:stackdepth=2048, and for stackmill's agent "
                           "with a greater maxFrames."},
    [FAILED] = {"samples that name no method",
                "Record with 'stackmill record', or leave those frames out with -X."},
    [DROPPED] = {"samples that the recorder dropped", "Record at a longer interval."},
    [UNSAMPLED] = {"CPU time without samples", SM_TIMING_REMEDY},
    [SKEWED] = {"CPU time whose samples may be skewed", SM_TIMING_REMEDY}};

typedef struct hidden_weight {
    double shown, matching; /* of what the filters keep */
    double by_flaw[FLAW_COUNT];
    double unfiltered; /* the part of `by_flaw` that is not in `shown` */
} hidden_weight;

/* Native stacks often have an [unknown] frame near the root, which hides no Java method. */
static flaw flaw_of_frame(const sm_stacks *stacks, uint32_t stack, bool is_leaf)
{
    const sm_function *function = sm_stacks_leaf(stacks, stack);
    const sm_bytes name = sm_stacks_text(stacks, function->name);
    if (function->code == SM_CODE_FAILED)
        return sm_bytes_is(name, "[no_Java_frame]") ? WHOLE : FAILED;
    if (function->code != SM_CODE_MARKER)
        return WHOLE;
    if (sm_bytes_is(name, "[unknown]"))
        return is_leaf ? FAILED : WHOLE;
    return sm_bytes_is(name, "[truncated]") || sm_bytes_starts(name, "[partial") ? CUT : WHOLE;
}

/* For each stack, the first flaw that its callees inherit. The caller frees it. */
static flaw *find_flaws(const sm_stacks *stacks)
{
    flaw *inherited = SM_NEW(flaw, stacks->nodes.count);
    for (uint32_t i = 1; i < stacks->nodes.count; i++) {
        inherited[i] = inherited[stacks->nodes.items[i].parent];
        if (inherited[i] == WHOLE)
            inherited[i] = flaw_of_frame(stacks, i, false);
    }
    return inherited;
}

/* Each weighs as much as the mean one that was recorded. */
static double weight_of_events(const sm_metric *metric, int64_t count)
{
    if (metric->lacks_events || metric->events_bound == 0)
        return (double)count * pow(10, metric->decimals);
    return (double)count * (double)metric->value_bound / (double)metric->events_bound;
}

/* --include may have dropped a flawed stack only because the frame that it asks for is missing, so
 * such stacks count too: `admitted` is what the other filters keep. */
static hidden_weight add_up(const sm_profile *profile, uint32_t metric, const bool *kept,
                            const bool *admitted, const bool *holds)
{
    hidden_weight sum = {0};
    const sm_metric *whole = &profile->metrics.items[metric];
    sum.by_flaw[DROPPED] = weight_of_events(whole, whole->dropped);
    sum.by_flaw[UNSAMPLED] = weight_of_events(whole, whole->unsampled);
    sum.by_flaw[SKEWED] = weight_of_events(whole, whole->skewed);
    sum.unfiltered = sum.by_flaw[DROPPED] + sum.by_flaw[UNSAMPLED];
    flaw *inherited = find_flaws(&profile->stacks);
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        if (weight->metric != metric || !admitted[i])
            continue;
        const double value = (double)weight->value;
        flaw found = inherited[weight->stack];
        if (found == WHOLE)
            found = flaw_of_frame(&profile->stacks, weight->stack, true);
        sum.shown += kept[i] ? value : 0;
        if (kept[i] && holds && holds[weight->stack]) {
            sum.matching += value;
        } else if (found != WHOLE) {
            sum.by_flaw[found] += value;
            sum.unfiltered += kept[i] ? 0 : value;
        }
    }
    free(inherited);
    return sum;
}

static void judge(sm_trial *trial, const hidden_weight *sum, double limit, const char *doubt)
{
    const double total = sum->shown + sum->unfiltered;
    double most = sum->matching;
    flaw worst = CUT;
    for (flaw i = CUT; i < FLAW_COUNT; i++) {
        most += sum->by_flaw[i];
        worst = sum->by_flaw[i] > sum->by_flaw[worst] ? i : worst;
    }
    /* Skewed weight may be among what matches. */
    most = fmin(most, total);
    if (most == sum->matching || 100 * most <= limit * total)
        return;
    sm_trial_doubt(trial, "%s of the weight is %s, so %s %s.",
                   sm_format_percent(100 * fmin(sum->by_flaw[worst] / total, 1)).text,
                   flaws[worst].what, doubt, sm_format_percent(100 * most / total).text);
    sm_trial_note(trial, "%s", flaws[worst].remedy);
}

static sm_status measure(const sm_evidence *evidence, const bool *holds, hidden_weight *sum,
                         sm_error *err)
{
    const sm_profile *profile = evidence->profile;
    const sm_query *query = evidence->query;
    sm_filter others = query->filter ? *query->filter : (sm_filter){0};
    others.include = (sm_patterns){0};
    bool *kept = SM_NEW(bool, profile->weights.count);
    bool *admitted = SM_NEW(bool, profile->weights.count);
    sm_status status = sm_filter_apply(query->filter, profile, query->naming, kept, err);
    if (status == SM_OK)
        status = sm_filter_apply(&others, profile, query->naming, admitted, err);
    if (status == SM_OK)
        *sum = add_up(profile, query->metric, kept, admitted, holds);
    free(kept);
    free(admitted);
    return status;
}

sm_status sm_trial_weigh_hidden(sm_trial *trial, const bool *holds, sm_error *err)
{
    hidden_weight sum;
    SM_TRY(measure(trial->evidence, holds, &sum, err));
    const double least =
        fmax(sum.matching - sum.by_flaw[SKEWED], 0) / (sum.shown + sum.by_flaw[UNSAMPLED]);
    if (trial->outcome->verdict == SM_VERDICT_PASS)
        judge(trial, &sum, trial->outcome->limit, "the share could be as much as");
    else if (sum.by_flaw[SKEWED] + sum.by_flaw[UNSAMPLED] > 0)
        sm_trial_bound_by_timing(trial, 100 * least, trial->outcome->measured);
    return SM_OK;
}

sm_status sm_trial_weigh_unseen(sm_trial *trial, bool needs_shares, sm_error *err)
{
    enum { MOST_UNSEEN_PERCENT = 50 };
    if (trial->outcome->verdict != SM_VERDICT_PASS || trial->evidence->query->metric == SM_NONE)
        return SM_OK;
    hidden_weight sum;
    SM_TRY(measure(trial->evidence, NULL, &sum, err));
    if (!needs_shares)
        sum.by_flaw[CUT] = sum.by_flaw[UNSAMPLED] = sum.by_flaw[SKEWED] = 0;
    judge(trial, &sum, MOST_UNSEEN_PERCENT, "the rule is blind to");
    return SM_OK;
}
