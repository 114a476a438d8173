/* Findings on what the agent's samples leave out. */
#include <math.h>

#include "analysis/findings/rules.h"

#define USE_PERF \
    "Let the agent use perf: as root, with CAP_PERFMON, or with kernel.perf_event_paranoid=1."

static const char *advice_on(const sm_cpu_balance *cpu)
{
    if (cpu->by_ticks)
        return "Without perf, short bursts are missed on busy cores if native code waits in system "
               "calls of its own, and so are the last moments of threads. " USE_PERF;
    return "Look for native threads that block signals, and for thousands "
           "of threads started each second, whose last moments cannot be sampled.";
}

/* A file of stacks keeps the share, but not the clock. */
static void report_kept_share(sm_survey *survey)
{
    const sm_metric *cpu = sm_survey_metric(survey, "cpu");
    if (!cpu || cpu->unsampled == 0)
        return;
    const double share = sm_timing_of(cpu).unsampled;
    const sm_finding finding = {
        .severity = SM_SEVERITY_WARNING,
        .message =
            sm_say(survey, "Up to %s of the CPU time has no samples, so shares may be wrong.",
                   sm_format_percent(100 * share).text),
        .next_step = "The summary of the recording itself says why.",
        .section = "inputs",
        .stake = share};
    sm_report(survey, finding);
}

void sm_find_unsampled_cpu(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    bool is_told = false;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        const sm_cpu_balance *cpu = &source->cpu;
        is_told |= !source->left_out && (cpu->used > 0 || source->report);
        if (source->left_out || !sm_cpu_is_out_of_balance(cpu))
            continue;
        const double percent = sm_percent(cpu->sampled, cpu->used);
        const sm_finding finding = {
            .severity = SM_SEVERITY_WARNING,
            .message = sm_say(
                survey,
                "The CPU samples add up to %s, but the process used %s, so shares may be wrong.",
                sm_unit_format(SM_UNIT_NANOSECONDS, (double)cpu->sampled).text,
                sm_unit_format(SM_UNIT_NANOSECONDS, (double)cpu->used).text),
            .evidence = sm_say(survey, "%s: %s stand for %s of its CPU time.", source->name,
                               sm_format_counted(cpu->samples, "sample").text,
                               sm_format_percent(percent).text),
            .next_step = advice_on(cpu),
            .section = "inputs",
            .stake = fmin(fabs(percent - 100) / 100, 1)};
        sm_report(survey, finding);
    }
    if (!is_told)
        report_kept_share(survey);
}

void sm_find_skewed_cpu(sm_survey *survey)
{
    const sm_metric *cpu = sm_survey_metric(survey, "cpu");
    if (!cpu || cpu->skewed == 0)
        return;
    const double percent = 100 * sm_timing_of(cpu).skewed;
    const sm_finding finding = {
        .severity = SM_SEVERITY_WARNING,
        .message =
            sm_say(survey,
                   "For up to %s of the CPU time, the samples may favour some methods over others.",
                   sm_format_percent(percent).text),
        .evidence = "Where native code blocks signals, its samples go to pthread_sigmask. And "
                    "without perf, only the scheduler's ticks sample what follows a wait that the "
                    "agent cannot see, with which a thread may keep step.",
        .next_step = USE_PERF " If pthread_sigmask is hot, the time is its caller's.",
        .section = "inputs",
        .stake = percent / 100};
    sm_report(survey, finding);
}

void sm_find_missing_virtual_threads(sm_survey *survey)
{
    for (size_t i = 0; i < survey->profile->sources.count; i++) {
        const sm_source *source = &survey->profile->sources.items[i];
        if (source->left_out || !source->misses_virtual_threads)
            continue;
        const sm_finding finding = {
            .severity = SM_SEVERITY_WARNING,
            .message = "Virtual threads that wait are missing from the wall profile: it shows them "
                       "only while they are on a carrier thread.",
            .evidence = sm_say(survey, "The program of %s has virtual threads.", source->name),
            .next_step = "To see where they wait, add dumps from "
                         "'jcmd PID Thread.dump_to_file -format=json FILE'.",
            .section = "inputs"};
        sm_report(survey, finding);
    }
}
