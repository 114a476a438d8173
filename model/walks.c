#include "model/walks.h"

#include "model/profile.h"

#include <inttypes.h>

/* Below these shares, in percent, the profile still describes the run. */
enum { FAILED_SHARE_WORTH_SAYING = 10, DROPPED_SHARE_WORTH_WARNING = 1 };

static const struct {
    const char *name;
    const char *meaning;
} walks[] = {
    {"[no_Java_frame]", "The thread had no Java frame: it was starting, ending or the JVM's own"},
    {"[no_class_load]", "The recorder had not turned class-load events on"},
    {"[GC_active]", "The garbage collector was running"},
    {"[unknown_not_Java]", "Outside Java code with no frame to start from, often a compiler or GC "
                           "thread"},
    {"[not_walkable_not_Java]", "In the JVM or native code, with the last Java frame not walkable"},
    {"[unknown_Java]", "In Java code at a spot with no frame, such as a stub or a method's entry"},
    {"[not_walkable_Java]", "In Java code whose top frame was not walkable"},
    {"[unknown_state]", "The thread was in a state that the JVM does not walk"},
    {"[thread_exit]", "The thread was ending"},
    {"[deopt]", "Compiled code was being deoptimised"},
    {"[safepoint]", "The JVM was at a safepoint"},
};

sm_short sm_walk_name(int64_t code)
{
    if (code >= 0 && (size_t)code < SM_COUNT_OF(walks))
        return sm_format("%s", walks[code].name);
    return sm_format("[error_%" PRId64 "]", code);
}

const char *sm_walk_meaning(sm_bytes name)
{
    for (size_t i = 0; i < SM_COUNT_OF(walks); i++) {
        if (sm_bytes_is(name, walks[i].name))
            return walks[i].meaning;
    }
    if (sm_bytes_is(name, SM_FAILED_WALK))
        return "The recorder could not walk the stack, and does not say why";
    int64_t code;
    if (sm_bytes_skip(&name, "[error_") && sm_take_int(&name, &code) && sm_bytes_is(name, "]"))
        return "The JVM gave an error code that has no name";
    return NULL;
}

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

void sm_walks_find(sm_profile *profile)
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

bool *sm_failed_stacks(const sm_stacks *stacks)
{
    bool *fails = SM_NEW(bool, stacks->nodes.count);
    for (uint32_t i = 1; i < stacks->nodes.count; i++)
        fails[i] = fails[stacks->nodes.items[i].parent] ||
                   sm_stacks_leaf(stacks, i)->code == SM_CODE_FAILED;
    return fails;
}
