#include "readers/report/figures.h"

#include <math.h>

/* A total of several INPUTs gives their mean. */
static double per_run(const json_t *entry, const char *key)
{
    return sm_json_number_at(entry, key) / fmax(sm_json_number_at(entry, "input_runs"), 1);
}

static void add_value(sm_history *history, sm_subject subject, double value, double events)
{
    if (!isfinite(value))
        return;
    const sm_reading reading = {.subject = sm_history_subject(history, subject),
                                .runs = 1,
                                .events = (float)fmin(fmax(events, 0), 1e18),
                                .self = subject.kind == SM_SUBJECT_METRIC ? 100 : 0};
    sm_build_add(&SM_LAST(&history->builds), reading, &value);
}

static void read_gc(sm_history *history, const json_t *gc)
{
    const double pauses = per_run(gc, "pause_count");
    add_value(history, sm_subject_of_gc("gc_pause"), per_run(gc, "pause_total_ms") * SM_MILLISECOND,
              pauses);
    add_value(history, sm_subject_of_gc("pause_count"), pauses, pauses);
    add_value(history, sm_subject_of_gc("allocated_bytes"), per_run(gc, "allocated_bytes"),
              pauses * pauses);
    for (const sm_headline *kind = sm_gc_headlines; kind->key; kind++) {
        if (kind->pooling != SM_POOL_SUM)
            add_value(history, sm_subject_of_gc(kind->key), sm_json_number_at(gc, kind->key),
                      strcmp(kind->key, "pause_p50_ms") == 0 ? pauses : 0);
    }
    SM_LAST(&history->builds).settings[SM_SETTING_COLLECTOR] =
        sm_history_text(history, json_string_value(json_object_get(gc, "collector")));
}

static void read_counter(sm_history *history, const char *name, const json_t *counter)
{
    const bool is_gauge = json_object_get(counter, "peak") != NULL;
    add_value(history,
              (sm_subject){SM_SUBJECT_COUNTER, name, is_gauge ? "peak" : "total",
                           sm_json_text_at(counter, "unit")},
              is_gauge ? sm_json_number_at(counter, "peak") : per_run(counter, "total"), 0);
}

static void read_span(sm_history *history, const char *name, const json_t *span)
{
    add_value(history, (sm_subject){SM_SUBJECT_SPAN, name, "total", "milliseconds"},
              per_run(span, "total_ms"), 0);
    add_value(history, (sm_subject){SM_SUBJECT_SPAN, name, "p50", "milliseconds"},
              sm_json_number_at(span, "p50_ms"), 0);
}

/* The trees of GC pauses and of counters only repeat those. */
static void read_metric(sm_history *history, const char *name, const json_t *metric)
{
    const double nanos = sm_json_number_at(metric, "time_ns");
    sm_subject subject = {SM_SUBJECT_COUNTER, name, "total", sm_json_text_at(metric, "unit")};
    if (strcmp(name, "gc_pause") == 0 || sm_bytes_starts(sm_bytes_of(name), SM_COUNTER_PREFIX) ||
        sm_history_find(history, subject) != SM_NONE)
        return;
    subject = (sm_subject){SM_SUBJECT_METRIC, name, "",
                           isnan(nanos) ? subject.unit : SM_UNIT_NANOSECONDS};
    add_value(history, subject, isnan(nanos) ? sm_json_number_at(metric, "total") : nanos,
              sm_json_number_at(metric, "events"));
}

static void read_each(sm_history *history, json_t *object,
                      void (*read)(sm_history *, const char *, const json_t *))
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        read(history, json_object_iter_key(at), json_object_iter_value(at));
}

static sm_score read_score(sm_profile *profile, const json_t *entry, const char *key,
                           const char *forks_key)
{
    const json_t *list = json_object_get(entry, forks_key);
    double *forks = sm_arena_alloc(&profile->arena, (json_array_size(list) + 1) * sizeof *forks);
    for (size_t i = 0; i < json_array_size(list); i++)
        forks[i] = sm_json_number(json_array_get(list, i));
    return (sm_score){sm_json_number_at(entry, key), forks, json_array_size(list), 0};
}

static void read_benchmark(sm_sink *out, const json_t *entry)
{
    sm_profile *profile = out->profile;
    sm_benchmark benchmark = {.name = sm_json_keep_at(profile, entry, "name"),
                              .mode = sm_json_keep_at(profile, entry, "mode"),
                              .unit = sm_json_keep_at(profile, entry, "unit"),
                              .threads = sm_json_whole_at(entry, "threads", 1),
                              .error = sm_json_number_at(entry, "error"),
                              .score = read_score(profile, entry, "score", "fork_scores"),
                              .allocation =
                                  read_score(profile, entry, "bytes_per_op", "fork_bytes_per_op")};
    sm_read_parameters(profile, json_object_get(entry, "params"), &benchmark);
    SM_PUSH(&profile->sources.items[out->source].benchmarks, benchmark);
}

void sm_read_reported_figures(sm_sink *out, const json_t *summary)
{
    sm_history *history = sm_open_history(out);
    sm_build *build = sm_history_open_build(history);
    build->label = sm_history_text(history, json_string_value(json_object_get(summary, "label")));
    read_gc(history, json_object_get(summary, "gc"));
    read_each(history, json_object_get(summary, "counters"), read_counter);
    read_each(history, json_object_get(summary, "spans"), read_span);
    read_each(history, json_object_get(summary, "metrics"), read_metric);
    const json_t *benchmarks = json_object_get(summary, "benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++)
        read_benchmark(out, json_array_get(benchmarks, i));
    sm_history_add_benchmarks(history, &out->profile->sources.items[out->source].benchmarks);
    sm_build_close(build);
}
