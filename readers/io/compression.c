/* Compressed streams, one after another, as one stream. */
#include "readers/io/layer.h"

#include "base/limit.h"
#include "base/memory.h"
#include "base/text/format.h"
#include "readers/io/codecs.h"

enum { MOST_AT_ONCE = 1 << 30 };

typedef struct unpacker {
    sm_input *outer;
    const sm_codec *codec; /* of the present stream, or else of the last */
    void *state;           /* NULL between streams */
    int64_t produced;
} unpacker;

static sm_position position_of(const unpacker *u)
{
    return (sm_position){u->outer->path, u->produced, 0};
}

/* False at the end. */
static bool start_stream(unpacker *u, sm_error *err)
{
    const sm_bytes head = sm_peek_past_padding(u->outer);
    const sm_codec *codec = sm_codec_for(head);
    if (codec) {
        u->codec = codec;
        u->state = codec->open();
    } else if (head.size > 0) {
        sm_error_set(err, SM_DAMAGED, position_of(u),
                     "the %s data ends here, and what follows it (%s) is not compressed and was "
                     "not read",
                     u->codec->name, sm_format_counted(sm_input_drain(u->outer), "byte").text);
    }
    return codec != NULL;
}

static void end_stream(unpacker *u)
{
    if (u->state)
        u->codec->close(u->state);
    u->state = NULL;
}

static size_t unpack_some(unpacker *u, char *into, size_t room, sm_error *err)
{
    const sm_bytes held = sm_input_peek(u->outer, 1);
    sm_codec_step step = {.packed = sm_bytes_head(held, MOST_AT_ONCE),
                          .into = into,
                          .room = room < MOST_AT_ONCE ? room : MOST_AT_ONCE};
    const sm_codec_result result = u->codec->unpack(u->state, &step);
    sm_input_consume(u->outer, step.used);
    u->produced += (int64_t)step.given;
    if (result == SM_CODEC_ENDED) {
        end_stream(u);
    } else if (result == SM_CODEC_TOO_LARGE) {
        sm_limit_error(err, SM_LIMIT_BLOCK, position_of(u));
        sm_error_append(err, ", as %s needs its whole window in memory", u->codec->name);
    } else if (result == SM_CODEC_DAMAGED) {
        sm_error_set(err, SM_DAMAGED, position_of(u),
                     "the %s data is damaged (%s), so what came before may be wrong too; the "
                     "rest (%s) was not read",
                     u->codec->name, step.cause,
                     sm_format_counted(sm_input_drain(u->outer), "packed byte").text);
    } else if (held.size == 0 && step.given == 0) {
        sm_error_set(err, SM_TRUNCATED, position_of(u), "the %s data is cut off", u->codec->name);
    }
    return step.given;
}

static size_t compression_read(void *context, char *into, size_t room, sm_error *err)
{
    unpacker *u = context;
    size_t given = 0;
    while (given == 0 && err->status == SM_OK && (u->state || start_stream(u, err)))
        given = unpack_some(u, into, room, err);
    return given;
}

static bool compression_recognises(sm_bytes head)
{
    return sm_codec_for(head) != NULL;
}

static sm_feed compression_open(sm_input *outer)
{
    unpacker *u = SM_NEW(unpacker, 1);
    u->outer = outer;
    return (sm_feed){compression_read, u};
}

static void compression_close(sm_feed feed)
{
    end_stream(feed.context);
    free(feed.context);
}

const sm_layer sm_layer_compression = {compression_recognises, compression_open, compression_close};
