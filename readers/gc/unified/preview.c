#include "readers/gc/unified/preview.h"

/* A line of a known shape. Its stamp follows, unless it is that of the note just before it. */
typedef struct note {
    const sm_gc_shape *shape;
    uint32_t start;     /* in the block */
    uint16_t size;      /* with its line end */
    uint8_t stamp_size; /* of its text */
    bool has_stamp;
} note;

static inline bool add_note(sm_gc_preview *preview, sm_bytes line, note added, sm_buffer *notes)
{
    const char *start = line.data;
    sm_bytes_drop(&line, "\r");
    if (!sm_gc_may_be_bare(line) || !sm_gc_take_stamp(&preview->decorators, &line) ||
        line.data - start > UINT8_MAX)
        return false;
    added.shape = sm_gc_find_shape(&preview->shapes, line);
    if (!added.shape)
        return false;
    added.stamp_size = (uint8_t)(line.data - start);
    added.has_stamp |= preview->decorators.is_stamp_new;
    char *room = sm_buffer_room(notes, sizeof added + sizeof(sm_gc_stamp));
    memcpy(room, &added, sizeof added);
    if (added.has_stamp)
        memcpy(room + sizeof added, &preview->decorators.stamp, sizeof(sm_gc_stamp));
    notes->size += sizeof added + (added.has_stamp ? sizeof(sm_gc_stamp) : 0);
    return true;
}

/* The block's first line is mostly a piece of one, so it is left out. */
static void look(void *context, sm_bytes block, sm_buffer *notes)
{
    const char *end = block.data + block.size;
    const char *before = memchr(block.data, '\n', block.size);
    bool follows_note = false;
    for (const char *next; before && (next = memchr(before + 1, '\n', (size_t)(end - before - 1)));
         before = next) {
        const sm_bytes line = {before + 1, (size_t)(next - before - 1)};
        const note placed = {.start = (uint32_t)(line.data - block.data),
                             .size = (uint16_t)(line.size + 1),
                             .has_stamp = !follows_note};
        follows_note = line.size < UINT16_MAX && add_note(context, line, placed, notes);
    }
}

sm_preview sm_gc_preview_open(sm_gc_preview *preview, const sm_gc_grammar *grammar)
{
    *preview = (sm_gc_preview){0};
    sm_gc_shapes_init(&preview->shapes, grammar, false);
    return (sm_preview){look, preview};
}

void sm_gc_preview_close(sm_gc_preview *preview)
{
    sm_gc_shapes_free(&preview->shapes);
}

void sm_gc_take_previewed(sm_gc_unified *reader, sm_input *in, sm_position *at)
{
    /* The reader's stamp is replaced only when a line is taken, so it may not be the notes'. */
    bool knows_stamp = false;
    for (note next; in->notes.size > 0;) {
        memcpy(&next, in->notes.data, sizeof next);
        const char *line = in->previewed + next.start;
        if (line > in->buffer + in->start || next.size > in->plain_line_max)
            return;
        const char *stamp = in->notes.data + sizeof next;
        in->notes =
            sm_bytes_from(in->notes, sizeof next + (next.has_stamp ? sizeof(sm_gc_stamp) : 0));
        if (line < in->buffer + in->start)
            continue;
        if (next.has_stamp)
            memcpy(&reader->decorators.stamp, stamp, sizeof(sm_gc_stamp));
        else if (!knows_stamp)
            return;
        knows_stamp = true;
        __builtin_prefetch(stamp + SM_FETCH_DISTANCE / 2);
        __builtin_prefetch(line + 2 * SM_FETCH_DISTANCE);
        __builtin_prefetch(line + 2 * SM_FETCH_DISTANCE + SM_CACHE_LINE);
        reader->decorators.stamp_size = 0;
        reader->decorators.is_stamp_new = next.has_stamp;
        at->line = in->line + 1;
        if (!sm_gc_unified_apply_shape(reader, next.shape, line + next.stamp_size))
            return;
        in->line++;
        sm_input_consume(in, next.size);
    }
}
