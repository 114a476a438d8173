/* The GC figures and counters in a report's summary.json, which its pprof file does not hold. */
#include "readers/report/folder.h"

#include <jansson.h>
#include <math.h>

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static size_t runs_of(const json_t *object)
{
    const json_int_t runs = json_integer_value(json_object_get(object, "input_runs"));
    return runs > 1 && runs <= INT32_MAX ? (size_t)runs : 1;
}

static const char *keep(sm_profile *profile, const char *text)
{
    return sm_arena_copy(&profile->arena, sm_bytes_of(text));
}

static void read_counters(sm_profile *profile, json_t *counters)
{
    for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at)) {
        const json_t *counter = json_object_iter_value(at);
        const char *unit = json_string_value(json_object_get(counter, "unit"));
        const char *kind = json_string_value(json_object_get(counter, "kind"));
        const bool is_gauge = kind && strcmp(kind, sm_counter_kind_name(SM_COUNTER_GAUGE)) == 0;
        sm_headlines_add(&profile->reported,
                         sm_counter_headline_kind(keep(profile, json_object_iter_key(at)),
                                                  keep(profile, unit ? unit : ""), is_gauge),
                         number_at(counter, is_gauge ? "peak" : "total"), runs_of(counter));
    }
}

static sm_status summary_read(sm_input *in, sm_sink *out, sm_error *err)
{
    sm_bytes text;
    SM_TRY(sm_input_take_rest(in, &text, err));
    json_error_t problem;
    json_t *summary = json_loadb(text.data, text.size, JSON_ALLOW_NUL, &problem);
    if (!summary)
        return sm_fail(err, SM_DAMAGED, ((sm_position){in->path, -1, problem.line}),
                       "it is not JSON, so the report's GC figures and counters are lost");
    const json_t *gc = json_object_get(summary, "gc");
    for (const sm_headline *kind = sm_gc_headlines; kind->key; kind++)
        sm_headlines_add(&out->profile->reported, *kind, number_at(gc, kind->key), runs_of(gc));
    out->profile->reports_lack_pauses |=
        json_object_get(json_object_get(gc, "flags_for_unknown"), "pause_count") != NULL;
    read_counters(out->profile, json_object_get(summary, "counters"));
    json_decref(summary);
    return SM_OK;
}

const sm_reader sm_reader_report_summary = {.name = "summary", .read = summary_read};
