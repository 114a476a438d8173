/* A track's markers: its thread's spans, or its JVM's GC events. */
#include "writers/timed/firefox.h"

enum { PHASE_INTERVAL = 1 };

typedef struct marker {
    sm_bytes name;
    uint32_t timeline;
    sm_range range;
    int category;
} marker;

static const char *const gc_names[SM_GC_TYPE_COUNT] = {
    [SM_GC_PAUSE] = "GC pause",         [SM_GC_CONCURRENT] = "Concurrent GC",
    [SM_GC_CYCLE] = "GC cycle",         [SM_GC_SAFEPOINT] = "Safepoint",
    [SM_GC_STALL] = "Allocation stall", [SM_GC_READING] = "Heap"};

/* The spans come first, and then the GC events. */
static marker marker_at(const sm_profile *profile, const sm_firefox_track *track, size_t at)
{
    marker made;
    int64_t duration;
    if (at < track->spans.count) {
        const sm_span *span = &profile->spans.list.items[track->spans.items[at]];
        made.name = span->kind == SM_SPAN_USER ? sm_stacks_text(&profile->stacks, span->name)
                                               : sm_bytes_of(sm_span_kind_name(span->kind));
        made.range.first = sm_span_place(profile, span, &made.timeline);
        made.category = SM_FIREFOX_SPAN;
        duration = span->duration;
    } else {
        const sm_gc_event *event =
            &profile->gc.events.items[track->gc_events.items[at - track->spans.count]];
        made.name = sm_bytes_of(gc_names[event->type]);
        made.range.first = sm_gc_place(profile, event, &made.timeline);
        made.category = SM_FIREFOX_GC;
        duration = event->duration;
    }
    made.range.last = sm_add_clamped(made.range.first, duration);
    return made;
}

static json_t *span_data(const sm_profile *profile, const sm_span *span)
{
    const sm_stacks *stacks = &profile->stacks;
    sm_buffer details = {0};
    for (size_t i = 0; i < span->label_count; i++) {
        const sm_span_label *label = &profile->spans.labels.items[span->first_label + i];
        sm_buffer_printf(&details, "%s%s=", i > 0 ? ", " : "",
                         sm_stacks_text(stacks, label->key).data);
        if (label->number != SM_UNKNOWN)
            sm_buffer_add_int(&details, label->number);
        else
            sm_buffer_add(&details, sm_stacks_text(stacks, label->text));
    }
    json_t *data = json_pack("{ss so so}", "type", "Span", "name",
                             sm_json_bytes(sm_stacks_text(stacks, span->name)), "details",
                             sm_json_bytes(sm_buffer_bytes(&details)));
    sm_buffer_free(&details);
    return data;
}

static json_t *gc_data(const sm_profile *profile, const sm_gc_event *event)
{
    json_t *data = sm_must(json_pack("{ss so}", "type", "JvmGC", "kind",
                                     sm_json_text(sm_gc_text(profile, event->kind))));
    if (event->cause != 0)
        sm_json_set(data, "reason", sm_json_text(sm_gc_text(profile, event->cause)));
    if (event->heap.before != SM_UNKNOWN)
        sm_json_set(data, "before", sm_json_int(event->heap.before));
    if (event->heap.after != SM_UNKNOWN)
        sm_json_set(data, "after", sm_json_int(event->heap.after));
    return data;
}

void sm_firefox_write_markers(sm_firefox *file, const sm_firefox_track *track)
{
    static const char *const columns[] = {"name", "startTime", "endTime", "category"};
    const sm_profile *profile = file->profile;
    sm_output *out = file->out;
    const size_t count = track->spans.count + track->gc_events.count;
    sm_output_printf(out, ",\"markers\":{\"length\":%zu", count);
    for (size_t column = 0; column < SM_COUNT_OF(columns); column++) {
        sm_output_printf(out, ",\"%s\":[", columns[column]);
        for (size_t i = 0; i < count; i++) {
            const marker at = marker_at(profile, track, i);
            if (column == 0)
                sm_write_json_number(out, sm_intern(&file->strings, at.name), 0, i == 0);
            else if (column == 3)
                sm_write_json_number(out, at.category, 0, i == 0);
            else
                sm_firefox_write_time(file, at.timeline,
                                      column == 1 ? at.range.first : at.range.last, i == 0);
        }
        sm_output_text(out, "]");
    }
    sm_write_json_column(out, "phase", sm_format_fixed(PHASE_INTERVAL, 0).text, count);
    sm_output_text(out, ",\"data\":[");
    for (size_t i = 0; i < count; i++) {
        sm_output_text(out, i > 0 ? "," : "");
        if (i < track->spans.count)
            sm_write_json_value(
                out, span_data(profile, &profile->spans.list.items[track->spans.items[i]]));
        else
            sm_write_json_value(
                out,
                gc_data(profile,
                        &profile->gc.events.items[track->gc_events.items[i - track->spans.count]]));
    }
    sm_output_text(out, "]}");
}

static json_t *field(const char *key, const char *label, const char *format)
{
    return json_pack("{ss ss ss sb}", "key", key, "label", label, "format", format, "searchable",
                     true);
}

static json_t *schema(const char *type, const char *label, json_t *fields)
{
    return json_pack("{ss s[sss] ss ss so}", "name", type, "display", "marker-chart",
                     "marker-table", "timeline-overview", "chartLabel", label, "tableLabel", label,
                     "data", fields);
}

json_t *sm_firefox_marker_schemas(void)
{
    json_t *of_spans =
        json_pack("[oo]", field("name", "Name", "string"), field("details", "Details", "string"));
    json_t *of_gc =
        json_pack("[oooo]", field("kind", "Kind", "string"), field("reason", "Cause", "string"),
                  field("before", "Heap before", "bytes"), field("after", "Heap after", "bytes"));
    return json_pack("[oo]", schema("Span", "{marker.data.name}", of_spans),
                     schema("JvmGC", "{marker.data.kind}", of_gc));
}
