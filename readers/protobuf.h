/* Protobuf messages, a field at a time.
 *
 * Given a whole file, protobuf-c would build a tree many times its size, and recurse as deep as
 * the file nests. So readers split the outer levels here, and it decodes each small message. */
#ifndef SM_READERS_PROTOBUF_H
#define SM_READERS_PROTOBUF_H

#include "base/arena.h"
#include "base/error.h"
#include "base/text/buffer.h"

#include <protobuf-c/protobuf-c.h>

typedef struct sm_field {
    uint32_t number;
    ProtobufCWireType type;
    uint64_t value;   /* of a varint; the claimed length of a message or string */
    sm_bytes content; /* of a message or string */
} sm_field;

/* Takes the next field off `message`. With SM_TRUNCATED, `field` holds as much as there is, and
 * its number is 0 if not even that is known. `message` moves only with SM_OK. */
sm_status sm_take_field(sm_bytes *message, sm_field *field);

static inline bool sm_field_is_block(const sm_field *field, uint32_t number)
{
    return field->number == number && field->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
}

/* Takes fields off `message` until one is a message or string of that number. */
bool sm_take_block(sm_bytes *message, uint32_t number, sm_bytes *content);

/* Ready when `path` and `file` are set and the rest is zero. */
typedef struct sm_decoder {
    const char *path;
    sm_bytes file; /* every message lies within it */
    sm_arena arena;
    sm_buffer kept;
    bool is_over_limit;
} sm_decoder;

/* Where a part of the file is. */
static inline sm_position sm_decoder_position(const sm_decoder *decoder, sm_bytes part)
{
    return (sm_position){decoder->path, part.data - decoder->file.data, 0};
}

/* Passes on `status`. A failure that knew only its file, as the sink's do, gains its place. */
sm_status sm_place_failure(sm_status status, sm_position where, sm_error *err);

/* Checks that a message's fields are whole, so that sm_take_block misses none. */
sm_status sm_check_fields(const sm_decoder *decoder, sm_bytes message, sm_error *err);
/* Decodes the fields of `bytes` that `type` declares, and checks that the others are whole. So a
 * schema leaves out what is large, recursive or private, and its reader finds what it needs of that
 * with sm_take_field. `*message` lasts until sm_decoder_release. */
sm_status sm_decode(sm_decoder *decoder, const ProtobufCMessageDescriptor *type, sm_bytes bytes,
                    ProtobufCMessage **message, sm_error *err);
/* Frees every message decoded so far. The decoder stays ready. */
void sm_decoder_release(sm_decoder *decoder);
void sm_decoder_free(sm_decoder *decoder);

#endif
