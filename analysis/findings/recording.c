/* Findings on the recording itself: failed stack walks and dropped samples. */
#include "analysis/findings/rules.h"
#include "model/names/failed_walks.h"

/* Below these shares, in percent, the profile still describes the run. */
enum { FAILED_SHARE_WORTH_SAYING = 10, DROPPED_SHARE_WORTH_WARNING = 1 };

/* Only of the metric that is shown: the same stacks in another unit would repeat the finding. */
void sm_find_failed_walks(sm_survey *survey)
{
    if (survey->query.metric == SM_NONE)
        return;
    const sm_metric *metric = &survey->profile->metrics.items[survey->query.metric];
    sm_portions all = sm_portions_of(survey, metric);
    bool *fails = sm_failed_stacks(&survey->profile->stacks);
    int64_t failed = 0;
    for (size_t i = 0; i < all.list.count; i++)
        failed += fails[all.list.items[i].stack] ? all.list.items[i].value : 0;
    const double share = sm_percent(failed, all.total);
    if (share >= FAILED_SHARE_WORTH_SAYING)
        sm_report(
            survey,
            (sm_finding){
                .severity = SM_SEVERITY_WARNING,
                .message = sm_say(
                    survey, "%s of the %s profile is failed stack walks, which name no method.",
                    sm_format_percent(share).text, metric->key),
                .evidence = sm_say(survey, "%s of %s.", sm_metric_format_cell(metric, failed).text,
                                   sm_metric_format(metric, all.total).text),
                .next_step = "Record with stackmill's agent, which names the JVM's own threads and "
                             "retries walks that fail.",
                .section = "failed-walks"});
    free(fails);
    SM_RELEASE(&all.list);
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
