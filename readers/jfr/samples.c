/* Counting the events that have stacks. */
#include "readers/jfr/samples.h"

#include "model/names/failed_walks.h"

enum { KNOWN_LABELS = 1 << 10, TALLIES_MAX = 1 << 17, REPEAT_PLACES = 1 << 15 };

/* Events with the same keys. Summing them by key is much faster than looking each one up. */
typedef struct sm_jfr_tally {
    uint64_t stack, thread;
    uint64_t other; /* a state, a class, or a CPU-time sample's period */
    uint32_t role;
    bool has_failed;
    int64_t value, events;
} tally;

/* A cache in which each combination of keys has one place. */
struct sm_jfr_known_labels {
    uint64_t thread, other; /* the other is a state or a class */
    uint32_t role;          /* 0 in an empty place */
    uint32_t stream;
    uint32_t labels;
};

/* Samples that belong to a tally, known by the few bytes that follow their time. The table holds
 * the counts itself, so that a sample touches one place in memory. */
struct sm_jfr_repeat {
    uint64_t key; /* 0 in an empty place */
    uint32_t tally : 24;
    uint32_t role : 8;
    uint32_t count;
};

/* The JVM's own name of a state as java.lang.Thread.State has it. */
static sm_bytes java_state(sm_bytes state)
{
    sm_bytes_skip(&state, "STATE_");
    if (sm_bytes_is(state, "DEFAULT"))
        return SM_BYTES("RUNNABLE");
    if (sm_bytes_starts(state, "BLOCKED"))
        return SM_BYTES("BLOCKED");
    if (sm_bytes_ends(state, "_TIMED"))
        return SM_BYTES("TIMED_WAITING");
    const bool waits = sm_bytes_is(state, "SLEEPING") || sm_bytes_is(state, "PARKED") ||
                       sm_bytes_is(state, "IN_OBJECT_WAIT");
    return waits ? SM_BYTES("WAITING") : sm_bytes_head(state, 64);
}

/* The label "class", of what was allocated or waited for. */
static uint32_t class_label(sm_jfr_samples *samples, uint32_t name)
{
    sm_profile *profile = samples->out->profile;
    uint32_t *known = sm_map_at(&samples->class_labels, name);
    if (*known == SM_NONE)
        *known = sm_sink_class_label(samples->out, sm_stacks_text(&profile->stacks, name));
    return *known;
}

static void work_out_labels(sm_jfr_samples *samples, struct sm_jfr_known_labels *known)
{
    sm_jfr_chunk *chunk = samples->symbols.chunk;
    const sm_jfr_stream *stream = &samples->streams[known->role];
    sm_label_set set = {sm_jfr_thread(&samples->symbols, known->thread), stream->state, 0};
    known->stream = known->role;
    if (stream->class_field != SM_JFR_UNREAD) {
        set.others = class_label(samples, sm_jfr_entry_text(chunk, stream->classes, known->other));
    } else if (set.state == 0) {
        const sm_jfr_type *states = chunk->types.by_role[SM_JFR_THREAD_STATE];
        const sm_bytes state =
            sm_stacks_text(chunk->stacks, sm_jfr_entry_text(chunk, states, known->other));
        set.state = sm_stacks_string(chunk->stacks, java_state(state));
        if (known->role == SM_JFR_EXECUTION_SAMPLE && samples->has_default_state &&
            !sm_bytes_is(state, "STATE_DEFAULT"))
            known->stream = SM_JFR_WALL_SAMPLE;
    }
    known->labels = sm_labels_set(&samples->out->profile->labels, set);
}

static const struct sm_jfr_known_labels *labels_of(sm_jfr_samples *samples, const tally *of)
{
    const uint32_t role = of->role;
    const uint64_t thread = of->thread;
    const uint64_t other = of->other;
    if (!samples->known_labels)
        samples->known_labels = SM_NEW(struct sm_jfr_known_labels, KNOWN_LABELS);
    struct sm_jfr_known_labels *known =
        &samples->known_labels[sm_hash_word(thread ^ other << 24 ^ (uint64_t)role << 56) %
                               KNOWN_LABELS];
    if (known->role != role || known->thread != thread || known->other != other) {
        *known = (struct sm_jfr_known_labels){.thread = thread, .other = other, .role = role};
        work_out_labels(samples, known);
    }
    return known;
}

static int64_t value_of(const sm_jfr_chunk *chunk, const sm_jfr_record *event)
{
    switch (event->type->role) {
    case SM_JFR_WALL_SAMPLE:
        return sm_jfr_has(event, SM_JFR_SAMPLES) ? sm_jfr_amount(event, SM_JFR_SAMPLES) : 1;
    case SM_JFR_ALLOCATION_SAMPLE:
        return sm_jfr_amount(event, SM_JFR_WEIGHT);
    case SM_JFR_NEW_TLAB:
    case SM_JFR_OUTSIDE_TLAB:
        return sm_jfr_amount(event, sm_jfr_amount(event, SM_JFR_TLAB_SIZE) > 0 ? SM_JFR_TLAB_SIZE
                                                                               : SM_JFR_SIZE);
    case SM_JFR_MONITOR_ENTER:
    case SM_JFR_THREAD_PARK:
        return sm_jfr_duration(chunk, event, SM_JFR_DURATION);
    default:
        return 1;
    }
}

static void settle_period(sm_jfr_samples *samples, sm_jfr_stream *stream)
{
    if (stream->metric == SM_NONE)
        stream->metric = sm_profile_metric(samples->out->profile, stream->name, stream->unit);
    if (strcmp(stream->unit, SM_UNIT_SAMPLES) == 0)
        stream->period = sm_sink_period(samples->out, stream->metric, stream->recorded);
    else /* so that another input's period is not taken to hold for these too */
        sm_metric_note_period(&samples->out->profile->metrics.items[stream->metric], SM_UNKNOWN);
}

static uint32_t stack_of(sm_jfr_samples *samples, const tally *of)
{
    sm_stacks *stacks = &samples->out->profile->stacks;
    if (of->has_failed)
        return sm_stacks_child(
            stacks, SM_ROOT,
            sm_stacks_plain_frame(stacks, SM_BYTES(SM_FAILED_WALK), SM_CODE_FAILED));
    const uint32_t stack = sm_jfr_stack(&samples->symbols, of->stack);
    samples->missing_stacks += stack == SM_NONE ? of->events : 0;
    return stack != SM_NONE ? stack : SM_ROOT;
}

static sm_status add_tally(sm_jfr_samples *samples, const tally *of, int64_t time, sm_error *err)
{
    const struct sm_jfr_known_labels *known = labels_of(samples, of);
    sm_jfr_stream *stream = &samples->streams[known->stream];
    const int64_t own_period =
        of->role == SM_JFR_CPU_TIME_SAMPLE ? sm_jfr_nanos(samples->symbols.chunk, of->other) : 0;
    if (stream->metric == SM_NONE || (own_period > 0 && own_period != stream->recorded)) {
        stream->recorded = own_period > 0 ? own_period : stream->recorded;
        settle_period(samples, stream);
    }
    sm_sample sample = {.stack = stack_of(samples, of),
                        .labels = known->labels,
                        .metric = stream->metric,
                        .value = of->value,
                        .events = of->events,
                        .nanos = SM_UNKNOWN,
                        .time = time};
    if (stream->period != 0) {
        sample.events = sample.value;
        sample.nanos =
            sample.value == 1 ? stream->period : sm_sample_nanos(sample.value, 0, stream->period);
    }
    return sm_sink_add(samples->out, &sample, err);
}

static sm_status settle_repeats(sm_jfr_samples *samples, sm_error *err)
{
    while (samples->repeat_places.count > 0) {
        struct sm_jfr_repeat *repeat =
            &samples->repeats[samples->repeat_places.items[--samples->repeat_places.count]];
        tally *sum = &samples->tallies.items[repeat->tally];
        tally more = *sum;
        more.value = more.events = repeat->count;
        *repeat = (struct sm_jfr_repeat){0};
        if (sm_add_checked(&sum->value, more.value))
            sum->events += more.events;
        else
            SM_TRY(add_tally(samples, &more, SM_UNKNOWN, err));
    }
    return SM_OK;
}

sm_status sm_jfr_flush_samples(sm_jfr_samples *samples, sm_error *err)
{
    SM_TRY(settle_repeats(samples, err));
    for (size_t i = 0; i < samples->tallies.count; i++)
        SM_TRY(add_tally(samples, &samples->tallies.items[i], SM_UNKNOWN, err));
    samples->tallies.count = 0;
    sm_index_free(&samples->tally_index);
    return SM_OK;
}

static tally tally_of(const sm_jfr_samples *samples, const sm_jfr_record *event)
{
    const sm_jfr_role role = event->type->role;
    const sm_jfr_field class_field = samples->streams[role].class_field;
    const sm_jfr_field other = class_field != SM_JFR_UNREAD     ? class_field
                               : role == SM_JFR_CPU_TIME_SAMPLE ? SM_JFR_PERIOD
                                                                : SM_JFR_STATE;
    const sm_jfr_field thread =
        sm_jfr_has(event, SM_JFR_SAMPLED_THREAD) ? SM_JFR_SAMPLED_THREAD : SM_JFR_EVENT_THREAD;
    return (tally){.stack = sm_jfr_get(event, SM_JFR_STACK),
                   .thread = sm_jfr_get(event, thread),
                   .other = sm_jfr_get(event, other),
                   .role = role,
                   .has_failed = sm_jfr_get(event, SM_JFR_FAILED) != 0,
                   .value = value_of(samples->symbols.chunk, event),
                   .events = 1};
}

static bool may_repeat(const sm_jfr_chunk *chunk, const sm_jfr_type *type)
{
    return type->role <= SM_JFR_WALL_SAMPLE && type == chunk->types.by_role[type->role] &&
           type->is_all_varints && type->step_count > 0 &&
           chunk->types.steps.items[type->first_step].field == SM_JFR_START;
}

/* The rest of an event as one number, or 0 if it is too long. A chunk's header comes before any
 * event, so there are eight bytes to load. */
static inline uint64_t repeat_key(const sm_jfr_cursor *rest)
{
    const size_t size = sm_jfr_left(rest);
    if (size == 0 || size > 8)
        return 0;
    const uint64_t bytes = sm_load_word(rest->end - 8);
    /* The top bit, which a last varint leaves clear, is free to mark where the bytes end. */
    return bytes >> 63 ? 0 : (bytes | UINT64_C(1) << 63) >> (64 - 8 * size);
}

/* The key's place, or else the empty one where it belongs. */
static inline struct sm_jfr_repeat *repeat_of(struct sm_jfr_repeat *repeats, uint64_t key,
                                              sm_jfr_role role)
{
    size_t at = (key * UINT64_C(0x9E3779B97F4A7C15)) / (UINT64_MAX / REPEAT_PLACES + 1);
    while (repeats[at].key != 0 && (repeats[at].key != key || repeats[at].role != role))
        at = (at + 1) % REPEAT_PLACES;
    return &repeats[at];
}

static void expect_repeats(sm_jfr_samples *samples, const sm_jfr_type *type, sm_jfr_cursor fields,
                           uint32_t tally_id)
{
    sm_jfr_varint(&fields);
    const uint64_t key = repeat_key(&fields);
    if (key == 0 || samples->repeat_places.count >= REPEAT_PLACES / 2)
        return;
    if (!samples->repeats)
        samples->repeats = SM_NEW(struct sm_jfr_repeat, REPEAT_PLACES);
    struct sm_jfr_repeat *repeat = repeat_of(samples->repeats, key, type->role);
    if (repeat->key != 0)
        return;
    *repeat = (struct sm_jfr_repeat){.key = key, .tally = tally_id, .role = type->role};
    SM_PUSH(&samples->repeat_places, (uint32_t)(repeat - samples->repeats));
}

void sm_jfr_take_repeats(sm_jfr_samples *samples, const sm_jfr_type *type, sm_jfr_cursor *records)
{
    const sm_jfr_chunk *chunk = samples->symbols.chunk;
    struct sm_jfr_repeat *const repeats = samples->repeats;
    if (!repeats || !may_repeat(chunk, type))
        return;
    const uint64_t wanted = type->id;
    const sm_jfr_role role = type->role;
    const uint64_t start = (uint64_t)chunk->start_ticks;
    sm_range ticks = SM_EMPTY_RANGE; /* since the start */
    const char *taken = records->at;
    sm_jfr_cursor rest = *records;
    sm_jfr_cursor fields;
    for (uint64_t id; sm_jfr_take_record(&rest, &id, &fields) && id == wanted; taken = rest.at) {
        const int64_t time = (int64_t)(sm_jfr_varint(&fields) - start);
        struct sm_jfr_repeat *repeat = repeat_of(repeats, repeat_key(&fields), role);
        if (repeat->key == 0 || repeat->count == UINT32_MAX)
            break;
        repeat->count++;
        sm_range_cover(&ticks, time);
    }
    if (taken == records->at)
        return;
    records->at = taken;
    sm_sink_cover(samples->out, sm_jfr_wall_time(chunk, start + (uint64_t)ticks.first));
    sm_sink_cover(samples->out, sm_jfr_wall_time(chunk, start + (uint64_t)ticks.last));
}

sm_status sm_jfr_add_sample(sm_jfr_samples *samples, const sm_jfr_record *event,
                            sm_jfr_cursor fields, sm_error *err)
{
    const tally one = tally_of(samples, event);
    const int64_t time = sm_jfr_time(samples->symbols.chunk, event);
    if (sm_sink_needs_times(samples->out))
        return add_tally(samples, &one, time, err);
    sm_sink_cover(samples->out, time);
    const uint64_t key = one.stack + one.thread * UINT64_C(0x9E3779B97F4A7C15) +
                         one.other * UINT64_C(0xC2B2AE3D27D4EB4F);
    sm_probe probe = sm_index_probe(&samples->tally_index, sm_hash_word(key));
    for (uint32_t id; (id = sm_index_next(&samples->tally_index, &probe)) != SM_NONE;) {
        tally *sum = &samples->tallies.items[id];
        if (sum->stack != one.stack || sum->thread != one.thread || sum->other != one.other ||
            sum->role != one.role || sum->has_failed != one.has_failed)
            continue;
        if (!sm_add_checked(&sum->value, one.value))
            return add_tally(samples, &one, SM_UNKNOWN, err);
        sum->events++;
        if (one.value == 1 && may_repeat(samples->symbols.chunk, event->type))
            expect_repeats(samples, event->type, fields, id);
        return SM_OK;
    }
    sm_index_insert(&samples->tally_index, probe, samples->tallies.count);
    SM_PUSH(&samples->tallies, one);
    return samples->tallies.count < TALLIES_MAX ? SM_OK : sm_jfr_flush_samples(samples, err);
}

void sm_jfr_add_lost_samples(sm_jfr_samples *samples, const sm_jfr_record *event)
{
    sm_profile *profile = samples->out->profile;
    if (samples->streams[SM_JFR_EXECUTION_SAMPLE].name)
        return;
    const uint32_t id = sm_profile_metric(profile, "cpu", SM_UNIT_SAMPLES);
    sm_metric *metric = &profile->metrics.items[id];
    metric->dropped = sm_add_clamped(metric->dropped, sm_jfr_amount(event, SM_JFR_LOST));
}

void sm_jfr_samples_free(sm_jfr_samples *samples)
{
    sm_jfr_symbols_free(&samples->symbols);
    sm_map_free(&samples->class_labels);
    free(samples->known_labels);
    free(samples->repeats);
    SM_RELEASE(&samples->repeat_places);
    SM_RELEASE(&samples->tallies);
    sm_index_free(&samples->tally_index);
}
