#include "analysis/findings/cost.h"

/* Waits, summed over the threads, as a share of the run; and of all that threads did. */
#define WAITS_MATTER 0.10
#define WAITS_WARN 0.33
#define WAITS_WARN_OF_WORK 0.20
#define SHORTEST_WAITS (100 * SM_MILLISECOND)
#define SHORTEST_WAITS_TO_WARN (500 * SM_MILLISECOND)
/* In thread dumps: the threads that wait in each, on average. */
enum { QUEUE_MATTERS = 2, QUEUE_WARNS = 3 };

/* Running code, as a share of all that ran; and of one processor throughout the run. */
#define RUNNING_MATTERS 0.10
#define PROCESSOR_MATTERS 0.02
#define PROCESSOR_WARNS 0.10
enum { SAMPLES_MATTER = 8, SAMPLES_WARN = 30 };

sm_portions sm_portions_doing(const sm_survey *survey, const sm_metric *metric,
                              sm_activity activity)
{
    sm_portions all = sm_portions_of(survey, metric);
    sm_portions some = sm_portions_like(&all);
    for (size_t i = 0; i < all.list.count; i++) {
        const sm_portion *portion = &all.list.items[i];
        if (sm_activity_of(&survey->profile->stacks, portion->stack, portion->state) == activity)
            sm_portions_add(&some, *portion);
    }
    SM_RELEASE(&all.list);
    return some;
}

const sm_portions *sm_running_code(sm_survey *survey)
{
    sm_portions **known = &survey->running[survey->follows_filters];
    if (*known)
        return *known;
    sm_portions all = sm_portions_of(survey, sm_survey_metric(survey, "cpu"));
    if (all.total == 0)
        all = sm_portions_doing(survey, sm_survey_metric(survey, "wall"), SM_RUNS);
    if (all.total == 0)
        all = sm_portions_doing(survey, sm_survey_metric(survey, "samples"), SM_RUNS);
    *known = SM_NEW(sm_portions, 1);
    **known = sm_portions_like(&all);
    for (size_t i = 0; i < all.list.count; i++) {
        if (sm_culprit(survey, all.list.items[i].stack) != SM_ROOT)
            sm_portions_add(*known, all.list.items[i]);
    }
    SM_RELEASE(&all.list);
    return *known;
}

/* The time in which threads ran or were held up, which is 0 where nothing tells. */
static int64_t time_at_work(sm_survey *survey)
{
    static const char *const keys[] = {"lock", "io"};
    const sm_portions *running = sm_running_code(survey);
    int64_t nanos = sm_portions_nanos(running, running->total);
    for (size_t i = 0; i < SM_COUNT_OF(keys); i++) {
        sm_portions waits = sm_portions_of(survey, sm_survey_metric(survey, keys[i]));
        nanos = sm_add_clamped(nanos, sm_portions_nanos(&waits, waits.total));
        SM_RELEASE(&waits.list);
    }
    return nanos;
}

static int64_t count_dumps(const sm_profile *profile)
{
    int64_t sum = 0, count = 0;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const char *dumps = sm_source_fact_named(&profile->sources.items[i], "dumps");
        if (dumps && !profile->sources.items[i].left_out &&
            sm_parse_int(sm_bytes_of(dumps), &count))
            sum = sm_add_clamped(sum, count);
    }
    return sum;
}

static sm_cost cost_in_dumps(sm_survey *survey, int64_t value, int64_t dumps)
{
    const sm_portions *running = sm_running_code(survey);
    const bool is_alike = running->metric == sm_survey_metric(survey, "wall");
    const double stake = sm_share_of(value, sm_add_clamped(value, is_alike ? running->total : 0));
    const bool warns = value / dumps >= QUEUE_WARNS && stake >= WAITS_WARN_OF_WORK;
    return (sm_cost){.matters = value / dumps >= QUEUE_MATTERS,
                     .severity = warns ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
                     .stake = stake,
                     .text = sm_say(survey, "%s in %s", sm_format_counted(value, "time").text,
                                    sm_format_counted(dumps, "thread dump").text)};
}

sm_cost sm_cost_of_waiting(sm_survey *survey, const sm_portions *waits, int64_t value)
{
    const int64_t dumps = count_dumps(survey->profile);
    if (dumps > 0 && waits->metric == sm_survey_metric(survey, "wall") && !sm_timed_wall(survey))
        return cost_in_dumps(survey, value, dumps);
    const int64_t nanos = sm_portions_nanos(waits, value);
    const int64_t elapsed = sm_survey_elapsed(survey, waits->metric);
    const int64_t work = time_at_work(survey);
    const double of_run = sm_share_of(nanos, elapsed > 0 ? elapsed : work);
    const double of_work = sm_share_of(nanos, work > nanos ? work : nanos);
    const bool warns =
        nanos >= SHORTEST_WAITS_TO_WARN && of_run >= WAITS_WARN && of_work >= WAITS_WARN_OF_WORK;
    const char *text = sm_say(survey, "for %s in all", sm_format_duration(nanos).text);
    if (elapsed > 0)
        text = sm_say(survey, "%s during a run of %s", text, sm_format_duration(elapsed).text);
    return (sm_cost){.matters = nanos >= SHORTEST_WAITS && of_run >= WAITS_MATTER,
                     .severity = warns ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
                     .stake = of_run < of_work ? of_run : of_work,
                     .nanos = nanos,
                     .text = text};
}

sm_cost sm_cost_of_running(sm_survey *survey, int64_t value, double warns_from)
{
    const sm_portions *running = sm_running_code(survey);
    const sm_metric *metric = running->metric;
    const int64_t nanos = sm_portions_nanos(running, value);
    const int64_t elapsed = sm_survey_elapsed(survey, metric);
    const double share = sm_share_of(value, running->total);
    const double of_processor = nanos > 0 && elapsed > 0 ? sm_share_of(nanos, elapsed) : 1;
    double samples = sm_metric_real(metric, value);
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) != 0)
        samples = (double)nanos / (10.0 * SM_MILLISECOND);
    const bool warns =
        share >= warns_from && samples >= SAMPLES_WARN && of_processor >= PROCESSOR_WARNS;
    const char *what = strcmp(metric->key, "cpu") == 0 ? "CPU time" : "running time";
    /* A program that mostly waits gains little from less computing. */
    const int64_t work = time_at_work(survey);
    return (sm_cost){.matters = share >= RUNNING_MATTERS && samples >= SAMPLES_MATTER &&
                                (of_processor >= PROCESSOR_MATTERS || samples >= SAMPLES_WARN),
                     .severity = warns ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
                     .stake = nanos > 0 ? sm_share_of(nanos, work) : share,
                     .nanos = nanos,
                     .text = sm_say(survey, "%s of the Java code's %s (%s)",
                                    sm_format_percent(100 * share).text, what,
                                    sm_portions_format(running, value).text)};
}

double sm_load_of_others(const sm_survey *survey)
{
    static const char *const keys[] = {"machineTotal", "jvmUser", "jvmSystem"};
    enum { FEWEST_READINGS = 10, FULLY_BUSY = 90 };
    double means[SM_COUNT_OF(keys)];
    for (size_t i = 0; i < SM_COUNT_OF(keys); i++) {
        const sm_counter *counter = sm_counter_named(&survey->profile->counters, keys[i]);
        if (!counter || counter->figures.points < FEWEST_READINGS)
            return 0;
        means[i] = counter->figures.mean * sm_counter_real(counter, 1);
    }
    return means[0] >= FULLY_BUSY ? means[0] - means[1] - means[2] : 0;
}
