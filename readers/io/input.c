#include "readers/io/input.h"

#include "base/limit.h"
#include "base/memory.h"
#include "base/os/threads.h"
#include "readers/io/ahead.h"

enum { LINE_END_SAMPLE = 64 * 1024 };

void sm_input_open(sm_input *in, const char *path, sm_feed feed)
{
    *in = (sm_input){.path = path,
                     .feed = feed,
                     .capacity = SM_BLOCK_BUFFER,
                     .hole = -1,
                     .ahead_from = INT64_MAX};
    in->buffer = sm_realloc(NULL, in->capacity, 1);
}

void sm_input_preview(sm_input *in, sm_preview preview)
{
    in->preview = preview;
    in->notes = (sm_bytes){0};
    if (in->ahead)
        sm_ahead_preview(in->ahead, preview);
}

void sm_input_stop(sm_input *in)
{
    in->notes = (sm_bytes){0};
    if (in->ahead)
        sm_ahead_stop(in->ahead);
    in->ahead = NULL;
    in->is_exhausted = true;
}

void sm_input_close(sm_input *in)
{
    sm_input_stop(in);
    free(in->buffer);
    in->buffer = NULL;
}

static size_t read_memory(void *context, char *into, size_t room, sm_error *err)
{
    (void)err;
    sm_memory_feed *memory = context;
    const sm_bytes given = sm_bytes_head(memory->rest, room < memory->block ? room : memory->block);
    if (given.size > 0)
        memcpy(into, given.data, given.size);
    memory->rest = sm_bytes_from(memory->rest, given.size);
    return given.size;
}

sm_feed sm_feed_from_memory(sm_memory_feed *memory)
{
    return (sm_feed){read_memory, memory};
}

/* Makes room for a block after the bytes that are held. */
static void make_room(sm_input *in)
{
    const size_t held = in->end - in->start;
    if (held <= in->start) {
        const size_t end = sm_page_start(in->buffer, held);
        memmove(in->buffer + end - held, in->buffer + in->start, held);
        in->start = end - held;
        in->end = end;
    }
    if (in->capacity - in->end < SM_BLOCK_SIZE) {
        in->capacity *= 2;
        in->buffer = sm_realloc(in->buffer, in->capacity, 1);
    }
}

static size_t read_block(sm_input *in)
{
    make_room(in);
    return in->feed.read(in->feed.context, in->buffer + in->end, SM_BLOCK_SIZE, &in->failure);
}

/* It is cheaper to move the few bytes that are held to the block than the block to them, unless
 * more than a block is wanted: then a buffer that has grown is needed again. */
static size_t take_block(sm_input *in, sm_block_read *block, size_t wanted)
{
    if (block->failure.status != SM_OK)
        in->failure = block->failure;
    in->notes = (sm_bytes){0};
    const size_t held = in->end - in->start;
    if (held > SM_BLOCK_LEAD || wanted > SM_BLOCK_BUFFER) {
        make_room(in);
        memcpy(in->buffer + in->end, block->buffer + block->start, block->size);
        return block->size;
    }
    char *used = in->buffer;
    memcpy(block->buffer + block->start - held, used + in->start, held);
    in->buffer = block->buffer;
    block->buffer = in->capacity > SM_BLOCK_BUFFER ? sm_realloc(used, SM_BLOCK_BUFFER, 1) : used;
    in->capacity = SM_BLOCK_BUFFER;
    in->start = block->start - held;
    in->end = block->start;
    in->notes = sm_buffer_bytes(&block->notes);
    in->previewed = in->buffer + block->start;
    return block->size;
}

/* A crash leaves zeros in place of what was not written yet. Those at the very start are only
 * what truncating a log in use leaves. The last `size` bytes held are new. */
static void look_for_hole(sm_input *in, size_t size)
{
    const char *first = in->buffer + in->start;
    const char *end = in->buffer + in->end;
    const char *at = end - size;
    while (in->line == 0 && at < end && *at == '\0')
        at++;
    at = in->hole < 0 ? memchr(at, '\0', (size_t)(end - at)) : NULL;
    if (at)
        in->hole = in->offset + (at - first);
}

void sm_input_fill(sm_input *in, size_t wanted)
{
    while (in->end - in->start < wanted && !in->is_exhausted) {
        if (in->offset >= in->ahead_from && sm_has_spare_core()) {
            in->ahead = sm_ahead_start(in->feed, in->preview);
            in->ahead_from = INT64_MAX;
        }
        sm_block_read *block = in->ahead ? sm_ahead_take(in->ahead) : NULL;
        const size_t given = block ? take_block(in, block, wanted) : read_block(in);
        in->end += given;
        if (in->line > 0 && (!block || block->has_zero))
            look_for_hole(in, given);
        in->is_exhausted = given == 0 || in->failure.status != SM_OK;
    }
}

sm_status sm_input_take(sm_input *in, uint64_t size, sm_bytes *bytes, sm_error *err)
{
    const uint64_t most = (uint64_t)sm_limit_value(SM_LIMIT_BLOCK);
    const sm_bytes held = sm_input_peek(in, size <= most ? size : most + 1);
    if (held.size > most)
        SM_TRY(sm_limit_check(SM_LIMIT_BLOCK, size, sm_input_position(in), err));
    if (held.size < size)
        return sm_fail(err, SM_TRUNCATED, sm_input_position(in),
                       "the input ends %llu bytes too early",
                       (unsigned long long)(size - held.size));
    *bytes = sm_bytes_head(held, size);
    sm_input_consume(in, size);
    return SM_OK;
}

void sm_input_exchange_memory(sm_input *in, sm_buffer *other)
{
    const size_t held = in->end - in->start;
    sm_buffer next = {other->data, 0, other->capacity};
    memcpy(sm_buffer_room(&next, held + SM_BLOCK_BUFFER), in->buffer + in->start, held);
    *other = (sm_buffer){in->buffer, 0, in->capacity};
    in->buffer = next.data;
    in->capacity = next.capacity;
    in->start = 0;
    in->end = held;
}

sm_status sm_input_take_rest(sm_input *in, sm_bytes *bytes, sm_error *err)
{
    *bytes = sm_input_peek(in, (size_t)sm_limit_value(SM_LIMIT_BLOCK) + 1);
    SM_TRY(sm_limit_check(SM_LIMIT_BLOCK, bytes->size, SM_IN_FILE(in->path), err));
    sm_input_consume(in, bytes->size);
    return SM_OK;
}

/* Looking for LF alone is much faster, so CR is looked for only if the start has a lone one. */
static bool has_lone_cr(sm_bytes text)
{
    for (size_t at; (at = sm_bytes_find_char(text, '\r')) != SM_NOT_FOUND;) {
        text = sm_bytes_from(text, at + 1);
        if (text.size > 0 && text.data[0] != '\n' && text.data[0] != '\r' && text.data[0] != '\0')
            return true;
    }
    return false;
}

static size_t find_line_end(const sm_input *in, sm_bytes text)
{
    if (!in->splits_at_cr)
        return sm_bytes_find_char(text, '\n');
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == '\n' || text.data[at] == '\r')
            return at;
    }
    return SM_NOT_FOUND;
}

/* The length of the next line, which is buffered on return. SM_NOT_FOUND if it is too long. */
static size_t measure_line(sm_input *in)
{
    const uint64_t longest = (uint64_t)sm_limit_value(SM_LIMIT_LINE);
    size_t size = 0;
    for (;;) {
        const sm_bytes held = sm_input_peek(in, size + 1);
        const size_t found = find_line_end(in, sm_bytes_from(held, size));
        in->line_is_cut = held.size == size;
        size = found == SM_NOT_FOUND ? held.size : size + found;
        if (size > longest)
            return SM_NOT_FOUND;
        if (found != SM_NOT_FOUND || in->line_is_cut)
            return size;
    }
}

static bool take_unfiltered_line(sm_input *in, sm_bytes *line)
{
    if (in->line == 0) {
        in->splits_at_cr =
            has_lone_cr(sm_bytes_head(sm_input_peek(in, LINE_END_SAMPLE), LINE_END_SAMPLE));
        look_for_hole(in, in->end - in->start);
        if (!in->splits_at_cr && !in->filter.take)
            in->plain_line_max = (size_t)sm_limit_value(SM_LIMIT_LINE);
    }
    if (sm_input_peek(in, 1).size == 0)
        return false;
    in->line++;
    const size_t size = measure_line(in);
    if (size == SM_NOT_FOUND) {
        sm_limit_error(&in->failure, SM_LIMIT_LINE, sm_input_line_position(in));
        in->line_is_too_long = in->is_exhausted = true;
        in->end = in->start;
        return false;
    }
    const sm_bytes held = sm_input_peek(in, in->splits_at_cr ? size + 2 : size);
    const bool is_crlf = in->splits_at_cr && sm_bytes_starts(sm_bytes_from(held, size), "\r\n");
    sm_input_consume(in, size + (in->line_is_cut ? 0 : is_crlf ? 2 : 1));
    *line = sm_bytes_head(held, size);
    while (line->size > 0 && line->data[line->size - 1] == '\r')
        line->size--;
    return true;
}

void sm_input_filter(sm_input *in, sm_line_filter filter)
{
    in->filter = filter;
    in->plain_line_max = 0;
}

bool sm_input_take_any_line(sm_input *in, sm_bytes *line)
{
    while (take_unfiltered_line(in, line)) {
        if (!in->filter.take || !in->filter.take(in->filter.context, *line))
            return true;
    }
    return false;
}

bool sm_input_skip_zeros(sm_input *in)
{
    for (sm_bytes held; (held = sm_input_peek(in, 1)).size > 0;) {
        size_t zeros = 0;
        while (zeros < held.size && held.data[zeros] == '\0')
            zeros++;
        sm_input_consume(in, zeros);
        if (zeros < held.size)
            return true;
    }
    return false;
}

int64_t sm_input_drain(sm_input *in)
{
    const int64_t from = in->offset;
    for (sm_bytes held; (held = sm_input_peek(in, 1)).size > 0;)
        sm_input_consume(in, held.size);
    return in->offset - from;
}
