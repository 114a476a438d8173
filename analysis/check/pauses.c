/* The rules on GC figures: --max-pause, --max-pause-p99 and --min-throughput. */
#include "analysis/check/measures.h"
#include "analysis/compare/headlines.h"
#include "model/gc/figures.h"

static void add_time(sm_buffer *out, const sm_profile *profile, const sm_gc_event *pause)
{
    const int64_t date = sm_gc_date_of(profile, pause), uptime = sm_gc_uptime_of(profile, pause);
    const int64_t place = sm_gc_place(profile, pause, NULL);
    if (date != SM_UNKNOWN)
        sm_buffer_printf(out, " at %s", sm_format_date(date).text);
    else if (uptime != SM_UNKNOWN)
        sm_buffer_printf(out, " at an uptime of %s s",
                         sm_format_fixed(uptime / SM_MILLISECOND, 3).text);
    else if (place != SM_UNKNOWN)
        sm_buffer_printf(out, " after %s", sm_format_duration(place).text);
}

static void note_long_pauses(sm_trial *trial, const sm_gc_stats *pauses)
{
    const sm_profile *profile = trial->evidence->profile;
    sm_outcome *outcome = trial->outcome;
    const sm_gc *gc = &profile->gc;
    int64_t past_limit = 0;
    bool has_averages = false; /* of which any number may be past it too */
    for (size_t i = 0; i < gc->events.count; i++) {
        const sm_gc_event *event = &gc->events.items[i];
        if (event->flags & SM_GC_AVERAGED)
            has_averages = true;
        else if (event->type == SM_GC_PAUSE)
            past_limit += (double)event->duration / SM_MILLISECOND > outcome->limit;
    }
    if (past_limit == 0 || !pauses->longest)
        return;
    outcome->pauses_past_limit = has_averages ? SM_UNKNOWN : past_limit;
    const sm_gc_event *longest = outcome->longest_pause = pauses->longest;
    sm_buffer text = {0};
    sm_buffer_printf(&text, "%s%s of %s %s past the limit. The longest took %s",
                     has_averages ? "At least " : "", sm_format_count(past_limit).text,
                     sm_format_counted(pauses->count, "pause").text, past_limit == 1 ? "is" : "are",
                     sm_format_duration(longest->duration).text);
    add_time(&text, profile, longest);
    sm_buffer_printf(&text, ": %s", sm_gc_text(profile, longest->kind));
    if (longest->cause)
        sm_buffer_printf(&text, ", caused by %s", sm_gc_text(profile, longest->cause));
    sm_trial_note(trial, "%s (%s%s).", sm_buffer_text(&text), sm_gc_file_of(profile, longest),
                  sm_gc_format_line(longest).text);
    sm_buffer_free(&text);
}

/* A report holds figures, and not the events. */
static void note_reports(sm_trial *trial, const char *key)
{
    const sm_profile *profile = trial->evidence->profile;
    for (size_t i = 0; i < profile->reported.count; i++) {
        const sm_headline *figure = &profile->reported.items[i];
        if (!figure->is_counter && strcmp(figure->key, key) == 0 &&
            figure->most == trial->outcome->measured) {
            sm_trial_note(trial, "The figure is from %s, whose report lists the longest pauses.",
                          profile->sources.items[figure->source].name);
            return;
        }
    }
}

static sm_status expect_figure(const sm_trial *trial, const sm_headlines *headlines,
                               const char *key, sm_error *err)
{
    const sm_headline *count = sm_headline_named(headlines, false, "pause_count");
    const sm_headline *throughput = sm_headline_named(headlines, false, "throughput_percent");
    if (!count)
        return sm_cannot(err, "%s; record one with " SM_GC_FLAG_FOR_PAUSES,
                         trial->evidence->profile->gc.figures
                             ? "the GC log does not show its pauses"
                             : "the inputs hold no GC log");
    if (count->sum == 0 && !throughput)
        return sm_cannot(err, "the GC log holds no pause, and covers no time");
    if (trial->outcome->rule->kind == SM_RULE_MIN_THROUGHPUT && !throughput)
        return sm_cannot(err, "the GC log does not tell how long the JVM ran");
    if (!sm_headline_named(headlines, false, key) && count->sum > 0)
        return sm_cannot(err, "the inputs do not tell how long the pauses were");
    return SM_OK;
}

static sm_status judge(sm_trial *trial, const sm_headlines *headlines, sm_error *err)
{
    static const char *const keys[] = {[SM_RULE_MAX_PAUSE] = "pause_max_ms",
                                       [SM_RULE_MAX_PAUSE_P99] = "pause_p99_ms",
                                       [SM_RULE_MIN_THROUGHPUT] = "throughput_percent"};
    const sm_profile *profile = trial->evidence->profile;
    const sm_gc_figures *figures = profile->gc.figures;
    const sm_rule_kind kind = trial->outcome->rule->kind;
    SM_TRY(expect_figure(trial, headlines, keys[kind], err));
    const sm_headline *figure = sm_headline_named(headlines, false, keys[kind]);
    if (kind == SM_RULE_MIN_THROUGHPUT)
        sm_trial_settle(trial, figure->least, true);
    else
        sm_trial_settle(trial, figure ? figure->most : 0, false);
    const bool has_failed = trial->outcome->verdict == SM_VERDICT_FAIL;
    if (!has_failed && (profile->reports_lack_pauses || (figures && figures->lacks_some_pauses)))
        return sm_cannot(
            err,
            "one of the GC logs does not show its pauses; record it with " SM_GC_FLAG_FOR_PAUSES);
    if (has_failed && kind != SM_RULE_MIN_THROUGHPUT) {
        if (figures)
            note_long_pauses(trial, &figures->pauses);
        note_reports(trial, keys[kind]);
    }
    if (sm_headline_named(headlines, false, "pause_count")->sum == 0)
        sm_trial_note(trial, "No pause was read.");
    return SM_OK;
}

sm_status sm_measure_gc(sm_trial *trial, sm_error *err)
{
    sm_headlines headlines = sm_headlines_of(trial->evidence->profile);
    const sm_status status = judge(trial, &headlines, err);
    SM_RELEASE(&headlines);
    return status;
}
