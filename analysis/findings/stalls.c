/* Findings on threads that did not move on. */
#include "analysis/findings/rules.h"
#include "model/names/names.h"

enum { FINDINGS_KEPT = 20, WAITS_NAMED = 8 };

static void add_deadlock(sm_survey *survey, const sm_deadlock *deadlock)
{
    const sm_profile *profile = survey->profile;
    const sm_wait *waits = deadlock->waits.items;
    const size_t count = deadlock->waits.count;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_printf(&message, "Deadlock of %s:", sm_format_counted((int64_t)count, "thread").text);
    for (size_t i = 0; i < count && i < WAITS_NAMED; i++)
        sm_buffer_printf(&message, "%s \"%s\" waits for %s, held by \"%s\"", i > 0 ? ";" : "",
                         waits[i].thread, waits[i].lock, waits[(i + 1) % count].thread);
    sm_buffer_add_text(&message, count > WAITS_NAMED ? "; and so on." : ".");
    sm_buffer_printf(&evidence, "In %s, first in %s.",
                     sm_format_counted(deadlock->dumps, "thread dump").text,
                     profile->sources.items[deadlock->source].name);
    sm_report(survey, (sm_finding){.severity = SM_SEVERITY_CRITICAL,
                                   .message = sm_buffer_text(&message),
                                   .evidence = sm_buffer_text(&evidence),
                                   .next_step = "Make every thread take these locks in one order.",
                                   .section = "stalls"});
    sm_buffer_free(&message);
    sm_buffer_free(&evidence);
}

void sm_find_deadlocks(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    for (size_t i = 0; i < profile->stalls.deadlocks.count && i < FINDINGS_KEPT; i++)
        add_deadlock(survey, &profile->stalls.deadlocks.items[i]);
}

void sm_find_stalls(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    const sm_span *longest = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < profile->stalls.list.count; i++) {
        if (survey->kept_spans[profile->stalls.list.items[i]] && count++ == 0)
            longest = sm_stall_at(profile, i);
    }
    if (!longest)
        return;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_add_text(&message, "Thread \"");
    sm_add_span_thread(&message, profile, longest);
    sm_buffer_printf(&message, "\" stayed in one stack for %s, in ",
                     sm_format_duration(longest->duration).text);
    sm_add_leaf_name(&message, &profile->stacks, longest->stack, (sm_naming){.no_folders = true});
    sm_buffer_add_char(&message, '.');
    sm_buffer_printf(&evidence, "%s of %s or more; this one starts at %s.",
                     sm_format_counted(count, "stall").text,
                     sm_format_duration(sm_stall_threshold(profile)).text,
                     sm_format_duration(sm_span_place(profile, longest, NULL)).text);
    sm_report(survey,
              (sm_finding){.severity = SM_SEVERITY_WARNING,
                           .message = sm_buffer_text(&message),
                           .evidence = sm_buffer_text(&evidence),
                           .next_step = "Read its stack for a loop that does not end, a lock "
                                        "that is held too long, or a call with no timeout.",
                           .section = "stalls"});
    sm_buffer_free(&message);
    sm_buffer_free(&evidence);
}
