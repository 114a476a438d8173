#include "readers/jfr/details.h"

#include <inttypes.h>
#include <math.h>

uint32_t sm_jfr_stack_or_root(sm_jfr_context *context, uint64_t key, int64_t events)
{
    const uint32_t stack = sm_jfr_stack(&context->symbols, key);
    if (stack != SM_NONE)
        return stack;
    context->missing_stacks += events;
    return SM_ROOT;
}

uint32_t sm_jfr_with_label(sm_profile *profile, uint32_t class_label, const char *key,
                           uint32_t text)
{
    if (text == 0)
        return class_label;
    const uint32_t name = sm_stacks_string(&profile->stacks, sm_bytes_of(key));
    const uint32_t last =
        sm_labels_other(&profile->labels, (sm_label){SM_UNKNOWN, name, text, 0, 0});
    if (class_label == 0)
        return last;
    sm_label first = profile->labels.others.items[class_label];
    first.next = last;
    return sm_labels_other(&profile->labels, first);
}

int64_t sm_jfr_allocated_bytes(const sm_jfr_chunk *chunk, const sm_jfr_record *event)
{
    if (event->type->role == SM_JFR_ALLOCATION_SAMPLE)
        return sm_jfr_amount(event, SM_JFR_WEIGHT);
    if (sm_jfr_amount(event, SM_JFR_TLAB_SIZE) > 0)
        return sm_jfr_amount(event, SM_JFR_TLAB_SIZE);
    const int64_t size =
        sm_jfr_amount(event, sm_jfr_has(event, SM_JFR_SIZE) ? SM_JFR_SIZE : SM_JFR_ALLOCATION_SIZE);
    if (!sm_jfr_has(event, SM_JFR_WEIGHT))
        return size;
    /* Datadog's weight is the number of objects that this one stands for. */
    const double bytes = (double)size * sm_jfr_real(chunk, sm_jfr_named(chunk, event, "weight"));
    return bytes > 0 && bytes < 9e18 ? llround(bytes) : size;
}

/* A thread that wants a lock parks on the lock, or on a class nested in it, such as
 * ReentrantLock$NonfairSync. Semaphores do not count: pools park their idle threads on them. */
bool sm_jfr_is_idle_park(sm_jfr_chunk *chunk, const sm_jfr_record *event)
{
    if (event->type->role != SM_JFR_THREAD_PARK)
        return false;
    sm_bytes name = sm_jfr_text(chunk, event, SM_JFR_PARKED_CLASS);
    const sm_bytes outer = sm_bytes_take_until(&name, '$');
    return !sm_bytes_ends(outer, "Lock") || sm_bytes_contains(name, "Condition");
}

/* JDK 8 and async-profiler write 0 for no limit, and later JDKs the lowest long. */
bool sm_jfr_is_timed_park(const sm_jfr_record *event)
{
    return event->type->role == SM_JFR_THREAD_PARK &&
           (sm_jfr_amount(event, SM_JFR_TIMEOUT) > 0 || sm_jfr_amount(event, SM_JFR_UNTIL) > 0);
}

static uint32_t peer_of(sm_jfr_chunk *chunk, const sm_jfr_record *event)
{
    sm_bytes host = sm_jfr_named_text(chunk, event, "host");
    if (host.size == 0)
        host = sm_jfr_named_text(chunk, event, "address");
    const int64_t port = sm_jfr_named_integer(chunk, event, "port");
    chunk->scratch.size = 0;
    sm_buffer_add(&chunk->scratch, host);
    if (port > 0)
        sm_buffer_printf(&chunk->scratch, ":%" PRId64, port);
    return sm_stacks_string(chunk->stacks, sm_buffer_bytes(&chunk->scratch));
}

uint32_t sm_jfr_sensitive_text(sm_jfr_context *context, const sm_jfr_record *event)
{
    sm_jfr_chunk *chunk = &context->chunk;
    if (!context->out->profile->options.keeps_sensitive)
        return 0;
    switch (event->type->role) {
    case SM_JFR_SOCKET_READ:
    case SM_JFR_SOCKET_WRITE:
        return peer_of(chunk, event);
    case SM_JFR_FILE_READ:
    case SM_JFR_FILE_WRITE:
    case SM_JFR_FILE_FORCE:
        return sm_jfr_value_text(chunk, sm_jfr_named(chunk, event, "path"));
    case SM_JFR_EXCEPTION:
    case SM_JFR_ERROR:
        return sm_jfr_value_text(chunk, sm_jfr_named(chunk, event, "message"));
    default:
        return 0;
    }
}
