#include "model/results/history.h"

#include "base/text/buffer.h"
#include "model/results/headlines.h"

#include <math.h>

void sm_history_free(sm_history *history)
{
    for (size_t i = 0; i < history->builds.count; i++) {
        sm_build *build = &history->builds.items[i];
        SM_RELEASE(&build->readings);
        SM_RELEASE(&build->values);
        SM_RELEASE(&build->boxes);
    }
    SM_RELEASE(&history->builds);
    SM_RELEASE(&history->subjects);
    sm_strings_free(&history->keys);
    sm_strings_free(&history->texts);
}

const char *sm_history_text(sm_history *history, const char *text)
{
    if (!text)
        return NULL;
    return sm_string(&history->texts, sm_intern(&history->texts, sm_bytes_of(text))).data;
}

static sm_buffer key_of(sm_subject subject)
{
    const char *const parts[] = {subject.name, subject.of,
                                 subject.kind == SM_SUBJECT_BENCHMARK ? "" : subject.unit};
    sm_buffer key = {0};
    sm_buffer_add_char(&key, (char)subject.kind);
    for (size_t i = 0; i < SM_COUNT_OF(parts); i++)
        sm_buffer_add(&key, (sm_bytes){parts[i], strlen(parts[i]) + 1});
    return key;
}

uint32_t sm_history_subject(sm_history *history, sm_subject subject)
{
    sm_buffer key = key_of(subject);
    const uint32_t id = sm_intern(&history->keys, sm_buffer_bytes(&key)) - 1;
    sm_buffer_free(&key);
    if (id == history->subjects.count)
        SM_PUSH(&history->subjects,
                (sm_subject){subject.kind, sm_history_text(history, subject.name),
                             sm_history_text(history, subject.of),
                             sm_history_text(history, subject.unit)});
    return id;
}

uint32_t sm_history_find(const sm_history *history, sm_subject subject)
{
    sm_buffer key = key_of(subject);
    const uint32_t id = sm_strings_find(&history->keys, sm_buffer_bytes(&key));
    sm_buffer_free(&key);
    return id == SM_NONE ? SM_NONE : id - 1;
}

sm_subject sm_subject_of_gc(const char *key)
{
    const char *unit = strcmp(key, "gc_pause") == 0 ? SM_UNIT_NANOSECONDS : SM_UNIT_BYTES;
    for (const sm_headline *kind = sm_gc_headlines; kind->key; kind++)
        unit = strcmp(kind->key, key) == 0 ? kind->unit : unit;
    return (sm_subject){SM_SUBJECT_GC, key, "", unit};
}

sm_build *sm_history_open_build(sm_history *history)
{
    SM_PUSH(&history->builds, (sm_build){.number = 1});
    return &SM_LAST(&history->builds);
}

void sm_build_add(sm_build *build, sm_reading reading, const double *values)
{
    reading.first = (uint32_t)build->values.count;
    for (size_t i = 0; i < reading.runs; i++) {
        if (!isfinite(values[i])) {
            build->values.count = reading.first;
            return;
        }
        SM_PUSH(&build->values, values[i]);
    }
    if (reading.runs > 0)
        SM_PUSH(&build->readings, reading);
}

static int compare_readings(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_reading *a = left, *b = right;
    return a->subject != b->subject ? SM_ORDER(a->subject, b->subject)
                                    : SM_ORDER(a->first, b->first);
}

void sm_build_close(sm_build *build)
{
    sm_reading *all = build->readings.items;
    sm_sort(all, build->readings.count, sizeof *all, compare_readings, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < build->readings.count; i++) {
        if (kept == 0 || all[kept - 1].subject != all[i].subject)
            all[kept++] = all[i];
    }
    build->readings.count = kept;
}

const sm_reading *sm_build_reading(const sm_build *build, uint32_t subject)
{
    for (size_t low = 0, high = build->readings.count; low < high;) {
        const size_t middle = (low + high) / 2;
        const sm_reading *reading = &build->readings.items[middle];
        if (reading->subject == subject)
            return reading;
        if (reading->subject < subject)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const sm_reading *sm_build_metric(const sm_history *history, const sm_build *build,
                                  const char *name)
{
    for (size_t i = 0; i < build->readings.count; i++) {
        const sm_subject *subject = &history->subjects.items[build->readings.items[i].subject];
        if (subject->kind == SM_SUBJECT_METRIC && strcmp(subject->name, name) == 0)
            return &build->readings.items[i];
    }
    return NULL;
}

const sm_reading *sm_build_stacks(const sm_history *history, const sm_build *build,
                                  const char *name)
{
    const sm_reading *total = sm_build_metric(history, build, name);
    return total && total->self < 100 ? total : NULL;
}

double sm_reading_mean(const sm_build *build, const sm_reading *reading)
{
    if (!reading)
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < reading->runs; i++)
        sum += build->values.items[reading->first + i];
    return sum / reading->runs;
}

const char *sm_subject_kind_name(sm_subject_kind kind)
{
    static const char *const names[] = {"method", "metric", "benchmark", "span", "gc", "counter"};
    return names[kind];
}

const char *sm_setting_name(sm_setting setting)
{
    static const char *const names[] = {"jdk", "collector", "flags", "processors", "cpu_quota"};
    return names[setting];
}
