/* An input: a stream of bytes to peek at and consume.
 *
 * Bytes that it hands out are borrowed, and last until the next call that reads from it.
 *
 * When its feed fails, a reader sees only an early end. The failure is kept here and reported by
 * the loader, so readers need not tell the two apart. */
#ifndef SM_READERS_IO_INPUT_H
#define SM_READERS_IO_INPUT_H

#include "base/error.h"
#include "base/text/buffer.h"

/* Bytes that were read ahead lie in another core's cache, so scanners ask for them this early. */
enum { SM_FETCH_DISTANCE = 1024, SM_CACHE_LINE = 64 };

/* Where bytes come from. `read` returns how many it gave, and 0 at the end. It reports a failure
 * by filling in `err`, with or without last bytes, and is then not called again. */
typedef struct sm_feed {
    size_t (*read)(void *context, char *into, size_t room, sm_error *err);
    void *context;
} sm_feed;

/* Sees each line first, and says whether it took it away from the input's reader. */
typedef struct sm_line_filter {
    bool (*take)(void *context, sm_bytes line);
    void *context;
} sm_line_filter;

/* The part of a reader's work that needs nothing of earlier blocks. The second core does it for
 * some of the blocks that it reads ahead, so no result may depend on which. */
typedef struct sm_preview {
    void (*look)(void *context, sm_bytes block, sm_buffer *notes);
    void *context; /* for `look` alone, until the preview is replaced */
} sm_preview;

typedef struct sm_input {
    const char *path; /* borrowed; for messages */
    sm_feed feed;
    char *buffer;
    size_t capacity;
    size_t start, end;     /* the bytes not consumed yet */
    int64_t offset;        /* of `start` in the stream */
    int64_t line;          /* the number of the last line taken */
    bool line_is_cut;      /* that line ended with the input, not with a line end */
    bool line_is_too_long; /* that line is past SM_LIMIT_LINE, which is the `failure` */
    bool splits_at_cr;     /* a lone CR ends a line too */
    bool is_exhausted;     /* the feed has no more */
    int64_t hole;          /* where the first zero byte among the lines is; -1 if there is none */
    size_t plain_line_max; /* the longest line that sm_input_take_line may take by itself */
    sm_error failure;      /* its status is SM_OK while there is none */
    /* The offset from which a second thread reads ahead; INT64_MAX for never. */
    int64_t ahead_from;
    struct sm_ahead *ahead;
    sm_preview preview;
    sm_bytes notes;        /* of the newest block, or empty. The reader takes off those it used */
    const char *previewed; /* the start of that block, in the buffer */
    sm_line_filter filter;
} sm_input;

void sm_input_open(sm_input *in, const char *path, sm_feed feed);
/* Replaces the preview, which may be zeroed. */
void sm_input_preview(sm_input *in, sm_preview preview);
void sm_input_filter(sm_input *in, sm_line_filter filter);
/* Ends any reading ahead, after which the input has no more. */
void sm_input_stop(sm_input *in);
void sm_input_close(sm_input *in);

/* A feed over bytes in memory, which gives at most `block` of them at a time. */
typedef struct sm_memory_feed {
    sm_bytes rest;
    size_t block;
} sm_memory_feed;
sm_feed sm_feed_from_memory(sm_memory_feed *memory);

/* Reads until `wanted` bytes are buffered or the input ends. The buffer grows only as bytes
 * arrive, so `wanted` may be a length that the input claims. */
void sm_input_fill(sm_input *in, size_t wanted);

/* All buffered bytes: at least `wanted`, unless the input ends first. */
static inline sm_bytes sm_input_peek(sm_input *in, size_t wanted)
{
    if (in->end - in->start < wanted)
        sm_input_fill(in, wanted);
    return (sm_bytes){in->buffer + in->start, in->end - in->start};
}

/* Passes over bytes that were peeked at. */
static inline void sm_input_consume(sm_input *in, size_t size)
{
    in->start += size;
    in->offset += (int64_t)size;
}

/* Where the next byte is. */
static inline sm_position sm_input_position(const sm_input *in)
{
    return (sm_position){in->path, in->offset, 0};
}

/* Where the last line taken is. */
static inline sm_position sm_input_line_position(const sm_input *in)
{
    return (sm_position){in->path, -1, in->line};
}

/* Takes exactly `size` bytes. SM_TRUNCATED if there are fewer, and then none is consumed. */
sm_status sm_input_take(sm_input *in, uint64_t size, sm_bytes *bytes, sm_error *err);
/* Goes on in the memory of `other`, which gets the input's. So bytes that were taken outlast
 * further reading without being copied. Those that are not consumed yet are. */
void sm_input_exchange_memory(sm_input *in, sm_buffer *other);
/* Takes all that is left, within SM_LIMIT_BLOCK. */
sm_status sm_input_take_rest(sm_input *in, sm_bytes *bytes, sm_error *err);
/* Passes over zero bytes. False if the input ends with them. */
bool sm_input_skip_zeros(sm_input *in);
/* Consumes all that is left, and says how much that was. */
int64_t sm_input_drain(sm_input *in);

/* Undoes the taking of a line, with no other call between. */
static inline void sm_input_put_back_line(sm_input *in, sm_bytes line)
{
    const size_t start = (size_t)(line.data - in->buffer);
    in->offset -= (int64_t)(in->start - start);
    in->start = start;
    in->line--;
}

/* For sm_input_take_line. */
bool sm_input_take_any_line(sm_input *in, sm_bytes *line);

/* Takes the next line, without its LF, CRLF or CR. False at the end. */
static inline bool sm_input_take_line(sm_input *in, sm_bytes *line)
{
    /* Most lines lie whole in the buffer, and end in a plain LF. */
    const char *start = in->buffer + in->start;
    const char *end = in->plain_line_max > 0 ? memchr(start, '\n', in->end - in->start) : NULL;
    if (!end || end == start || end[-1] == '\r' || (size_t)(end - start) > in->plain_line_max)
        return sm_input_take_any_line(in, line);
    if (in->buffer + in->end - end > SM_FETCH_DISTANCE) {
        __builtin_prefetch(end + SM_FETCH_DISTANCE - SM_CACHE_LINE);
        __builtin_prefetch(end + SM_FETCH_DISTANCE);
    }
    *line = (sm_bytes){start, (size_t)(end - start)};
    in->line++;
    in->line_is_cut = false;
    sm_input_consume(in, line->size + 1);
    return true;
}

#endif
