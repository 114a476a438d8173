/* The JVM and its machine: limits, the compiler, and virtual threads. */
#include "analysis/findings/rules.h"

#define THROTTLING_MATTERS 0.10
#define THROTTLING_WARNS 0.25
#define AT_QUOTA 0.90
#define HEAP_OF_CONTAINER 0.90
#define OTHERS_SHARE 40.0
enum { FEWEST_DEOPTIMIZATIONS = 200, DEOPTIMIZATIONS_A_SECOND = 20 };

static const sm_counter_figures *figures_of(const sm_survey *survey, const char *key)
{
    const sm_counter *counter = sm_counter_named(&survey->profile->counters, key);
    return counter ? &counter->figures : NULL;
}

/* Under a limit, what uses the processor is what there is to change. */
static void blame_running(sm_survey *survey, sm_finding *finding)
{
    const sm_portions *running = sm_running_code(survey);
    const sm_ranked top = sm_rank(survey, running, SM_BY_METHOD, NULL).rows[0];
    if (top.share < 0.25 || !sm_cost_of_running(survey, top.value, 1).matters)
        return;
    finding->message = sm_say(survey, "%s %s uses most, %s of the Java code's time.",
                              finding->message, top.name, sm_format_percent(100 * top.share).text);
    finding->method = top.name;
    finding->metric = running->metric->key;
}

/* JFR has the kernel's counts. The agent's counters show only that the quota was used up. */
void sm_find_throttling(sm_survey *survey)
{
    const sm_counter_figures *slices = figures_of(survey, "cpu_slices");
    const sm_counter_figures *throttled = figures_of(survey, "cpu_throttled_slices");
    const sm_counter_figures *time = figures_of(survey, "cpu_throttled_time");
    const sm_counter_figures *used = figures_of(survey, "cpu-time");
    const sm_jvms *jvms = &survey->profile->jvms;
    const int64_t quota = jvms->count == 1 ? jvms->items[0].cpu_quota : SM_UNKNOWN;
    const double share = slices && throttled ? sm_share_of(throttled->total, slices->total) : 0;
    sm_finding finding = {
        .severity = share >= THROTTLING_WARNS ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .next_step = "Raise the container's CPU limit, or run fewer threads at once.",
        .section = "counters",
        .stake = share};
    if (share >= THROTTLING_MATTERS) {
        finding.nanos = time && time->total > 0 ? time->total : 0;
        finding.message = sm_say(survey,
                                 "The container's CPU limit held the JVM back in %s of its "
                                 "time slices.",
                                 sm_format_percent(100 * share).text);
        if (finding.nanos > 0)
            finding.evidence =
                sm_say(survey, "It was throttled for %s.", sm_format_duration(finding.nanos).text);
    } else if (!slices && used && quota > 0 &&
               used->rate >= AT_QUOTA * (double)quota * SM_MILLISECOND) {
        finding.message =
            sm_say(survey,
                   "The JVM used %s processors of its container's limit of %s, "
                   "so it was likely throttled.",
                   sm_format_real(used->rate / SM_SECOND).text, sm_format_fixed(quota, 3).text);
    } else {
        return;
    }
    blame_running(survey, &finding);
    sm_report(survey, finding);
}

void sm_find_busy_machine(sm_survey *survey)
{
    const double others = sm_load_of_others(survey);
    if (others >= OTHERS_SHARE)
        sm_report(
            survey,
            (sm_finding){
                .severity = SM_SEVERITY_INFO,
                .message =
                    sm_say(survey, "The machine was fully busy, and other processes used %s of it.",
                           sm_format_percent(others).text),
                .next_step = "Times include waiting for a processor. Measure on a quieter machine.",
                .section = "counters"});
}

void sm_find_oversized_heap(sm_survey *survey)
{
    const sm_jvms *jvms = &survey->profile->jvms;
    for (size_t i = 0; i < jvms->count; i++) {
        const sm_jvm *jvm = &jvms->items[i];
        if (jvm->is_left_out || sm_share_of(jvm->heap_limit, jvm->memory_limit) < HEAP_OF_CONTAINER)
            continue;
        sm_report(
            survey,
            (sm_finding){
                .severity = SM_SEVERITY_WARNING,
                .message = sm_say(survey,
                                  "The heap may grow to %s in a container of %s, so the kernel "
                                  "may kill the JVM before it runs out of heap.",
                                  sm_format_size(jvm->heap_limit).text,
                                  sm_format_size(jvm->memory_limit).text),
                .next_step =
                    "Threads, code and buffers need memory too. Keep the heap to about three "
                    "quarters of the limit.",
                .section = "jvms",
                .bytes = jvm->heap_limit});
    }
}

void sm_find_full_code_cache(sm_survey *survey)
{
    const sm_counter_figures *full = figures_of(survey, "code_cache_full");
    if (!full || full->max <= 0)
        return;
    const sm_jvms *jvms = &survey->profile->jvms;
    const char *flag =
        jvms->count == 1 ? sm_jvm_flag(jvms->items, "-XX:ReservedCodeCacheSize") : NULL;
    sm_report(
        survey,
        (sm_finding){
            .severity = SM_SEVERITY_WARNING,
            .message = sm_say(survey,
                              "The code cache filled up %s. While it is full, the JVM compiles "
                              "nothing and runs new code in the interpreter.",
                              sm_format_counted(full->max, "time").text),
            .next_step = sm_say(survey, "Raise %s.", flag ? flag : "-XX:ReservedCodeCacheSize"),
            .section = "counters",
            .stake = 0.5 /* it cannot be measured, and it slows everything */});
}

/* Every JVM deoptimizes some methods a few times. A storm is one method, again and again. */
void sm_find_deoptimizations(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    sm_portions methods = {0}, reasons = {0};
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        if (span->kind != SM_SPAN_VM || !survey->kept_spans[i] ||
            !sm_bytes_is(sm_stacks_text(&profile->stacks, span->name), "deoptimization"))
            continue;
        const sm_span_label *method =
            sm_span_label_named(&profile->spans, &profile->stacks, span, "method");
        const sm_span_label *reason =
            sm_span_label_named(&profile->spans, &profile->stacks, span, "reason");
        sm_portions_add(&methods, (sm_portion){.stack = span->stack,
                                               .class_name = method ? method->text : 0,
                                               .value = 1});
        sm_portions_add(&reasons,
                        (sm_portion){.class_name = reason ? reason->text : 0, .value = 1});
    }
    const sm_ranked top = sm_rank(survey, &methods, SM_BY_CLASS, NULL).rows[0];
    const sm_ranking why = sm_rank(survey, &reasons, SM_BY_CLASS, NULL);
    const sm_ranked culprit = sm_rank(survey, &methods, SM_BY_METHOD, NULL).rows[0];
    const int64_t seconds = sm_survey_elapsed(survey, sm_running_code(survey)->metric) / SM_SECOND;
    if (top.value >= FEWEST_DEOPTIMIZATIONS && top.value >= seconds * DEOPTIMIZATIONS_A_SECOND)
        sm_report(
            survey,
            (sm_finding){
                .severity = SM_SEVERITY_WARNING,
                .message = sm_say(
                    survey, "The JVM left the compiled code of %s for the interpreter %s%s%s.",
                    top.name, sm_format_counted(top.value, "time").text,
                    culprit.name && culprit.name != top.name ? ", mostly under " : "",
                    culprit.name && culprit.name != top.name ? culprit.name : ""),
                .evidence = sm_say(survey, "The reasons were %s.", sm_ranking_text(survey, &why)),
                .next_step = "Look there for types, branches or loaded classes that keep changing.",
                .section = "counters",
                .method = culprit.name ? culprit.name : top.name});
    SM_RELEASE(&methods.list);
    SM_RELEASE(&reasons.list);
}

void sm_find_pinning(sm_survey *survey)
{
    sm_portions pinned = sm_portions_of(survey, sm_survey_metric(survey, "pinned"));
    const sm_ranking methods = sm_rank(survey, &pinned, SM_BY_METHOD, NULL);
    const sm_ranked top = methods.rows[0];
    const sm_cost cost = top.name ? sm_cost_of_waiting(survey, &pinned, top.value) : (sm_cost){0};
    const sm_jvms *jvms = &survey->profile->jvms;
    const bool monitors_pin = jvms->count == 0 || sm_jvm_release(jvms->items) < 24;
    if (cost.matters)
        sm_report(
            survey,
            (sm_finding){
                .severity = cost.severity,
                .message = sm_say(survey, "Virtual threads blocked their carriers in %s, %s.",
                                  sm_method_and_callee(survey, &pinned, top.name), cost.text),
                .evidence =
                    sm_say(survey, "They were pinned in %s.", sm_ranking_text(survey, &methods)),
                .next_step =
                    monitors_pin
                        ? "Use a ReentrantLock in place of synchronized there, or JDK "
                          "24 or later, where monitors do not pin."
                        : "Do not block within a class's initialiser, or below a native frame.",
                .section = "methods",
                .stake = cost.stake,
                .nanos = cost.nanos,
                .method = top.name,
                .metric = "pinned"});
    SM_RELEASE(&pinned.list);
}
