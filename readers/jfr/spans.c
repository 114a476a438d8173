#include "readers/jfr/spans.h"

#include "model/names/names.h"
#include "readers/jfr/details.h"

enum { ROW_LABELS = 3, LABELS_MAX = 32 };

/* Names and labels are taken only from fields that can hold no secret. */
static const struct row {
    sm_span_kind kind;
    const char *name;       /* where `name_field` gives none */
    const char *name_field; /* or NULL */
    const char *state;
    struct {
        const char *key, *field;
    } labels[ROW_LABELS];
} rows[SM_JFR_ROLE_COUNT] = {
    /* clang-format off */
    [SM_JFR_MONITOR_ENTER] = {.kind = SM_SPAN_LOCK, "monitor", "monitorClass", "BLOCKED",
                              {{SM_LABEL_HOLDER, "previousOwner"}}},
    [SM_JFR_THREAD_PARK] = {.kind = SM_SPAN_LOCK, "lock", "parkedClass", "WAITING"},
    [SM_JFR_NATIVE_LOCK] = {.kind = SM_SPAN_LOCK, "native lock"},
    [SM_JFR_SOCKET_READ] = {.kind = SM_SPAN_IO, "socket read", NULL, "RUNNABLE", {{"bytes", "bytesRead"}}},
    [SM_JFR_SOCKET_WRITE] = {.kind = SM_SPAN_IO, "socket write", NULL, "RUNNABLE",
                             {{"bytes", "bytesWritten"}}},
    [SM_JFR_FILE_READ] = {.kind = SM_SPAN_IO, "file read", NULL, "RUNNABLE", {{"bytes", "bytesRead"}}},
    [SM_JFR_FILE_WRITE] = {.kind = SM_SPAN_IO, "file write", NULL, "RUNNABLE", {{"bytes", "bytesWritten"}}},
    [SM_JFR_FILE_FORCE] = {.kind = SM_SPAN_IO, "file force", NULL, "RUNNABLE"},
    [SM_JFR_PINNED] = {.kind = SM_SPAN_PINNED, "pinned", NULL, NULL,
                       {{"reason", "pinnedReason"}, {"operation", "blockingOperation"},
                        {"carrier", "carrierThread"}}},
    [SM_JFR_VM_OPERATION] = {.kind = SM_SPAN_VM, "VM operation", "operation", NULL,
                             {{"safepoint", "safepoint"}, {"caller", "caller"}}},
    [SM_JFR_SLEEP] = {.kind = SM_SPAN_SLEEP, "sleep", NULL, "TIMED_WAITING"},
    [SM_JFR_SYSTEM_GC] = {.kind = SM_SPAN_VM, "System.gc()"},
    [SM_JFR_SAFEPOINT] = {.kind = SM_SPAN_VM, "time to safepoint"},
    [SM_JFR_COMPILATION] = {.kind = SM_SPAN_VM, "compilation", NULL, NULL,
                            {{"method", "method"}, {"level", "compileLevel"}}},
    [SM_JFR_DEOPTIMIZATION] = {.kind = SM_SPAN_VM, "deoptimization", NULL, NULL,
                               {{"method", "method"}, {"reason", "reason"}, {"action", "action"}}},
    [SM_JFR_METHOD_TRACE] = {.kind = SM_SPAN_USER, "traced method", "method"},
    [SM_JFR_PROFILER_SPAN] = {.kind = SM_SPAN_USER, "span", "tag"},
    [SM_JFR_CUSTOM] = {.kind = SM_SPAN_USER, "event"},
    /* clang-format on */
};

typedef struct label_list {
    sm_span_label items[LABELS_MAX];
    size_t count;
} label_list;

bool sm_jfr_makes_spans(sm_jfr_role role)
{
    return rows[role].name != NULL;
}

/* A thread, a method or a class by its name, and any other value by its text; or 0. */
static uint32_t text_of(sm_jfr_context *context, sm_jfr_value value)
{
    sm_jfr_chunk *chunk = &context->chunk;
    const sm_profile *profile = context->out->profile;
    if (!value.step || value.step->form != SM_JFR_AS_KEY)
        return sm_jfr_value_text(chunk, value);
    const sm_jfr_type *type = &chunk->types.list.items[value.step->type];
    if (type == context->symbols.now.methods)
        return sm_jfr_method_name(&context->symbols, value.bits);
    if (type->role == SM_JFR_THREAD) {
        const uint32_t thread = sm_jfr_thread(&context->symbols, value.bits);
        return profile->labels.threads.items[thread].name;
    }
    const uint32_t text = sm_jfr_value_text(chunk, value);
    if (text == 0 || !sm_bytes_is(type->name, "java.lang.Class"))
        return text;
    chunk->scratch.size = 0;
    sm_add_class_name(&chunk->scratch, sm_stacks_text(chunk->stacks, text));
    return sm_stacks_string(chunk->stacks, sm_buffer_bytes(&chunk->scratch));
}

static void add_label(sm_stacks *stacks, label_list *labels, sm_bytes key, uint32_t text,
                      int64_t number)
{
    if ((text != 0 || number != SM_UNKNOWN) && labels->count < LABELS_MAX)
        labels->items[labels->count++] =
            (sm_span_label){sm_stacks_string(stacks, key), text, number};
}

static void add_value(sm_jfr_context *context, label_list *labels, sm_bytes key, sm_jfr_value value)
{
    add_label(context->chunk.stacks, labels, key, text_of(context, value),
              sm_jfr_integer(&context->chunk, value));
}

/* A program's own texts and numbers can be anything: a query, a token, an account. */
static void add_custom_fields(sm_jfr_context *context, label_list *labels,
                              const sm_jfr_record *event)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    sm_jfr_fields fields = sm_jfr_fields_of(chunk, event);
    for (sm_jfr_value value; sm_jfr_take_value(chunk, &fields, &value);) {
        const sm_jfr_field field = value.step->field;
        if (field != SM_JFR_START && field != SM_JFR_DURATION && field != SM_JFR_EVENT_THREAD &&
            field != SM_JFR_STACK)
            add_value(context, labels, sm_string(&chunk->types.names, value.step->name), value);
    }
}

static uint32_t name_of(sm_jfr_context *context, const sm_jfr_record *event)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    const struct row *row = &rows[event->type->role];
    if (event->type->role == SM_JFR_CUSTOM)
        return sm_stacks_string(chunk->stacks, event->type->name);
    const uint32_t name =
        row->name_field ? text_of(context, sm_jfr_named(chunk, event, row->name_field)) : 0;
    return name != 0 ? name : sm_stacks_string(chunk->stacks, sm_bytes_of(row->name));
}

void sm_jfr_add_span(sm_jfr_context *context, const sm_jfr_record *event)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    const struct row *row = &rows[event->type->role];
    sm_span span = {.kind = (uint16_t)row->kind,
                    .start = sm_jfr_time(chunk, event),
                    .duration = sm_jfr_duration(chunk, event, SM_JFR_DURATION)};
    if (!sm_sink_needs_spans(context->out)) {
        sm_sink_add_span(context->out, span, NULL, 0);
        return;
    }
    const char *state = sm_jfr_is_timed_park(event) ? "TIMED_WAITING" : row->state;
    span.name = name_of(context, event);
    span.thread = sm_jfr_thread(&context->symbols, sm_jfr_thread_key(event));
    span.state = state ? sm_stacks_string(chunk->stacks, sm_bytes_of(state)) : 0;
    span.stack = sm_jfr_stack_or_root(context, sm_jfr_get(event, SM_JFR_STACK), 0);
    label_list labels;
    labels.count = 0;
    for (size_t i = 0; i < ROW_LABELS && row->labels[i].key; i++)
        add_value(context, &labels, sm_bytes_of(row->labels[i].key),
                  sm_jfr_named(chunk, event, row->labels[i].field));
    add_label(chunk->stacks, &labels, SM_BYTES(SM_LABEL_TARGET),
              sm_jfr_sensitive_text(context, event), SM_UNKNOWN);
    if (event->type->role == SM_JFR_CUSTOM && context->out->profile->options.keeps_sensitive)
        add_custom_fields(context, &labels, event);
    sm_sink_add_span(context->out, span, labels.items, labels.count);
}
