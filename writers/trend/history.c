#include "writers/trend/history.h"

#include "schema/report.h"
#include "writers/json.h"

#include <math.h>

typedef struct packer {
    const sm_history *history;
    json_t *names;
    sm_map numbers; /* a method, to its place among the names */
} packer;

static bool is_method_of(const packer *p, uint32_t id, const char *metric)
{
    const sm_subject *subject = &p->history->subjects.items[id];
    return subject->kind == SM_SUBJECT_METHOD && strcmp(subject->of, metric) == 0;
}

static void push_number(sm_buffer *list, int64_t number)
{
    if (list->size > 0)
        sm_buffer_add_char(list, ' ');
    sm_buffer_add_int(list, number);
}

static void push_method(packer *p, sm_buffer *list, uint32_t method)
{
    uint32_t *number = sm_map_at(&p->numbers, method);
    if (*number == SM_NONE) {
        *number = (uint32_t)json_array_size(p->names);
        sm_json_push(p->names, sm_json_text(p->history->subjects.items[method].name));
    }
    push_number(list, *number);
}

static void push_share(sm_buffer *list, double percent)
{
    push_number(list, llround(fmin(fmax(percent, 0), 100) * SM_HISTORY_PERCENT));
}

static void add_stacks(packer *p, const sm_build *build, const char *metric, json_t *figure)
{
    sm_buffer methods = {0}, boxes = {0};
    for (size_t i = 0; i < build->readings.count; i++) {
        const sm_reading *reading = &build->readings.items[i];
        if (!is_method_of(p, reading->subject, metric))
            continue;
        push_method(p, &methods, reading->subject);
        push_share(&methods, reading->self);
        for (size_t run = 0; run < reading->runs; run++)
            push_share(&methods, build->values.items[reading->first + run]);
    }
    for (size_t i = 0; i < build->boxes.count; i++) {
        const sm_box *box = &build->boxes.items[i];
        if (!is_method_of(p, box->method, metric))
            continue;
        push_method(p, &boxes, box->method);
        push_number(&boxes, box->depth);
        push_share(&boxes, box->self);
    }
    sm_json_set(figure, "methods", sm_json_text(sm_buffer_text(&methods)));
    sm_json_set(figure, "boxes", sm_json_text(sm_buffer_text(&boxes)));
    sm_buffer_free(&methods);
    sm_buffer_free(&boxes);
}

static void add_figure(packer *p, const sm_build *build, const sm_reading *reading, json_t *figure)
{
    const sm_subject *subject = &p->history->subjects.items[reading->subject];
    sm_json_set(figure, "kind", sm_json_text(sm_subject_kind_name(subject->kind)));
    sm_json_set(figure, "name", sm_json_text(subject->name));
    if (subject->of[0])
        sm_json_set(figure, "of", sm_json_text(subject->of));
    sm_json_set(figure, "unit", sm_json_text(subject->unit));
    json_t *runs = sm_json_set(figure, "runs", json_array());
    for (size_t i = 0; i < reading->runs; i++)
        sm_json_push(runs, sm_json_real(build->values.items[reading->first + i]));
    if (reading->events > 0)
        sm_json_set(figure, "events", sm_json_real(reading->events));
    if (subject->kind == SM_SUBJECT_METRIC) {
        sm_json_set(figure, "unlisted", sm_json_real(reading->self));
        add_stacks(p, build, subject->name, figure);
    }
}

static void add_build(packer *p, const sm_build *build, json_t *entry)
{
    sm_json_set(entry, "number", json_integer(build->number));
    sm_json_set(entry, "label", sm_json_text(build->is_unlabelled ? NULL : build->label));
    sm_json_set(entry, "filters", sm_json_text(build->filters));
    for (sm_setting i = 0; i < SM_SETTING_COUNT; i++)
        sm_json_set(entry, sm_setting_name(i), sm_json_text(build->settings[i]));
    json_t *figures = sm_json_set(entry, "figures", json_array());
    for (size_t i = 0; i < build->readings.count; i++) {
        const sm_reading *reading = &build->readings.items[i];
        if (p->history->subjects.items[reading->subject].kind != SM_SUBJECT_METHOD)
            add_figure(p, build, reading, sm_json_push(figures, json_object()));
    }
}

static void write_builds(const sm_history *history, bool is_earlier, sm_output *out)
{
    json_t *root = json_object();
    sm_json_set(root, SM_HISTORY_MARK, json_integer(1));
    sm_json_set(root, "earlier", json_boolean(is_earlier));
    json_t *builds = sm_json_set(root, "builds", json_array());
    packer p = {.history = history, .names = sm_json_set(root, "names", json_array())};
    const size_t last = history->builds.count - 1;
    for (size_t i = is_earlier ? 0 : last; i < (is_earlier ? last : last + 1); i++)
        add_build(&p, &history->builds.items[i], sm_json_push(builds, json_object()));
    sm_json_write(root, JSON_COMPACT, out);
    sm_output_text(out, "\n");
    sm_map_free(&p.numbers);
    json_decref(root);
}

static sm_status write_runs(const sm_job *job, sm_output *out, sm_error *err)
{
    (void)err;
    write_builds(job->history, false, out);
    return SM_OK;
}

static sm_status write_history(const sm_job *job, sm_output *out, sm_error *err)
{
    (void)err;
    write_builds(job->history, true, out);
    return SM_OK;
}

const sm_writer sm_writer_report_runs = {.name = "runs", .write = write_runs};
const sm_writer sm_writer_report_history = {.name = "history", .write = write_history};
