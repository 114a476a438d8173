/* Lock contention: who waits and where, and who holds the lock. */
#include "analysis/findings/rules.h"
#include "analysis/findings/threads/holders.h"

enum { METHODS_REPORTED = 2 };

static bool is_deadlocked(sm_survey *survey, const char *method)
{
    const sm_stalls *stalls = &survey->profile->stalls;
    for (size_t i = 0; i < stalls->deadlocks.count; i++) {
        for (size_t j = 0; j < stalls->deadlocks.items[i].waits.count; j++) {
            if (sm_culprit_name(survey, stalls->deadlocks.items[i].waits.items[j].stack) == method)
                return true;
        }
    }
    return false;
}

static void report(sm_survey *survey, const sm_portions *waits, const sm_ranking *methods,
                   sm_ranked waiter, sm_cost cost)
{
    sm_holder holder = sm_holder_in_dumps(survey, waiter.name);
    if (!holder.method)
        holder = sm_holder_in_waits(survey, waiter.name);
    const sm_ranked lock = sm_rank(survey, waits, SM_BY_CLASS, waiter.name).rows[0];
    const char *kind = lock.share > 0.5 ? lock.name : holder.lock;
    const sm_ranking threads = sm_rank(survey, waits, SM_BY_THREAD, waiter.name);
    const char *who =
        threads.count > 0
            ? sm_say(survey, "%s", sm_format_counted((int64_t)threads.count, "thread").text)
            : "Threads";
    sm_report(
        survey,
        (sm_finding){.severity = cost.severity,
                     .message = sm_say(survey, "%s waited for a lock%s in %s, %s. %s", who,
                                       kind ? sm_say(survey, " (%s)", kind) : "",
                                       sm_method_and_line(survey, waits, waiter.name), cost.text,
                                       holder.story),
                     .evidence = sm_say(survey, "Waits for locks were in %s.",
                                        sm_ranking_text(survey, methods)),
                     .next_step =
                         "Do the slow part outside the lock, split the lock, or use a concurrent "
                         "collection or a copy that readers can share.",
                     .section = "methods",
                     .stake = cost.stake,
                     .nanos = cost.nanos,
                     .method = holder.method ? holder.method : waiter.name,
                     .metric = holder.metric ? holder.metric : waits->metric->key});
}

void sm_find_contention(sm_survey *survey)
{
    sm_portions waits = sm_portions_of(survey, sm_survey_metric(survey, "lock"));
    /* Where dumps alone say who holds a lock, sm_find_lock_queues speaks of them. */
    if (waits.total == 0 && (sm_timed_wall(survey) || survey->profile->incident.blocked.count == 0))
        waits = sm_portions_doing(survey, sm_survey_metric(survey, "wall"), SM_WAITS_FOR_LOCK);
    const sm_ranking methods = sm_rank(survey, &waits, SM_BY_METHOD, NULL);
    for (size_t i = 0; i < METHODS_REPORTED && methods.rows[i].name; i++) {
        const sm_cost cost = sm_cost_of_waiting(survey, &waits, methods.rows[i].value);
        if (cost.matters && methods.rows[i].value >= methods.rows[0].value / 4 &&
            !is_deadlocked(survey, methods.rows[i].name))
            report(survey, &waits, &methods, methods.rows[i], cost);
    }
    SM_RELEASE(&waits.list);
}
