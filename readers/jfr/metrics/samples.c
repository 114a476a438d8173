#include "readers/jfr/metrics/samples.h"

#include "model/names/failed_walks.h"
#include "readers/jfr/details.h"

enum { KNOWN_LABELS = 1 << 10, TALLIES_MAX = 1 << 17, REPEAT_PLACES = 1 << 15 };

/* What an event's labels follow from. It has no padding, so it can be compared as bytes. */
typedef struct label_keys {
    uint64_t thread;
    uint64_t other;     /* a state, a class, or a CPU-time sample's period */
    uint32_t sensitive; /* see sm_jfr_sensitive_text */
    uint16_t role;      /* 0 in an empty place */
    uint8_t has_failed, is_timed_park;
} label_keys;

/* Events with the same keys. Summing them by key is much faster than looking each one up. */
typedef struct sm_jfr_tally {
    uint64_t stack;
    label_keys keys;
    int64_t value, events;
} tally;

/* A cache in which each combination of keys has one place. */
struct sm_jfr_known_labels {
    label_keys keys;
    uint32_t stream;
    uint32_t labels;
    uint32_t class_name; /* as the file spells it */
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
    if (sm_bytes_starts(state, "BLOCKED") || sm_bytes_is(state, "CONTENDED"))
        return SM_BYTES("BLOCKED");
    if (sm_bytes_ends(state, "_TIMED"))
        return SM_BYTES("TIMED_WAITING");
    const bool waits = sm_bytes_is(state, "SLEEPING") || sm_bytes_is(state, "PARKED") ||
                       sm_bytes_is(state, "IN_OBJECT_WAIT");
    return waits ? SM_BYTES("WAITING") : sm_bytes_head(state, 64);
}

static uint32_t class_label(sm_jfr_samples *samples, uint32_t name)
{
    sm_sink *out = samples->context->out;
    uint32_t *known = sm_map_at(&samples->class_labels, name);
    if (*known == SM_NONE)
        *known = sm_sink_class_label(out, sm_stacks_text(&out->profile->stacks, name));
    return *known;
}

static void work_out_labels(sm_jfr_samples *samples, struct sm_jfr_known_labels *known)
{
    sm_jfr_context *context = samples->context;
    sm_jfr_chunk *chunk = &context->chunk;
    const label_keys *keys = &known->keys;
    const sm_jfr_stream *stream = &samples->streams.of[keys->role];
    sm_label_set set = {.thread = sm_jfr_thread(&context->symbols, keys->thread)};
    known->stream = keys->role;
    if (stream->state) {
        const char *state = keys->is_timed_park ? "TIMED_WAITING" : stream->state;
        set.state = sm_stacks_string(chunk->stacks, sm_bytes_of(state));
    } else if (strcmp(stream->unit, SM_UNIT_SAMPLES) == 0) {
        const sm_jfr_type *states = chunk->types.by_role[SM_JFR_THREAD_STATE];
        const sm_bytes state =
            sm_stacks_text(chunk->stacks, sm_jfr_entry_text(chunk, states, keys->other));
        set.state = sm_stacks_string(chunk->stacks, java_state(state));
        if (keys->role == SM_JFR_EXECUTION_SAMPLE && samples->streams.has_default_state &&
            !sm_bytes_is(state, "STATE_DEFAULT"))
            known->stream = SM_JFR_WALL_SAMPLE;
    }
    if (stream->class_field != SM_JFR_UNREAD) {
        known->class_name = sm_jfr_entry_text(chunk, stream->classes, keys->other);
        set.others = class_label(samples, known->class_name);
    }
    const bool is_thrown = stream->class_field == SM_JFR_THROWN_CLASS;
    set.others = sm_jfr_with_label(context->out->profile, set.others,
                                   is_thrown ? SM_LABEL_MESSAGE : SM_LABEL_TARGET, keys->sensitive);
    known->labels = sm_labels_set(&context->out->profile->labels, set);
}

static uint64_t mix(const label_keys *keys)
{
    return keys->thread * UINT64_C(0x9E3779B97F4A7C15) +
           (keys->other + sm_pair(keys->sensitive, keys->role)) * UINT64_C(0xC2B2AE3D27D4EB4F);
}

static const struct sm_jfr_known_labels *labels_of(sm_jfr_samples *samples, const label_keys *keys)
{
    if (!samples->known_labels)
        samples->known_labels = SM_NEW(struct sm_jfr_known_labels, KNOWN_LABELS);
    struct sm_jfr_known_labels *known =
        &samples->known_labels[sm_hash_word(mix(keys)) % KNOWN_LABELS];
    if (memcmp(&known->keys, keys, sizeof *keys) != 0) {
        *known = (struct sm_jfr_known_labels){.keys = *keys};
        work_out_labels(samples, known);
    }
    return known;
}

int64_t sm_jfr_value_of(const sm_jfr_samples *samples, const sm_jfr_record *event)
{
    const sm_jfr_chunk *chunk = &samples->context->chunk;
    switch (samples->streams.of[event->type->role].weighing) {
    case SM_JFR_BY_BYTES:
        return sm_jfr_allocated_bytes(chunk, event);
    case SM_JFR_BY_DURATION:
        return sm_jfr_duration(chunk, event, SM_JFR_DURATION);
    default: /* One event can stand for several equal samples. */
        if (sm_jfr_has(event, SM_JFR_SAMPLES))
            return sm_jfr_amount(event, SM_JFR_SAMPLES);
        return sm_jfr_has(event, SM_JFR_WEIGHT) ? sm_jfr_amount(event, SM_JFR_WEIGHT) : 1;
    }
}

static void settle_period(sm_sink *out, sm_jfr_stream *stream)
{
    if (stream->metric == SM_NONE)
        stream->metric = sm_profile_metric(out->profile, stream->name, stream->unit);
    if (strcmp(stream->unit, SM_UNIT_SAMPLES) == 0)
        stream->period = sm_sink_period(out, stream->metric, stream->recorded);
    else /* so that another input's period is not taken to hold for these too */
        sm_metric_note_period(&out->profile->metrics.items[stream->metric], SM_UNKNOWN);
}

void sm_jfr_exclude(sm_jfr_samples *samples, sm_jfr_role role, int64_t value, const char *reason)
{
    sm_jfr_stream *stream = &samples->streams.of[role];
    if (stream->metric == SM_NONE)
        settle_period(samples->context->out, stream);
    sm_sink_exclude(samples->context->out, stream->metric, value, reason);
}

static bool is_in_constructor(const sm_stacks *stacks, uint32_t stack)
{
    return stack != SM_ROOT &&
           sm_bytes_is(sm_stacks_text(stacks, sm_stacks_leaf(stacks, stack)->name), "<init>");
}

/* An exception is recorded within its constructors. Without them, the leaf is the method that
 * made it. */
static uint32_t without_constructors(sm_stacks *stacks, uint32_t stack, uint32_t class_name)
{
    const uint32_t thrown = sm_stacks_class(stacks, sm_stacks_text(stacks, class_name));
    uint32_t maker = stack;
    for (; is_in_constructor(stacks, stack); stack = stacks->nodes.items[stack].parent) {
        if (sm_stacks_leaf(stacks, stack)->owner == thrown)
            maker = stacks->nodes.items[stack].parent;
    }
    return maker;
}

/* An Error is recorded by Throwable's constructor, and again by Error's. */
static bool repeats_error(const sm_stacks *stacks, uint32_t stack)
{
    return is_in_constructor(stacks, stack) &&
           sm_bytes_is(sm_stacks_text(stacks, sm_stacks_leaf(stacks, stack)->owner),
                       "java.lang.Error");
}

static uint32_t stack_of(sm_jfr_samples *samples, const tally *of)
{
    sm_stacks *stacks = samples->context->chunk.stacks;
    if (!of->keys.has_failed)
        return sm_jfr_stack_or_root(samples->context, of->stack, of->events);
    return sm_stacks_child(stacks, SM_ROOT,
                           sm_stacks_plain_frame(stacks, SM_BYTES(SM_FAILED_WALK), SM_CODE_FAILED));
}

static sm_status add_tally(sm_jfr_samples *samples, const tally *of, int64_t time, sm_error *err)
{
    sm_jfr_context *context = samples->context;
    const struct sm_jfr_known_labels *known = labels_of(samples, &of->keys);
    sm_jfr_stream *stream = &samples->streams.of[known->stream];
    const int64_t own_period =
        of->keys.role == SM_JFR_CPU_TIME_SAMPLE ? sm_jfr_nanos(&context->chunk, of->keys.other) : 0;
    if (stream->metric == SM_NONE || (own_period > 0 && own_period != stream->recorded)) {
        stream->recorded = own_period > 0 ? own_period : stream->recorded;
        settle_period(context->out, stream);
    }
    sm_sample sample = {.stack = stack_of(samples, of),
                        .labels = known->labels,
                        .metric = stream->metric,
                        .value = of->value,
                        .events = stream->period != 0 ? of->value : of->events,
                        .nanos = SM_UNKNOWN,
                        .time = time};
    if (stream->period != 0 && !stream->is_untimed)
        sample.nanos = sm_sample_nanos(sample.value, 0, stream->period);
    if (of->keys.role == SM_JFR_EXCEPTION && repeats_error(context->chunk.stacks, sample.stack)) {
        sm_sink_exclude(context->out, sample.metric, sample.value, "errors that are told twice");
        return SM_OK;
    }
    if (stream->class_field == SM_JFR_THROWN_CLASS)
        sample.stack = without_constructors(context->chunk.stacks, sample.stack, known->class_name);
    return sm_sink_add(context->out, &sample, err);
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
    free(samples->known_labels);
    samples->known_labels = NULL;
    return SM_OK;
}

static label_keys keys_of(const sm_jfr_samples *samples, const sm_jfr_record *event)
{
    const sm_jfr_role role = event->type->role;
    sm_jfr_field other = samples->streams.of[role].class_field;
    if (other == SM_JFR_UNREAD)
        other = role == SM_JFR_CPU_TIME_SAMPLE ? SM_JFR_PERIOD : SM_JFR_STATE;
    return (label_keys){.thread = sm_jfr_thread_key(event),
                        .other = sm_jfr_get(event, other),
                        .sensitive = sm_jfr_sensitive_text(samples->context, event),
                        .role = (uint16_t)role,
                        .has_failed = sm_jfr_get(event, SM_JFR_FAILED) != 0,
                        .is_timed_park = sm_jfr_is_timed_park(event)};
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

static void expect_repeats(sm_jfr_samples *samples, const sm_jfr_record *event, uint32_t tally_id)
{
    const sm_jfr_type *type = event->type;
    sm_jfr_cursor fields = {event->start, event->end, false};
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
    const sm_jfr_chunk *chunk = &samples->context->chunk;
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
    sm_sink_cover(samples->context->out, sm_jfr_wall_time(chunk, start + (uint64_t)ticks.first));
    sm_sink_cover(samples->context->out, sm_jfr_wall_time(chunk, start + (uint64_t)ticks.last));
}

sm_status sm_jfr_add_sample(sm_jfr_samples *samples, const sm_jfr_record *event, int64_t value,
                            sm_error *err)
{
    const tally one = {sm_jfr_get(event, SM_JFR_STACK), keys_of(samples, event), value, 1};
    const int64_t time = sm_jfr_time(&samples->context->chunk, event);
    if (sm_sink_needs_times(samples->context->out))
        return add_tally(samples, &one, time, err);
    sm_sink_cover(samples->context->out, time);
    sm_probe probe =
        sm_index_probe(&samples->tally_index, sm_hash_word(one.stack + mix(&one.keys)));
    for (uint32_t id; (id = sm_index_next(&samples->tally_index, &probe)) != SM_NONE;) {
        tally *sum = &samples->tallies.items[id];
        if (sum->stack != one.stack || memcmp(&sum->keys, &one.keys, sizeof one.keys) != 0)
            continue;
        if (!sm_add_checked(&sum->value, one.value))
            return add_tally(samples, &one, SM_UNKNOWN, err);
        sum->events++;
        if (one.value == 1 && may_repeat(&samples->context->chunk, event->type))
            expect_repeats(samples, event, id);
        return SM_OK;
    }
    sm_index_insert(&samples->tally_index, probe, samples->tallies.count);
    SM_PUSH(&samples->tallies, one);
    return samples->tallies.count < TALLIES_MAX ? SM_OK : sm_jfr_flush_samples(samples, err);
}

void sm_jfr_add_lost_samples(sm_jfr_samples *samples, const sm_jfr_record *event)
{
    sm_profile *profile = samples->context->out->profile;
    if (samples->streams.of[SM_JFR_EXECUTION_SAMPLE].name)
        return;
    const uint32_t id = sm_profile_metric(profile, "cpu", SM_UNIT_SAMPLES);
    sm_metric *metric = &profile->metrics.items[id];
    metric->dropped = sm_add_clamped(metric->dropped, sm_jfr_amount(event, SM_JFR_LOST));
}

void sm_jfr_samples_free(sm_jfr_samples *samples)
{
    sm_jfr_streams_free(&samples->streams);
    sm_map_free(&samples->class_labels);
    free(samples->known_labels);
    free(samples->repeats);
    SM_RELEASE(&samples->repeat_places);
    SM_RELEASE(&samples->tallies);
    sm_index_free(&samples->tally_index);
}
