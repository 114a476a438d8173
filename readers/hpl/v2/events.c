#include "readers/hpl/v2/events.h"

#include "readers/hpl/v2/deadlocks.h"

#include <inttypes.h>

/* The year 2116. Twice that still fits 64 bits of nanoseconds. */
#define LATEST_US (INT64_MAX / SM_MICROSECOND / 2)
#define LONGEST_SPAN (INT64_MAX / 2)

enum { SPAN_LABELS_MAX = 64 };

static const struct {
    sm_hpl_record_tag tag;
    sm_sight sight;
    const char *name, *unit;
} event_table[SM_HPL_EVENT_COUNT] = {
    [SM_HPL_CPU] = {SM_HPL_TAG_CPU, SM_SEES_CPU, "cpu", SM_UNIT_SAMPLES},
    [SM_HPL_WALL] = {SM_HPL_TAG_WALL, SM_SEES_WAITING_THREADS, "wall", SM_UNIT_SAMPLES},
    [SM_HPL_ALLOC] = {SM_HPL_TAG_ALLOC, SM_SEES_ALLOCATION, "alloc", SM_UNIT_BYTES},
    [SM_HPL_LIVE] = {SM_HPL_TAG_LIVE, SM_SEES_LIVE_OBJECTS, "live", SM_UNIT_BYTES},
    [SM_HPL_LOCK] = {SM_HPL_TAG_LOCK, SM_SEES_CONTENTION, "lock", SM_UNIT_NANOSECONDS},
};

void sm_hpl_events_init(sm_hpl_events *events, sm_sink *out)
{
    *events = (sm_hpl_events){.out = out,
                              .dictionary = {.profile = out->profile},
                              .interval = SM_UNKNOWN,
                              .times = SM_EMPTY_RANGE};
    for (int event = 0; event < SM_HPL_EVENT_COUNT; event++)
        events->metrics[event].id = SM_NONE;
}

void sm_hpl_events_free(sm_hpl_events *events)
{
    sm_hpl_dictionary_free(&events->dictionary);
    SM_RELEASE(&events->span_labels);
    SM_RELEASE(&events->live);
    SM_RELEASE(&events->next_live);
    SM_RELEASE(&events->open_waits);
    sm_map_free(&events->open_wait_at);
}

/* SM_HPL_EVENT_COUNT if the tag is no event's. */
static sm_hpl_event event_of(int64_t tag)
{
    sm_hpl_event event = 0;
    while (event < SM_HPL_EVENT_COUNT && event_table[event].tag != tag)
        event++;
    return event;
}

static bool counts_intervals(sm_hpl_event event)
{
    return event == SM_HPL_CPU || event == SM_HPL_WALL;
}

static const struct sm_hpl_metric *metric_of(sm_hpl_events *events, sm_hpl_event event)
{
    sm_profile *profile = events->out->profile;
    struct sm_hpl_metric *metric = &events->metrics[event];
    if (metric->id != SM_NONE)
        return metric;
    metric->id = sm_profile_metric(profile, event_table[event].name, event_table[event].unit);
    metric->period = SM_UNKNOWN;
    if (counts_intervals(event))
        metric->period = sm_sink_period(events->out, metric->id, events->interval);
    else
        sm_metric_note_period(&profile->metrics.items[metric->id], SM_UNKNOWN);
    return metric;
}

void sm_hpl_announce_events(sm_hpl_events *events, sm_bytes list)
{
    while (list.size > 0) {
        const sm_bytes name = sm_bytes_take_until(&list, ',');
        for (sm_hpl_event event = 0; event < SM_HPL_EVENT_COUNT; event++) {
            /* What is live is known only once there is a live set. */
            if (sm_bytes_is(name, event_table[event].name) && event != SM_HPL_LIVE)
                metric_of(events, event);
        }
    }
}

int64_t sm_hpl_take_time(sm_hpl_events *events, sm_hpl_fields *fields)
{
    const int64_t time_us = events->time_us + sm_hpl_signed(fields);
    if (time_us < 0 || time_us > LATEST_US) {
        sm_hpl_fault(fields, "its time is out of range");
        return 0;
    }
    if (events->out->clock == SM_NONE)
        sm_sink_start_clock(events->out, SM_CLOCK_WALL);
    events->time_us = time_us;
    return time_us * SM_MICROSECOND;
}

/* A state of a later release is none. */
static void take_state(sm_hpl_events *events, sm_hpl_fields *fields, sm_hpl_sample *sample)
{
    static const char *const names[SM_HPL_STATE_COUNT] = {"", "RUNNABLE", "BLOCKED", "WAITING",
                                                          "TIMED_WAITING"};
    const int64_t number = sm_hpl_number(fields);
    if (number == SM_HPL_NO_STATE || number >= SM_HPL_STATE_COUNT)
        return;
    uint32_t *name = &events->states[number];
    if (*name == 0)
        *name = sm_stacks_string(&events->out->profile->stacks, sm_bytes_of(names[number]));
    sample->state = (sm_hpl_state)number;
    sample->labels.state = *name;
}

static sm_hpl_sample take_sample(sm_hpl_events *events, sm_hpl_fields *fields)
{
    sm_hpl_sample sample = {.time = sm_hpl_take_time(events, fields)};
    sample.labels.thread = sm_hpl_take_thread(&events->dictionary, fields);
    sample.stack = sm_hpl_take_stack(&events->dictionary, fields);
    sample.value = sm_hpl_number(fields);
    take_state(events, fields, &sample);
    sample.labels.others = sm_hpl_take_class_label(&events->dictionary, events->out, fields);
    return sample;
}

static sm_status add(sm_hpl_events *events, sm_hpl_event event, const sm_hpl_sample *read,
                     sm_error *err)
{
    const struct sm_hpl_metric *metric = metric_of(events, event);
    const sm_sample sample = {.stack = read->stack,
                              .labels = sm_labels_set(&events->out->profile->labels, read->labels),
                              .metric = metric->id,
                              .value = read->value,
                              .events = counts_intervals(event) ? read->value : 1,
                              .nanos = sm_sample_nanos(read->value, 0, metric->period),
                              .time = read->time};
    sm_range_cover(&events->times, read->time);
    if (event == SM_HPL_CPU)
        events->cpu_samples = sm_add_clamped(events->cpu_samples, read->value);
    return sm_sink_add(events->out, &sample, err);
}

static sm_status add_wait(sm_hpl_events *events, const sm_hpl_sample *wait, bool is_open,
                          sm_error *err)
{
    sm_profile *profile = events->out->profile;
    sm_span_label labels[2];
    size_t count = 0;
    const uint32_t holder = profile->labels.threads.items[wait->holder].name;
    if (holder != 0) {
        const uint32_t key = sm_stacks_string(&profile->stacks, SM_BYTES(SM_LABEL_HOLDER));
        labels[count++] = (sm_span_label){key, holder, SM_UNKNOWN};
    }
    if (is_open)
        labels[count++] = sm_number_label(&profile->stacks, SM_LABEL_UNFINISHED, 1);
    const sm_span span = {.kind = SM_SPAN_LOCK,
                          .name = profile->labels.others.items[wait->labels.others].text,
                          .thread = wait->labels.thread,
                          .state = wait->labels.state,
                          .stack = wait->stack,
                          .start = wait->time,
                          .duration = wait->duration > 0 ? wait->duration : wait->value};
    sm_sink_add_span(events->out, span, labels, count);
    return add(events, SM_HPL_LOCK, wait, err);
}

static sm_hpl_sample *open_wait_of(sm_hpl_events *events, int64_t number)
{
    uint32_t *at = sm_map_at(&events->open_wait_at, (uint64_t)number);
    if (*at == SM_NONE) {
        *at = (uint32_t)events->open_waits.count;
        SM_PUSH(&events->open_waits, (sm_hpl_sample){0});
    }
    return &events->open_waits.items[*at];
}

/* Keeps the waits that have not ended. */
static void compact_open_waits(sm_hpl_events *events)
{
    sm_hpl_samples *waits = &events->open_waits;
    size_t kept = 0;
    sm_map_free(&events->open_wait_at);
    for (size_t i = 0; i < waits->count; i++) {
        if (waits->items[i].wait_number == 0)
            continue;
        *sm_map_at(&events->open_wait_at, (uint64_t)waits->items[i].wait_number) = (uint32_t)kept;
        waits->items[kept++] = waits->items[i];
    }
    waits->count = kept;
    events->closed_waits = 0;
}

static void close_wait(sm_hpl_events *events, int64_t number)
{
    const uint32_t at = sm_map_get(&events->open_wait_at, (uint64_t)number);
    if (at == SM_NONE)
        return;
    events->open_waits.items[at].wait_number = 0;
    if (++events->closed_waits > 1024 + events->open_waits.count / 2)
        compact_open_waits(events);
}

sm_status sm_hpl_add_sample(sm_hpl_events *events, sm_hpl_record_tag tag, sm_hpl_fields *fields,
                            sm_error *err)
{
    sm_hpl_sample sample = take_sample(events, fields);
    if (tag == SM_HPL_TAG_LOCK || tag == SM_HPL_TAG_OPEN_WAIT) {
        sample.holder = sm_hpl_take_thread(&events->dictionary, fields);
        sample.wait_number = sm_hpl_number(fields);
        sample.duration = sm_hpl_number(fields);
        if (sample.value > LONGEST_SPAN || sample.duration > LONGEST_SPAN)
            sm_hpl_fault(fields, "its duration is out of range");
    }
    if (fields->fault)
        return SM_OK;
    if (tag == SM_HPL_TAG_LIVE) {
        SM_PUSH(&events->next_live, sample);
        return SM_OK;
    }
    if (tag == SM_HPL_TAG_OPEN_WAIT) {
        *open_wait_of(events, sample.wait_number) = sample;
        return SM_OK;
    }
    if (tag != SM_HPL_TAG_LOCK)
        return add(events, event_of(tag), &sample, err);
    if (sample.wait_number != 0)
        close_wait(events, sample.wait_number);
    return add_wait(events, &sample, false, err);
}

void sm_hpl_add_live_set(sm_hpl_events *events)
{
    metric_of(events, SM_HPL_LIVE);
    SM_RELEASE(&events->live);
    events->live = events->next_live;
    events->next_live = (sm_hpl_samples){0};
}

void sm_hpl_add_span(sm_hpl_events *events, sm_hpl_fields *fields)
{
    sm_span span = {.kind = SM_SPAN_USER, .start = sm_hpl_take_time(events, fields)};
    span.thread = sm_hpl_take_thread(&events->dictionary, fields);
    span.name = sm_hpl_take_text(&events->dictionary, fields);
    span.duration = sm_hpl_number(fields);
    events->span_labels.count = 0;
    while (fields->rest.size > 0 && events->span_labels.count < SPAN_LABELS_MAX) {
        sm_span_label label = {.key = sm_hpl_take_text(&events->dictionary, fields)};
        label.number = sm_hpl_number(fields);
        SM_PUSH(&events->span_labels, label);
    }
    if (span.duration > LONGEST_SPAN)
        sm_hpl_fault(fields, "its duration is out of range");
    if (!fields->fault)
        sm_sink_add_span(events->out, span, events->span_labels.items, events->span_labels.count);
}

void sm_hpl_add_dropped(sm_hpl_events *events, sm_hpl_fields *fields, sm_position where)
{
    const int64_t tag = sm_hpl_number(fields);
    const int64_t count = sm_hpl_number(fields);
    if (event_of(tag) < SM_HPL_EVENT_COUNT) {
        const uint32_t id = metric_of(events, event_of(tag))->id;
        sm_metric *metric = &events->out->profile->metrics.items[id];
        metric->dropped = sm_add_clamped(metric->dropped, count);
        events->misses_waits |= tag == SM_HPL_TAG_LOCK;
        if (tag == SM_HPL_TAG_CPU)
            events->cpu_dropped = sm_add_clamped(events->cpu_dropped, count);
    } else if (tag == SM_HPL_TAG_SPAN) {
        sm_sink_damage(events->out, where, "the agent lost %" PRId64 " spans", count);
    }
}

sm_status sm_hpl_events_finish(sm_hpl_events *events, sm_error *err)
{
    for (size_t i = 0; i < events->live.count; i++)
        SM_TRY(add(events, SM_HPL_LIVE, &events->live.items[i], err));
    compact_open_waits(events);
    const int64_t end = events->times.last;
    for (size_t i = 0; i < events->open_waits.count; i++) {
        sm_hpl_sample *wait = &events->open_waits.items[i];
        wait->value = sm_range_length((sm_range){wait->time, end});
        SM_TRY(add_wait(events, wait, true, err));
    }
    const bool knows_holders = sm_hpl_find_deadlocks(events->out, &events->open_waits);
    for (sm_hpl_event event = 0; event < SM_HPL_EVENT_COUNT; event++) {
        if (events->metrics[event].id != SM_NONE && (event != SM_HPL_LOCK || !events->misses_waits))
            sm_sink_sees(events->out, event_table[event].sight);
    }
    if (events->metrics[SM_HPL_LOCK].id != SM_NONE && !events->misses_waits && knows_holders)
        sm_sink_sees(events->out, SM_SEES_DEADLOCKS);
    return SM_OK;
}
