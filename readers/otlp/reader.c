/* OpenTelemetry's profiles: one ProfilesData, laid out as schema/otlp.proto says. */
#include "readers/reader.h"

#include "model/view/filter_text.h"
#include "model/view/omissions.h"
#include "readers/otlp/dictionary.h"
#include "schema/otlp.h"

/* The fields that lead from the file to a sample. */
enum {
    RESOURCE_PROFILES = 1,
    RESOURCE = 1,
    SCOPE_PROFILES = 2,
    SCOPE = 1,
    PROFILES = 2,
    SAMPLE_TYPE = 1,
    SAMPLES = 2
};

/* Earlier times are no dates, but count from a start that the file does not name. */
#define EARLIEST_DATE (365 * SM_DAY)

/* Moves into the first such block, which the head may cut off. */
static bool enter(sm_bytes *message, uint32_t number)
{
    for (sm_field field;;) {
        const sm_status status = sm_take_field(message, &field);
        if (status == SM_MALFORMED || field.number == 0)
            return false;
        if (sm_field_is_block(&field, number)) {
            *message = field.content;
            return true;
        }
        if (status != SM_OK || field.number > number)
            return false;
    }
}

/* The format has no magic number. But in no other does this path end in a pair of small numbers. */
static sm_bid otlp_bid(sm_bytes head)
{
    if (!enter(&head, RESOURCE_PROFILES) || !enter(&head, SCOPE_PROFILES) ||
        !enter(&head, PROFILES) || !enter(&head, SAMPLE_TYPE) || head.size == 0)
        return SM_BID_NO;
    for (sm_field field; head.size > 0;) {
        if (sm_take_field(&head, &field) != SM_OK || field.type != PROTOBUF_C_WIRE_TYPE_VARINT ||
            field.number > 3)
            return SM_BID_NO;
    }
    return SM_BID_CERTAIN;
}

/* How the samples of the Profile at hand are counted. */
typedef struct counting {
    uint32_t metric;
    bool counts_samples;
    int64_t period;
} counting;

static sm_status read_type(const sm_otlp *file, const Otlp__ValueType *type, sm_bytes *name,
                           sm_bytes *unit, sm_error *err)
{
    uint32_t ids[2];
    SM_TRY(sm_otlp_text(file, type ? type->type_strindex : 0, &ids[0], err));
    SM_TRY(sm_otlp_text(file, type ? type->unit_strindex : 0, &ids[1], err));
    *name = sm_stacks_text(&file->out->profile->stacks, ids[0]);
    *unit = sm_stacks_text(&file->out->profile->stacks, ids[1]);
    if (name->size > SM_METRIC_NAME_MAX || unit->size > SM_METRIC_NAME_MAX)
        return sm_fail(err, SM_MALFORMED, file->where,
                       "a sample type's name or unit is longer than %d bytes", SM_METRIC_NAME_MAX);
    return SM_OK;
}

/* Others write "samples" in "count" with a period of "cpu" in "nanoseconds", which is our `cpu`. */
static sm_status choose_metric(sm_otlp *file, const Otlp__Profile *header, counting *how,
                               sm_error *err)
{
    sm_profile *profile = file->out->profile;
    sm_bytes name, unit, period_name, period_unit;
    SM_TRY(read_type(file, header->sample_type, &name, &unit, err));
    SM_TRY(read_type(file, header->period_type, &period_name, &period_unit, err));
    if (profile->metrics.count > SM_METRICS_MAX)
        return sm_fail(err, SM_MALFORMED, file->where, "it has more than %d sample types",
                       SM_METRICS_MAX);
    const bool is_timer = sm_bytes_is(period_unit, SM_UNIT_NANOSECONDS);
    how->counts_samples = sm_bytes_is(unit, "count") && (is_timer || sm_bytes_is(name, "samples"));
    if (sm_bytes_is(name, "samples") && is_timer && period_name.size > 0)
        name = period_name;
    how->metric = sm_profile_metric(profile, name.size > 0 ? name.data : "value",
                                    how->counts_samples ? SM_UNIT_SAMPLES : unit.data);
    const bool has_period =
        header->period > 0 && (how->counts_samples ? is_timer : sm_bytes_equal(unit, period_unit));
    how->period = has_period ? header->period : SM_UNKNOWN;
    if (how->counts_samples)
        how->period = sm_sink_period(file->out, how->metric, how->period);
    else
        sm_metric_note_period(&profile->metrics.items[how->metric], how->period);
    return SM_OK;
}

static sm_status read_labels(sm_otlp *file, const Otlp__Sample *sample, uint32_t *id, sm_error *err)
{
    sm_profile *profile = file->out->profile;
    sm_label_set set = {0};
    sm_thread thread = {SM_UNKNOWN, 0};
    for (size_t i = sample->n_attribute_indices; i-- > 0;) {
        const int32_t index = sample->attribute_indices[i];
        SM_TRY(sm_otlp_check(file, index, file->attributes.count, "attribute", err));
        sm_label label =
            index > 0 ? file->attributes.items[index] : (sm_label){.number = SM_UNKNOWN};
        const sm_bytes key = sm_stacks_text(&profile->stacks, label.key);
        label.next = set.others;
        if (sm_bytes_is(key, SM_OTLP_THREAD_NAME))
            thread.name = label.text;
        else if (sm_bytes_is(key, SM_OTLP_THREAD_ID))
            thread.id = label.number;
        else if (sm_bytes_is(key, SM_OTLP_THREAD_STATE))
            set.state = label.text;
        else if (label.text != 0 || label.number != SM_UNKNOWN)
            set.others = sm_labels_other(&profile->labels, label);
    }
    set.thread = sm_labels_thread(&profile->labels, thread.id, thread.name);
    *id = sm_labels_set(&profile->labels, set);
    return SM_OK;
}

static void choose_clock(sm_otlp *file, int64_t time)
{
    const bool is_date = time >= EARLIEST_DATE;
    if (file->clocks[is_date] == SM_NONE) {
        sm_sink_start_clock(file->out, is_date ? SM_CLOCK_WALL : SM_CLOCK_OWN);
        file->clocks[is_date] = file->out->clock;
    }
    file->out->clock = file->clocks[is_date];
}

static sm_bytes bytes_of(ProtobufCBinaryData data)
{
    return data.len > 0 ? (sm_bytes){(const char *)data.data, data.len} : SM_BYTES("");
}

static sm_status add_sample(sm_otlp *file, const Otlp__Sample *read, const counting *how,
                            sm_error *err)
{
    const size_t times = read->n_timestamps_unix_nano;
    if (times > 0 && read->n_values > 0 && read->n_values != times)
        return sm_fail(err, SM_MALFORMED, file->where, "a sample has %s for %s",
                       sm_format_counted((int64_t)read->n_values, "value").text,
                       sm_format_counted((int64_t)times, "timestamp").text);
    SM_TRY(sm_otlp_check(file, read->stack_index, file->stacks.count, "stack", err));
    sm_sample sample = {.stack =
                            read->stack_index > 0 ? file->stacks.items[read->stack_index] : SM_ROOT,
                        .metric = how->metric};
    SM_TRY(read_labels(file, read, &sample.labels, err));
    for (size_t i = 0; i < (times > 0 ? times : read->n_values); i++) {
        sample.value = read->n_values > 0 ? read->values[i] : 1;
        sample.time = times > 0 ? (int64_t)(read->timestamps_unix_nano[i] & INT64_MAX) : SM_UNKNOWN;
        sample.events = times > 0 ? 1 : SM_UNKNOWN;
        sample.nanos = SM_UNKNOWN;
        if (how->counts_samples) {
            sample.events = sample.value;
            sample.nanos = sm_sample_nanos(sample.value, 0, how->period);
        }
        if (times > 0)
            choose_clock(file, sample.time);
        SM_TRY(sm_place_failure(sm_sink_add(file->out, &sample, err), file->where, err));
    }
    return SM_OK;
}

static void read_marks(sm_sink *out, sm_bytes text)
{
    for (sm_bytes word; (word = sm_bytes_take_word(&text)).size > 0;) {
        sm_origin_mark mark;
        sm_bytes recording = sm_bytes_take_until(&word, ':');
        if (!sm_take_hex(&recording, &mark.recording) ||
            !sm_parse_int(sm_bytes_take_until(&word, ':'), &mark.range.first) ||
            !sm_parse_int(sm_bytes_take_until(&word, ':'), &mark.range.last))
            continue;
        mark.is_filtered = sm_bytes_is(word, "1");
        SM_PUSH(&out->profile->sources.items[out->source].made_from, mark);
    }
}

static sm_status read_omissions(sm_otlp *file, sm_bytes scope, uint32_t metric, sm_error *err)
{
    sm_sink *out = file->out;
    ProtobufCMessage *message;
    SM_TRY(sm_decode(&file->decoder, &otlp__scope__descriptor, scope, &message, err));
    const Otlp__Scope *read = (const Otlp__Scope *)message;
    for (size_t i = 0; i < read->n_attributes; i++) {
        const Otlp__AnyValue *value = read->attributes[i]->value;
        const sm_bytes key = bytes_of(read->attributes[i]->key);
        if (!value)
            continue;
        if (value->value_case == OTLP__ANY_VALUE__VALUE_INT_VALUE && value->int_value > 0) {
            sm_metric *whole = &out->profile->metrics.items[metric];
            if (sm_bytes_is(key, SM_OTLP_DROPPED))
                whole->dropped = sm_add_clamped(whole->dropped, value->int_value);
            else if (sm_bytes_is(key, SM_OTLP_UNSAMPLED))
                whole->unsampled = sm_add_clamped(whole->unsampled, value->int_value);
            else if (sm_bytes_is(key, SM_OTLP_SKEWED))
                whole->skewed = sm_add_clamped(whole->skewed, value->int_value);
        }
        if (value->value_case != OTLP__ANY_VALUE__VALUE_STRING_VALUE)
            continue;
        if (sm_bytes_is(key, SM_OTLP_FILTERS))
            sm_sink_fact(out, SM_FACT_FILTERS, bytes_of(value->string_value));
        if (sm_bytes_is(key, SM_OTLP_MADE_FROM))
            read_marks(out, bytes_of(value->string_value));
        if (sm_bytes_is(key, SM_OTLP_LOST))
            sm_inherit_loss(out->profile, out->source, metric, bytes_of(value->string_value));
    }
    return SM_OK;
}

static sm_status read_profile(sm_otlp *file, sm_bytes scope, sm_bytes profile, sm_error *err)
{
    ProtobufCMessage *message;
    counting how;
    file->where = sm_decoder_position(&file->decoder, profile);
    SM_TRY(sm_decode(&file->decoder, &otlp__profile__descriptor, profile, &message, err));
    SM_TRY(choose_metric(file, (const Otlp__Profile *)message, &how, err));
    SM_TRY(read_omissions(file, scope, how.metric, err));
    for (sm_bytes sample; sm_take_block(&profile, SAMPLES, &sample);) {
        file->where = sm_decoder_position(&file->decoder, sample);
        sm_decoder_release(&file->decoder);
        SM_TRY(sm_decode(&file->decoder, &otlp__sample__descriptor, sample, &message, err));
        SM_TRY(add_sample(file, (const Otlp__Sample *)message, &how, err));
    }
    return SM_OK;
}

/* Other attributes can hold hosts, paths and arguments, and stay unread. */
static void note_jvm(sm_sink *out, const Otlp__Resource *resource)
{
    for (size_t i = 0; i < resource->n_attributes; i++) {
        const Otlp__KeyValue *pair = resource->attributes[i];
        const sm_bytes key = bytes_of(pair->key);
        if (!pair->value || key.size == 0)
            continue;
        if (pair->value->value_case == OTLP__ANY_VALUE__VALUE_INT_VALUE &&
            sm_bytes_is(key, SM_OTLP_PID))
            sm_sink_jvm(out)->pid = pair->value->int_value;
        if (pair->value->value_case != OTLP__ANY_VALUE__VALUE_STRING_VALUE ||
            pair->value->string_value.len == 0)
            continue;
        const sm_bytes text = bytes_of(pair->value->string_value);
        if (sm_bytes_is(key, SM_OTLP_SERVICE) && !sm_bytes_starts(text, SM_OTLP_UNKNOWN_SERVICE))
            sm_jvm_set_main(out->profile, sm_sink_jvm(out), text);
        if (sm_bytes_is(key, SM_OTLP_VERSION))
            sm_jvm_set_version(out->profile, sm_sink_jvm(out), text);
    }
}

/* `last` is the resource before it. One that differs is another process, with a clock of its own.
 */
static sm_status read_resource(sm_otlp *file, sm_bytes owned, sm_bytes *last, sm_error *err)
{
    SM_TRY(sm_check_fields(&file->decoder, owned, err));
    sm_bytes rest = owned, resource = sm_bytes_head(owned, 0);
    sm_take_block(&rest, RESOURCE, &resource);
    if (!last->data || !sm_bytes_equal(resource, *last)) {
        ProtobufCMessage *message;
        SM_TRY(sm_decode(&file->decoder, &otlp__resource__descriptor, resource, &message, err));
        file->out->clock = file->clocks[0] = file->clocks[1] = SM_NONE;
        sm_sink_next_jvm(file->out);
        note_jvm(file->out, (const Otlp__Resource *)message);
        *last = resource;
    }
    for (sm_bytes scoped; sm_take_block(&owned, SCOPE_PROFILES, &scoped);) {
        SM_TRY(sm_check_fields(&file->decoder, scoped, err));
        sm_bytes fields = scoped, scope = sm_bytes_head(scoped, 0);
        sm_take_block(&fields, SCOPE, &scope);
        for (sm_bytes profile; sm_take_block(&scoped, PROFILES, &profile);)
            SM_TRY(read_profile(file, scope, profile, err));
    }
    return SM_OK;
}

static sm_status read_file(sm_otlp *file, sm_error *err)
{
    SM_TRY(sm_check_fields(&file->decoder, file->decoder.file, err));
    SM_TRY(sm_otlp_read_dictionary(file, err));
    if (file->strings.count == 0)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(file->decoder.path),
                       "it has no dictionary; is it cut off?");
    sm_bytes last = {0};
    for (sm_bytes rest = file->decoder.file, owned;
         sm_take_block(&rest, RESOURCE_PROFILES, &owned);)
        SM_TRY(read_resource(file, owned, &last, err));
    return SM_OK;
}

static sm_status otlp_read(sm_input *in, sm_sink *out, sm_error *err)
{
    sm_otlp file = {.out = out, .decoder = {.path = in->path}};
    SM_TRY(sm_input_take_rest(in, &file.decoder.file, err));
    out->profile->sources.items[out->source].conversions = 1;
    const sm_status status = read_file(&file, err);
    sm_otlp_free(&file);
    return status;
}

const sm_reader sm_reader_otlp = {
    .name = "otlp", .description = "OpenTelemetry profiles", .bid = otlp_bid, .read = otlp_read};
