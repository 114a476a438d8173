/* A game server that cannot keep up with its ticks, as spark records it. */
#include "analysis/findings/rules.h"

#define FULL_RATE 20.0
#define LAGGING_RATE 18.0
#define BRANCH_SHARE 0.08

/* Where the time goes, in a profile too flat for one method to say: the heaviest of the deepest
 * methods that hold BRANCH_SHARE with their callees, each named as the culprit of its stack. */
static sm_ranking find_branches(sm_survey *survey, const sm_portions *busy)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    int64_t *totals = SM_NEW(int64_t, stacks->nodes.count);
    bool *is_split = SM_NEW(bool, stacks->nodes.count);
    for (size_t i = 0; i < busy->list.count; i++)
        totals[busy->list.items[i].stack] += busy->list.items[i].value;
    sm_portions branches = sm_portions_like(busy);
    for (uint32_t i = (uint32_t)stacks->nodes.count; i-- > 1;) {
        const uint32_t parent = stacks->nodes.items[i].parent;
        const bool is_heavy = sm_share_of(totals[i], busy->total) >= BRANCH_SHARE;
        if (is_heavy && !is_split[i])
            sm_portions_add(&branches, (sm_portion){.stack = i, .value = totals[i]});
        totals[parent] += totals[i];
        is_split[parent] |= is_heavy;
    }
    sm_portions_add(&branches, (sm_portion){.value = busy->total - branches.total});
    const sm_ranking ranking = sm_rank(survey, &branches, SM_BY_METHOD, NULL);
    SM_RELEASE(&branches.list);
    free(totals);
    free(is_split);
    return ranking;
}

void sm_find_lagging_ticks(sm_survey *survey)
{
    const sm_counter *tps = sm_counter_named(&survey->profile->counters, "tps");
    const double worst = tps ? sm_counter_real(tps, tps->figures.min) : FULL_RATE;
    if (!(worst < LAGGING_RATE) || worst < 0)
        return;
    sm_finding finding = {
        .severity = SM_SEVERITY_WARNING,
        .message = sm_say(survey, "The server fell to %s of 20 ticks a second.",
                          sm_format_real(worst).text),
        .next_step = "Have fewer of what ticks there, or look into the mods that own the time.",
        .section = "counters",
        .stake = 1 - worst / FULL_RATE};
    const sm_counter *longest = sm_counter_named(&survey->profile->counters, "mspt_max");
    if (longest && longest->figures.max != SM_UNKNOWN)
        finding.evidence =
            sm_say(survey, "The longest tick took %s ms, where 50 are due.",
                   sm_format_real(sm_counter_real(longest, longest->figures.max)).text);
    const sm_portions *busy = sm_running_code(survey);
    const sm_ranking branches = find_branches(survey, busy);
    if (branches.count > 0) {
        const sm_ranking packages = sm_rank(survey, busy, SM_BY_PACKAGE, NULL);
        finding.message = sm_say(survey, "%s Its time goes to %s.", finding.message,
                                 sm_ranking_text(survey, &branches));
        finding.evidence =
            sm_say(survey, "%s%sBy package it is in %s.", finding.evidence ? finding.evidence : "",
                   finding.evidence ? " " : "", sm_ranking_text(survey, &packages));
        finding.method = branches.rows[0].name;
        finding.metric = busy->metric->key;
    }
    sm_report(survey, finding);
}
