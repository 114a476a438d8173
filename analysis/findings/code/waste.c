/* Waste in the stacks, and a method that is plainly hot. */
#include "analysis/findings/code/waste.h"

#include "analysis/findings/rules.h"
#include "model/names/method_lists.h"

#define HOT_SHARE 0.25
#define NEVER 2.0
enum { METHODS_REPORTED = 2 };
/* A JVM's start is spent loading classes, for about this long. */
#define START_UP (2 * SM_SECOND)

/* The number of the function's row, counted from 1; 0 if it is in none. */
static uint8_t row_of(const sm_stacks *stacks, const sm_function *function)
{
    for (uint8_t i = 0; sm_wastes[i].id; i++) {
        if (sm_method_is_listed(stacks, function, sm_wastes[i].methods))
            return i + 1;
    }
    return 0;
}

static void classify_stacks(sm_survey *survey)
{
    static const char *const machinery[] = {"java.lang.*", "java.beans.*", "jdk.internal.*",
                                            "sun.reflect.*", NULL};
    const sm_stacks *stacks = &survey->profile->stacks;
    uint8_t *rows = SM_NEW(uint8_t, stacks->functions.count);
    for (size_t i = 0; i < stacks->functions.count; i++)
        rows[i] = row_of(stacks, &stacks->functions.items[i]);
    survey->wastes = SM_NEW(uint8_t, stacks->nodes.count);
    for (uint32_t i = 1; i < stacks->nodes.count; i++) {
        const sm_node *node = &stacks->nodes.items[i];
        const sm_function *function = sm_stacks_leaf(stacks, i);
        uint8_t above = survey->wastes[node->parent];
        if (above && sm_wastes[above - 1].is_overhead && function->code == SM_CODE_JAVA &&
            !sm_method_is_listed(stacks, function, machinery))
            above = 0;
        if (sm_culprit(survey, i) != i)
            survey->wastes[i] = above ? above : rows[stacks->frames.items[node->frame].function];
    }
    free(rows);
}

/* The kind of the outermost call below a stack's culprit that has one; or NULL. */
static const sm_waste *waste_in(sm_survey *survey, uint32_t stack)
{
    if (!survey->wastes)
        classify_stacks(survey);
    return survey->wastes[stack] ? &sm_wastes[survey->wastes[stack] - 1] : NULL;
}

sm_portions sm_portions_wasted(sm_survey *survey, const sm_portions *all, const sm_waste *waste)
{
    sm_portions wasted = sm_portions_like(all);
    for (size_t i = 0; i < all->list.count; i++) {
        if (waste_in(survey, all->list.items[i].stack) == waste)
            sm_portions_add(&wasted, all->list.items[i]);
    }
    return wasted;
}

static const char *tell_callers(sm_survey *survey, const sm_portions *portions, const char *method)
{
    const sm_ranking callers = sm_rank(survey, portions, SM_BY_CALLER, method);
    if (callers.count < 2)
        return NULL;
    return sm_say(survey, "It is called from %s.", sm_ranking_text(survey, &callers));
}

static void look_for(sm_survey *survey, const sm_waste *waste)
{
    sm_portions wasted = sm_portions_wasted(survey, sm_running_code(survey), waste);
    const sm_ranking methods = sm_rank(survey, &wasted, SM_BY_METHOD, NULL);
    for (size_t i = 0; i < METHODS_REPORTED && methods.rows[i].name; i++) {
        const char *method = methods.rows[i].name;
        sm_cost cost = sm_cost_of_running(survey, methods.rows[i].value, waste->warns_from);
        if (strcmp(waste->id, "waste-class-loading") == 0 && cost.nanos < START_UP)
            cost.severity = SM_SEVERITY_INFO;
        if (!cost.matters || sm_was_reported(survey, waste->id, method))
            continue;
        sm_report(survey,
                  (sm_finding){.id = waste->id,
                               .severity = cost.severity,
                               .message = sm_say(survey, "%s spends %s %s.",
                                                 sm_method_and_callee(survey, &wasted, method),
                                                 cost.text, waste->work),
                               .evidence = tell_callers(survey, &wasted, method),
                               .next_step = waste->next_step,
                               .section = "methods",
                               .stake = cost.stake,
                               .nanos = cost.nanos,
                               .method = method,
                               .metric = wasted.metric->key});
    }
    SM_RELEASE(&wasted.list);
}

void sm_find_waste(sm_survey *survey)
{
    for (const sm_waste *waste = sm_wastes; waste->id; waste++)
        look_for(survey, waste);
}

void sm_find_hot_method(sm_survey *survey)
{
    const sm_portions *running = sm_running_code(survey);
    const sm_ranking methods = sm_rank(survey, running, SM_BY_METHOD, NULL);
    for (size_t i = 0; i < METHODS_REPORTED && methods.rows[i].share >= HOT_SHARE; i++) {
        const char *method = methods.rows[i].name;
        const sm_cost cost = sm_cost_of_running(survey, methods.rows[i].value, NEVER);
        if (!cost.matters ||
            (sm_was_reported(survey, NULL, method) && !sm_was_reported(survey, "stall", method)))
            continue;
        sm_report(survey,
                  (sm_finding){.severity = SM_SEVERITY_INFO,
                               .message =
                                   sm_say(survey, "%s takes %s.",
                                          sm_method_and_callee(survey, running, method), cost.text),
                               .evidence = tell_callers(survey, running, method),
                               .next_step = "To use less processor time, start here: call it less "
                                            "often, keep its results, or give it less to do.",
                               .section = "methods",
                               .stake = cost.stake,
                               .nanos = cost.nanos,
                               .method = method,
                               .metric = running->metric->key});
    }
}
