/* pprof's profile.proto, from any producer. */
#include "readers/reader.h"

#include "base/limit.h"
#include "readers/pprof/file.h"

enum { ENTRIES_TO_CONVINCE = 16 };

/* For each field of a Profile that is a message, the wire types of that message's own fields:
 * "v" for a varint, "b" for a block, "p" for either. */
static const char *const shapes[] = {
    [SM_PPROF_SAMPLE_TYPE] = "vv", [SM_PPROF_SAMPLE] = "ppb",     [SM_PPROF_MAPPING] = "vvvvvvvvvv",
    [SM_PPROF_LOCATION] = "vvvbv", [SM_PPROF_FUNCTION] = "vvvvv", [SM_PPROF_PERIOD_TYPE] = "vv",
    [SM_PPROF_DOC_URL] = NULL};

static bool has_shape(sm_bytes message, const char *shape)
{
    for (sm_field field; message.size > 0;) {
        if (sm_take_field(&message, &field) != SM_OK || field.number > strlen(shape))
            return false;
        const char wanted = shape[field.number - 1];
        if (!(field.type == PROTOBUF_C_WIRE_TYPE_VARINT && wanted != 'b') &&
            !(field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED && wanted != 'v'))
            return false;
    }
    return true;
}

static bool has_right_type(const sm_field *field)
{
    const bool is_block = field->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    if (field->number > SM_PPROF_DOC_URL)
        return true;
    if (shapes[field->number] || field->number == SM_PPROF_STRING)
        return is_block;
    return field->type == PROTOBUF_C_WIRE_TYPE_VARINT ||
           (is_block && field->number == SM_PPROF_COMMENT);
}

/* The format has no magic number, so entries of the right shape are the only evidence. */
static sm_bid pprof_bid(sm_bytes head)
{
    int entries = 0;
    bool has_strings = false;
    bool has_types = false;
    sm_field field;
    while (entries < ENTRIES_TO_CONVINCE && sm_take_field(&head, &field) == SM_OK) {
        if (!has_right_type(&field) || (field.number > SM_PPROF_DOC_URL && entries == 0))
            return SM_BID_NO;
        if (field.number == SM_PPROF_STRING) {
            if (!has_strings && field.content.size > 0 && !has_types)
                return SM_BID_NO;
            has_strings = true;
            entries++;
        } else if (field.number <= SM_PPROF_DOC_URL && shapes[field.number]) {
            if (!has_shape(field.content, shapes[field.number]))
                return SM_BID_NO;
            has_types |= field.number == SM_PPROF_SAMPLE_TYPE && field.content.size > 0;
            entries += field.content.size > 0;
        }
    }
    if (entries == ENTRIES_TO_CONVINCE || (has_types && has_strings))
        return SM_BID_LIKELY;
    return has_types ? SM_BID_WEAK : SM_BID_NO;
}

static sm_status add_string(sm_pprof *file, sm_bytes text, sm_error *err)
{
    if (file->strings.count == 0 && text.size > 0)
        return sm_fail(err, SM_MALFORMED, file->where, "the first string is not the empty one");
    SM_TRY(sm_limit_check(SM_LIMIT_NAME, text.size, file->where, err));
    SM_PUSH(&file->strings, sm_stacks_string(&file->out->profile->stacks, text));
    return SM_OK;
}

/* Checks that every field is whole, takes the strings, and gathers the small fields in `run`. */
static sm_status survey_fields(sm_pprof *file, sm_buffer *run, sm_error *err)
{
    bool has_time = false;
    for (sm_bytes rest = file->decoder.file; rest.size > 0;) {
        const sm_bytes from = rest;
        file->where = sm_decoder_position(&file->decoder, from);
        sm_field field;
        const sm_status status = sm_take_field(&rest, &field);
        if (status == SM_TRUNCATED)
            return sm_fail(err, SM_MALFORMED, file->where,
                           "a field runs past the end; the file is cut off or damaged");
        if (status != SM_OK || !has_right_type(&field))
            return sm_fail(err, SM_MALFORMED, file->where, "this is no field of a pprof profile");
        if (field.number == SM_PPROF_TIME && has_time)
            return sm_fail(err, SM_MALFORMED, file->where,
                           "a second profile is joined on; give each as an input of its own");
        has_time |= field.number == SM_PPROF_TIME && field.value != 0;
        if (field.number == SM_PPROF_STRING)
            SM_TRY(add_string(file, field.content, err));
        else if (field.number < SM_PPROF_SAMPLE || field.number > SM_PPROF_STRING)
            sm_buffer_add(run, sm_bytes_head(from, from.size - rest.size));
    }
    file->where = SM_IN_FILE(file->decoder.path);
    if (file->strings.count == 0)
        return sm_fail(err, SM_MALFORMED, file->where, "it has no string table; is it cut off?");
    return SM_OK;
}

static sm_status check_type(void *file, const void *entry, sm_error *err)
{
    const Pprof__ValueType *type = entry;
    uint32_t unused;
    SM_TRY(sm_pprof_string(file, type->type, &unused, err));
    return sm_pprof_string(file, type->unit, &unused, err);
}

/* Once they are gathered in `run`, a fault in these fields could no longer be placed. */
static sm_status check_small_fields(sm_pprof *file, sm_error *err)
{
    SM_TRY(sm_pprof_each(file, SM_PPROF_SAMPLE_TYPE, check_type, file, err));
    SM_TRY(sm_pprof_each(file, SM_PPROF_PERIOD_TYPE, check_type, file, err));
    sm_field field;
    for (sm_bytes from = file->decoder.file, rest = from; sm_take_field(&rest, &field) == SM_OK;
         from = rest) {
        const bool names_string =
            field.number == SM_PPROF_DROP_FRAMES || field.number == SM_PPROF_KEEP_FRAMES ||
            field.number == SM_PPROF_COMMENT || field.number == SM_PPROF_DEFAULT_TYPE;
        if (!names_string || field.type != PROTOBUF_C_WIRE_TYPE_VARINT)
            continue;
        uint32_t unused;
        file->where = sm_decoder_position(&file->decoder, from);
        SM_TRY(sm_pprof_string(file, (int64_t)field.value, &unused, err));
    }
    file->where = SM_IN_FILE(file->decoder.path);
    return SM_OK;
}

/* The samples have no times, so a window cannot choose among them. Without a clock, the user is
 * told so. */
static void note_time(const sm_pprof *file)
{
    const int64_t start = file->run->time_nanos > 0 ? file->run->time_nanos : 0;
    const int64_t duration = file->run->duration_nanos > 0 ? file->run->duration_nanos : 0;
    if ((start == 0 && duration == 0) || sm_has_window(&file->out->profile->options.time)) {
        file->out->profile->sources.items[file->out->source].duration = duration;
        return;
    }
    sm_sink_start_clock(file->out, start > 0 ? SM_CLOCK_WALL : SM_CLOCK_OWN);
    sm_sink_cover(file->out, start);
    sm_sink_cover(file->out, sm_add_clamped(start, duration));
}

static sm_status read_file(sm_pprof *file, sm_buffer *run, sm_error *err)
{
    SM_TRY(survey_fields(file, run, err));
    SM_TRY(check_small_fields(file, err));
    const sm_bytes whole = file->decoder.file;
    file->decoder.file = sm_buffer_bytes(run);
    ProtobufCMessage *message;
    SM_TRY(
        sm_decode(&file->decoder, &pprof__profile__descriptor, file->decoder.file, &message, err));
    file->decoder.file = whole;
    file->run = (Pprof__Profile *)message;
    SM_TRY(sm_pprof_read_metrics(file, err));
    SM_TRY(sm_pprof_read_locations(file, err));
    note_time(file);
    file->out->profile->sources.items[file->out->source].conversions = 1;
    const sm_status status = sm_pprof_read_samples(file, err);
    sm_pprof_recognise_trees(file->out->profile);
    return status;
}

static sm_status pprof_read(sm_input *in, sm_sink *out, sm_error *err)
{
    sm_pprof file = {.out = out, .decoder = {.path = in->path}};
    SM_TRY(sm_input_take_rest(in, &file.decoder.file, err));
    sm_buffer run = {0};
    const sm_status status = read_file(&file, &run, err);
    sm_buffer_free(&run);
    sm_decoder_free(&file.decoder);
    sm_map_free(&file.location_of_id);
    SM_RELEASE(&file.strings);
    SM_RELEASE(&file.metrics);
    SM_RELEASE(&file.locations);
    SM_RELEASE(&file.frames);
    return status;
}

const sm_reader sm_reader_pprof = {
    .name = "pprof", .description = "pprof profile", .bid = pprof_bid, .read = pprof_read};
