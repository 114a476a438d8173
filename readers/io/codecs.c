#include "readers/io/codecs.h"

#include "base/limit.h"
#include "base/memory.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* What xz -9 and zstd --long need is allowed, however low the limit is. */
static int64_t largest_window(void)
{
    enum { USUAL = 128 << 20 };
    return sm_limit_value(SM_LIMIT_BLOCK) > USUAL ? sm_limit_value(SM_LIMIT_BLOCK) : USUAL;
}

static const char invalid_data[] = "invalid data or a wrong checksum";

static sm_codec_result damaged(sm_codec_step *step, const char *cause)
{
    step->cause = cause;
    return SM_CODEC_DAMAGED;
}

static void note_left(sm_codec_step *step, size_t packed_left, size_t room_left)
{
    step->used = step->packed.size - packed_left;
    step->given = step->room - room_left;
}

static bool gzip_recognises(sm_bytes head)
{
    return sm_bytes_starts(head, "\x1F\x8B\x08");
}

static void *gzip_open(void)
{
    enum { GZIP_WINDOW = 16 + MAX_WBITS };
    z_stream *stream = SM_NEW(z_stream, 1);
    if (inflateInit2(stream, GZIP_WINDOW) != Z_OK)
        sm_out_of_memory();
    return stream;
}

static sm_codec_result gzip_unpack(void *state, sm_codec_step *step)
{
    z_stream *stream = state;
    stream->next_in = (const Bytef *)step->packed.data;
    stream->avail_in = (uInt)step->packed.size;
    stream->next_out = (Bytef *)step->into;
    stream->avail_out = (uInt)step->room;
    const int result = inflate(stream, Z_NO_FLUSH);
    note_left(step, stream->avail_in, stream->avail_out);
    if (result == Z_MEM_ERROR)
        sm_out_of_memory();
    if (result == Z_OK || result == Z_BUF_ERROR)
        return SM_CODEC_GOES_ON;
    return result == Z_STREAM_END ? SM_CODEC_ENDED
                                  : damaged(step, stream->msg ? stream->msg : invalid_data);
}

static void gzip_close(void *state)
{
    inflateEnd(state);
    free(state);
}

/* A skippable frame, which pzstd writes first, counts as a stream with nothing in it. */
static bool zstd_recognises(sm_bytes head)
{
    return sm_bytes_starts(head, "\x28\xB5\x2F\xFD") ||
           (sm_bytes_starts(sm_bytes_from(head, 1), "\x2A\x4D\x18") &&
            (head.data[0] & 0xF0) == 0x50);
}

static void *zstd_open(void)
{
    ZSTD_DCtx *context = sm_must(ZSTD_createDCtx());
    const ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    int log = bounds.upperBound;
    while (log > bounds.lowerBound && INT64_C(1) << log > largest_window())
        log--;
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, log);
    return context;
}

static sm_codec_result zstd_unpack(void *state, sm_codec_step *step)
{
    ZSTD_inBuffer in = {step->packed.data, step->packed.size, 0};
    ZSTD_outBuffer out = {step->into, step->room, 0};
    const size_t result = ZSTD_decompressStream(state, &out, &in);
    step->used = in.pos;
    step->given = out.pos;
    if (!ZSTD_isError(result))
        return result == 0 ? SM_CODEC_ENDED : SM_CODEC_GOES_ON;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        sm_out_of_memory();
    return ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge
               ? SM_CODEC_TOO_LARGE
               : damaged(step, ZSTD_getErrorName(result));
}

static void zstd_close(void *state)
{
    ZSTD_freeDCtx(state);
}

static bool xz_recognises(sm_bytes head)
{
    return sm_bytes_starts(head, "\xFD\x37\x7A\x58\x5A");
}

static void *xz_open(void)
{
    lzma_stream *stream = SM_NEW(lzma_stream, 1);
    if (lzma_stream_decoder(stream, (uint64_t)largest_window(), 0) != LZMA_OK)
        sm_out_of_memory();
    return stream;
}

static sm_codec_result xz_unpack(void *state, sm_codec_step *step)
{
    lzma_stream *stream = state;
    stream->next_in = (const uint8_t *)step->packed.data;
    stream->avail_in = step->packed.size;
    stream->next_out = (uint8_t *)step->into;
    stream->avail_out = step->room;
    const lzma_ret result = lzma_code(stream, LZMA_RUN);
    note_left(step, stream->avail_in, stream->avail_out);
    if (result == LZMA_MEM_ERROR)
        sm_out_of_memory();
    if (result == LZMA_OK || result == LZMA_BUF_ERROR)
        return SM_CODEC_GOES_ON;
    if (result == LZMA_MEMLIMIT_ERROR)
        return SM_CODEC_TOO_LARGE;
    return result == LZMA_STREAM_END ? SM_CODEC_ENDED : damaged(step, invalid_data);
}

static void xz_close(void *state)
{
    lzma_end(state);
    free(state);
}

/* "BZh" could as well start a text, so the mark of a block or of the end must follow. */
static bool bzip2_recognises(sm_bytes head)
{
    const sm_bytes mark = sm_bytes_from(head, 4);
    return sm_bytes_starts(head, "BZh") &&
           (sm_bytes_starts(mark, "1AY&SY") || sm_bytes_starts(mark, "\x17\x72\x45\x38\x50\x90"));
}

static void *bzip2_open(void)
{
    bz_stream *stream = SM_NEW(bz_stream, 1);
    if (BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
        sm_out_of_memory();
    return stream;
}

static sm_codec_result bzip2_unpack(void *state, sm_codec_step *step)
{
    bz_stream *stream = state;
    stream->next_in = (char *)step->packed.data;
    stream->avail_in = (unsigned)step->packed.size;
    stream->next_out = step->into;
    stream->avail_out = (unsigned)step->room;
    const int result = BZ2_bzDecompress(stream);
    note_left(step, stream->avail_in, stream->avail_out);
    if (result == BZ_MEM_ERROR)
        sm_out_of_memory();
    if (result == BZ_OK)
        return SM_CODEC_GOES_ON;
    return result == BZ_STREAM_END ? SM_CODEC_ENDED : damaged(step, invalid_data);
}

static void bzip2_close(void *state)
{
    BZ2_bzDecompressEnd(state);
    free(state);
}

static bool lz4_recognises(sm_bytes head)
{
    return sm_bytes_starts(head, "\x04\x22\x4D\x18");
}

typedef struct lz4_stream {
    LZ4F_dctx *context;
    size_t wanted; /* for its next step */
} lz4_stream;

static void *lz4_open(void)
{
    lz4_stream *stream = SM_NEW(lz4_stream, 1);
    LZ4F_createDecompressionContext(&stream->context, LZ4F_VERSION);
    sm_must(stream->context);
    stream->wanted = 1;
    return stream;
}

/* A call that fails gives nothing, so each gets no more than one block, and the checksum its own.
 */
static sm_codec_result lz4_unpack(void *state, sm_codec_step *step)
{
    lz4_stream *stream = state;
    step->used = sm_bytes_head(step->packed, stream->wanted).size;
    step->given = step->room;
    const size_t result = stream->wanted = LZ4F_decompress(
        stream->context, step->into, &step->given, step->packed.data, &step->used, NULL);
    if (!LZ4F_isError(result))
        return result == 0 ? SM_CODEC_ENDED : SM_CODEC_GOES_ON;
    /* The library's error codes are not part of its shared interface, but their names are. */
    if (strcmp(LZ4F_getErrorName(result), "ERROR_allocation_failed") == 0)
        sm_out_of_memory();
    return damaged(step, invalid_data);
}

static void lz4_close(void *state)
{
    LZ4F_freeDecompressionContext(((lz4_stream *)state)->context);
    free(state);
}

#define CODEC(name)                                                        \
    {                                                                      \
#name, name##_recognises, name##_open, name##_unpack, name##_close \
    }
static const sm_codec codecs[] = {CODEC(gzip), CODEC(zstd), CODEC(xz), CODEC(bzip2), CODEC(lz4)};

const sm_codec *sm_codec_for(sm_bytes head)
{
    for (size_t i = 0; i < SM_COUNT_OF(codecs); i++) {
        if (codecs[i].recognises(head))
            return &codecs[i];
    }
    return NULL;
}
