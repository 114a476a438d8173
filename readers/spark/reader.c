/* spark's .sparkprofile: one protobuf message, laid out as schema/spark.proto says. */
#include "readers/reader.h"

#include "readers/spark/file.h"

enum { START_TIME_FIELD = 2, INTERVAL_FIELD = 3, THREAD_NAME_FIELD = 1, THREAD_NODES_FIELD = 3 };
enum { MODE_EXECUTION, MODE_ALLOCATION };
enum { ONLY_SLOW_TICKS = 1 };

/* Finds a field in a message that may be cut off. */
static bool find_field(sm_bytes message, uint32_t number, ProtobufCWireType type, sm_field *field)
{
    for (sm_status status = SM_OK; status == SM_OK && message.size > 0;) {
        status = sm_take_field(&message, field);
        if (status != SM_MALFORMED && field->number == number)
            return field->type == type;
    }
    return false;
}

/* The format has no magic number. spark's heap summaries and health reports have no start time. */
static sm_bid spark_bid(sm_bytes head)
{
    const ProtobufCWireType block = PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    const ProtobufCWireType varint = PROTOBUF_C_WIRE_TYPE_VARINT;
    sm_field metadata;
    sm_field thread;
    sm_field field;
    const sm_status status = sm_take_field(&head, &metadata);
    if (status == SM_MALFORMED || !sm_field_is_block(&metadata, SM_SPARK_METADATA))
        return SM_BID_NO;
    if (find_field(metadata.content, START_TIME_FIELD, varint, &field) &&
        field.value > UINT64_C(1000000000000) && field.value < UINT64_C(9000000000000))
        return SM_BID_LIKELY;
    return status == SM_OK && find_field(metadata.content, INTERVAL_FIELD, varint, &field) &&
                   sm_take_field(&head, &thread) != SM_MALFORMED &&
                   sm_field_is_block(&thread, SM_SPARK_THREADS) &&
                   find_field(thread.content, THREAD_NAME_FIELD, block, &field) &&
                   find_field(thread.content, THREAD_NODES_FIELD, block, &field)
               ? SM_BID_WEAK
               : SM_BID_NO;
}

static sm_status choose_metric(sm_spark *file, sm_error *err)
{
    const Spark__Metadata *metadata = file->metadata;
    sm_profile *profile = file->out->profile;
    if (metadata->mode != MODE_EXECUTION && metadata->mode != MODE_ALLOCATION)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(file->decoder.path),
                       "its sampler mode, %d, is neither execution nor allocation",
                       (int)metadata->mode);
    const bool is_time = metadata->mode == MODE_EXECUTION;
    file->metric = is_time ? sm_profile_metric(profile, "wall", SM_UNIT_NANOSECONDS)
                           : sm_profile_metric(profile, "alloc", SM_UNIT_BYTES);
    file->unit = is_time ? SM_MILLISECOND : 1;
    sm_metric *metric = &profile->metrics.items[file->metric];
    metric->lacks_events = true;
    sm_metric_note_period(metric, metadata->interval > 0
                                      ? metadata->interval * (is_time ? SM_MICROSECOND : 1)
                                      : SM_UNKNOWN);
    const Spark__Aggregator *aggregator = metadata->aggregator;
    if (aggregator && aggregator->type == ONLY_SLOW_TICKS)
        sm_sink_fact(
            file->out, "only_ticks_over",
            sm_bytes_of(
                sm_format("%s ms", sm_format_fixed(aggregator->tick_threshold, 3).text).text));
    return SM_OK;
}

/* Protobuf would merge the two, and give the second's threads the first's windows. */
static sm_status refuse_joined(const sm_spark *file, sm_error *err)
{
    sm_bytes rest = file->decoder.file;
    sm_bytes metadata;
    sm_take_block(&rest, SM_SPARK_METADATA, &metadata);
    if (!sm_take_block(&rest, SM_SPARK_METADATA, &metadata))
        return SM_OK;
    return sm_fail(err, SM_MALFORMED, sm_decoder_position(&file->decoder, metadata),
                   "a second profile is joined on; give each as an input of its own");
}

static sm_status read_file(sm_spark *file, sm_error *err)
{
    static const Spark__Metadata no_metadata = SPARK__METADATA__INIT;
    SM_TRY(refuse_joined(file, err));
    ProtobufCMessage *message;
    SM_TRY(
        sm_decode(&file->decoder, &spark__profile__descriptor, file->decoder.file, &message, err));
    file->profile = (const Spark__Profile *)message;
    file->metadata = file->profile->metadata ? file->profile->metadata : &no_metadata;
    SM_TRY(choose_metric(file, err));
    SM_TRY(sm_spark_read_windows(file, err));
    return sm_spark_read_threads(file, err);
}

static sm_status spark_read(sm_input *in, sm_sink *out, sm_error *err)
{
    sm_spark file = {.out = out, .decoder = {.path = in->path}};
    SM_TRY(sm_input_take_rest(in, &file.decoder.file, err));
    const sm_status status = read_file(&file, err);
    sm_decoder_free(&file.decoder);
    SM_RELEASE(&file.windows);
    return status;
}

const sm_reader sm_reader_spark = {.name = "spark",
                                   .description = "spark profile (.sparkprofile)",
                                   .bid = spark_bid,
                                   .read = spark_read};
