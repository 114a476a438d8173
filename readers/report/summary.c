/* What a report's summary.json holds and its pprof file does not: GC figures, counters, spans,
 * findings and JVMs. */
#include "model/results/report.h"
#include "model/view/filter_text.h"
#include "readers/report/figures.h"
#include "readers/report/folder.h"
#include "readers/report/losses.h"

#include <jansson.h>
#include <math.h>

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

static void count_stalls(sm_sink *out, const json_t *summary)
{
    sm_source *source = &out->profile->sources.items[out->source];
    source->reported_stalls = (int64_t)json_array_size(json_object_get(summary, "stalls"));
    source->reported_deadlocks = (int64_t)json_array_size(json_object_get(summary, "deadlocks"));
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
                     sm_json_number_at(counter, is_gauge ? "peak" : "total"), counter);
    }
}

/* Empty unless it is a string. */
static sm_bytes text_at(const json_t *object, const char *key)
{
    return sm_bytes_of(sm_json_text_at(object, key));
}

static void add_filters(sm_buffer *all, sm_strings *seen, sm_bytes filters)
{
    if (filters.size == 0 || sm_strings_find(seen, filters) != SM_NONE)
        return;
    sm_intern(seen, filters);
    sm_buffer_printf(all, "%s%.*s", all->size > 0 ? SM_FILTERS_SEPARATOR : "", (int)filters.size,
                     filters.data);
}

/* Its own filters, and those of the reports that it was made from. */
static void read_filters(sm_sink *out, const json_t *summary)
{
    sm_buffer all = {0};
    sm_strings seen = {0};
    add_filters(&all, &seen, text_at(summary, "filters"));
    const json_t *inputs = json_object_get(summary, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        if (!json_object_get(input, "left_out"))
            add_filters(&all, &seen, text_at(json_object_get(input, "facts"), SM_FACT_FILTERS));
    }
    if (all.size > 0)
        sm_sink_fact(out, SM_FACT_FILTERS, sm_buffer_bytes(&all));
    sm_strings_free(&seen);
    sm_buffer_free(&all);
}

static void read_jvm(sm_sink *out, const json_t *entry)
{
    sm_jvm *jvm = sm_sink_jvm(out);
    jvm->pid = sm_json_whole_at(entry, "pid", 1);
    jvm->processors = sm_json_whole_at(entry, "processors", 1);
    jvm->cpu_quota = sm_json_whole_at(entry, "cpu_quota", 1000);
    jvm->memory_limit = sm_json_whole_at(entry, "memory_limit_bytes", 1);
    jvm->heap_limit = sm_json_whole_at(entry, "heap_limit_bytes", 1);
    sm_jvm_set_main(out->profile, jvm, text_at(entry, "main"));
    sm_jvm_set_version(out->profile, jvm, text_at(entry, "version"));
    const json_t *flags = json_object_get(entry, "flags");
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *flag = json_string_value(json_array_get(flags, i));
        sm_jvm_add_flags(out->profile, jvm, sm_bytes_of(flag ? flag : ""));
    }
    sm_bytes date = text_at(entry, "start");
    int64_t start;
    bool is_zoned;
    if (sm_take_date(&date, &start, &is_zoned))
        jvm->start = start;
}

/* The first release named a JVM's version only among the facts of its inputs. */
static void read_jvms(sm_sink *out, const json_t *summary)
{
    const json_t *jvms = json_object_get(summary, "jvms");
    for (size_t i = 0; i < json_array_size(jvms); i++) {
        sm_sink_next_jvm(out);
        read_jvm(out, json_array_get(jvms, i));
    }
    const json_t *inputs = jvms ? NULL : json_object_get(summary, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const sm_bytes version =
            text_at(json_object_get(json_array_get(inputs, i), "facts"), "jvm_version");
        if (version.size > 0)
            sm_jvm_set_version(out->profile, sm_sink_jvm(out), version);
    }
}

static const char *keep_at(sm_profile *profile, const json_t *object, const char *key)
{
    const sm_bytes text = text_at(object, key);
    return text.size > 0 ? sm_arena_copy(&profile->arena, text) : NULL;
}

static void read_stake(const json_t *stake, sm_finding *finding)
{
    const double percent = sm_json_number_at(stake, "percent");
    const double nanos = sm_json_number_at(stake, "ms") * (double)SM_MILLISECOND;
    finding->stake = percent > 0 && percent <= 100 ? percent / 100 : 0;
    finding->nanos = nanos > 0 && nanos < (double)INT64_MAX ? llround(nanos) : 0;
    finding->bytes = json_integer_value(json_object_get(stake, "bytes"));
}

static void read_findings(sm_profile *profile, const json_t *list, sm_saved_report *report)
{
    sm_finding *findings =
        sm_arena_alloc(&profile->arena, (json_array_size(list) + 1) * sizeof *findings);
    report->findings = findings;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        sm_finding finding = {.id = keep_at(profile, entry, "id"),
                              .message = keep_at(profile, entry, "message"),
                              .evidence = keep_at(profile, entry, "evidence"),
                              .next_step = keep_at(profile, entry, "next_step"),
                              .method = keep_at(profile, entry, "method"),
                              .metric = keep_at(profile, entry, "metric"),
                              .thread = keep_at(profile, entry, "thread"),
                              .section = "inputs"};
        const char *link = keep_at(profile, entry, "link");
        if (link && link[0] == '#' && !strchr(link, '='))
            finding.section = link + 1;
        read_stake(json_object_get(entry, "stake"), &finding);
        while (finding.severity < SM_SEVERITY_INFO &&
               !sm_bytes_is(text_at(entry, "severity"), sm_severity_name(finding.severity)))
            finding.severity++;
        if (finding.id && finding.message)
            findings[report->finding_count++] = finding;
    }
}

static void keep_report(sm_sink *out, const json_t *summary)
{
    static const char *const keys[] = {"gc", "counters", "spans"};
    sm_profile *profile = out->profile;
    json_t *kept = sm_must(json_object());
    for (size_t i = 0; i < SM_COUNT_OF(keys); i++) {
        json_t *section = json_object_get(summary, keys[i]);
        if (json_is_object(section))
            json_object_set(kept, keys[i], section);
    }
    char *text = sm_must(json_dumps(kept, JSON_COMPACT));
    sm_saved_report *report = sm_arena_alloc(&profile->arena, sizeof *report);
    *report = (sm_saved_report){.summary = keep(profile, text)};
    read_findings(profile, json_object_get(summary, "findings"), report);
    profile->sources.items[out->source].report = report;
    free(text);
    json_decref(kept);
}

static sm_status summary_read(sm_input *in, sm_sink *out, sm_error *err)
{
    json_t *summary;
    SM_TRY(sm_json_read(in, SM_DAMAGED, "the report's GC figures and counters", &summary, err));
    const json_t *gc = json_object_get(summary, "gc");
    for (const sm_headline *kind = sm_gc_headlines; kind->key; kind++)
        add_headline(out, *kind, sm_json_number_at(gc, kind->key), gc);
    out->profile->reports_lack_pauses |=
        json_object_get(json_object_get(gc, "flags_for_unknown"), "pause_count") != NULL;
    read_counters(out, json_object_get(summary, "counters"));
    read_inputs(out, json_object_get(summary, "inputs"));
    read_filters(out, summary);
    read_jvms(out, summary);
    keep_report(out, summary);
    sm_read_reported_figures(out, summary);
    count_stalls(out, summary);
    sm_read_reported_losses(out, summary);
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
