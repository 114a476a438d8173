#include "readers/hpl/v2/recording.h"

#include "readers/hpl/v2/events.h"

enum { HEADER_MAX = 1 + 9 }; /* a tag and a length */

typedef struct recording {
    sm_input *in;
    sm_sink *out;
    sm_hpl_events events;
    sm_buffer missing;  /* all such facts */
    sm_cpu_balance cpu; /* at the last note of progress */
    int64_t skewed_ns;  /* the same */
    bool has_ended;
} recording;

enum { MISSING_MAX = 2000 };

static void add_missing(recording *log, sm_bytes what)
{
    log->events.misses_waits |= sm_bytes_starts(what, "lock");
    if (sm_bytes_starts(what, SM_HPL_WAITING_VIRTUAL_THREADS))
        log->out->profile->sources.items[log->out->source].misses_virtual_threads = true;
    if (log->missing.size > MISSING_MAX)
        return;
    if (log->missing.size > 0)
        sm_buffer_add_text(&log->missing, "; ");
    sm_buffer_add(&log->missing, sm_bytes_head(what, MISSING_MAX));
    sm_sink_fact(log->out, "not_recorded", sm_buffer_bytes(&log->missing));
}

static void add_fact(recording *log, sm_hpl_fields *fields)
{
    const sm_bytes key = sm_hpl_string(fields);
    const sm_bytes value = sm_hpl_string(fields);
    int64_t number = 0;
    const bool is_positive = sm_parse_int(value, &number) && number > 0;
    if (sm_bytes_is(key, SM_HPL_KEY_EVENT)) {
        sm_hpl_announce_events(&log->events, value);
        sm_sink_fact(log->out, "events", value);
    } else if (sm_bytes_is(key, SM_HPL_KEY_MISSING)) {
        add_missing(log, value);
    } else if (sm_bytes_is(key, SM_HPL_KEY_COUNTERS_LOST)) {
        sm_sink_damage(log->out, sm_input_position(log->in), "its counters ended early: %.*s",
                       SM_SHOW(sm_bytes_head(value, 200)));
        sm_source_lose(
            log->out->profile, log->out->source,
            (sm_loss){.subjects = SM_LOST_COUNTERS, .cause = "its counters ended early"});
    } else if (sm_bytes_is(key, SM_HPL_KEY_INTERVAL) && is_positive) {
        log->events.interval = number;
    } else if (sm_bytes_is(key, SM_HPL_KEY_CPU_TIMER)) {
        log->cpu.by_ticks = sm_bytes_is(value, "tick");
        sm_sink_fact(log->out, "cpu_timer", value);
    } else {
        sm_hpl_add_jvm_fact(log->out, key, value);
    }
}

static void add_progress(recording *log, sm_hpl_fields *fields)
{
    const int64_t time = sm_hpl_take_time(&log->events, fields);
    const int64_t used = sm_hpl_number(fields);
    const int64_t skewed = sm_hpl_number(fields);
    if (fields->fault)
        return;
    sm_range_cover(&log->events.times, time);
    sm_range_cover(&log->out->profile->clocks.items[log->out->clock].recorded, time);
    log->cpu.used = used;
    log->skewed_ns = skewed < used ? skewed : used;
    log->cpu.samples = log->events.cpu_samples;
}

static void add_cpu_balance(const recording *log)
{
    const int64_t interval = log->events.interval;
    const uint32_t id = log->events.metrics[SM_HPL_CPU].id;
    sm_cpu_balance cpu = log->cpu;
    if (id == SM_NONE || interval == SM_UNKNOWN || cpu.used == 0 ||
        __builtin_mul_overflow(cpu.samples, interval, &cpu.sampled))
        return;
    sm_profile *profile = log->out->profile;
    sm_cpu_balance_add(&profile->sources.items[log->out->source].cpu, &cpu);
    sm_metric *metric = &profile->metrics.items[id];
    const int64_t missing = (cpu.used - cpu.sampled) / interval;
    if (sm_cpu_is_out_of_balance(&cpu) && missing > log->events.cpu_dropped)
        metric->unsampled = sm_add_clamped(metric->unsampled, missing - log->events.cpu_dropped);
    if (sm_cpu_time_matters(&cpu, log->skewed_ns))
        metric->skewed = sm_add_clamped(metric->skewed, log->skewed_ns / interval);
}

static void say_ended_early(const recording *log, sm_bytes cause)
{
    const double length = (double)sm_range_length(log->events.times);
    sm_sink_damage(log->out, sm_input_position(log->in),
                   "the recording ended early, after %s: %.*s",
                   sm_unit_format(SM_UNIT_NANOSECONDS, length).text, SM_SHOW(cause));
}

static void add_end(recording *log, sm_hpl_fields *fields)
{
    sm_stacks *stacks = &log->out->profile->stacks;
    const uint32_t cause = sm_stacks_string(stacks, sm_bytes_head(sm_hpl_string(fields), 200));
    log->has_ended = true;
    if (cause != 0)
        say_ended_early(log, sm_stacks_text(stacks, cause));
}

static sm_status add_record(recording *log, int tag, sm_hpl_fields *fields, sm_error *err)
{
    sm_hpl_dictionary *dictionary = &log->events.dictionary;
    switch (tag) {
    case SM_HPL_TAG_CPU:
    case SM_HPL_TAG_WALL:
    case SM_HPL_TAG_ALLOC:
    case SM_HPL_TAG_LIVE:
    case SM_HPL_TAG_LOCK:
    case SM_HPL_TAG_OPEN_WAIT:
        return sm_hpl_add_sample(&log->events, (sm_hpl_record_tag)tag, fields, err);
    case SM_HPL_TAG_STACKS:
        return sm_hpl_add_stacks(dictionary, fields, sm_input_position(log->in), err);
    case SM_HPL_TAG_FORGET_STACKS:
        dictionary->stacks.count = 0;
        break;
    case SM_HPL_TAG_THREAD:
        sm_hpl_add_thread(dictionary, fields);
        break;
    case SM_HPL_TAG_TEXT:
        sm_hpl_add_text(dictionary, fields);
        break;
    case SM_HPL_TAG_METHOD:
        sm_hpl_add_method(dictionary, fields);
        break;
    case SM_HPL_TAG_NAMED_FRAME:
        sm_hpl_add_named_frame(dictionary, fields);
        break;
    case SM_HPL_TAG_FAILED_WALK:
        sm_hpl_add_failed_walk(dictionary, fields);
        break;
    case SM_HPL_TAG_LIVE_SET:
        sm_hpl_add_live_set(&log->events);
        break;
    case SM_HPL_TAG_SPAN:
        sm_hpl_add_span(&log->events, fields);
        break;
    case SM_HPL_TAG_DROPPED:
        sm_hpl_add_dropped(&log->events, fields, sm_input_position(log->in));
        break;
    case SM_HPL_TAG_FACT:
        add_fact(log, fields);
        break;
    case SM_HPL_TAG_PROGRESS:
        add_progress(log, fields);
        break;
    case SM_HPL_TAG_END:
        add_end(log, fields);
        break;
    default: /* a later release's */
        break;
    }
    return SM_OK;
}

static sm_status fail_cut(const sm_input *in, sm_error *err)
{
    return sm_fail(err, SM_TRUNCATED, sm_input_position(in), "the log is cut off inside a record");
}

static sm_status read_record(recording *log, sm_error *err)
{
    const sm_position where = sm_input_position(log->in);
    const sm_bytes head = sm_input_peek(log->in, HEADER_MAX);
    const int tag = (unsigned char)head.data[0];
    sm_hpl_fields fields = {sm_bytes_from(head, 1), NULL};
    const size_t length = (size_t)sm_hpl_number(&fields);
    if (head.size == 1 || (fields.fault && head.size < HEADER_MAX))
        return fail_cut(log->in, err);
    if (fields.fault || length > SM_HPL_RECORD_MAX)
        return sm_fail(err, SM_DAMAGED, where, "a record is longer than %d bytes",
                       SM_HPL_RECORD_MAX);
    const size_t header_size = head.size - fields.rest.size;
    const sm_bytes held = sm_input_peek(log->in, header_size + length);
    if (held.size < header_size + length)
        return fail_cut(log->in, err);
    fields.rest = (sm_bytes){held.data + header_size, length};
    SM_TRY(add_record(log, tag, &fields, err));
    if (fields.fault)
        return sm_fail(err, SM_DAMAGED, where, "in a record of type '%c', %s", tag, fields.fault);
    sm_input_consume(log->in, header_size + length);
    return SM_OK;
}

/* False at the end of the input, and where a log of either version starts. */
static bool has_record(sm_input *in)
{
    const sm_bytes head = sm_input_peek(in, SM_HPL_MAGIC_SIZE);
    return head.size > 0 && (unsigned char)head.data[0] >= SM_HPL_LOWEST_TAG &&
           !sm_bytes_starts(head, SM_HPL_MAGIC);
}

static sm_status read_records(recording *log, sm_error *err)
{
    while (!log->has_ended && has_record(log->in))
        SM_TRY(read_record(log, err));
    if (!log->has_ended)
        say_ended_early(log, SM_BYTES("its JVM was killed, or is still running"));
    const sm_bytes next = sm_input_peek(log->in, 1);
    if (next.size > 0 && next.data[0] == '\0')
        return sm_hpl_read_unwritten_space(log->in, err);
    return SM_OK;
}

static sm_status read_header(sm_input *in, sm_error *err)
{
    const sm_bytes head = sm_input_peek(in, SM_HPL_MAGIC_SIZE + 1);
    if (head.size <= SM_HPL_MAGIC_SIZE)
        return fail_cut(in, err);
    const int version = (unsigned char)head.data[SM_HPL_MAGIC_SIZE];
    if (version != SM_HPL_VERSION)
        return sm_fail(err, SM_MALFORMED, sm_input_position(in),
                       "the log is of version %d, and this stackmill reads 1 and %d", version,
                       SM_HPL_VERSION);
    sm_input_consume(in, SM_HPL_MAGIC_SIZE + 1);
    return SM_OK;
}

sm_status sm_hpl_read_recording(sm_input *in, sm_sink *out, sm_error *err)
{
    SM_TRY(read_header(in, err));
    recording log = {.in = in, .out = out};
    sm_hpl_events_init(&log.events, out);
    sm_status status = read_records(&log, err);
    sm_error overflow;
    if ((status == SM_OK || sm_is_recoverable(status)) &&
        sm_hpl_events_finish(&log.events, &overflow) != SM_OK) {
        *err = overflow;
        status = overflow.status;
    }
    add_cpu_balance(&log);
    sm_hpl_events_free(&log.events);
    sm_buffer_free(&log.missing);
    return status;
}
