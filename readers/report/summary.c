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

static void add_headline(sm_sink *out, sm_headline kind, double value, const json_t *object)
{
    kind.source = out->source;
    sm_headlines_add(&out->profile->reported, kind, value, runs_of(object));
}

static void read_inputs(sm_sink *out, const json_t *inputs)
{
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        const char *path = json_string_value(json_object_get(input, "path"));
        if (path && !json_object_get(input, "left_out"))
            SM_PUSH(&out->profile->sources.items[out->source].summarises,
                    (sm_named_input){keep(out->profile, path),
                                     json_integer_value(json_object_get(input, "bytes"))});
    }
}

static void read_counters(sm_sink *out, json_t *counters)
{
    sm_profile *profile = out->profile;
    for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at)) {
        const json_t *counter = json_object_iter_value(at);
        const char *unit = json_string_value(json_object_get(counter, "unit"));
        const char *kind = json_string_value(json_object_get(counter, "kind"));
        const bool is_gauge = kind && strcmp(kind, sm_counter_kind_name(SM_COUNTER_GAUGE)) == 0;
        add_headline(out,
                     sm_counter_headline_kind(keep(profile, json_object_iter_key(at)),
                                              keep(profile, unit ? unit : ""), is_gauge),
                     number_at(counter, is_gauge ? "peak" : "total"), counter);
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
        add_headline(out, *kind, number_at(gc, kind->key), gc);
    out->profile->reports_lack_pauses |=
        json_object_get(json_object_get(gc, "flags_for_unknown"), "pause_count") != NULL;
    read_counters(out, json_object_get(summary, "counters"));
    read_inputs(out, json_object_get(summary, "inputs"));
    json_decref(summary);
    return SM_OK;
}

/* We write "schema" first. After a tool has sorted the keys, another of ours must tell. */
static sm_bid summary_bid(sm_bytes head)
{
    sm_bytes rest = sm_bytes_trim(head);
    if (!sm_bytes_skip(&rest, "{"))
        return SM_BID_NO;
    const sm_bytes key = sm_bytes_take_until(&rest, ':');
    const sm_bytes version = sm_bytes_take_until(&rest, ',');
    int64_t number;
    const bool has_schema = sm_bytes_is(sm_bytes_trim(key), "\"schema\"") &&
                            sm_parse_int(sm_bytes_trim(version), &number);
    const bool is_trend = sm_bytes_starts(sm_bytes_trim(rest), "\"builds\"");
    const bool is_ours = has_schema ? !is_trend : sm_bytes_contains(head, "\"unparsed_lines\":");
    return is_ours ? SM_BID_CERTAIN : SM_BID_NO;
}

const sm_reader sm_reader_report_summary = {.name = "summary",
                                            .description = "stackmill's summary.json",
                                            .bid = summary_bid,
                                            .read = summary_read};
