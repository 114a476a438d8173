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

static void weigh_blind_spots(sm_trial *trial)
{
    const sm_profile *profile = trial->evidence->profile;
    if (!profile->stalls.can_show_stalls) {
        sm_trial_doubt(trial, "The inputs cannot show a stall: that takes several timed thread "
                              "dumps, or timed samples.");
        return;
    }
    sm_trial_weigh_watches(trial);
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->misses_virtual_threads && !source->left_out)
            sm_trial_doubt(trial, "%s does not show virtual threads while they wait.",
                           source->name);
    }
}

/* A report keeps what was found in its inputs, but the filters cannot be applied to that. */
static void count_reported(sm_trial *trial, int64_t *stalls, int64_t *deadlocks)
{
    const sm_profile *profile = trial->evidence->profile;
    const bool is_filtered = sm_filter_is_set(trial->evidence->query->filter);
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->left_out || source->reported_stalls + source->reported_deadlocks == 0)
            continue;
        *stalls += source->reported_stalls;
        *deadlocks += source->reported_deadlocks;
        sm_trial_note(trial, "%s reports %s and %s%s.", source->name,
                      sm_format_counted(source->reported_stalls, "stall").text,
                      sm_format_counted(source->reported_deadlocks, "deadlock").text,
                      is_filtered ? ", to which the filters do not apply" : "");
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
    int64_t deadlocks = (int64_t)stalls->deadlocks.count;
    count_reported(trial, &count, &deadlocks);
    const int64_t found = count + deadlocks + stalls->stuck_reports;
    if (found == 0)
        SM_TRY(expect_threads(trial->evidence->profile, kept, err));
    sm_trial_settle(trial, (double)found, false);
    trial->outcome->measured_text =
        sm_arena_printf(trial->arena, "%s", sm_format_counted(count, "stall").text);
    if (deadlocks > 0 || sm_profile_sights(trial->evidence->profile, false) & SM_SEES_DEADLOCKS)
        trial->outcome->measured_text =
            sm_arena_printf(trial->arena, "%s, %s", trial->outcome->measured_text,
                            sm_format_counted(deadlocks, "deadlock").text);
    if (left_out > 0)
        sm_trial_note(trial, "The filters leave out %s.",
                      sm_format_counted(left_out, "stall").text);
    if (stalls->deadlocks.count > 0)
        note_deadlock(trial, &stalls->deadlocks.items[0]);
    if (stalls->stuck_reports > 0)
        note_stuck_reports(trial, stalls->stuck_reports);
    if (found > 0)
        return SM_OK;
    weigh_blind_spots(trial);
    return sm_trial_weigh_unseen(trial, false, err);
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
