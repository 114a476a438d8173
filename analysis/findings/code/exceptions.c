/* Many exceptions. The JVM fills in their stacks in its own code, which JFR's samples miss, so
 * this goes by their number. */
#include "analysis/findings/code/waste.h"
#include "analysis/findings/rules.h"

/* A second, and in all. */
enum { RATE_MATTERS = 1000, RATE_WARNS = 5000, FEWEST = 2000 };
/* A rough cost of one with its stack trace. It only orders the finding. */
#define NANOS_EACH 5000.0

/* The JDK counts each Error twice. */
static int64_t errors_among(const sm_counters *counters, int64_t throwables)
{
    const sm_counter *errors = sm_counter_named(counters, "thrown_errors");
    if (!errors || errors->figures.total <= 0)
        return 0;
    return errors->figures.total < throwables / 2 ? errors->figures.total : throwables / 2;
}

/* The first of these metrics that shows where exceptions are made. One that has too few of them was
 * throttled, which takes most from bursts, so it comes last. */
static sm_portions find_sites(sm_survey *survey, int64_t made, int64_t errors)
{
    static const char *const keys[] = {"alloc", "cpu"};
    const sm_metric *own = sm_survey_metric(survey, "exceptions");
    if (!own && errors > made / 2)
        own = sm_survey_metric(survey, "errors");
    sm_portions recorded = sm_portions_of(survey, own);
    for (size_t i = 0; i < SM_COUNT_OF(keys) && recorded.total <= made / 2; i++) {
        sm_portions all = sm_portions_of(survey, sm_survey_metric(survey, keys[i]));
        const sm_portions sites = sm_portions_wasted(survey, &all, &sm_wastes[0]);
        SM_RELEASE(&all.list);
        if (sites.total > 0) {
            SM_RELEASE(&recorded.list);
            return sites;
        }
    }
    return recorded;
}

static void name_sites(sm_survey *survey, sm_finding *finding, const sm_portions *sites,
                       int64_t made)
{
    const sm_ranking methods = sm_rank(survey, sites, SM_BY_METHOD, NULL);
    const char *method = methods.rows[0].name;
    if (!method)
        return;
    const char *key = sites->metric->key;
    const bool counts_them = strcmp(key, "exceptions") == 0 || strcmp(key, "errors") == 0;
    const bool is_throttled = counts_them && sites->total <= made / 2;
    finding->message =
        sm_say(survey, "%s, %s in %s", finding->message, is_throttled ? "some" : "most of all",
               sm_method_and_callee(survey, sites, method));
    finding->evidence = sm_say(survey, "By the %s profile%s they are made in %s.", key,
                               is_throttled ? ", which has too few to give fair shares," : "",
                               sm_ranking_text(survey, &methods));
    finding->method = method;
    finding->metric = key;
    const sm_ranking classes = sm_rank(survey, sites, SM_BY_CLASS, method);
    if (counts_them && classes.count > 0)
        finding->evidence =
            sm_say(survey, "%s They are %s.", finding->evidence, sm_ranking_text(survey, &classes));
}

void sm_find_exceptions(sm_survey *survey)
{
    const sm_counter *counter = sm_counter_named(&survey->profile->counters, "throwables");
    if (!counter || counter->figures.total < FEWEST)
        return;
    const int64_t errors = errors_among(&survey->profile->counters, counter->figures.total);
    const int64_t made = counter->figures.total - errors;
    const double rate = counter->figures.rate * (double)made / (double)counter->figures.total;
    if (!(rate >= RATE_MATTERS) || made < FEWEST)
        return;
    sm_finding finding = {
        .severity = rate >= RATE_WARNS ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .message = sm_say(survey, "The program made %s, %s a second",
                          sm_format_counted(made, "exception").text, sm_format_real(rate).text),
        .evidence = "To see where, record with JFR's jdk.JavaExceptionThrow#enabled=true.",
        .next_step = sm_wastes[0].next_step,
        .section = "counters",
        .stake = rate * NANOS_EACH < SM_SECOND ? rate * NANOS_EACH / SM_SECOND : 1};
    sm_portions sites = find_sites(survey, made, errors);
    name_sites(survey, &finding, &sites, made);
    finding.message = sm_say(survey, "%s.", finding.message);
    sm_report(survey, finding);
    SM_RELEASE(&sites.list);
}
