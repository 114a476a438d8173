#include "writers/trend/words.h"

#include "analysis/runs/settings.h"
#include "analysis/runs/subjects.h"
#include "writers/filters.h"

#include <math.h>

enum { ROWS = 20, CAUSES_NAMED = 3, HOTTEST = 10, ENOUGH_BUILDS = 8 };

static const char *label_of(const sm_trend *trend, size_t build)
{
    return trend->history->builds.items[build].label;
}

static void add_message(sm_buffer *out, const sm_trend *trend, const sm_trend_change *change)
{
    const sm_subject *subject = &trend->history->subjects.items[change->subject];
    sm_add_subject_title(out, subject);
    sm_buffer_printf(out, " %s %s from %s to %s", change->is_drift ? "drifted" : "stepped",
                     change->after > change->before ? "up" : "down",
                     sm_subject_format(subject, change->before).text,
                     sm_subject_format(subject, change->after).text);
    if (subject->kind == SM_SUBJECT_METHOD)
        sm_buffer_printf(out, " of %s", subject->of);
    sm_buffer_printf(out, " (%s)",
                     sm_subject_format_change(subject, change->before, change->after).text);
    if (change->is_drift)
        sm_buffer_printf(out, " between %s and %s.", label_of(trend, change->from),
                         label_of(trend, change->to));
    else
        sm_buffer_printf(out, " at %s.", label_of(trend, change->to));
}

static void add_causes(sm_buffer *out, const sm_trend *trend, const sm_trend_change *total)
{
    size_t count = 0;
    for (size_t i = 0; i < trend->changes.count && count < CAUSES_NAMED; i++) {
        const sm_trend_change *method = &trend->changes.items[i];
        if (sm_change_explains(trend, method, total))
            sm_buffer_printf(out, "%s%s", count++ == 0 ? " It goes with the change in " : ", ",
                             trend->history->subjects.items[method->subject].name);
    }
    const sm_subject *subject = &trend->history->subjects.items[total->subject];
    if (count > 0)
        sm_buffer_add_char(out, '.');
    else if (subject->kind == SM_SUBJECT_METRIC && trend->metric &&
             strcmp(subject->name, trend->metric) == 0)
        sm_buffer_add_text(out, " No method's share changed with it beyond noise.");
}

static void add_evidence(sm_buffer *out, const sm_trend *trend, const sm_trend_change *change)
{
    const size_t before = change->old_level.last - change->old_level.first + 1;
    const size_t after = change->new_level.last - change->new_level.first + 1;
    const double steps = (double)(change->to - change->from);
    if (!change->is_drift)
        sm_buffer_printf(out, "%s up to %s, and %s since.",
                         sm_format_counted((int64_t)before, "build").text,
                         label_of(trend, change->from),
                         after > 1 ? sm_format_count((int64_t)after).text : "only this one");
    else if (change->before > 0 && change->after > 0)
        sm_buffer_printf(out, "%zu builds, %+.2f%% a build.", after,
                         100 * (pow(change->after / change->before, 1 / steps) - 1));
    else
        sm_buffer_printf(out, "%zu builds.", after);
    if (change->caller)
        sm_buffer_printf(out, " It is called from %s.", change->caller);
    add_causes(out, trend, change);
    sm_buffer settings = {0};
    const sm_build *builds = trend->history->builds.items;
    sm_add_setting_changes(&settings, &builds[change->from], &builds[change->to]);
    if (settings.size > 0)
        sm_buffer_printf(out, " These builds also differ in %s.", sm_buffer_text(&settings));
    sm_buffer_free(&settings);
}

static void describe_change(const sm_trend *trend, size_t at, sm_document *document)
{
    const sm_trend_change *change = &trend->changes.items[at];
    sm_buffer message = {0}, evidence = {0};
    add_message(&message, trend, change);
    add_evidence(&evidence, trend, change);
    const sm_short section = sm_format("change-%zu", at + 1);
    sm_document_finding(document, &(sm_finding){.id = change->is_drift ? "drift" : "step",
                                                .severity = change->is_worse ? SM_SEVERITY_WARNING
                                                                             : SM_SEVERITY_INFO,
                                                .message = sm_buffer_text(&message),
                                                .evidence = sm_buffer_text(&evidence),
                                                .section = section.text});
    sm_buffer_free(&message);
    sm_buffer_free(&evidence);
}

static void describe_filters(const sm_job *job, sm_document *document)
{
    sm_buffer text = {0};
    if (sm_add_filters(&text, job))
        sm_document_paragraph(
            document, "Filters: %s.%s", sm_buffer_text(&text),
            sm_filters_pick_stacks(job) ? " GC figures and counters describe whole runs." : "");
    sm_buffer_free(&text);
}

void sm_describe_trend(const sm_job *job, size_t rows, sm_document *document)
{
    const sm_trend *trend = job->trend;
    const size_t builds = trend->history->builds.count;
    size_t worse = 0;
    for (size_t i = 0; i < trend->changes.count; i++)
        worse += trend->changes.items[i].is_worse;
    sm_document_heading(document, "changes", "Trend: %s, %s to %s",
                        sm_format_counted((int64_t)builds, "build").text, label_of(trend, 0),
                        label_of(trend, builds - 1));
    describe_filters(job, document);
    const sm_short followed =
        sm_format("%.24s and %.24s", sm_format_counted((int64_t)trend->figures, "figure").text,
                  sm_format_counted((int64_t)trend->methods, "method").text);
    if (trend->figures + trend->methods == 0)
        sm_document_paragraph(
            document, "No two builds have a figure in common, so there is nothing to follow.");
    else if (trend->changes.count == 0)
        sm_document_paragraph(document, "No step or drift beyond noise in %s.%s", followed.text,
                              builds < ENOUGH_BUILDS ? " So few builds can show only large changes."
                                                     : "");
    else
        sm_document_paragraph(document, "%s for the worse and %zu for the better, in %s.",
                              sm_format_counted((int64_t)worse, "change").text,
                              trend->changes.count - worse, followed.text);
    for (size_t i = 0; i < trend->changes.count && i < rows; i++)
        describe_change(trend, i, document);
    sm_document_note_cut(document, rows, trend->changes.count);
}

static bool is_total(const sm_subject *subject)
{
    static const char *const names[] = {"gc_pause",   "allocated_bytes", "pause_max_ms",
                                        "task-clock", "cpu-time",        NULL};
    if (subject->kind == SM_SUBJECT_SPAN)
        return strcmp(subject->of, "total") == 0;
    return subject->kind < SM_SUBJECT_SPAN ||
           sm_bytes_contains_any(sm_bytes_of(subject->name), names);
}

static int compare_selves(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_reading *a = left, *b = right;
    return a->self != b->self ? SM_ORDER(b->self, a->self) : SM_ORDER(a->subject, b->subject);
}

static void mark_hottest(const sm_trend *trend, bool *is_shown)
{
    const sm_build *last = &SM_LAST(&trend->history->builds);
    SM_ARRAY(sm_reading) methods = {0};
    for (size_t i = 0; i < last->readings.count && trend->metric; i++) {
        const sm_subject *subject =
            &trend->history->subjects.items[last->readings.items[i].subject];
        if (subject->kind == SM_SUBJECT_METHOD && strcmp(subject->of, trend->metric) == 0)
            SM_PUSH(&methods, last->readings.items[i]);
    }
    sm_sort(methods.items, methods.count, sizeof *methods.items, compare_selves, NULL);
    for (size_t i = 0; i < methods.count && i < HOTTEST; i++)
        is_shown[methods.items[i].subject] = true;
    SM_RELEASE(&methods);
}

/* A carried history can name subjects of builds that it has let go. */
static bool is_in_any_build(const sm_history *history, uint32_t subject)
{
    for (size_t i = history->builds.count; i-- > 0;) {
        if (sm_build_reading(&history->builds.items[i], subject))
            return true;
    }
    return false;
}

sm_ids sm_trend_subjects(const sm_trend *trend, bool all)
{
    const sm_history *history = trend->history;
    bool *is_shown = SM_NEW(bool, history->subjects.count);
    for (size_t i = 0; i < trend->changes.count && all; i++)
        is_shown[trend->changes.items[i].subject] = true;
    if (all)
        mark_hottest(trend, is_shown);
    sm_ids shown = {0};
    for (size_t turn = 1; turn <= SM_SUBJECT_KIND_COUNT; turn++) { /* methods last */
        for (uint32_t i = 0; i < history->subjects.count; i++) {
            const sm_subject *subject = &history->subjects.items[i];
            const bool is_wanted =
                subject->kind == SM_SUBJECT_METHOD ? is_shown[i] : all || is_total(subject);
            if (subject->kind == turn % SM_SUBJECT_KIND_COUNT && is_wanted &&
                is_in_any_build(history, i))
                SM_PUSH(&shown, i);
        }
    }
    free(is_shown);
    return shown;
}

static void describe_figure(const sm_trend *trend, uint32_t id, sm_document *document)
{
    const sm_subject *subject = &trend->history->subjects.items[id];
    double *values = sm_trend_series(trend->history, id);
    double first = NAN, last = NAN, least = NAN, most = NAN;
    for (size_t i = 0; i < trend->history->builds.count; i++) {
        first = isnan(first) ? values[i] : first;
        last = isnan(values[i]) ? last : values[i];
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    const double figures[] = {first, last, least, most};
    for (size_t i = 0; i < SM_COUNT_OF(figures); i++)
        sm_document_cell(document, sm_subject_format(subject, figures[i]).text);
    sm_buffer title = {0};
    sm_add_subject_title(&title, subject);
    sm_document_cell(document, sm_buffer_text(&title));
    sm_buffer_free(&title);
    free(values);
}

void sm_describe_trend_figures(const sm_trend *trend, size_t rows, sm_document *document)
{
    static const sm_table_column columns[] = {{"First", SM_COLUMN_NUMBER},
                                              {"Last", SM_COLUMN_NUMBER},
                                              {"Least", SM_COLUMN_NUMBER},
                                              {"Most", SM_COLUMN_NUMBER},
                                              {"Figure", SM_COLUMN_CODE}};
    sm_ids subjects = sm_trend_subjects(trend, false);
    if (subjects.count > 0) {
        sm_document_heading(document, "totals", "Totals per run");
        sm_document_table(document, columns, SM_COUNT_OF(columns));
    }
    for (size_t i = 0; i < subjects.count && i < rows; i++)
        describe_figure(trend, subjects.items[i], document);
    sm_document_note_cut(document, rows, subjects.count);
    SM_RELEASE(&subjects);
}

void sm_describe_trend_settings(const sm_trend *trend, size_t rows, sm_document *document)
{
    static const sm_table_column columns[] = {{"Build", SM_COLUMN_CODE},
                                              {"Differs from the one before in", SM_COLUMN_TEXT}};
    const sm_build *builds = trend->history->builds.items;
    sm_buffer text = {0};
    size_t count = 0;
    for (size_t i = 1; i < trend->history->builds.count; i++) {
        text.size = 0;
        sm_add_setting_changes(&text, &builds[i - 1], &builds[i]);
        if (text.size == 0 || count++ >= rows)
            continue;
        if (count == 1) {
            sm_document_heading(document, "settings", "JDKs, flags and limits");
            sm_document_table(document, columns, SM_COUNT_OF(columns));
        }
        sm_document_cell(document, builds[i].label);
        sm_document_cell(document, sm_buffer_text(&text));
    }
    sm_document_note_cut(document, rows, count);
    sm_buffer_free(&text);
}

static void write_with(void (*write)(const sm_document *, sm_output *), const sm_job *job,
                       sm_output *out)
{
    sm_document document = {0};
    sm_describe_trend(job, sm_job_rows(job, ROWS), &document);
    sm_describe_trend_figures(job->trend, sm_job_rows(job, ROWS), &document);
    sm_describe_trend_settings(job->trend, sm_job_rows(job, ROWS), &document);
    write(&document, out);
    sm_document_free(&document);
}

static sm_status write_text(const sm_job *job, sm_output *out, sm_error *err)
{
    (void)err;
    write_with(sm_document_write_text, job, out);
    return SM_OK;
}

static sm_status write_markdown(const sm_job *job, sm_output *out, sm_error *err)
{
    (void)err;
    write_with(sm_document_write_markdown, job, out);
    return SM_OK;
}

const sm_writer sm_writer_trend_text = {.name = "text", .write = write_text};
const sm_writer sm_writer_trend_markdown = {.name = "md", .write = write_markdown};
