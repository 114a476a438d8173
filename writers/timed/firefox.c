/* The file as a whole: a process for each JVM, its tracks, and its counters. */
#include "writers/timed/firefox.h"

#include <math.h>

enum { PROCESSED_VERSION = 49, GECKO_VERSION = 27 };
/* More would bury the threads, as each is a row of the timeline. */
enum { COUNTERS_SHOWN = 24 };

static sm_firefox_track *track_of(sm_firefox *file, sm_map *ids, uint32_t jvm, uint32_t thread)
{
    uint32_t *id = sm_map_at(ids, sm_pair(jvm, thread));
    if (*id == SM_NONE) {
        *id = (uint32_t)file->tracks.count;
        SM_PUSH(&file->tracks, (sm_firefox_track){.jvm = jvm, .thread = thread});
    }
    return &file->tracks.items[*id];
}

static bool is_drawn(const sm_profile *profile, const sm_series *series)
{
    if (series->thread != 0 || series->clock == SM_NONE ||
        profile->clocks.items[series->clock].timeline == SM_NONE)
        return false;
    for (size_t i = 1; i < series->points.count; i++) {
        if (series->points.items[i].value != series->points.items[0].value)
            return true;
    }
    return false;
}

static sm_status plan_tracks(sm_firefox *file, const sm_query *query, sm_map *ids, sm_error *err)
{
    const sm_profile *profile = file->profile;
    for (uint32_t i = 0; i < file->order.threads.count; i++) {
        const sm_timed_thread *thread = &file->order.threads.items[i];
        sm_firefox_track *track = track_of(file, ids, thread->jvm, thread->thread);
        SM_PUSH(&track->samples, i);
    }
    bool *kept = SM_NEW(bool, profile->spans.list.count);
    const sm_status status = sm_filter_spans(query->filter, profile, query->naming, kept, err);
    for (uint32_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        if (kept[i]) {
            sm_firefox_track *track =
                track_of(file, ids, profile->clocks.items[span->clock].jvm, span->thread);
            SM_PUSH(&track->spans, i);
        }
    }
    free(kept);
    for (uint32_t i = 0; i < profile->gc.events.count; i++) {
        const sm_gc_event *event = &profile->gc.events.items[i];
        if (event->duration != SM_UNKNOWN && !(event->flags & SM_GC_AVERAGED) &&
            sm_gc_place(profile, event, NULL) != SM_UNKNOWN) {
            const uint32_t jvm =
                profile->clocks.items[profile->gc.parts.items[event->part].clock].jvm;
            sm_firefox_track *track = track_of(file, ids, jvm, 0);
            SM_PUSH(&track->gc_events, i);
        }
    }
    for (size_t i = 0; i < profile->counters.series.count; i++) {
        const sm_series *series = &profile->counters.series.items[i];
        if (is_drawn(profile, series))
            track_of(file, ids, profile->clocks.items[series->clock].jvm, 0);
    }
    if (file->tracks.count == 0) /* the profiler refuses a file without any */
        track_of(file, ids, SM_NONE, 0);
    return status;
}

/* Two JVMs in containers can have one process id, so the profiler's is made unique. */
static json_t *process_id(const sm_profile *profile, uint32_t jvm)
{
    if (jvm == SM_NONE)
        return json_string("0");
    const int64_t pid = profile->jvms.items[jvm].pid;
    bool is_unique = pid != SM_UNKNOWN;
    for (size_t i = 0; i < jvm && is_unique; i++)
        is_unique = profile->jvms.items[i].pid != pid;
    return json_string(is_unique ? sm_format_fixed(pid, 0).text
                                 : sm_format("0.%u", (unsigned)jvm + 1).text);
}

static void write_track(sm_firefox *file, size_t index)
{
    const sm_firefox_track *track = &file->tracks.items[index];
    const char *process = sm_timed_jvm_name(file->profile, track->jvm);
    sm_buffer name = sm_timed_thread_name(file->profile, track->thread);
    const bool is_jvms_own = track->thread == 0 && track->samples.count == 0;
    sm_write_json_start(
        file->out,
        json_pack(
            "{so so so sI sb ss si sn si sn s[] s{si s[] s[] s[] s[]} s{si s[] s[] s[] s[]}}",
            "name", sm_json_text(is_jvms_own ? "GC and VM" : sm_buffer_text(&name)), "processName",
            sm_json_text(process), "pid", process_id(file->profile, track->jvm), "tid",
            (json_int_t)index + 1, "isMainThread", track->thread == 0, "processType", "default",
            "processStartupTime", 0, "processShutdownTime", "registerTime", 0, "unregisterTime",
            "pausedRanges", "resourceTable", "length", 0, "lib", "name", "host", "type",
            "nativeSymbols", "length", 0, "libIndex", "address", "name", "functionSize"));
    sm_buffer_free(&name);
    sm_firefox_write_samples(file, track);
    sm_firefox_write_markers(file, track);
    sm_output_text(file->out, ",\"stringArray\":[");
    for (uint32_t i = 0; i < sm_strings_count(&file->strings); i++) {
        sm_output_text(file->out, i > 0 ? "," : "");
        sm_write_json_value(file->out, sm_json_bytes(sm_string(&file->strings, i)));
    }
    sm_output_text(file->out, "]}");
    sm_strings_free(&file->strings);
}

/* The profiler draws a level by adding up the values, so a gauge is written as its steps. */
static void write_counter_values(const sm_firefox *file, const sm_series *series)
{
    const sm_counter *counter = &file->profile->counters.list.items[series->counter];
    const double unit = fmax(1, (double)sm_unit_bytes(counter->unit));
    double level = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        const sm_point *point = &series->points.items[i];
        double step = sm_counter_real(counter, point->amount) * unit;
        if (counter->kind == SM_COUNTER_GAUGE && point->value != SM_UNKNOWN) {
            step = sm_counter_real(counter, point->value) * unit - level;
            level += step;
        }
        sm_output_text(file->out, i > 0 ? "," : "");
        sm_write_json_value(file->out, sm_json_real(isnan(step) ? 0 : step));
    }
}

static void write_counter(const sm_firefox *file, const sm_series *series, const sm_map *ids)
{
    const sm_counter *counter = &file->profile->counters.list.items[series->counter];
    const sm_clock *clock = &file->profile->clocks.items[series->clock];
    json_t *display =
        json_pack("{ss ss ss sn si so}", "graphType",
                  counter->kind == SM_COUNTER_GAUGE ? "line-accumulated" : "line-rate", "unit",
                  sm_unit_bytes(counter->unit) != 0 ? "bytes" : "", "color", "teal",
                  "markerSchemaLocation", "sortWeight", 50, "label", sm_json_text(counter->key));
    sm_write_json_start(file->out,
                        json_pack("{so ss so so sI so}", "name", sm_json_text(counter->key),
                                  "category", "JVM", "description", sm_json_text(counter->unit),
                                  "pid", process_id(file->profile, clock->jvm), "mainThreadIndex",
                                  (json_int_t)sm_map_get(ids, sm_pair(clock->jvm, 0)), "display",
                                  display));
    sm_output_printf(file->out, ",\"samples\":{\"length\":%zu,\"time\":[", series->points.count);
    for (size_t i = 0; i < series->points.count; i++) {
        const int64_t time = series->points.items[i].time;
        sm_firefox_write_time(file, clock->timeline,
                              time != SM_UNKNOWN ? sm_clock_place(clock, time) : 0, i == 0);
    }
    sm_output_text(file->out, "],\"count\":[");
    write_counter_values(file, series);
    sm_output_text(file->out, "]}}");
}

static json_t *categories(void)
{
    static const char *const rows[][2] = {[SM_CATEGORY_OTHER] = {"Other", "grey"},
                                          [SM_CATEGORY_APPLICATION] = {"Application", "blue"},
                                          [SM_CATEGORY_JDK] = {"JDK", "lightblue"},
                                          [SM_CATEGORY_LIBRARY] = {"Library", "magenta"},
                                          [SM_CATEGORY_NATIVE] = {"Native", "yellow"},
                                          [SM_CATEGORY_KERNEL] = {"Kernel", "orange"},
                                          [SM_CATEGORY_VM] = {"JVM", "purple"},
                                          [SM_CATEGORY_MARKER] = {"Unknown", "grey"},
                                          [SM_CATEGORY_FAILED] = {"Failed walk", "red"},
                                          [SM_CATEGORY_THREAD] = {"Thread", "grey"},
                                          [SM_FIREFOX_GC] = {"GC", "orange"},
                                          [SM_FIREFOX_SPAN] = {"Span", "green"}};
    json_t *list = sm_must(json_array());
    for (size_t i = 0; i < SM_COUNT_OF(rows); i++)
        sm_json_push(list, json_pack("{ss ss s[s]}", "name", rows[i][0], "color", rows[i][1],
                                     "subcategories", "Other"));
    return list;
}

static json_t *describe(const sm_firefox *file, const char *title)
{
    const sm_profile *profile = file->profile;
    const int64_t start =
        profile->timelines.count > 0 ? profile->timelines.items[0].start : SM_UNKNOWN;
    return json_pack("{si si so so so si si sb sb sb sb so so}", "version", GECKO_VERSION,
                     "preprocessedProfileVersion", PROCESSED_VERSION, "product",
                     sm_json_text(title ? title : file->order.view.metric->key), "interval",
                     sm_json_scaled(file->interval, SM_MILLISECOND), "startTime",
                     sm_json_scaled(start != SM_UNKNOWN ? start : 0, SM_MILLISECOND), "processType",
                     0, "stackwalk", 0, "symbolicated", true, "usesOnlyOneStackType", true,
                     "sourceCodeIsNotOnSearchfox", true, "keepProfileThreadOrder", true,
                     "categories", categories(), "markerSchema", sm_firefox_marker_schemas());
}

static void write_file(sm_firefox *file, const sm_map *ids, const char *title)
{
    const sm_profile *profile = file->profile;
    const sm_metric *metric = file->order.view.metric;
    const bool is_periodic = strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 && metric->period > 0;
    file->interval = is_periodic ? metric->period : SM_MILLISECOND;
    file->starts = SM_NEW(int64_t, profile->timelines.count + 1);
    for (size_t i = 0; i < profile->timelines.count; i++)
        file->starts[i + 1] = sm_add_clamped(
            sm_add_clamped(file->starts[i], profile->timelines.items[i].length), file->interval);
    sm_write_json_start(file->out, json_pack("{so s[]}", "meta", describe(file, title), "libs"));
    sm_output_text(file->out, ",\"threads\":[");
    for (size_t i = 0; i < file->tracks.count; i++) {
        sm_output_text(file->out, i > 0 ? ",\n" : "\n");
        write_track(file, i);
    }
    sm_output_text(file->out, "],\"counters\":[");
    size_t shown = 0;
    for (size_t i = 0; i < profile->counters.series.count && shown < COUNTERS_SHOWN; i++) {
        if (!is_drawn(profile, &profile->counters.series.items[i]))
            continue;
        sm_output_text(file->out, shown++ > 0 ? ",\n" : "\n");
        write_counter(file, &profile->counters.series.items[i], ids);
    }
    sm_output_text(file->out, "]}\n");
}

static sm_status write_firefox(const sm_job *job, sm_output *out, sm_error *err)
{
    sm_firefox file = {.profile = job->profile, .out = out};
    sm_map ids = {0};
    sm_status status = sm_order_for(job, "the Firefox Profiler's format", false, &file.order, err);
    if (status == SM_OK)
        status = plan_tracks(&file, &job->query, &ids, err);
    if (status == SM_OK)
        write_file(&file, &ids, job->picture.title);
    for (size_t i = 0; i < file.tracks.count; i++) {
        SM_RELEASE(&file.tracks.items[i].samples);
        SM_RELEASE(&file.tracks.items[i].spans);
        SM_RELEASE(&file.tracks.items[i].gc_events);
    }
    SM_RELEASE(&file.tracks);
    sm_map_free(&ids);
    free(file.starts);
    return sm_time_order_close(&file.order, status, err);
}

const sm_writer sm_writer_firefox = {.name = "firefox",
                                     .endings = {".firefox.json"},
                                     .needs_samples = true,
                                     .needs_stalls = true,
                                     .write = write_firefox};
