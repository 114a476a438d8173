/* A file that a log collector wrapped from end to end, as the text that the program wrote. Any text
 * reader can then read it. Lines are counted in that text. */
#ifndef SM_READERS_TEXT_EXPORT_H
#define SM_READERS_TEXT_EXPORT_H

#include "model/sink.h"
#include "readers/io/input.h"

typedef struct sm_export sm_export;

/* NULL if the start of `outer` shows no wrapping. Nothing is consumed until the feed is read. */
sm_export *sm_export_open(sm_input *outer);
sm_feed sm_export_feed(sm_export *export);
/* Tells a source how its file was wrapped, and of any entries that were lost. */
void sm_export_describe(const sm_export *export, sm_sink *sink);
void sm_export_close(sm_export *export);

#endif
