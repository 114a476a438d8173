/* Findings on the recording itself: failed stack walks and dropped samples. */
#include "analysis/findings/rules.h"
#include "model/names/failed_walks.h"

/* Below these shares, in percent, the profile still describes the run. */
enum { FAILED_SHARE_WORTH_SAYING = 10, DROPPED_SHARE_WORTH_WARNING = 1 };

static void find_failures(sm_profile *profile, const sm_metric *metric, int64_t failed,
                          int64_t total)
{
    const double share = sm_percent(failed, total);
    if (share < FAILED_SHARE_WORTH_SAYING)
        return;
    sm_arena *arena = &profile->arena;
    const sm_finding finding = {
        .id = "failed-walks",
        .severity = SM_SEVERITY_WARNING,
        .message = sm_arena_printf(arena,
                                   "%s of the %s profile is failed stack walks, which name "
                                   "no method.",
                                   sm_format_percent(share).text, metric->key),
        .evidence = sm_arena_printf(arena, "%s of %s.", sm_metric_format_cell(metric, failed).text,
                                    sm_metric_format(metric, total).text),
        .next_step = "Record with stackmill's agent, which names the JVM's own threads and retries "
                     "walks that fail.",
        .section = "failed-walks"};
    sm_findings_add(&profile->findings, finding);
}

static void find_drops(sm_profile *profile, const sm_metric *metric, int64_t events)
{
    if (metric->dropped == 0)
        return;
    const double share = sm_percent(metric->dropped, sm_add_clamped(events, metric->dropped));
    const sm_finding finding = {
        .id = "dropped-samples",
        .severity = share >= DROPPED_SHARE_WORTH_WARNING ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .message =
            sm_arena_printf(&profile->arena, "The recorder dropped %s (%s) of the %s profile.",
                            sm_format_counted(metric->dropped, "sample").text,
                            sm_format_percent(share).text, metric->key),
        .next_step = "Record with a longer interval.",
        .section = "inputs"};
    sm_findings_add(&profile->findings, finding);
}

void sm_find_lost_samples(sm_profile *profile)
{
    struct sums {
        int64_t total, events, failed;
    } *sums = SM_NEW(struct sums, profile->metrics.count);
    bool *fails = sm_failed_stacks(&profile->stacks);
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        sums[weight->metric].total += weight->value;
        sums[weight->metric].events += weight->events;
        sums[weight->metric].failed += fails[weight->stack] ? weight->value : 0;
    }
    const uint32_t shown = sm_profile_default_metric(profile);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const sm_metric *metric = &profile->metrics.items[i];
        /* The same stacks in another unit would only repeat the finding. */
        if (i == shown)
            find_failures(profile, metric, sums[i].failed, sums[i].total);
        find_drops(profile, metric, sums[i].events);
    }
    free(fails);
    free(sums);
}
