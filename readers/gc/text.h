/* HotSpot's GC logs as lines of text. One file can hold both of its syntaxes, as a console log does
 * after an upgrade, so each line goes to the one that it fits. */
#ifndef SM_READERS_GC_TEXT_H
#define SM_READERS_GC_TEXT_H

#include "readers/gc/legacy/legacy.h"
#include "readers/gc/native_image.h"
#include "readers/gc/unified/preview.h"
#include "readers/reader.h"

typedef struct sm_gc_text_log {
    sm_gc_log log;
    sm_gc_titles titles;
    sm_gc_unified unified;
    sm_gc_preview preview;
    sm_gc_legacy legacy;
    sm_gc_native_image native_image;
    sm_bid best_sign; /* of the dialect */
} sm_gc_text_log;

sm_gc_text_log *sm_gc_text_open(const sm_position *at, sm_sink *sink);
/* Returns whether the line is surely the GC log's. */
bool sm_gc_text_read_line(sm_gc_text_log *text, sm_bytes line);
/* Ends the log, and frees it. Fails if the input held nothing of a GC log. */
sm_status sm_gc_text_close(sm_gc_text_log *text, sm_error *err);

#endif
