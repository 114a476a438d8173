/* Many exceptions. The JVM fills in their stacks in its own code, which JFR's samples miss, so
 * this goes by their number. */
#include "analysis/findings/code/waste.h"
#include "analysis/findings/rules.h"

/* A second, and in all. */
enum { RATE_MATTERS = 1000, RATE_WARNS = 5000, FEWEST = 2000 };
/* A rough cost of one with its stack trace. It only orders the finding. */
#define NANOS_EACH 5000.0

/* The first of these metrics that shows where exceptions are made. */
static sm_portions find_sites(sm_survey *survey)
{
    static const char *const keys[] = {"alloc", "cpu"};
    sm_portions sites = sm_portions_of(survey, sm_survey_metric(survey, "exceptions"));
    for (size_t i = 0; i < SM_COUNT_OF(keys) && sites.total == 0; i++) {
        sm_portions all = sm_portions_of(survey, sm_survey_metric(survey, keys[i]));
        sites = sm_portions_wasted(survey, &all, &sm_wastes[0]);
        SM_RELEASE(&all.list);
    }
    return sites;
}

void sm_find_exceptions(sm_survey *survey)
{
    const sm_counter *counter = sm_counter_named(&survey->profile->counters, "throwables");
    if (!counter || !(counter->figures.rate >= RATE_MATTERS) || counter->figures.total < FEWEST)
        return;
    const double rate = counter->figures.rate;
    sm_portions sites = find_sites(survey);
    const sm_ranking methods = sm_rank(survey, &sites, SM_BY_METHOD, NULL);
    const char *method = methods.rows[0].name;
    sm_finding finding = {
        .severity = rate >= RATE_WARNS ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .message = sm_say(survey, "The program made %s, %s a second",
                          sm_format_counted(counter->figures.total, "exception").text,
                          sm_format_real(rate).text),
        .evidence = "To see where, record with JFR's jdk.JavaExceptionThrow#enabled=true.",
        .next_step = sm_wastes[0].next_step,
        .section = "counters",
        .stake = rate * NANOS_EACH < SM_SECOND ? rate * NANOS_EACH / SM_SECOND : 1};
    if (method) {
        finding.message = sm_say(survey, "%s, most of all in %s", finding.message,
                                 sm_method_and_callee(survey, &sites, method));
        finding.evidence = sm_say(survey, "By the %s profile they are made in %s.",
                                  sites.metric->key, sm_ranking_text(survey, &methods));
        finding.method = method;
        finding.metric = sites.metric->key;
    }
    const sm_ranking classes = sm_rank(survey, &sites, SM_BY_CLASS, method);
    if (classes.count > 0 && strcmp(sites.metric->key, "exceptions") == 0)
        finding.evidence =
            sm_say(survey, "%s They are %s.", finding.evidence, sm_ranking_text(survey, &classes));
    finding.message = sm_say(survey, "%s.", finding.message);
    sm_report(survey, finding);
    SM_RELEASE(&sites.list);
}
