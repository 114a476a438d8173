/* Many exceptions. The JVM fills in their stacks in its own code, which JFR's samples miss, so
 * this goes by their number. */
#include "analysis/findings/code/waste.h"
#include "analysis/findings/rules.h"

/* A second, and in all. */
enum { RATE_MATTERS = 1000, RATE_WARNS = 5000, FEWEST = 2000 };
/* A rough cost of one with its stack trace. It only orders the finding. */
#define NANOS_EACH 5000.0

/* Whether `throwables` counts what happened just before `time` on a clock. */
static bool is_counted(const sm_profile *profile, const sm_counter *throwables, uint32_t clock,
                       int64_t time)
{
    const sm_clock *clocks = profile->clocks.items;
    for (size_t i = 0; i < throwables->series.count; i++) {
        const sm_series *series = &profile->counters.series.items[throwables->series.items[i]];
        if (series->points.count == 0 || series->clock == SM_NONE)
            continue;
        const uint32_t jvm = clocks[series->clock].jvm;
        const bool is_same = series->clock == clock || (jvm != SM_NONE && jvm == clocks[clock].jvm);
        const sm_point *first = &series->points.items[0];
        const int64_t since = first->amount != SM_UNKNOWN ? series->start : first->time;
        if (is_same && time > since && time <= SM_LAST(&series->points).time)
            return true;
    }
    return false;
}

/* The JDK counts each Error twice. */
static int64_t errors_among(const sm_profile *profile, const sm_counter *throwables)
{
    const sm_counter *errors = sm_counter_named(&profile->counters, "thrown_errors");
    int64_t sum = 0;
    for (size_t i = 0; errors && i < errors->series.count; i++) {
        const sm_series *series = &profile->counters.series.items[errors->series.items[i]];
        for (size_t at = 0; series->clock != SM_NONE && at < series->points.count; at++) {
            const sm_point *point = &series->points.items[at];
            if (point->amount > 0 && is_counted(profile, throwables, series->clock, point->time))
                sum = sm_add_clamped(sum, point->amount);
        }
    }
    return sum < throwables->figures.total / 2 ? sum : throwables->figures.total / 2;
}

/* The first of these metrics that shows where exceptions are made. */
static sm_portions find_sites(sm_survey *survey, bool are_mostly_errors)
{
    static const char *const keys[] = {"alloc", "cpu"};
    const sm_metric *own = sm_survey_metric(survey, "exceptions");
    if (!own && are_mostly_errors)
        own = sm_survey_metric(survey, "errors");
    sm_portions sites = sm_portions_of(survey, own);
    for (size_t i = 0; i < SM_COUNT_OF(keys) && sites.total == 0; i++) {
        sm_portions all = sm_portions_of(survey, sm_survey_metric(survey, keys[i]));
        sites = sm_portions_wasted(survey, &all, &sm_wastes[0]);
        SM_RELEASE(&all.list);
    }
    return sites;
}

/* Only a profile of most of them shows where most are made. A throttled one takes few from a burst,
 * and bytes and time grow with a stack's depth. */
static void name_sites(sm_survey *survey, sm_finding *finding, const sm_portions *sites,
                       int64_t made)
{
    const sm_ranking methods = sm_rank(survey, sites, SM_BY_METHOD, NULL);
    const char *method = methods.rows[0].name;
    if (!method)
        return;
    const char *key = sites->metric->key;
    const bool counts_them = strcmp(key, "exceptions") == 0 || strcmp(key, "errors") == 0;
    const bool has_most = counts_them && sites->total > made / 2;
    finding->message =
        sm_say(survey, "%s, %s in %s", finding->message, has_most ? "most of all" : "some",
               sm_method_and_callee(survey, sites, method));
    finding->evidence = sm_say(survey, "By the %s profile%s they are made in %s.", key,
                               counts_them && !has_most ? ", which has only some," : "",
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
    const int64_t errors = errors_among(survey->profile, counter);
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
    sm_portions sites = find_sites(survey, errors > made / 2);
    name_sites(survey, &finding, &sites, made);
    finding.message = sm_say(survey, "%s.", finding.message);
    sm_report(survey, finding);
    SM_RELEASE(&sites.list);
}
