#include "analysis/findings/gc/common.h"

#include "analysis/findings/code/waste.h"

sm_gc_collector sm_collector_of(const sm_survey *survey, const sm_gc_event *event)
{
    const sm_gc *gc = &survey->profile->gc;
    return gc->lives.items[gc->parts.items[event->part].life].collector;
}

const sm_jvm *sm_jvm_of(const sm_survey *survey, const sm_gc_event *event)
{
    static const sm_jvm unknown = {.heap_limit = SM_UNKNOWN};
    const sm_profile *profile = survey->profile;
    const sm_gc_part *part = &profile->gc.parts.items[event->part];
    uint32_t jvm = part->clock == SM_NONE ? SM_NONE : profile->clocks.items[part->clock].jvm;
    if (jvm == SM_NONE)
        jvm = profile->sources.items[part->source].jvm;
    return jvm == SM_NONE ? &unknown : &profile->jvms.items[jvm];
}

const char *sm_heap_flag(sm_survey *survey, const sm_gc_event *event)
{
    const sm_jvm *jvm = sm_jvm_of(survey, event);
    const bool is_by_share = sm_jvm_flag(jvm, "-XX:MaxRAMPercentage") && !sm_jvm_flag(jvm, "-Xmx");
    const char *flag = is_by_share ? "-XX:MaxRAMPercentage" : "-Xmx";
    if (jvm->heap_limit <= 0)
        return flag;
    return sm_say(survey, "%s (the heap is now %s)", flag, sm_format_size(jvm->heap_limit).text);
}

double sm_gc_share(const sm_survey *survey, int64_t nanos)
{
    return sm_share_of(nanos, survey->profile->gc.figures->elapsed);
}

/* " It does so by boxing numbers.", if one kind of waste is most of what the method allocates. */
static const char *tell_waste(sm_survey *survey, const sm_portions *allocated, sm_ranked site)
{
    const char *text = "";
    for (const sm_waste *waste = sm_wastes; waste->id; waste++) {
        sm_portions wasted = sm_portions_wasted(survey, allocated, waste);
        if (sm_rank(survey, &wasted, SM_BY_METHOD, site.name).total > site.value / 2)
            text = sm_say(survey, ", mostly %s", waste->work);
        SM_RELEASE(&wasted.list);
    }
    return text;
}

void sm_blame_allocation(sm_survey *survey, sm_finding *finding)
{
    sm_portions allocated = sm_portions_of(survey, sm_survey_metric(survey, "alloc"));
    const sm_ranking sites = sm_rank(survey, &allocated, SM_BY_METHOD, NULL);
    const sm_ranked top = sites.rows[0];
    if (top.name) {
        const sm_ranking classes = sm_rank(survey, &allocated, SM_BY_CLASS, NULL);
        finding->message = sm_say(survey, "%s %s allocates most, %s of %s%s.", finding->message,
                                  sm_method_and_line(survey, &allocated, top.name),
                                  sm_format_percent(100 * top.share).text,
                                  sm_metric_format(allocated.metric, allocated.total).text,
                                  tell_waste(survey, &allocated, top));
        finding->evidence =
            sm_say(survey, "Allocated in %s%s%s.", sm_ranking_text(survey, &sites),
                   classes.count > 0 ? "; as " : "", sm_ranking_text(survey, &classes));
        finding->method = top.name;
        finding->metric = "alloc";
    } else if (!allocated.metric) {
        finding->next_step = sm_say(survey, "%s An allocation profile would name the code: %s.",
                                    finding->next_step, SM_HOW_TO_RECORD_ALLOCATION);
    }
    SM_RELEASE(&allocated.list);
}

void sm_report_event(sm_survey *survey, sm_finding finding, const char *lead,
                     const sm_gc_event *event)
{
    finding.evidence = sm_say(survey, "%s%s%s in %s%s.", finding.evidence ? finding.evidence : "",
                              finding.evidence ? " " : "", lead,
                              sm_gc_file_of(survey->profile, event), sm_gc_format_line(event).text);
    finding.section = "gc";
    sm_report(survey, finding);
}
