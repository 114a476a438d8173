/* Findings on the recording itself: failed stack walks, cut stacks and dropped samples. */
#include "analysis/findings/rules.h"
#include "model/names/failed_walks.h"

/* Below these shares, in percent, the profile still describes the run. */
enum { FAILED_SHARE_WORTH_SAYING = 10, DROPPED_SHARE_WORTH_WARNING = 1 };
enum { CUT_SHARE_WORTH_SAYING = 10, CUT_SHARE_WORTH_WARNING = 50 };
/* A few samples can fall anywhere. */
enum { FEWEST_TO_WARN = 20 };

/* Of the metric that is shown only: the same stacks in another unit would repeat the finding. */
static const sm_metric *shown_metric(const sm_survey *survey)
{
    return survey->query.metric == SM_NONE ? NULL
                                           : &survey->profile->metrics.items[survey->query.metric];
}

/* The weight in the stacks that are `marked`, which this frees. */
static int64_t weight_in(const sm_survey *survey, bool *marked, int64_t *total)
{
    sm_portions all = sm_portions_of(survey, shown_metric(survey));
    int64_t sum = 0;
    for (size_t i = 0; i < all.list.count; i++)
        sum += marked[all.list.items[i].stack] ? all.list.items[i].value : 0;
    *total = all.total;
    SM_RELEASE(&all.list);
    free(marked);
    return sum;
}

/* The first input that holds the shown metric, which there must be. */
static const sm_source *recorder_of(const sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *of = &profile->measurements.items[i];
        if (of->metric == survey->query.metric && !of->is_left_out)
            return &profile->sources.items[of->source];
    }
    return &profile->sources.items[0];
}

static bool has_format(const sm_source *source, const char *format)
{
    return source->format && strcmp(source->format, format) == 0;
}

/* Other logs of that format do not name their JVM. */
static bool is_from_our_agent(const sm_source *source)
{
    return has_format(source, "hpl") && sm_source_fact_named(source, "jvm_version");
}

void sm_find_failed_walks(sm_survey *survey)
{
    const sm_metric *metric = shown_metric(survey);
    int64_t total;
    const int64_t failed = weight_in(survey, sm_failed_stacks(&survey->profile->stacks), &total);
    const double share = sm_percent(failed, total);
    if (!metric || share < FAILED_SHARE_WORTH_SAYING)
        return;
    const char *next_step = "Record with stackmill's agent, which names the JVM's own threads and "
                            "retries walks that fail.";
    if (is_from_our_agent(recorder_of(survey)))
        next_step = "The other methods' shares are too low by up to that much. The table of failed "
                    "walks says what the JVM was doing, and --threads in which threads.";
    sm_report(
        survey,
        (sm_finding){
            .severity = failed >= FEWEST_TO_WARN ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
            .message =
                sm_say(survey, "%s of the %s profile is failed stack walks, which name no method.",
                       sm_format_percent(share).text, metric->key),
            .evidence = sm_say(survey, "%s of %s.", sm_metric_format_cell(metric, failed).text,
                               sm_metric_format(metric, total).text),
            .next_step = next_step,
            .section = "failed-walks"});
}

static bool *find_cut_stacks(const sm_stacks *stacks)
{
    const uint32_t marker = sm_strings_find(&stacks->strings, SM_BYTES("[truncated]"));
    bool *is_cut = SM_NEW(bool, stacks->nodes.count);
    for (uint32_t i = 1; i < stacks->nodes.count; i++)
        is_cut[i] =
            is_cut[stacks->nodes.items[i].parent] || sm_stacks_leaf(stacks, i)->name == marker;
    return is_cut;
}

void sm_find_cut_stacks(sm_survey *survey)
{
    const sm_metric *metric = shown_metric(survey);
    int64_t total;
    const int64_t cut = weight_in(survey, find_cut_stacks(&survey->profile->stacks), &total);
    const double share = sm_percent(cut, total);
    if (!metric || share < CUT_SHARE_WORTH_SAYING)
        return;
    const char *next_step = "Let the recorder keep more frames.";
    if (has_format(recorder_of(survey), "jfr"))
        next_step =
            "The JDK keeps 64 frames. Record with -XX:FlightRecorderOptions:stackdepth=512.";
    else if (is_from_our_agent(recorder_of(survey)))
        next_step = "Record with a higher --agent-option maxFrames=N.";
    const bool warns = share >= CUT_SHARE_WORTH_WARNING && cut >= FEWEST_TO_WARN;
    sm_report(
        survey,
        (sm_finding){.severity = warns ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
                     .message = sm_say(
                         survey,
                         "%s of the %s profile has cut stacks, so the callers' totals are too low.",
                         sm_format_percent(share).text, metric->key),
                     .evidence = sm_say(survey, "%s of %s are under [truncated].",
                                        sm_metric_format_cell(metric, cut).text,
                                        sm_metric_format(metric, total).text),
                     .next_step = next_step,
                     .section = "methods"});
}

void sm_find_dropped_samples(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    for (uint32_t id = 0; id < profile->metrics.count; id++) {
        const sm_metric *metric = &profile->metrics.items[id];
        if (metric->dropped == 0)
            continue;
        int64_t events = metric->dropped;
        for (size_t i = 0; i < profile->weights.count; i++) {
            if (profile->weights.items[i].metric == id)
                events = sm_add_clamped(events, profile->weights.items[i].events);
        }
        const double share = sm_percent(metric->dropped, events);
        const bool is_much = share >= DROPPED_SHARE_WORTH_WARNING;
        sm_report(survey,
                  (sm_finding){.severity = is_much ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
                               .message =
                                   sm_say(survey, "The recorder dropped %s (%s) of the %s profile.",
                                          sm_format_counted(metric->dropped, "sample").text,
                                          sm_format_percent(share).text, metric->key),
                               .next_step = "Record with a longer interval.",
                               .section = "inputs"});
    }
}
