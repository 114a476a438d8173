/* The rules on GC, counters and stalls. */
#include "model/check/measures.h"
#include "model/compare/headlines.h"
#include "model/gc/figures.h"

#include <math.h>

static sm_status judge_gc(sm_trial *trial, const sm_headlines *headlines, sm_error *err)
{
    const sm_rule_kind kind = trial->outcome->rule->kind;
    const sm_gc_figures *figures = trial->evidence->profile->gc.figures;
    const sm_headline *count = sm_headline_named(headlines, false, "pause_count");
    const sm_headline *throughput = sm_headline_named(headlines, false, "throughput_percent");
    const sm_headline *pause = sm_headline_named(
        headlines, false, kind == SM_RULE_MAX_PAUSE ? "pause_max_ms" : "pause_p99_ms");
    if (!count)
        return sm_cannot(err, "%s; record one with " SM_GC_FLAG_FOR_PAUSES,
                         figures ? "the GC log does not show its pauses"
                                 : "the inputs hold no GC log");
    if (count->sum == 0 && !throughput)
        return sm_cannot(err, "the GC log holds no pause, and covers no time");
    if (kind == SM_RULE_MIN_THROUGHPUT && !throughput)
        return sm_cannot(err, "the GC log does not tell how long the JVM ran");
    if (kind != SM_RULE_MIN_THROUGHPUT && !pause && count->sum > 0)
        return sm_cannot(err, "the inputs do not tell how long the pauses were");
    if (kind == SM_RULE_MIN_THROUGHPUT)
        sm_trial_settle(trial, throughput->least, true);
    else
        sm_trial_settle(trial, pause ? pause->most : 0, false);
    if (figures && figures->lacks_some_pauses && trial->outcome->verdict == SM_VERDICT_PASS)
        return sm_cannot(
            err,
            "one of the GC logs does not show its pauses; record it with " SM_GC_FLAG_FOR_PAUSES);
    if (count->sum == 0)
        sm_trial_note(trial, "The GC log holds no pause.");
    return SM_OK;
}

static sm_status refuse_counter(const sm_trial *trial, const sm_headlines *headlines, sm_error *err)
{
    enum { LISTED = 30 };
    const char *key = trial->outcome->rule->subject;
    if (sm_counter_named(&trial->evidence->profile->counters, key))
        return sm_cannot(err, "the inputs hold no value of that counter");
    sm_error_set(err, SM_USAGE, SM_NOWHERE, "the inputs have no counter '%s'; they have", key);
    size_t count = 0;
    for (size_t i = 0; i < headlines->count; i++) {
        if (headlines->items[i].is_counter && count++ < LISTED)
            sm_error_append(err, "%s %s", count > 1 ? "," : "", headlines->items[i].key);
    }
    if (count == 0 || count > LISTED)
        sm_error_append(err, count ? " and more, which 'stackmill summary --json' lists" : " none");
    return SM_USAGE;
}

/* A limit in the counter's unit; NaN if it was given in one that does not convert. */
static double convert_limit(const sm_rule *rule, const char *unit)
{
    const sm_counter counter = {.unit = unit};
    if (!rule->unit || strcmp(rule->unit, unit) == 0)
        return rule->limit;
    if (strcmp(rule->unit, "bytes") == 0 && sm_counter_unit_bytes(&counter) > 0)
        return rule->limit / (double)sm_counter_unit_bytes(&counter);
    if (strcmp(rule->unit, "milliseconds") == 0 && sm_counter_unit_nanos(&counter) > 0)
        return rule->limit * SM_MILLISECOND / (double)sm_counter_unit_nanos(&counter);
    return NAN;
}

static sm_status judge_counter(sm_trial *trial, const sm_headlines *headlines, sm_error *err)
{
    sm_outcome *outcome = trial->outcome;
    const sm_headline *counter = sm_headline_named(headlines, true, outcome->rule->subject);
    if (!counter)
        return refuse_counter(trial, headlines, err);
    outcome->unit = counter->unit;
    outcome->limit = convert_limit(outcome->rule, counter->unit);
    if (isnan(outcome->limit))
        return sm_cannot(err,
                         "the limit is in %s, but the counter's unit is '%s'; give a plain number",
                         outcome->rule->unit, counter->unit);
    sm_trial_settle(trial, counter->pooling == SM_POOL_MAX ? counter->most : counter->sum, false);
    outcome->measured_text =
        sm_arena_printf(trial->arena, "%s %s", counter->label, outcome->measured_text);
    return SM_OK;
}

static sm_status judge_with(sm_status (*judge)(sm_trial *, const sm_headlines *, sm_error *),
                            sm_trial *trial, sm_error *err)
{
    sm_headlines headlines = sm_headlines_of(trial->evidence->profile);
    const sm_status status = judge(trial, &headlines, err);
    SM_RELEASE(&headlines);
    return status;
}

sm_status sm_measure_gc(sm_trial *trial, sm_error *err)
{
    return judge_with(judge_gc, trial, err);
}

sm_status sm_measure_counter(sm_trial *trial, sm_error *err)
{
    return judge_with(judge_counter, trial, err);
}

static void note_longest_stall(sm_trial *trial, const sm_stall *stall)
{
    const sm_profile *profile = trial->evidence->profile;
    const sm_weight *weight = &profile->weights.items[stall->weight];
    const sm_stacks *stacks = &profile->stacks;
    const uint32_t thread = profile->labels.sets.items[weight->labels].thread;
    sm_buffer text = {0};
    sm_add_thread_name(&text, stacks, &profile->labels.threads.items[thread]);
    sm_buffer_printf(&text, " stayed for %s in ", sm_format_duration(stall->duration).text);
    sm_add_frame_name(&text, stacks,
                      &stacks->frames.items[stacks->nodes.items[weight->stack].frame],
                      trial->evidence->query->naming);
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
        sm_trial_note(trial, "No thread was watched for longer than %s, and a stall takes %s.",
                      sm_format_duration(stalls->longest_watch).text,
                      sm_format_duration(threshold).text);
    }
}

static sm_status expect_threads(const sm_profile *profile, const bool *kept, sm_error *err)
{
    const sm_stalls *stalls = &profile->stalls;
    if (stalls->has_watchdog)
        return SM_OK;
    if (!stalls->can_show_stalls && !stalls->can_show_deadlocks)
        return sm_cannot(err, "the inputs hold no timed samples of threads, and no thread dump "
                              "that tells of locks");
    for (size_t i = 0; i < profile->weights.count; i++) {
        if (kept[i] && !profile->metrics.items[profile->weights.items[i].metric].is_derived)
            return SM_OK;
    }
    return sm_cannot(err, "the filters leave no sample of any thread");
}

/* As in the summary, the filters apply to stalls, and a deadlock always counts. */
static sm_status judge_stalls(sm_trial *trial, const bool *kept, sm_error *err)
{
    const sm_stalls *stalls = &trial->evidence->profile->stalls;
    int64_t count = 0;
    for (size_t i = 0; i < stalls->list.count; i++) {
        if (kept[stalls->list.items[i].weight] && count++ == 0)
            note_longest_stall(trial, &stalls->list.items[i]);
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
    if (status == SM_OK)
        status = judge_stalls(trial, kept, err);
    free(kept);
    return status;
}
