/* The rule on stalls and deadlocks: --no-stalls. */
#include "analysis/check/measures.h"

static void note_longest_stall(sm_trial *trial, const sm_span *stall)
{
    const sm_profile *profile = trial->evidence->profile;
    sm_buffer text = {0};
    sm_add_span_thread(&text, profile, stall);
    sm_buffer_printf(&text, " stayed for %s in ", sm_format_duration(stall->duration).text);
    sm_naming naming = trial->evidence->query->naming;
    naming.no_folders = true;
    sm_add_leaf_name(&text, &profile->stacks, stall->stack, naming);
    sm_trial_note(trial, "Thread %s.", sm_buffer_text(&text));
    sm_buffer_free(&text);
}

static void note_deadlock(sm_trial *trial, const sm_deadlock *deadlock)
{
    sm_buffer text = {0};
    for (size_t i = 0; i < deadlock->waits.count; i++)
        sm_buffer_printf(&text, "%s%s", i > 0 ? ", " : "", deadlock->waits.items[i].thread);
    sm_trial_note(trial, "Deadlocked: %s.", sm_buffer_text(&text));
    sm_buffer_free(&text);
}

static void note_stuck_reports(sm_trial *trial, int64_t count)
{
    trial->outcome->measured_text =
        sm_arena_printf(trial->arena, "%s, %s that a watchdog calls stuck",
                        trial->outcome->measured_text, sm_format_count(count).text);
    sm_trial_note(trial, "The findings of 'stackmill summary' say what was stuck.");
}

static void weigh_blind_spots(sm_trial *trial, const sm_stalls *stalls)
{
    const int64_t threshold = sm_stall_threshold(trial->evidence->profile);
    if (stalls->has_watchdog)
        return;
    if (!stalls->can_show_stalls) {
        trial->outcome->verdict = SM_VERDICT_INCONCLUSIVE;
        sm_trial_note(trial, "The inputs can show a deadlock, but not a stall: that takes several "
                             "timed thread dumps, or timed samples.");
    } else if (stalls->longest_watch < threshold) {
        trial->outcome->verdict = SM_VERDICT_INCONCLUSIVE;
        sm_trial_note(trial,
                      "Threads were watched for %s at most, and a stall takes %s: record for "
                      "longer, or lower --stall-after.",
                      sm_format_duration(stalls->longest_watch).text,
                      sm_format_duration(threshold).text);
    }
}

static sm_status expect_threads(const sm_profile *profile, const bool *kept, sm_error *err)
{
    const sm_stalls *stalls = &profile->stalls;
    if (stalls->has_watchdog)
        return SM_OK;
    if (!stalls->can_show_stalls && !(sm_profile_sights(profile, false) & SM_SEES_DEADLOCKS))
        return sm_cannot(err, "the inputs hold no timed samples of threads, and no thread dump "
                              "that tells of locks");
    for (size_t i = 0; i < profile->weights.count; i++) {
        if (kept[i] &&
            !sm_metric_is_derived(&profile->metrics.items[profile->weights.items[i].metric]))
            return SM_OK;
    }
    return sm_cannot(err, "the filters leave no sample of any thread");
}

/* As in the summary, the filters apply to stalls, and a deadlock always counts. */
static sm_status judge_stalls(sm_trial *trial, const bool *kept, const bool *kept_spans,
                              sm_error *err)
{
    const sm_stalls *stalls = &trial->evidence->profile->stalls;
    int64_t count = 0;
    for (size_t i = 0; i < stalls->list.count; i++) {
        if (kept_spans[stalls->list.items[i]] && count++ == 0)
            note_longest_stall(trial, sm_stall_at(trial->evidence->profile, i));
    }
    const int64_t left_out = (int64_t)stalls->list.count - count;
    const int64_t found = count + (int64_t)stalls->deadlocks.count + stalls->stuck_reports;
    if (found == 0)
        SM_TRY(expect_threads(trial->evidence->profile, kept, err));
    sm_trial_settle(trial, (double)found, false);
    trial->outcome->measured_text =
        sm_arena_printf(trial->arena, "%s, %s", sm_format_counted(count, "stall").text,
                        sm_format_counted((int64_t)stalls->deadlocks.count, "deadlock").text);
    if (left_out > 0)
        sm_trial_note(trial, "The filters leave out %s.",
                      sm_format_counted(left_out, "stall").text);
    if (stalls->deadlocks.count > 0)
        note_deadlock(trial, &stalls->deadlocks.items[0]);
    if (stalls->stuck_reports > 0)
        note_stuck_reports(trial, stalls->stuck_reports);
    if (found == 0)
        weigh_blind_spots(trial, stalls);
    return SM_OK;
}

sm_status sm_measure_stalls(sm_trial *trial, sm_error *err)
{
    const sm_evidence *evidence = trial->evidence;
    bool *kept = SM_NEW(bool, evidence->profile->weights.count);
    sm_status status = sm_filter_apply(evidence->query->filter, evidence->profile,
                                       evidence->query->naming, kept, err);
    bool *kept_spans = SM_NEW(bool, evidence->profile->spans.list.count);
    if (status == SM_OK)
        status = sm_filter_spans(evidence->query->filter, evidence->profile,
                                 evidence->query->naming, kept_spans, err);
    if (status == SM_OK)
        status = judge_stalls(trial, kept, kept_spans, err);
    free(kept_spans);
    free(kept);
    return status;
}
