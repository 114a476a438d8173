#include "readers/protobuf.h"

#include "base/limit.h"

enum { VARINT_MAX = 10, FIELD_NUMBER_MAX = (1 << 29) - 1 };

static sm_status take_varint(sm_bytes *bytes, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < VARINT_MAX; i++) {
        if (i == bytes->size)
            return SM_TRUNCATED;
        const unsigned char byte = (unsigned char)bytes->data[i];
        *value |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *bytes = sm_bytes_from(*bytes, i + 1);
            return SM_OK;
        }
    }
    return SM_MALFORMED;
}

sm_status sm_take_field(sm_bytes *message, sm_field *field)
{
    sm_bytes rest = *message;
    *field = (sm_field){.content = {rest.data, 0}};
    uint64_t tag;
    SM_TRY(take_varint(&rest, &tag));
    if (tag >> 3 == 0 || tag >> 3 > FIELD_NUMBER_MAX)
        return SM_MALFORMED;
    field->number = (uint32_t)(tag >> 3);
    field->type = (ProtobufCWireType)(tag & 7);
    uint64_t size = 0;
    if (field->type == PROTOBUF_C_WIRE_TYPE_64BIT)
        size = 8;
    else if (field->type == PROTOBUF_C_WIRE_TYPE_32BIT)
        size = 4;
    else if (field->type == PROTOBUF_C_WIRE_TYPE_VARINT ||
             field->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        SM_TRY(take_varint(&rest, &field->value));
    else
        return SM_MALFORMED;
    if (field->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        size = field->value;
    field->content = sm_bytes_head(rest, size);
    if (size > rest.size)
        return SM_TRUNCATED;
    *message = sm_bytes_from(rest, size);
    return SM_OK;
}

bool sm_take_block(sm_bytes *message, uint32_t number, sm_bytes *content)
{
    for (sm_field field; sm_take_field(message, &field) == SM_OK;) {
        if (sm_field_is_block(&field, number)) {
            *content = field.content;
            return true;
        }
    }
    return false;
}

sm_status sm_place_failure(sm_status status, sm_position where, sm_error *err)
{
    if (status == SM_OK)
        return SM_OK;
    const sm_error unplaced = *err;
    return sm_fail(err, status, where, "%s", unplaced.message + unplaced.cause_at);
}

sm_status sm_check_fields(const sm_decoder *decoder, sm_bytes message, sm_error *err)
{
    sm_status status = SM_OK;
    for (sm_field field; message.size > 0 && status == SM_OK;)
        status = sm_take_field(&message, &field);
    if (status == SM_OK)
        return SM_OK;
    return sm_fail(err, SM_MALFORMED, sm_decoder_position(decoder, message), "a field %s",
                   status == SM_TRUNCATED ? "runs past the end; is the file cut off?"
                                          : "is not valid protobuf");
}

static void *allocate(void *context, size_t size)
{
    sm_decoder *decoder = context;
    if (size + decoder->arena.total <= (uint64_t)sm_limit_value(SM_LIMIT_BLOCK))
        return sm_arena_alloc(&decoder->arena, size);
    decoder->is_over_limit = true;
    return NULL;
}

static void leave_to_arena(void *context, void *pointer)
{
    (void)context;
    (void)pointer;
}

static sm_status keep_declared_fields(sm_decoder *decoder, const ProtobufCMessageDescriptor *type,
                                      sm_bytes bytes, sm_error *err)
{
    decoder->kept.size = 0;
    while (bytes.size > 0) {
        const sm_bytes from = bytes;
        sm_field field;
        const sm_status status = sm_take_field(&bytes, &field);
        if (status != SM_OK)
            return sm_fail(err, SM_MALFORMED, sm_decoder_position(decoder, from),
                           "a field of a %s message %s", type->short_name,
                           status == SM_TRUNCATED ? "runs past its end; is the file cut off?"
                                                  : "is not valid protobuf");
        if (protobuf_c_message_descriptor_get_field(type, field.number))
            sm_buffer_add(&decoder->kept, sm_bytes_head(from, from.size - bytes.size));
    }
    return SM_OK;
}

sm_status sm_decode(sm_decoder *decoder, const ProtobufCMessageDescriptor *type, sm_bytes bytes,
                    ProtobufCMessage **message, sm_error *err)
{
    SM_TRY(keep_declared_fields(decoder, type, bytes, err));
    ProtobufCAllocator allocator = {allocate, leave_to_arena, decoder};
    const sm_bytes kept = sm_buffer_bytes(&decoder->kept);
    *message = protobuf_c_message_unpack(type, &allocator, kept.size, (const uint8_t *)kept.data);
    if (*message)
        return SM_OK;
    const sm_position where = sm_decoder_position(decoder, bytes);
    if (!decoder->is_over_limit)
        return sm_fail(err, SM_MALFORMED, where, "a %s message does not fit its schema",
                       type->short_name);
    sm_limit_error(err, SM_LIMIT_BLOCK, where);
    return SM_LIMIT;
}

void sm_decoder_release(sm_decoder *decoder)
{
    sm_arena_reset(&decoder->arena);
}

void sm_decoder_free(sm_decoder *decoder)
{
    sm_arena_free(&decoder->arena);
    sm_buffer_free(&decoder->kept);
}
