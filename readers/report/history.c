/* A report's runs.json and history.json. schema/report.h has their layout. */
#include "readers/report/folder.h"
#include "readers/report/json.h"
#include "schema/report.h"

#include <math.h>

static double share_at(const json_t *list, size_t at)
{
    const double share = sm_json_number(json_array_get(list, at)) / SM_HISTORY_PERCENT;
    return share >= 0 && share <= 100 ? share : 0;
}

/* SM_NONE unless the list names a method at that place. */
static uint32_t method_at(sm_history *history, const json_t *names, const char *metric,
                          const json_t *list, size_t at)
{
    const json_t *number = json_array_get(list, at);
    const char *name = json_string_value(json_array_get(names, (size_t)json_integer_value(number)));
    return name && json_is_integer(number)
               ? sm_history_subject(history, sm_method_subject(name, metric))
               : SM_NONE;
}

static bool read_stacks(sm_history *history, const json_t *names, const json_t *figure,
                        uint32_t runs)
{
    sm_build *build = &SM_LAST(&history->builds);
    const char *metric = sm_json_text_at(figure, "name");
    const json_t *methods = json_object_get(figure, "methods");
    const json_t *boxes = json_object_get(figure, "boxes");
    bool is_sound = json_array_size(methods) % (2 + (size_t)runs) == 0;
    double *shares = SM_NEW(double, runs);
    for (size_t at = 0; at < json_array_size(methods) && is_sound; at += 2 + (size_t)runs) {
        const sm_reading reading = {.subject = method_at(history, names, metric, methods, at),
                                    .runs = runs,
                                    .self = (float)share_at(methods, at + 1)};
        for (size_t run = 0; run < runs; run++)
            shares[run] = share_at(methods, at + 2 + run);
        is_sound = reading.subject != SM_NONE;
        if (is_sound)
            sm_build_add(build, reading, shares);
    }
    free(shares);
    json_int_t deepest = 0;
    for (size_t at = 0; at < json_array_size(boxes) && is_sound; at += 3) {
        const uint32_t method = method_at(history, names, metric, boxes, at);
        const json_int_t depth = json_integer_value(json_array_get(boxes, at + 1));
        is_sound = method != SM_NONE && depth >= 0 && depth <= deepest;
        if (is_sound) {
            SM_PUSH(&build->boxes,
                    (sm_box){method, (uint32_t)depth, (float)share_at(boxes, at + 2)});
            deepest = depth + 1;
        }
    }
    return is_sound;
}

static float small_at(const json_t *object, const char *key, double most)
{
    return (float)fmin(fmax(sm_json_number_at(object, key), 0), most);
}

static bool read_figure(sm_history *history, const json_t *names, const json_t *figure)
{
    sm_subject subject = {SM_SUBJECT_METRIC, sm_json_text_at(figure, "name"),
                          sm_json_text_at(figure, "of"), sm_json_text_at(figure, "unit")};
    while (subject.kind < SM_SUBJECT_KIND_COUNT &&
           strcmp(sm_subject_kind_name(subject.kind), sm_json_text_at(figure, "kind")) != 0)
        subject.kind++;
    if (subject.kind == SM_SUBJECT_KIND_COUNT) /* of a later release */
        return true;
    const json_t *runs = json_object_get(figure, "runs");
    const sm_reading reading = {.subject = sm_history_subject(history, subject),
                                .runs = (uint32_t)json_array_size(runs),
                                .events = small_at(figure, "events", 1e18),
                                .self = small_at(figure, "unlisted", 100)};
    sm_build *build = &SM_LAST(&history->builds);
    const size_t known = build->readings.count;
    double *values = SM_NEW(double, reading.runs);
    for (size_t i = 0; i < reading.runs; i++)
        values[i] = sm_json_number(json_array_get(runs, i));
    sm_build_add(build, reading, values);
    free(values);
    return build->readings.count > known &&
           (subject.kind != SM_SUBJECT_METRIC || read_stacks(history, names, figure, reading.runs));
}

static const char *keep_at(sm_history *history, const json_t *object, const char *key)
{
    return sm_history_text(history, json_string_value(json_object_get(object, key)));
}

static bool read_build(sm_history *history, const json_t *names, const json_t *entry)
{
    sm_build *build = sm_history_open_build(history);
    build->label = keep_at(history, entry, "label");
    build->filters = keep_at(history, entry, "filters");
    if (sm_json_whole_at(entry, "number", 1) > 0)
        build->number = sm_json_whole_at(entry, "number", 1);
    for (sm_setting i = 0; i < SM_SETTING_COUNT; i++)
        build->settings[i] = keep_at(history, entry, sm_setting_name(i));
    const json_t *figures = json_object_get(entry, "figures");
    bool is_sound = json_is_array(figures);
    for (size_t i = 0; i < json_array_size(figures) && is_sound; i++)
        is_sound = read_figure(history, names, json_array_get(figures, i));
    sm_build_close(build);
    return is_sound;
}

static sm_status history_read(sm_input *in, sm_sink *out, sm_error *err)
{
    json_t *root;
    SM_TRY(sm_json_read(in, SM_DAMAGED, "the runs and builds that it keeps", &root, err));
    sm_history *history = sm_open_history(out);
    history->is_earlier = json_is_true(json_object_get(root, "earlier"));
    const json_t *builds = json_object_get(root, "builds");
    bool is_sound = history->is_earlier || json_array_size(builds) == 1;
    for (size_t i = 0; i < json_array_size(builds) && is_sound; i++)
        is_sound = read_build(history, json_object_get(root, "names"), json_array_get(builds, i));
    json_decref(root);
    if (is_sound)
        return SM_OK;
    const size_t number = history->builds.count;
    sm_history_free(history);
    return sm_fail(err, SM_DAMAGED, SM_IN_FILE(in->path),
                   "build %zu is not as stackmill writes it, so the file is left out",
                   number > 0 ? number : 1);
}

static sm_bid history_bid(sm_bytes head)
{
    head = sm_bytes_trim(head);
    return sm_bytes_skip(&head, "{") &&
                   sm_bytes_starts(sm_bytes_trim(head), "\"" SM_HISTORY_MARK "\"")
               ? SM_BID_CERTAIN
               : SM_BID_NO;
}

const sm_reader sm_reader_report_history = {.name = "history",
                                            .description = "stackmill's runs.json or history.json",
                                            .bid = history_bid,
                                            .read = history_read};
