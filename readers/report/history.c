/* A report's runs.json and history.json. schema/report.h has their layout. */
#include "readers/report/folder.h"
#include "readers/report/json.h"
#include "schema/report.h"

#include <math.h>

/* The numbers in a figure's "methods" or "boxes". */
typedef struct numbers {
    sm_bytes rest;
    bool is_sound;
} numbers;

static bool has_more(const numbers *list)
{
    return list->is_sound && list->rest.size > 0;
}

/* One that is missing, or is not from 0 to `most`, makes the list unsound. */
static int64_t take_number(numbers *list, int64_t most)
{
    int64_t number = 0;
    list->is_sound &= sm_take_int(&list->rest, &number) && number >= 0 && number <= most;
    sm_bytes_skip(&list->rest, " ");
    return list->is_sound ? number : 0;
}

static double take_share(numbers *list)
{
    return (double)take_number(list, (int64_t)(100 * SM_HISTORY_PERCENT)) / SM_HISTORY_PERCENT;
}

/* The methods of one metric, which are looked up once for each name. */
typedef struct method_names {
    sm_history *history;
    const json_t *names;
    const char *metric;
    sm_map subjects;
} method_names;

static uint32_t take_method(numbers *list, method_names *known)
{
    const int64_t place = take_number(list, UINT32_MAX);
    const char *name = json_string_value(json_array_get(known->names, (size_t)place));
    list->is_sound &= name != NULL;
    uint32_t *subject = sm_map_at(&known->subjects, (uint64_t)place);
    if (name && *subject == SM_NONE)
        *subject = sm_history_subject(known->history, sm_method_subject(name, known->metric));
    return *subject;
}

static bool read_stacks(sm_history *history, const json_t *names, const json_t *figure,
                        uint32_t runs)
{
    sm_build *build = &SM_LAST(&history->builds);
    method_names known = {history, names, .metric = sm_json_text_at(figure, "name")};
    numbers methods = {sm_bytes_of(sm_json_text_at(figure, "methods")), true};
    double *shares = SM_NEW(double, runs);
    while (has_more(&methods)) {
        sm_reading reading = {.subject = take_method(&methods, &known), .runs = runs};
        reading.self = (float)take_share(&methods);
        for (size_t run = 0; run < runs; run++)
            shares[run] = take_share(&methods);
        if (methods.is_sound)
            sm_build_add(build, reading, shares);
    }
    free(shares);
    numbers boxes = {sm_bytes_of(sm_json_text_at(figure, "boxes")), methods.is_sound};
    for (int64_t deepest = 0; has_more(&boxes);) {
        sm_box box = {.method = take_method(&boxes, &known)};
        box.depth = (uint32_t)take_number(&boxes, deepest);
        box.self = (float)take_share(&boxes);
        if (boxes.is_sound)
            SM_PUSH(&build->boxes, box);
        deepest = (int64_t)box.depth + 1;
    }
    sm_map_free(&known.subjects);
    return boxes.is_sound;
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
