/* Finding the ends, stamps and shapes of unified logging's lines on the second core. None depends
 * on the lines before. The notes are small, since passing bytes between cores costs more than
 * reading a line's digits does. */
#ifndef SM_READERS_GC_UNIFIED_PREVIEW_H
#define SM_READERS_GC_UNIFIED_PREVIEW_H

#include "readers/gc/unified/unified.h"
#include "readers/io/input.h"

typedef struct sm_gc_preview {
    char apart_before[2 * SM_CACHE_LINE]; /* from what the first core writes */
    sm_gc_decorators decorators;
    sm_gc_shapes shapes;
    char apart_after[2 * SM_CACHE_LINE];
} sm_gc_preview;

/* Jenkins's prefix could pass for a decorator, but the JVM writes its zone as a number. */
static inline bool sm_gc_may_be_bare(sm_bytes line)
{
    enum { ZONE_AT = sizeof "[2026-01-31T12:00:00.123" - 1 };
    return line.size > ZONE_AT && line.data[0] == '[' && line.data[ZONE_AT] != 'Z';
}

/* The grammar must outlast it. */
sm_preview sm_gc_preview_open(sm_gc_preview *preview, const sm_gc_grammar *grammar);
/* Also for one that is zeroed. */
void sm_gc_preview_close(sm_gc_preview *preview);

/* Takes and applies the input's next lines, as far as its notes have them. Keeps `at` up to date.
 */
void sm_gc_take_previewed(sm_gc_unified *reader, sm_input *in, sm_position *at);

#endif
