/* The trend as JSON and as CSV. */
#include "writers/csv.h"
#include "writers/json.h"
#include "writers/trend/words.h"

#include <math.h>

enum { SCHEMA_VERSION = 1 };

static void set_subject(json_t *entry, const sm_subject *subject)
{
    sm_json_set(entry, "subject", sm_json_text(subject->name));
    sm_json_set(entry, "subject_kind", sm_json_text(sm_subject_kind_name(subject->kind)));
    sm_json_set(entry, "of", sm_json_text(subject->of[0] ? subject->of : NULL));
    sm_json_set(entry, "unit", sm_json_text(subject->unit));
}

static const char *kind_of(const sm_trend_change *change)
{
    return change->is_drift ? "drift" : "step";
}

static void add_change(json_t *entry, const sm_trend *trend, const sm_trend_change *change)
{
    const sm_history *history = trend->history;
    sm_json_set(entry, "kind", sm_json_text(kind_of(change)));
    sm_json_set(entry, "build", sm_json_text(history->builds.items[change->to].label));
    sm_json_set(entry, "from", sm_json_text(history->builds.items[change->from].label));
    set_subject(entry, &history->subjects.items[change->subject]);
    sm_json_set(entry, "before", sm_json_real(change->before));
    sm_json_set(entry, "after", sm_json_real(change->after));
    sm_json_set(entry, "worse", json_boolean(change->is_worse));
    if (change->caller)
        sm_json_set(entry, "caller", sm_json_text(change->caller));
    if (history->subjects.items[change->subject].kind != SM_SUBJECT_METRIC)
        return;
    json_t *methods = sm_json_set(entry, "methods", json_array());
    for (size_t i = 0; i < trend->changes.count; i++) {
        const sm_trend_change *method = &trend->changes.items[i];
        if (sm_change_explains(trend, method, change))
            sm_json_push(methods, sm_json_text(history->subjects.items[method->subject].name));
    }
}

static void add_series(json_t *list, const sm_trend *trend)
{
    sm_ids subjects = sm_trend_subjects(trend, true);
    for (size_t i = 0; i < subjects.count; i++) {
        json_t *entry = sm_json_push(list, json_object());
        set_subject(entry, &trend->history->subjects.items[subjects.items[i]]);
        json_t *all = sm_json_set(entry, "values", json_array());
        double *values = sm_trend_series(trend->history, subjects.items[i]);
        for (size_t at = 0; at < trend->history->builds.count; at++)
            sm_json_push(all, sm_json_real(values[at]));
        free(values);
    }
    SM_RELEASE(&subjects);
}

static sm_status write_json(const sm_job *job, sm_output *out, sm_error *err)
{
    (void)err;
    const sm_trend *trend = job->trend;
    json_t *root = sm_must(json_object());
    sm_json_set(root, "schema", json_integer(SCHEMA_VERSION));
    json_t *builds = sm_json_set(root, "builds", json_array());
    for (size_t i = 0; i < trend->history->builds.count; i++) {
        const sm_build *build = &trend->history->builds.items[i];
        json_t *entry = sm_json_push(builds, json_object());
        sm_json_set(entry, "label", sm_json_text(build->label));
        for (sm_setting setting = 0; setting < SM_SETTING_COUNT; setting++) {
            if (build->settings[setting])
                sm_json_set(entry, sm_setting_name(setting),
                            sm_json_text(build->settings[setting]));
        }
    }
    json_t *changes = sm_json_set(root, "changes", json_array());
    for (size_t i = 0; i < trend->changes.count; i++)
        add_change(sm_json_push(changes, json_object()), trend, &trend->changes.items[i]);
    add_series(sm_json_set(root, "series", json_array()), trend);
    sm_json_write(root, JSON_INDENT(2), out);
    sm_output_text(out, "\n");
    json_decref(root);
    return SM_OK;
}

static void write_rows(sm_csv *csv, const sm_trend *trend, uint32_t id)
{
    const sm_history *history = trend->history;
    const sm_subject *subject = &history->subjects.items[id];
    double *values = sm_trend_series(history, id);
    const sm_trend_change **changes =
        (const sm_trend_change **)SM_NEW(void *, history->builds.count);
    for (size_t i = 0; i < trend->changes.count; i++) {
        if (trend->changes.items[i].subject == id)
            changes[trend->changes.items[i].to] = &trend->changes.items[i];
    }
    for (size_t i = 0; i < history->builds.count; i++) {
        sm_csv_text(csv, history->builds.items[i].label);
        sm_csv_text(csv, subject->name);
        sm_csv_text(csv, sm_subject_kind_name(subject->kind));
        sm_csv_text(csv, subject->of);
        sm_csv_text(csv, subject->unit);
        sm_csv_real(csv, values[i]);
        sm_csv_text(csv, changes[i] ? kind_of(changes[i]) : "");
        sm_csv_real(csv, changes[i] ? changes[i]->before : NAN);
        sm_csv_real(csv, changes[i] ? changes[i]->after : NAN);
        sm_csv_end_row(csv);
    }
    free((void *)changes);
    free(values);
}

static sm_status write_csv(const sm_job *job, sm_output *out, sm_error *err)
{
    (void)err;
    static const char *const titles[] = {"build", "subject", "subject_kind", "of",   "unit",
                                         "value", "change",  "before",       "after"};
    sm_csv csv = {.out = out};
    sm_csv_header(&csv, titles, SM_COUNT_OF(titles));
    sm_ids subjects = sm_trend_subjects(job->trend, true);
    for (size_t i = 0; i < subjects.count; i++)
        write_rows(&csv, job->trend, subjects.items[i]);
    SM_RELEASE(&subjects);
    return SM_OK;
}

const sm_writer sm_writer_trend_json = {.name = "json", .write = write_json};
const sm_writer sm_writer_trend_csv = {.name = "csv", .write = write_csv};
