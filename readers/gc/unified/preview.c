#include "readers/gc/unified/preview.h"

#include "readers/text/prefixes.h"

typedef struct note {
    const char *start;        /* of the line */
    uint16_t size;            /* with its line end */
    uint16_t lead, rest_size; /* of its decorators, and of what follows them */
    bool is_stamp_new;        /* against the line before */
    sm_gc_stamp stamp;
    sm_gc_message message;
} note;

/* False for a line that needs the state of the log to be told from an application's. */
static inline bool parse(sm_gc_preview *preview, sm_bytes line, note *parsed)
{
    sm_bytes_drop(&line, "\r");
    sm_gc_skip_build_stamp(&line);
    if (!sm_bytes_starts(line, "[") || sm_gc_opens_dump(line) ||
        !sm_gc_take_stamp(&preview->decorators, &line) ||
        !sm_gc_read_by_shape(&preview->shapes, &line, &parsed->message))
        return false;
    parsed->lead = (uint16_t)(line.data - parsed->start);
    parsed->rest_size = (uint16_t)line.size;
    parsed->is_stamp_new = preview->decorators.is_stamp_new;
    parsed->stamp = preview->decorators.stamp;
    return sm_gc_is_surely_the_jvms(&parsed->message);
}

static void look(void *context, sm_bytes block, sm_buffer *notes)
{
    const char *end = block.data + block.size;
    for (const char *at = block.data, *next; (next = memchr(at, '\n', (size_t)(end - at)));
         at = next + 1) {
        note *parsed = (note *)(void *)sm_buffer_room(notes, sizeof *parsed);
        parsed->start = at;
        parsed->size = (uint16_t)(next + 1 - at);
        if (next - at < UINT16_MAX && parse(context, (sm_bytes){at, (size_t)(next - at)}, parsed))
            notes->size += sizeof *parsed;
    }
}

void sm_gc_preview_start(sm_gc_preview *preview, const sm_gc_grammar *grammar, sm_input *in)
{
    *preview = (sm_gc_preview){0};
    sm_gc_shapes_init(&preview->shapes, grammar);
    in->preview = (sm_preview){look, preview};
}

void sm_gc_preview_stop(sm_gc_preview *preview, sm_input *in)
{
    sm_input_stop(in);
    sm_gc_shapes_free(&preview->shapes);
}

void sm_gc_take_previewed(sm_gc_unified *reader, sm_input *in)
{
    enum { AHEAD = 8 };
    const note *next = (const note *)(const void *)in->notes.data;
    const note *end = next + in->notes.size / sizeof *next;
    while (next < end && next->start < in->buffer + in->start)
        next++;
    for (const note *first = next;
         next < end && next->start == in->buffer + in->start && next->size <= in->plain_line_max;
         next++) {
        if (end - next > AHEAD) {
            for (size_t at = 0; at < sizeof *next; at += SM_CACHE_LINE)
                __builtin_prefetch((const char *)(next + AHEAD) + at);
            __builtin_prefetch(next[AHEAD / 2].message.fields.texts[0].data);
        }
        sm_input_pass_line(in, next->size);
        reader->decorators.stamp = next->stamp;
        reader->decorators.stamp_size = 0;
        reader->decorators.is_stamp_new = next->is_stamp_new || next == first;
        sm_gc_message message = next->message;
        sm_gc_unified_apply(reader, &message,
                            (sm_bytes){next->start + next->lead, next->rest_size});
    }
    in->notes = (sm_bytes){(const char *)next, (size_t)(end - next) * sizeof *next};
}
