#include "readers/jfr/recording.h"

#include "readers/dumps/text.h"
#include "readers/jfr/details.h"
#include "readers/jfr/settings.h"
#include "readers/jfr/spans.h"

static sm_status end_run(sm_jfr_recording *file, sm_error *err)
{
    if (!file->is_in_run)
        return SM_OK;
    file->is_in_run = false;
    sm_jfr_context *context = &file->context;
    sm_jfr_finish_gc(&file->gc, context->out,
                     sm_add_known(file->allocated, sm_jfr_finish_allocation(&file->allocation)));
    sm_jfr_note_thresholds(context);
    sm_jfr_counters_free(&file->counters);
    sm_jfr_forget_chunks(&context->symbols);
    memset(context->settings, 0, sizeof context->settings);
    context->sampled_event = NULL;
    return sm_jfr_finish_live(&file->live, context->out, err);
}

static void start_run(sm_jfr_recording *file, int64_t first_tick)
{
    const sm_jfr_chunk *chunk = &file->context.chunk;
    sm_sink_next_jvm(file->context.out);
    sm_clock *clock = sm_sink_start_clock(file->context.out, SM_CLOCK_WALL);
    /* The JDK's own ticks are the JVM's uptime, unless they are the processor's. */
    if (chunk->types.by_role[SM_JFR_COLLECTION] && chunk->ticks_per_second == SM_SECOND)
        clock->jvm_start = first_tick;
    file->is_in_run = true;
    file->allocated = SM_UNKNOWN;
}

/* Recordings can be joined. A chunk is another JVM's if it neither follows on from the last one nor
 * counts its ticks from the same moment. */
static sm_status place_chunk(sm_jfr_recording *file, sm_error *err)
{
    const sm_jfr_chunk *chunk = &file->context.chunk;
    sm_sink *out = file->context.out;
    const int64_t first_tick =
        sm_add_clamped(chunk->range.first, -sm_jfr_nanos(chunk, (uint64_t)chunk->start_ticks));
    const int64_t gap = llabs(sm_add_clamped(chunk->range.first, -file->last_end));
    const int64_t drift = llabs(sm_add_clamped(first_tick, -file->first_tick));
    if (gap >= SM_MILLISECOND && drift >= SM_SECOND)
        SM_TRY(end_run(file, err));
    if (!file->is_in_run)
        start_run(file, first_tick);
    else if (gap >= 100 * SM_MILLISECOND) /* another recording of the same JVM */
        file->allocated =
            sm_add_known(file->allocated, sm_jfr_finish_allocation(&file->allocation));
    file->first_tick = first_tick;
    file->last_end = chunk->range.last;
    sm_sink_cover(out, chunk->range.first);
    sm_sink_cover(out, chunk->range.last);
    sm_range *recorded = &out->profile->clocks.items[out->clock].recorded;
    sm_range_cover(recorded, chunk->range.first);
    sm_range_cover(recorded, chunk->range.last);
    return SM_OK;
}

static void use_context_event(sm_jfr_recording *file, const sm_jfr_record *event)
{
    sm_jfr_context *context = &file->context;
    switch (event->type->role) {
    case SM_JFR_SETTING:
        sm_jfr_read_setting(context, event);
        break;
    case SM_JFR_DATADOG_SETTINGS:
        sm_jfr_read_datadog_settings(context, event);
        break;
    case SM_JFR_JVM_INFORMATION:
        sm_jfr_read_jvm(context, event, file->first_tick);
        break;
    case SM_JFR_CPU_INFORMATION:
    case SM_JFR_CONTAINER:
    case SM_JFR_HEAP_CONFIGURATION:
        sm_jfr_read_limits(context, event);
        break;
    case SM_JFR_RECORDING:
    case SM_JFR_THREAD_START:
    case SM_JFR_THREAD_END:
    case SM_JFR_THREAD_ALLOCATION:
    case SM_JFR_ALLOCATION_SAMPLE:
        sm_jfr_survey_allocation(&file->allocation, context, event);
        break;
    case SM_JFR_EXECUTION_SAMPLE:
    case SM_JFR_CPU_LOAD:
        sm_jfr_survey_sampler(&file->samples.streams.sampler, &context->chunk, event);
        break;
    case SM_JFR_DATA_LOSS:
        file->lost_bytes = sm_add_clamped(file->lost_bytes, sm_jfr_amount(event, SM_JFR_AMOUNT));
        break;
    default:
        sm_jfr_gather_gc(&file->gc, &context->chunk, event);
    }
}

static sm_status use_sample(sm_jfr_recording *file, const sm_jfr_record *event, sm_error *err)
{
    const sm_jfr_role role = event->type->role;
    const sm_jfr_stream *stream = &file->samples.streams.of[role];
    const int64_t value = sm_jfr_value_of(&file->samples, event);
    if (stream->class_field != SM_JFR_OBJECT_CLASS)
        return sm_jfr_add_sample(&file->samples, event, value, err);
    const int64_t bytes = sm_jfr_count_allocation(&file->allocation, &file->context, event, value);
    if (bytes < value)
        sm_jfr_exclude(&file->samples, role, value - bytes, "allocated before the recording");
    sm_jfr_gc_note_allocation(&file->gc, sm_jfr_time(&file->context.chunk, event), bytes);
    return sm_jfr_add_sample(&file->samples, event, bytes, err);
}

static sm_status use_thread_dump(sm_jfr_recording *file, const sm_jfr_record *event, sm_error *err)
{
    const sm_jfr_chunk *chunk = &file->context.chunk;
    sm_sink *out = file->context.out;
    const sm_position where = sm_jfr_position(chunk, event->start);
    sm_buffer text = {0};
    sm_jfr_copy_text(&file->context.chunk, sm_jfr_named(chunk, event, "result"), &text);
    const sm_status status =
        sm_read_dump_text(out, sm_buffer_bytes(&text), sm_jfr_time(chunk, event), where, err);
    sm_buffer_free(&text);
    if (status == SM_OK)
        sm_sink_fact(out, "dumps", sm_bytes_of(sm_format_fixed(++file->dump_count, 0).text));
    else if (status == SM_MALFORMED)
        sm_sink_damage(out, where, "a thread dump cannot be read");
    return status == SM_MALFORMED ? SM_OK : status;
}

/* One event can feed a metric, a span and counters. */
static sm_status use_event(sm_jfr_recording *file, const sm_jfr_record *event, sm_error *err)
{
    sm_jfr_context *context = &file->context;
    const sm_jfr_role role = event->type->role;
    if (sm_jfr_is_idle_park(&context->chunk, event)) {
        if (file->samples.streams.of[role].name)
            sm_jfr_exclude(&file->samples, role, sm_jfr_value_of(&file->samples, event),
                           "idle waits");
        return SM_OK;
    }
    if (file->samples.streams.of[role].name)
        SM_TRY(use_sample(file, event, err));
    else if (sm_jfr_is_live_object(role))
        sm_jfr_gather_live(&file->live, context, event);
    else if (role == SM_JFR_SAMPLES_LOST)
        sm_jfr_add_lost_samples(&file->samples, event);
    else if (role == SM_JFR_THREAD_DUMP)
        SM_TRY(use_thread_dump(file, event, err));
    if (sm_jfr_makes_spans(role))
        sm_jfr_add_span(context, event);
    return file->makes_counters[role] ? sm_jfr_count_event(&file->counters, context, event, err)
                                      : SM_OK;
}

/* Takes the first of a batch's `records`, whose sizes are checked already. */
static sm_status take_event(const sm_jfr_chunk *chunk, const sm_jfr_type *type,
                            sm_jfr_cursor *records, sm_jfr_record *event, sm_error *err)
{
    const char *start = records->at;
    uint64_t id;
    sm_jfr_cursor fields;
    sm_jfr_take_record(records, &id, &fields);
    sm_jfr_decode(&chunk->types, type, &fields, event);
    return fields.has_failed ? sm_fail(err, SM_MALFORMED, sm_jfr_position(chunk, start),
                                       "an event's fields run past its end")
                             : SM_OK;
}

static bool is_surveyed(const sm_jfr_recording *file, sm_jfr_role role)
{
    if (role == SM_JFR_EXECUTION_SAMPLE)
        return !file->samples.streams.has_default_state;
    if (role == SM_JFR_ALLOCATION_SAMPLE)
        return sm_jfr_may_show(&file->context, "alloc");
    return role == SM_JFR_CPU_LOAD ||
           (role >= SM_JFR_FIRST_CONTEXT_EVENT && role < SM_JFR_FIRST_OTHER_EVENT);
}

static sm_status survey_events(sm_jfr_recording *file, sm_error *err)
{
    const sm_jfr_chunk *chunk = &file->context.chunk;
    for (size_t i = 0; i < chunk->batches.count; i++) {
        const sm_jfr_batch *batch = &chunk->batches.items[i];
        if (!is_surveyed(file, batch->type->role))
            continue;
        for (sm_jfr_cursor records = {batch->start, batch->end, false}; sm_jfr_left(&records);) {
            sm_jfr_record event;
            SM_TRY(take_event(chunk, batch->type, &records, &event, err));
            use_context_event(file, &event);
        }
    }
    return SM_OK;
}

static void end_survey(sm_jfr_recording *file)
{
    sm_jfr_context *context = &file->context;
    const sm_jfr_chunk *chunk = &context->chunk;
    memset(context->counts, 0, sizeof context->counts);
    for (size_t i = 0; i < chunk->types.list.count; i++)
        context->counts[chunk->types.list.items[i].role] += chunk->contents.items[i].event_count;
    sm_jfr_count_unread(&file->unread, context);
    sm_jfr_choose_streams(&file->samples.streams, context);
    file->has_one_metric = sm_jfr_drop_unshown_streams(&file->samples.streams, context);
    sm_jfr_end_allocation_survey(&file->allocation, context);
    sm_jfr_end_gc_survey(&file->gc, context);
}

static bool is_read(const sm_jfr_recording *file, sm_jfr_role role)
{
    if (role < SM_JFR_FIRST_OTHER_EVENT)
        return false;
    if (file->samples.streams.of[role].name || sm_jfr_makes_spans(role) ||
        file->makes_counters[role] || role == SM_JFR_SAMPLES_LOST)
        return true;
    if (role == SM_JFR_THREAD_DUMP && file->has_one_metric)
        return strcmp(file->context.out->profile->options.only_metric, "wall") == 0;
    return !file->has_one_metric && (sm_jfr_is_live_object(role) || role == SM_JFR_THREAD_DUMP);
}

static sm_status read_events(sm_jfr_recording *file, sm_error *err)
{
    const sm_jfr_chunk *chunk = &file->context.chunk;
    for (size_t i = 0; i < chunk->batches.count; i++) {
        const sm_jfr_batch *batch = &chunk->batches.items[i];
        if (!is_read(file, batch->type->role))
            continue;
        for (sm_jfr_cursor records = {batch->start, batch->end, false}; sm_jfr_left(&records);) {
            sm_jfr_record event;
            SM_TRY(take_event(chunk, batch->type, &records, &event, err));
            SM_TRY(use_event(file, &event, err));
            sm_jfr_take_repeats(&file->samples, batch->type, &records);
        }
    }
    return SM_OK;
}

static void enter_chunk(sm_jfr_recording *file)
{
    file->context.chunk.stacks = &file->context.out->profile->stacks;
    sm_jfr_enter_chunk(&file->context.symbols, &file->context.chunk);
}

static void leave_chunk(sm_jfr_recording *file)
{
    if (file->has_one_metric) {
        sm_jfr_keep_chunk(&file->context.symbols, &file->kept);
        sm_jfr_exchange_chunks(&file->context.chunk, &file->kept);
    } else {
        sm_jfr_leave_chunk(&file->context.symbols);
    }
}

sm_status sm_jfr_read_chunk(sm_jfr_recording *file, sm_error *err)
{
    sm_jfr_context *context = &file->context;
    SM_TRY(place_chunk(file, err));
    enter_chunk(file);
    sm_jfr_reset_streams(&file->samples.streams, context);
    SM_TRY(survey_events(file, err));
    end_survey(file);
    SM_TRY(read_events(file, err));
    SM_TRY(sm_jfr_flush_samples(&file->samples, err));
    SM_TRY(sm_jfr_flush_counters(&file->counters, context, err));
    leave_chunk(file);
    const sm_jfr_chunk *chunk = file->has_one_metric ? &file->kept : &context->chunk;
    if (chunk->fault.status != SM_OK) {
        *err = chunk->fault;
        return err->status;
    }
    if (!chunk->is_finished)
        sm_sink_damage(context->out, chunk->where,
                       "the chunk is unfinished, and is read up to its recorder's last flush");
    return SM_OK;
}

void sm_jfr_pass_chunk(sm_jfr_recording *file)
{
    enter_chunk(file);
    leave_chunk(file);
}

static void report_losses(const sm_jfr_recording *file)
{
    sm_sink *out = file->context.out;
    if (file->context.missing_stacks > 0)
        sm_sink_warn(out, SM_NOWHERE, "it lacks the stacks of %s, shown as [unknown]",
                     sm_format_counted(file->context.missing_stacks, "event").text);
    if (file->lost_bytes > 0)
        sm_sink_damage(out, SM_NOWHERE, "the recorder says that it lost %s of events",
                       sm_format_size(file->lost_bytes).text);
}

void sm_jfr_recording_open(sm_jfr_recording *file, sm_sink *out)
{
    *file = (sm_jfr_recording){.context = {.out = out, .symbols = {.profile = out->profile}}};
    file->samples.context = &file->context;
    for (sm_jfr_role role = 0; role < SM_JFR_ROLE_COUNT; role++)
        file->makes_counters[role] = sm_jfr_makes_counters(role);
}

sm_status sm_jfr_recording_close(sm_jfr_recording *file, sm_error *err)
{
    const sm_status status = end_run(file, err);
    report_losses(file);
    sm_jfr_finish_unread(&file->unread, file->context.out);
    sm_jfr_samples_free(&file->samples);
    sm_jfr_symbols_free(&file->context.symbols);
    sm_jfr_chunk_free(&file->context.chunk);
    sm_jfr_chunk_free(&file->kept);
    return status;
}
