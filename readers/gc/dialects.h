/* The readers of GC logs, and how a log's dialect is recognised. */
#ifndef SM_READERS_GC_DIALECTS_H
#define SM_READERS_GC_DIALECTS_H

#include "readers/text/line_reader.h"

extern const sm_line_reader sm_gc_text_lines, sm_gc_vmlog_lines, sm_gc_j9_lines;

/* An event settles the dialect. A header is a weaker sign, but enough for a JVM that never
 * collected. */
sm_offer sm_gc_recognise_text(sm_bytes line, const sm_recent_lines *before);
sm_offer sm_gc_recognise_vmlog(sm_bytes line, const sm_recent_lines *before);
sm_offer sm_gc_recognise_j9(sm_bytes line, const sm_recent_lines *before);

bool sm_gc_text_is_newest_first(sm_bytes head);
bool sm_gc_j9_is_newest_first(sm_bytes head);

/* Names the source's format after `sign` if that is stronger than `*best`, which it then raises. */
void sm_gc_settle_dialect(sm_sink *sink, sm_bid *best, sm_offer sign);

#endif
