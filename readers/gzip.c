/* gzip goes through zlib, because libarchive's filter does not check the CRC and gives up the
 * last block of a cut file. */
#include "readers/layers.h"

#include "base/memory.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, MOST_AT_ONCE = 1 << 30 };

typedef struct gzip {
    sm_input *outer;
    z_stream stream;
    int64_t produced;
    bool is_between_members;
} gzip;

static bool gzip_recognises(sm_bytes head)
{
    return sm_bytes_starts(head, "\x1F\x8B\x08");
}

/* False at the end. Zeros after the last member are a tape's or a copier's padding. */
static bool start_member(gzip *g, sm_error *err)
{
    sm_bytes held;
    while ((held = sm_input_peek(g->outer, 3)).size > 0 && held.data[0] == '\0')
        sm_input_consume(g->outer, 1);
    if (held.size == 0)
        return false;
    if (!gzip_recognises(held)) {
        sm_error_set(err, SM_DAMAGED, (sm_position){g->outer->path, g->produced, 0},
                     "the gzip data ends here, and %lld more bytes are not gzip",
                     (long long)sm_input_drain(g->outer));
        return false;
    }
    g->is_between_members = false;
    return inflateReset(&g->stream) == Z_OK;
}

static size_t inflate_some(gzip *g, char *into, size_t room, sm_error *err)
{
    const sm_bytes held = sm_bytes_head(sm_input_peek(g->outer, 1), MOST_AT_ONCE);
    g->stream.next_in = (const Bytef *)held.data;
    g->stream.avail_in = (uInt)held.size;
    g->stream.next_out = (Bytef *)into;
    g->stream.avail_out = (uInt)room;
    const int result = inflate(&g->stream, Z_NO_FLUSH);
    const size_t given = room - g->stream.avail_out;
    sm_input_consume(g->outer, held.size - g->stream.avail_in);
    g->produced += (int64_t)given;
    const sm_position where = {g->outer->path, g->produced, 0};
    if (result == Z_MEM_ERROR)
        sm_out_of_memory();
    else if (result == Z_STREAM_END)
        g->is_between_members = true;
    else if (result == Z_BUF_ERROR)
        sm_error_set(err, SM_TRUNCATED, where, "the gzip data is cut off");
    else if (result != Z_OK)
        sm_error_set(err, SM_DAMAGED, where,
                     "the gzip data is damaged (%s), so what came before may be wrong too; "
                     "%lld packed bytes were not read",
                     g->stream.msg ? g->stream.msg : "unknown cause",
                     (long long)sm_input_drain(g->outer));
    return given;
}

static size_t gzip_read(void *context, char *into, size_t room, sm_error *err)
{
    gzip *g = context;
    size_t given = 0;
    while (given == 0 && err->status == SM_OK && (!g->is_between_members || start_member(g, err)))
        given = inflate_some(g, into, room, err);
    return given;
}

static sm_feed gzip_open(sm_input *outer)
{
    gzip *g = SM_NEW(gzip, 1);
    g->outer = outer;
    if (inflateInit2(&g->stream, GZIP_WINDOW) != Z_OK)
        sm_out_of_memory();
    return (sm_feed){gzip_read, g};
}

static void gzip_close(sm_feed feed)
{
    gzip *g = feed.context;
    inflateEnd(&g->stream);
    free(g);
}

const sm_layer sm_layer_gzip = {gzip_recognises, gzip_open, gzip_close};
