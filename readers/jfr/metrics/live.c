#include "readers/jfr/metrics/live.h"

#include "model/names/names.h"
#include "readers/jfr/details.h"

/* The JDK shortens a chain of references to 200. A longer one is a cycle. */
enum { CHAIN_MAX = 256 };

static bool is_jdk_class(sm_bytes name)
{
    return sm_bytes_starts(name, "java/") || sm_bytes_starts(name, "java.") ||
           sm_bytes_starts(name, "jdk/") || sm_bytes_starts(name, "jdk.") ||
           sm_bytes_starts(name, "sun/") || sm_bytes_starts(name, "sun.");
}

/* The nearest field outside the JDK that leads to an old object, such as "shop.Cache.entries"; or
 * 0. A static field belongs to a java.lang.Class, whose description names the class. */
static uint32_t holding_field(sm_jfr_chunk *chunk, sm_jfr_record object)
{
    for (int hops = 0; hops < CHAIN_MAX; hops++) {
        sm_jfr_record reference, field;
        if (!sm_jfr_open_value(chunk, sm_jfr_named(chunk, &object, "referrer"), &reference) ||
            !sm_jfr_open_value(chunk, sm_jfr_named(chunk, &reference, "object"), &object))
            return 0;
        sm_bytes owner = sm_jfr_named_text(chunk, &object, "description");
        if (!sm_bytes_skip(&owner, "Class Name: "))
            owner = sm_jfr_text(chunk, &object, SM_JFR_TYPE);
        if (is_jdk_class(owner) ||
            !sm_jfr_open_value(chunk, sm_jfr_named(chunk, &reference, "field"), &field))
            continue;
        const sm_bytes name = sm_jfr_text(chunk, &field, SM_JFR_NAME);
        chunk->scratch.size = 0;
        sm_add_class_name(&chunk->scratch, owner);
        sm_buffer_printf(&chunk->scratch, ".%.*s", SM_SHOW(name));
        return sm_stacks_string(chunk->stacks, sm_buffer_bytes(&chunk->scratch));
    }
    return 0;
}

static uint32_t labels_of(sm_jfr_context *context, const sm_jfr_record *event)
{
    sm_jfr_chunk *chunk = &context->chunk;
    sm_profile *profile = context->out->profile;
    sm_label_set set = {.thread = sm_jfr_thread(&context->symbols, sm_jfr_thread_key(event))};
    sm_jfr_record object;
    if (sm_jfr_open_value(chunk, sm_jfr_named(chunk, event, "object"), &object)) {
        set.others = sm_sink_class_label(context->out, sm_jfr_text(chunk, &object, SM_JFR_TYPE));
        set.others =
            sm_jfr_with_label(profile, set.others, SM_LABEL_FIELD, holding_field(chunk, object));
    } else {
        set.others =
            sm_sink_class_label(context->out, sm_jfr_text(chunk, event, SM_JFR_OBJECT_CLASS));
    }
    const int64_t born = sm_jfr_named_integer(chunk, event, "allocationTime");
    if (born != SM_UNKNOWN) {
        const uint64_t ticks = sm_jfr_get(event, SM_JFR_START) - (uint64_t)born;
        const sm_label age = {.number = sm_jfr_nanos(chunk, ticks),
                              .key = sm_stacks_string(&profile->stacks, SM_BYTES(SM_LABEL_AGE)),
                              .unit =
                                  sm_stacks_string(&profile->stacks, SM_BYTES(SM_UNIT_NANOSECONDS)),
                              .next = set.others};
        set.others = sm_labels_other(&profile->labels, age);
    }
    return sm_labels_set(&profile->labels, set);
}

/* SM_UNKNOWN before JDK 21, which does not tell. */
static int64_t size_of(const sm_jfr_chunk *chunk, const sm_jfr_record *event)
{
    if (event->type->role == SM_JFR_OLD_OBJECT)
        return sm_jfr_named_integer(chunk, event, "objectSize");
    return sm_jfr_allocated_bytes(chunk, event);
}

void sm_jfr_gather_live(sm_jfr_live *live, sm_jfr_context *context, const sm_jfr_record *event)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    const int64_t size = size_of(chunk, event);
    /* The JDK gives all objects of a list one time. The others write at most one list a chunk. */
    const bool is_jdks = event->type->role == SM_JFR_OLD_OBJECT;
    const sm_sample object = {
        .stack = sm_jfr_stack_or_root(context, sm_jfr_get(event, SM_JFR_STACK), 1),
        .labels = labels_of(context, event),
        .metric =
            sm_profile_metric(context->out->profile, "live", size >= 0 ? SM_UNIT_BYTES : "count"),
        .value = size >= 0 ? size : 1,
        .events = 1,
        .nanos = SM_UNKNOWN,
        .time = is_jdks ? sm_jfr_time(chunk, event) : chunk->range.last};
    if (live->objects.count == 0 || object.time > live->listed_at) {
        for (size_t i = 0; i < live->objects.count; i++)
            sm_sink_exclude(context->out, live->objects.items[i].metric,
                            live->objects.items[i].value, "listed by an earlier dump");
        live->objects.count = 0;
        live->listed_at = object.time;
    }
    if (object.time == live->listed_at)
        SM_PUSH(&live->objects, object);
    else
        sm_sink_exclude(context->out, object.metric, object.value, "listed by an earlier dump");
    sm_sink_sees(context->out, SM_SEES_LIVE_OBJECTS);
    if (event->type->role != SM_JFR_DATADOG_LIVE_OBJECT)
        sm_sink_fact(context->out, "live",
                     SM_BYTES("is a sample of objects, not scaled to the heap"));
}

sm_status sm_jfr_finish_live(sm_jfr_live *live, sm_sink *out, sm_error *err)
{
    sm_status status = SM_OK;
    for (size_t i = 0; i < live->objects.count && status == SM_OK; i++) {
        sm_metric_note_period(&out->profile->metrics.items[live->objects.items[i].metric],
                              SM_UNKNOWN);
        status = sm_sink_add(out, &live->objects.items[i], err);
    }
    SM_RELEASE(&live->objects);
    return status;
}
