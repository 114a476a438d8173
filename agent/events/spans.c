#include "agent/events/spans.h"

#include <string.h>

#include "agent/counters/caller.h"
#include "agent/sampling/queue.h"

/* In characters, of which one takes up to three bytes. */
enum { NAME_LIMIT = 200 };

typedef struct span_message {
    sm_message head;
    int64_t duration_ns, cpu_ns, allocated;
    int counter_count;
    struct span_counter {
        int64_t number, amount;
    } counters[]; /* and then the name */
} span_message;

/* The clocks are read innermost, so that they take in the least of the measuring. */
void sm_span_begin(JNIEnv *jni, jthread thread, const sm_span_counters *counters, int64_t *values)
{
    /* A virtual thread may leave its carrier at any time, and the carrier's figures with it. */
    const bool is_own = !sm_vm_is_virtual(jni, thread);
    values[SM_SPAN_TID] = is_own ? sm_vm_thread_tid(sm_vm_current_thread()) : 0;
    values[SM_SPAN_RECORDING] = sm_inbox_recording();
    values[SM_SPAN_ALLOCATED] = is_own ? sm_vm_allocated_bytes(jni) : SM_NO_VALUE;
    for (int i = 0; i < counters->count; i++)
        values[SM_SPAN_COUNTERS + i] =
            is_own ? sm_caller_counter_read(counters->numbers[i]) : SM_NO_VALUE;
    values[SM_SPAN_DURATION] = sm_now_ns();
    values[SM_SPAN_CPU] = is_own ? sm_caller_cpu_ns(values[SM_SPAN_DURATION]) : SM_NO_VALUE;
}

static void subtract_from(int64_t *value, int64_t reading)
{
    *value = *value >= 0 && reading >= *value ? reading - *value : SM_NO_VALUE;
}

/* The CPU clock's slack could otherwise make a short span's time impossible. */
static int64_t within(int64_t cpu_ns, int64_t duration_ns)
{
    if (cpu_ns < 0)
        return 0;
    return cpu_ns < duration_ns ? cpu_ns : duration_ns;
}

static void post(JNIEnv *jni, const sm_message *head, jstring name,
                 const sm_span_counters *counters, const int64_t *values)
{
    char text[3 * NAME_LIMIT + 1];
    const jsize length = (*jni)->GetStringLength(jni, name);
    /* HotSpot ends the text with a NUL. */
    text[0] = '\0';
    (*jni)->GetStringUTFRegion(jni, name, 0, length < NAME_LIMIT ? length : NAME_LIMIT, text);
    const size_t text_size = strlen(text) + 1;
    const size_t counters_size = (size_t)counters->count * sizeof(struct span_counter);
    sm_inbox_await_room();
    span_message *message = sm_inbox_reserve(head, sizeof *message + counters_size + text_size);
    if (!message)
        return;
    message->duration_ns = values[SM_SPAN_DURATION];
    message->cpu_ns = values[SM_SPAN_CPU];
    message->allocated = values[SM_SPAN_ALLOCATED];
    message->counter_count = counters->count;
    for (int i = 0; i < counters->count; i++)
        message->counters[i] =
            (struct span_counter){counters->numbers[i], values[SM_SPAN_COUNTERS + i]};
    memcpy(message->counters + counters->count, text, text_size);
    sm_queue_commit(message);
}

void sm_span_finish(JNIEnv *jni, jstring name, const sm_span_counters *counters, int64_t *values)
{
    const bool is_own = values[SM_SPAN_TID] == sm_vm_thread_tid(sm_vm_current_thread());
    const int64_t now_ns = sm_now_ns();
    const sm_message head = {SM_HPL_TAG_SPAN, sm_inbox_recording(), (int)values[SM_SPAN_TID],
                             values[SM_SPAN_DURATION]};
    subtract_from(&values[SM_SPAN_DURATION], now_ns);
    if (is_own)
        values[SM_SPAN_CPU] =
            within(sm_caller_cpu_ns(now_ns) - values[SM_SPAN_CPU], values[SM_SPAN_DURATION]);
    else
        values[SM_SPAN_CPU] = SM_NO_VALUE;
    for (int i = counters->count - 1; i >= 0; i--)
        subtract_from(&values[SM_SPAN_COUNTERS + i],
                      is_own ? sm_caller_counter_read(counters->numbers[i]) : SM_NO_VALUE);
    subtract_from(&values[SM_SPAN_ALLOCATED], is_own ? sm_vm_allocated_bytes(jni) : SM_NO_VALUE);
    if (head.recording && head.recording == values[SM_SPAN_RECORDING])
        post(jni, &head, name, counters, values);
}

typedef struct span_fields {
    uint64_t items[2 * SM_SPAN_VALUES_MAX];
    size_t count;
} span_fields;

static void add_pair(span_fields *fields, const char *key, int64_t amount)
{
    if (amount < 0)
        return;
    fields->items[fields->count++] = sm_dictionary_text(key);
    fields->items[fields->count++] = (uint64_t)amount;
}

void sm_span_write(JNIEnv *jni, const sm_message *message)
{
    const span_message *span = (const span_message *)message;
    span_fields fields;
    fields.items[0] = (uint64_t)sm_message_thread(jni, message);
    fields.items[1] = sm_dictionary_text((const char *)(span->counters + span->counter_count));
    fields.items[2] = (uint64_t)span->duration_ns;
    fields.count = 3;
    add_pair(&fields, SM_HPL_SPAN_CPU, span->cpu_ns);
    add_pair(&fields, SM_HPL_SPAN_ALLOCATED, span->allocated);
    for (int i = 0; i < span->counter_count; i++)
        add_pair(&fields, sm_counter_types[span->counters[i].number].name,
                 span->counters[i].amount);

    sm_log *log = sm_recorder_log();
    sm_record_begin(log, SM_HPL_TAG_SPAN);
    sm_record_time(log, sm_epoch_of(message->time_ns));
    for (size_t i = 0; i < fields.count; i++)
        sm_record_number(log, fields.items[i]);
    sm_record_end(log);
}
