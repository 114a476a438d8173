/* JDK Flight Recorder files, from the JDK or async-profiler, one chunk at a time. */
#include "readers/reader.h"

#include "readers/jfr/gc.h"
#include "readers/jfr/samples.h"

#include <inttypes.h>

static const struct {
    const char *name;
    sm_jfr_field field;
} loads[] = {{"jvmUser", SM_JFR_JVM_USER},
             {"jvmSystem", SM_JFR_JVM_SYSTEM},
             {"machineTotal", SM_JFR_MACHINE_TOTAL}};

typedef struct recording {
    sm_sink *out;
    sm_jfr_catalogue catalogue;
    sm_jfr_chunk chunk;
    sm_jfr_samples samples;
    sm_jfr_gc gc;
    int64_t chunk_count;
    int64_t lost_bytes;
    /* Of the JVM's run at hand: */
    int64_t first_tick; /* in wall time */
    int64_t last_end;
    bool has_load;
    uint32_t load_series[SM_COUNT_OF(loads)];
} recording;

static sm_bid jfr_bid(sm_bytes head)
{
    return sm_bytes_equal(sm_bytes_head(head, SM_JFR_MAGIC.size), SM_JFR_MAGIC) ? SM_BID_CERTAIN
                                                                                : SM_BID_NO;
}

static bool are_close(int64_t a, int64_t b)
{
    return llabs(sm_add_clamped(a, -b)) < SM_SECOND;
}

/* Recordings can be joined. A chunk is another JVM's if it neither follows on from the last one nor
 * counts its ticks from the same moment. */
static void place_chunk(recording *file)
{
    const sm_jfr_chunk *chunk = &file->chunk;
    const int64_t first_tick =
        sm_add_clamped(chunk->range.first, -sm_jfr_nanos(chunk, (uint64_t)chunk->start_ticks));
    const bool follows_on =
        llabs(sm_add_clamped(chunk->range.first, -file->last_end)) < SM_MILLISECOND;
    if (file->chunk_count == 0 || !(follows_on || are_close(first_tick, file->first_tick))) {
        sm_jfr_finish_gc(&file->gc, file->out);
        sm_jfr_forget_chunks(&file->samples.symbols);
        memset(file->samples.periods, 0, sizeof file->samples.periods);
        file->samples.event = NULL;
        file->has_load = false;
        sm_clock *clock = sm_sink_start_clock(file->out, SM_CLOCK_WALL);
        /* The JDK's own ticks are the JVM's uptime, unless they are the processor's. */
        if (chunk->types.by_role[SM_JFR_COLLECTION] && chunk->ticks_per_second == SM_SECOND)
            clock->jvm_start = first_tick;
    }
    file->first_tick = first_tick;
    file->last_end = chunk->range.last;
    sm_sink_cover(file->out, chunk->range.first);
    sm_sink_cover(file->out, chunk->range.last);
    sm_range *recorded = &file->out->profile->clocks.items[file->out->clock].recorded;
    sm_range_cover(recorded, chunk->range.first);
    sm_range_cover(recorded, chunk->range.last);
}

/* The JVM's arguments stay unread: they can hold secrets. */
static void read_jvm_information(recording *file, const sm_jfr_record *event)
{
    const int64_t start = sm_jfr_amount(event, SM_JFR_JVM_START);
    if (start > 0 && start < INT64_MAX / SM_MILLISECOND) {
        /* That time is taken some way into start-up, so the first tick is better if it is near. */
        const int64_t lag = sm_add_clamped(start * SM_MILLISECOND, -file->first_tick);
        file->out->profile->clocks.items[file->out->clock].jvm_start =
            lag >= 0 && lag < SM_MINUTE ? file->first_tick : start * SM_MILLISECOND;
    }
    /* "OpenJDK 64-Bit Server VM (25.0.3+9) for linux-amd64 JRE (25.0.3+9), built on ..." */
    sm_bytes version = sm_bytes_head(sm_jfr_text(&file->chunk, event, SM_JFR_JVM_VERSION), 256);
    file->gc.is_jdk_8 = sm_bytes_contains(version, "(1.8.");
    version = sm_bytes_from(version, sm_bytes_find_char(version, '(') + 1);
    if (version.size > 0)
        sm_sink_fact(file->out, "jvm_version", sm_bytes_take_until(&version, ')'));
}

static sm_status read_load(recording *file, const sm_jfr_record *event, sm_error *err)
{
    for (size_t i = 0; i < SM_COUNT_OF(loads); i++) {
        const sm_counter_type type = {sm_bytes_of(loads[i].name), "percent", SM_COUNTER_GAUGE};
        if (!file->has_load)
            SM_TRY(sm_series_open(file->out, type, 0, &file->load_series[i], err));
        const uint32_t bits = (uint32_t)sm_jfr_get(event, loads[i].field);
        float share;
        memcpy(&share, &bits, sizeof share);
        const bool is_told = sm_jfr_has(event, loads[i].field) && share >= 0 && share < 1e6;
        SM_TRY(sm_series_add(file->out, file->load_series[i], sm_jfr_time(&file->chunk, event),
                             is_told ? sm_decimal_of(100.0 * share, 2) : SM_MISSING, err));
    }
    file->has_load = true;
    return SM_OK;
}

static sm_status use_event(recording *file, const sm_jfr_record *event, sm_error *err)
{
    const sm_jfr_role role = event->type->role;
    if (role == SM_JFR_CPU_LOAD)
        return read_load(file, event, err);
    if (role >= SM_JFR_COLLECTION)
        sm_jfr_gather_gc(&file->gc, &file->chunk, event);
    else if (role == SM_JFR_JVM_INFORMATION)
        read_jvm_information(file, event);
    else if (role == SM_JFR_SAMPLES_LOST)
        sm_jfr_add_lost_samples(&file->samples, event);
    else if (role == SM_JFR_DATA_LOSS)
        file->lost_bytes = sm_add_clamped(file->lost_bytes, sm_jfr_amount(event, SM_JFR_AMOUNT));
    return SM_OK;
}

/* An event of a type that is read. */
typedef struct event_bytes {
    const char *start;
    const sm_jfr_type *type; /* NULL after the chunk's last */
    sm_jfr_cursor fields;
} event_bytes;

static sm_jfr_cursor records_of(const sm_jfr_chunk *chunk)
{
    return sm_jfr_cursor_on(sm_bytes_from(chunk->bytes, SM_JFR_HEADER_SIZE));
}

__attribute__((always_inline)) static inline sm_status
take_event(const sm_jfr_chunk *chunk, sm_jfr_cursor *records, event_bytes *next, sm_error *err)
{
    while (sm_jfr_left(records) > 0) {
        next->start = records->at;
        uint64_t id;
        if (!sm_jfr_take_record(records, &id, &next->fields))
            return sm_fail(err, SM_MALFORMED, sm_jfr_position(chunk, next->start),
                           "a record's size is too small, or past the end of its chunk");
        next->type = id > 1 ? sm_jfr_type_of(&chunk->types, id) : NULL;
        if (next->type && next->type->role >= SM_JFR_EXECUTION_SAMPLE)
            return SM_OK;
    }
    next->type = NULL;
    return SM_OK;
}

static sm_status decode_event(const sm_jfr_chunk *chunk, event_bytes bytes, sm_jfr_record *event,
                              sm_error *err)
{
    sm_jfr_decode(&chunk->types, bytes.type, &bytes.fields, event);
    return bytes.fields.has_failed ? sm_fail(err, SM_MALFORMED, sm_jfr_position(chunk, bytes.start),
                                             "an event's fields run past its end")
                                   : SM_OK;
}

/* What to count depends on the whole chunk: on its settings, and on which events it has. */
static sm_status survey_events(recording *file, sm_error *err)
{
    const sm_jfr_chunk *chunk = &file->chunk;
    bool has_events[SM_JFR_ROLE_COUNT] = {false};
    for (sm_jfr_cursor records = records_of(chunk);;) {
        event_bytes next;
        SM_TRY(take_event(chunk, &records, &next, err));
        if (!next.type)
            break;
        has_events[next.type->role] = true;
        if (next.type->role == SM_JFR_SETTING) {
            sm_jfr_record setting;
            SM_TRY(decode_event(chunk, next, &setting, err));
            sm_jfr_read_setting(&file->samples, &setting);
        }
    }
    sm_jfr_choose_streams(&file->samples, has_events);
    return SM_OK;
}

static sm_status read_events(recording *file, sm_error *err)
{
    const sm_jfr_chunk *chunk = &file->chunk;
    for (sm_jfr_cursor records = records_of(chunk);;) {
        event_bytes next;
        SM_TRY(take_event(chunk, &records, &next, err));
        if (!next.type)
            return SM_OK;
        if (next.type->role == SM_JFR_SETTING)
            continue;
        sm_jfr_record event;
        SM_TRY(decode_event(chunk, next, &event, err));
        if (!file->samples.streams[next.type->role].name) {
            SM_TRY(use_event(file, &event, err));
            continue;
        }
        SM_TRY(sm_jfr_add_sample(&file->samples, &event, next.fields, err));
        sm_jfr_take_repeats(&file->samples, next.type, &records);
    }
}

static sm_status read_chunk(recording *file, sm_input *in, sm_error *err)
{
    sm_jfr_chunk *chunk = &file->chunk;
    SM_TRY(sm_jfr_take_chunk(in, &file->catalogue, &file->out->profile->stacks, chunk, err));
    place_chunk(file);
    sm_jfr_enter_chunk(&file->samples.symbols, chunk);
    SM_TRY(survey_events(file, err));
    SM_TRY(read_events(file, err));
    SM_TRY(sm_jfr_flush_samples(&file->samples, err));
    sm_jfr_leave_chunk(&file->samples.symbols);
    if (chunk->fault.status != SM_OK) {
        *err = chunk->fault;
        return err->status;
    }
    if (!chunk->is_finished)
        sm_sink_damage(file->out, chunk->where,
                       "the chunk is unfinished, and is read up to its recorder's last flush");
    file->chunk_count++;
    return SM_OK;
}

static void report_losses(recording *file)
{
    const int64_t missing = file->samples.missing_stacks;
    if (missing > 0)
        sm_sink_warn(file->out, SM_NOWHERE, "it lacks the stacks of %s, shown as [unknown]",
                     sm_format_counted(missing, "event").text);
    if (file->lost_bytes > 0)
        sm_sink_damage(file->out, SM_NOWHERE, "the recorder says that it lost %s of events",
                       sm_format_size(file->lost_bytes).text);
}

static sm_status jfr_read(sm_input *in, sm_sink *out, sm_error *err)
{
    recording file = {.out = out, .samples = {.out = out, .symbols = {.profile = out->profile}}};
    sm_status status = SM_OK;
    while (status == SM_OK && sm_input_peek(in, 1).size > 0) {
        status = read_chunk(&file, in, err);
        sm_jfr_chunk_free(&file.chunk);
    }
    if (sm_is_recoverable(status)) {
        if (file.chunk_count == 0)
            status = err->status = SM_MALFORMED;
        else
            sm_error_append(err, "; the %s before it %s kept",
                            sm_format_counted(file.chunk_count, "chunk").text,
                            file.chunk_count == 1 ? "is" : "are");
    }
    sm_jfr_finish_gc(&file.gc, out);
    report_losses(&file);
    sm_jfr_samples_free(&file.samples);
    sm_jfr_catalogue_free(&file.catalogue);
    return status;
}

const sm_reader sm_reader_jfr = {.name = "jfr",
                                 .description = "JDK Flight Recorder or async-profiler recording",
                                 .bid = jfr_bid,
                                 .read = jfr_read};
