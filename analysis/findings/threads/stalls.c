/* Findings on threads that did not move on. */
#include "analysis/findings/rules.h"
#include "analysis/stalls/queues.h"
#include "model/names/names.h"

enum { FINDINGS_KEPT = 20, WAITS_NAMED = 8 };
enum { QUEUES_KEPT = 3, LEAST_QUEUE = 3, LONG_QUEUE = 8 };

static void add_deadlock(sm_survey *survey, const sm_deadlock *deadlock)
{
    const sm_profile *profile = survey->profile;
    const sm_wait *waits = deadlock->waits.items;
    const size_t count = deadlock->waits.count;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_printf(&message, "Deadlock of %s:", sm_format_counted((int64_t)count, "thread").text);
    for (size_t i = 0; i < count && i < WAITS_NAMED; i++) {
        const char *method = sm_culprit_name(survey, waits[i].stack);
        sm_buffer_printf(&message, "%s \"%s\" waits%s%s for %s, held by \"%s\"", i > 0 ? ";" : "",
                         waits[i].thread, method ? " in " : "", method ? method : "", waits[i].lock,
                         waits[(i + 1) % count].thread);
    }
    sm_buffer_add_text(&message, count > WAITS_NAMED ? "; and so on." : ".");
    const sm_source *source = &profile->sources.items[deadlock->source];
    if (strcmp(source->format, "hpl") == 0)
        sm_buffer_printf(&evidence, "These waits had not ended when %s did.", source->name);
    else
        sm_buffer_printf(&evidence, "In %s, first in %s.",
                         sm_format_counted(deadlock->dumps, "thread dump").text, source->name);
    sm_report(survey, (sm_finding){.severity = SM_SEVERITY_CRITICAL,
                                   .method = sm_culprit_name(survey, waits[0].stack),
                                   .stake = 1,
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

static void add_queue(sm_survey *survey, const sm_lock_queue *queue)
{
    const sm_profile *profile = survey->profile;
    const sm_blocked *wait = queue->first;
    const sm_bytes lock = sm_stacks_text(&profile->stacks, wait->lock_class);
    const char *method = sm_culprit_name(survey, wait->holder_stack);
    const char *leaf = sm_leaf_name(survey, wait->holder_stack);
    const char *asker = sm_culprit_name(survey, wait->stack);
    if (sm_was_reported(survey, "lock-contention", method))
        return;
    sm_buffer message = {0};
    sm_buffer_printf(&message, "%s queue for one %s%s%s. \"",
                     sm_format_counted(queue->threads, "thread").text,
                     lock.size > 0 ? lock.data : "lock", asker ? ", in " : "", asker ? asker : "");
    sm_add_thread_name(&message, &profile->stacks, &profile->labels.threads.items[wait->holder]);
    sm_buffer_add_text(&message, "\" holds it");
    if (method)
        sm_buffer_printf(&message, ", in %s", method);
    if (leaf != method)
        sm_buffer_printf(&message, " at %s", leaf);
    sm_buffer_add_char(&message, '.');
    /* One dump shows a moment; only several show that the queue lasts. */
    const bool is_grave = queue->threads >= LONG_QUEUE && queue->dumps > 1;
    sm_severity severity = is_grave ? SM_SEVERITY_CRITICAL : SM_SEVERITY_WARNING;
    if (queue->dumps == 1 && queue->threads < LONG_QUEUE && sm_survey_metric(survey, "lock"))
        severity = SM_SEVERITY_INFO; /* the recorded waits say more than that moment */
    sm_report(survey,
              (sm_finding){.severity = severity,
                           .message = sm_buffer_text(&message),
                           .evidence = sm_say(survey, "In %s; longest in %s.",
                                              sm_format_counted(queue->dumps, "thread dump").text,
                                              profile->sources.items[wait->source].name),
                           .next_step = "Move the slow work in the holder's stack out of the lock.",
                           .section = "stalls",
                           .method = method});
    sm_buffer_free(&message);
}

void sm_find_lock_queues(sm_survey *survey)
{
    sm_lock_queues queues = sm_lock_queues_of(survey->profile);
    for (size_t i = 0;
         i < queues.count && i < QUEUES_KEPT && queues.items[i].threads >= LEAST_QUEUE; i++)
        add_queue(survey, &queues.items[i]);
    SM_RELEASE(&queues);
}

static double share_of_run(const sm_profile *profile, const sm_span *stall)
{
    return sm_share_of(stall->duration, sm_range_length(profile->clocks.items[stall->clock].range));
}

/* A profile of any long computation shows a thread in one method. Dumps are taken of a hang. */
static bool may_be_work(const sm_profile *profile, const sm_span *stall)
{
    const sm_source *source = &profile->sources.items[profile->clocks.items[stall->clock].source];
    return !sm_source_fact_named(source, "dumps") &&
           sm_activity_of(&profile->stacks, stall->stack, stall->state) == SM_RUNS;
}

void sm_find_stalls(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    sm_ids ranks = sm_stall_ranks(profile, survey->kept_spans);
    sm_stall_entries entries = sm_stall_entries_of(profile, &ranks);
    SM_RELEASE(&ranks);
    const int64_t count = (int64_t)entries.count;
    const sm_span *longest = NULL;
    /* A queue has a finding of its own. */
    for (size_t i = 0; i < entries.count && !longest; i++) {
        if (!entries.items[i].wait || entries.items[i].threads < LEAST_QUEUE)
            longest = entries.items[i].span;
    }
    SM_RELEASE(&entries);
    if (!longest)
        return;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_add_text(&message, "Thread \"");
    sm_add_span_thread(&message, profile, longest);
    sm_buffer_printf(&message, "\" stayed in one stack for %s, in ",
                     sm_format_duration(longest->duration).text);
    const char *method = sm_culprit_name(survey, longest->stack);
    const char *leaf = sm_leaf_name(survey, longest->stack);
    sm_buffer_add_text(&message, method ? method : leaf);
    if (method && method != leaf)
        sm_buffer_printf(&message, ", within %s", leaf);
    sm_buffer_add_char(&message, '.');
    sm_buffer_printf(&evidence, "%s of %s or more; this one starts at %s.",
                     sm_format_counted(count, "stall").text,
                     sm_format_duration(sm_stall_threshold(profile)).text,
                     sm_format_duration(sm_span_place(profile, longest, NULL)).text);
    sm_report(survey,
              (sm_finding){.severity = may_be_work(profile, longest) ? SM_SEVERITY_INFO
                                                                     : SM_SEVERITY_WARNING,
                           .method = method,
                           .nanos = longest->duration,
                           .stake = share_of_run(profile, longest),
                           .message = sm_buffer_text(&message),
                           .evidence = sm_buffer_text(&evidence),
                           .next_step = "Read its stack for a loop that does not end, a lock "
                                        "that is held too long, or a call with no timeout.",
                           .section = "stalls"});
    sm_buffer_free(&message);
    sm_buffer_free(&evidence);
}
