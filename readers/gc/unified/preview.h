/* Lines of a unified log that the reading thread has parsed already, in time that it had to spare.
 *
 * It only reads them by their shape. What they mean for the log is still worked out in order. */
#ifndef SM_READERS_GC_UNIFIED_PREVIEW_H
#define SM_READERS_GC_UNIFIED_PREVIEW_H

#include "readers/gc/unified/unified.h"

/* For the reading thread alone, until the input is stopped. */
typedef struct sm_gc_preview {
    sm_gc_decorators decorators;
    sm_gc_shapes shapes;
} sm_gc_preview;

void sm_gc_preview_start(sm_gc_preview *preview, const sm_gc_grammar *grammar, sm_input *in);
/* Stops the input too. */
void sm_gc_preview_stop(sm_gc_preview *preview, sm_input *in);

/* Takes and applies the next lines, for as long as they were parsed already. */
void sm_gc_take_previewed(sm_gc_unified *reader, sm_input *in);

#endif
