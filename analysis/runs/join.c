#include "analysis/runs/join.h"

#include "model/results/benchmarks.h"

#include <math.h>

/* The runs of one metric: in all parts, in those before the present one, and in that. */
typedef struct metric_runs {
    const char *name;
    uint32_t all, before, own;
} metric_runs;

typedef struct joiner {
    sm_history *history;
    sm_build *build;
    sm_map readings; /* a subject, to its place among the build's readings */
    sm_ids filled;   /* by that place: how many values it has so far */
    SM_ARRAY(metric_runs) metrics;
} joiner;

static metric_runs *runs_of(joiner *j, const char *metric)
{
    for (size_t i = 0; i < j->metrics.count; i++) {
        if (strcmp(j->metrics.items[i].name, metric) == 0)
            return &j->metrics.items[i];
    }
    SM_PUSH(&j->metrics, (metric_runs){.name = metric});
    return &SM_LAST(&j->metrics);
}

/* NULL if the part leaves it out. */
static const sm_subject *subject_in(const sm_build_part *part, uint32_t id)
{
    const sm_subject *subject = &part->history->subjects.items[id];
    return part->kinds & SM_KIND_BIT(subject->kind) ? subject : NULL;
}

static sm_reading *reading_for(joiner *j, const sm_subject *subject)
{
    const uint32_t id = sm_history_subject(j->history, *subject);
    uint32_t *place = sm_map_at(&j->readings, id);
    if (*place == SM_NONE) {
        *place = (uint32_t)j->build->readings.count;
        SM_PUSH(&j->build->readings, (sm_reading){.subject = id});
    }
    return &j->build->readings.items[*place];
}

/* Scores that cannot be brought to one unit are left out. */
static double factor_for(const joiner *j, const sm_subject *from, const sm_reading *to)
{
    return sm_score_factor(from->unit, j->history->subjects.items[to->subject].unit);
}

static void count_runs(joiner *j, const sm_build_part *part)
{
    for (size_t i = 0; i < part->build->readings.count; i++) {
        const sm_reading *from = &part->build->readings.items[i];
        const sm_subject *subject = subject_in(part, from->subject);
        if (!subject)
            continue;
        sm_reading *to = reading_for(j, subject);
        to->runs += isnan(factor_for(j, subject, to)) ? 0 : from->runs;
        if (subject->kind == SM_SUBJECT_METRIC)
            runs_of(j, subject->name)->all += from->runs;
    }
}

/* A method that a part does not list has 0 in that part's runs. */
static void make_room(joiner *j)
{
    sm_build *build = j->build;
    for (size_t i = 0; i < build->readings.count; i++) {
        sm_reading *reading = &build->readings.items[i];
        const sm_subject *subject = &j->history->subjects.items[reading->subject];
        if (subject->kind == SM_SUBJECT_METHOD)
            reading->runs = runs_of(j, subject->of)->all;
        reading->first = (uint32_t)build->values.count;
        SM_EXTEND(&build->values, build->values.count + reading->runs);
    }
    SM_EXTEND(&j->filled, build->readings.count);
}

static void copy_reading(joiner *j, const sm_build_part *part, const sm_reading *from,
                         const sm_subject *subject)
{
    sm_reading *to = reading_for(j, subject);
    const double factor = factor_for(j, subject, to);
    uint32_t *filled = &j->filled.items[to - j->build->readings.items];
    if (subject->kind == SM_SUBJECT_METHOD)
        *filled = runs_of(j, subject->of)->before;
    if (isnan(factor) || *filled + from->runs > to->runs)
        return;
    for (size_t run = 0; run < from->runs; run++)
        j->build->values.items[to->first + (*filled)++] =
            part->build->values.items[from->first + run] * factor;
    const float weight = (float)from->runs / (float)to->runs;
    to->events += from->events * weight;
    to->self += from->self * weight;
    if (subject->kind == SM_SUBJECT_METRIC)
        runs_of(j, subject->name)->own += from->runs;
}

static void copy_part(joiner *j, const sm_build_part *part)
{
    for (size_t i = 0; i < part->build->readings.count; i++) {
        const sm_reading *from = &part->build->readings.items[i];
        const sm_subject *subject = subject_in(part, from->subject);
        if (subject)
            copy_reading(j, part, from, subject);
    }
    for (size_t i = 0; i < part->build->boxes.count; i++) {
        sm_box box = part->build->boxes.items[i];
        const sm_subject *method = subject_in(part, box.method);
        if (!method)
            break;
        const metric_runs *runs = runs_of(j, method->of);
        box.method = sm_history_subject(j->history, *method);
        box.self *= runs->all > 0 ? (float)runs->own / (float)runs->all : 0;
        SM_PUSH(&j->build->boxes, box);
    }
    for (size_t i = 0; i < j->metrics.count; i++) {
        j->metrics.items[i].before += j->metrics.items[i].own;
        j->metrics.items[i].own = 0;
    }
}

static void copy_texts(sm_history *history, sm_build *to, const sm_build *from)
{
    to->label = to->label ? to->label : sm_history_text(history, from->label);
    to->filters = to->filters ? to->filters : sm_history_text(history, from->filters);
    to->number = from->number > to->number ? from->number : to->number;
    for (size_t i = 0; i < SM_SETTING_COUNT; i++) {
        if (!to->settings[i])
            to->settings[i] = sm_history_text(history, from->settings[i]);
    }
}

sm_build *sm_history_join(sm_history *history, const sm_build_part *parts, size_t count)
{
    joiner j = {.history = history, .build = sm_history_open_build(history)};
    for (size_t i = 0; i < count; i++) {
        copy_texts(history, j.build, parts[i].build);
        count_runs(&j, &parts[i]);
    }
    make_room(&j);
    for (size_t i = 0; i < count; i++)
        copy_part(&j, &parts[i]);
    size_t kept = 0;
    for (size_t i = 0; i < j.build->readings.count; i++) {
        if (j.build->readings.items[i].runs > 0)
            j.build->readings.items[kept++] = j.build->readings.items[i];
    }
    j.build->readings.count = kept;
    sm_build_close(j.build);
    sm_map_free(&j.readings);
    SM_RELEASE(&j.filled);
    SM_RELEASE(&j.metrics);
    return j.build;
}
