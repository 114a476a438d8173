/* A file as the program wrote it: without a collector's wrapping, and oldest line first. */
#ifndef SM_READERS_TEXT_PLAIN_H
#define SM_READERS_TEXT_PLAIN_H

#include "readers/text/export.h"

/* Each input draws on the one before. It must not move while it is open. */
typedef struct sm_plain_text {
    sm_input *in; /* the one to read: the last that is needed, and for most files `raw` */
    sm_input *raw;
    sm_export *export; /* or NULL */
    sm_input unwrapped, reversed;
    sm_buffer reversed_lines;
    sm_memory_feed reversed_feed;
} sm_plain_text;

/* Removes the wrapping that the file's start shows, if any. */
void sm_plain_text_open(sm_plain_text *text, sm_input *raw);
/* Turns the lines round if a line reader finds that they stand newest first. */
sm_status sm_plain_text_put_in_order(sm_plain_text *text, sm_error *err);
/* Ends the reading. Any failure is now that of `raw`. */
void sm_plain_text_stop(sm_plain_text *text);
/* Tells a source what was done to its file, and what was lost in that. */
void sm_plain_text_describe(const sm_plain_text *text, sm_sink *sink);
void sm_plain_text_close(sm_plain_text *text);

#endif
