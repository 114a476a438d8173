/* The verdicts of `check`, which lead every summary that it writes. */
#include "writers/verdicts.h"

#include "model/gc/figures.h"
#include "writers/summary/summary.h"

static void add_json_gate(json_t *entry, const sm_outcome *outcome)
{
    sm_json_set(entry, "runs_before", sm_json_int((int64_t)outcome->runs_before));
    sm_json_set(entry, "runs_after", sm_json_int((int64_t)outcome->runs_after));
    sm_json_set(entry, "runs_needed",
                sm_json_int(outcome->runs_needed > 0 ? (int64_t)outcome->runs_needed : SM_UNKNOWN));
    json_t *methods = sm_json_set(entry, "methods", json_array());
    for (size_t i = 0; i < outcome->rises.count; i++) {
        const sm_rise *rise = &outcome->rises.items[i].rise;
        json_t *method = sm_json_push(methods, json_object());
        sm_json_set(method, "name", sm_json_text(outcome->rises.items[i].name));
        sm_json_set(method, "caller", sm_json_text(outcome->rises.items[i].caller));
        sm_json_set(method, "before", sm_json_real(rise->before));
        sm_json_set(method, "after", sm_json_real(rise->after));
        sm_json_set(method, "change", sm_json_real(rise->after - rise->before));
        sm_json_set(method, "noise", sm_json_real(rise->noise));
    }
}

static void add_json_pauses(json_t *entry, const sm_profile *profile, const sm_outcome *outcome)
{
    const sm_gc_event *pause = outcome->longest_pause;
    const int64_t date = sm_gc_date_of(profile, pause);
    sm_json_set(entry, "pauses_past_limit", sm_json_int(outcome->pauses_past_limit));
    json_t *longest = sm_json_set(entry, "longest_pause", json_object());
    sm_json_set(longest, "duration_ms", sm_json_scaled(pause->duration, SM_MILLISECOND));
    sm_json_set(longest, "time",
                sm_json_text(date == SM_UNKNOWN ? NULL : sm_format_date(date).text));
    sm_json_set(longest, "uptime_s", sm_json_scaled(sm_gc_uptime_of(profile, pause), SM_SECOND));
    sm_json_set(longest, "kind", sm_json_text(sm_gc_text(profile, pause->kind)));
    sm_json_set(longest, "cause",
                sm_json_text(pause->cause ? sm_gc_text(profile, pause->cause) : NULL));
    sm_json_set(longest, "file", sm_json_text(sm_gc_file_of(profile, pause)));
    sm_json_set(longest, "line", sm_json_int(pause->line > 0 ? (int64_t)pause->line : SM_UNKNOWN));
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    const sm_check *check = job->check;
    json_t *section = sm_json_set(root, "check", json_object());
    sm_json_set(section, "verdict", sm_json_text(sm_verdict_name(check->verdict)));
    sm_json_set(section, "fails_build", json_boolean(sm_check_fails(check, check->verdict)));
    json_t *rules = sm_json_set(section, "rules", json_array());
    for (size_t i = 0; i < check->outcomes.count; i++) {
        const sm_outcome *outcome = &check->outcomes.items[i];
        json_t *entry = sm_json_push(rules, json_object());
        sm_json_set(entry, "rule", sm_json_text(sm_rule_name(outcome->rule->kind)));
        if (outcome->rule->subject)
            sm_json_set(entry, "subject", sm_json_text(outcome->rule->subject));
        sm_json_set(entry, "verdict", sm_json_text(sm_verdict_name(outcome->verdict)));
        sm_json_set(entry, "measured", sm_json_real(outcome->measured));
        sm_json_set(entry, "limit", sm_json_real(outcome->limit));
        sm_json_set(entry, "unit", sm_json_text(outcome->unit));
        json_t *notes = sm_json_set(entry, "notes", json_array());
        for (size_t j = 0; j < outcome->notes.count; j++)
            sm_json_push(notes, sm_json_text(outcome->notes.items[j]));
        if (outcome->reason)
            sm_json_set(entry, "reason", sm_json_text(outcome->reason));
        if (outcome->longest_pause)
            add_json_pauses(entry, job->profile, outcome);
        if (outcome->rule->kind == SM_RULE_MAX_REGRESSION ||
            outcome->rule->kind == SM_RULE_MAX_INCREASE)
            add_json_gate(entry, outcome);
    }
    return SM_OK;
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    static const char *const titles[] = {"passed", "inconclusive", "failed"};
    static const sm_table_column columns[] = {{"Verdict", SM_COLUMN_TEXT},
                                              {"Rule", SM_COLUMN_CODE},
                                              {"Limit", SM_COLUMN_TEXT},
                                              {"Measured", SM_COLUMN_TEXT}};
    const sm_check *check = job->check;
    const sm_outcome *outcomes = check->outcomes.items;
    sm_document_heading(document, "check", "Check: %s%s", titles[check->verdict],
                        check->verdict == SM_VERDICT_INCONCLUSIVE && check->is_strict
                            ? ", which --strict makes a failure"
                            : "");
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    for (size_t i = 0; i < check->outcomes.count; i++) {
        sm_document_cell(document, sm_verdict_word(outcomes[i].verdict));
        sm_document_cell(document, outcomes[i].rule->text);
        sm_document_cell(document, outcomes[i].limit_text);
        sm_document_cell(document, outcomes[i].measured_text);
    }
    sm_buffer notes = {0};
    for (size_t i = 0; i < check->outcomes.count; i++) {
        notes.size = 0;
        for (size_t j = 0; j < outcomes[i].notes.count; j++)
            sm_buffer_printf(&notes, " %s", outcomes[i].notes.items[j]);
        if (notes.size > 0)
            sm_document_paragraph(document, "%s:%s", outcomes[i].rule->text,
                                  sm_buffer_text(&notes));
    }
    sm_buffer_free(&notes);
    return SM_OK;
}

static bool is_present(const sm_job *job)
{
    return job->check != NULL;
}

const sm_section sm_section_verdicts = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
