/* Java's stack trace elements as text: "java.base/java.lang.Thread.run(Thread.java:829)". */
#ifndef SM_READERS_DUMPS_FRAMES_H
#define SM_READERS_DUMPS_FRAMES_H

#include "base/error.h"
#include "model/stacks.h"

/* Set `stacks`, and zero the rest. */
typedef struct sm_frame_parser {
    sm_stacks *stacks;
    sm_ids pending; /* innermost first */
    sm_strings texts;
    sm_ids frames; /* by the id of their text */
} sm_frame_parser;

/* Adds the frame to those pending. `*is_frame` is false if the text is none. */
sm_status sm_frame_parser_add(sm_frame_parser *parser, sm_bytes text, sm_position where,
                              bool *is_frame, sm_error *err);
/* Takes the pending frames, and returns the stack that they make on top of `base`. */
uint32_t sm_frame_parser_stack(sm_frame_parser *parser, uint32_t base);
/* The model's string for a java.lang.Thread.State; 0 if `word` is none. */
uint32_t sm_frame_parser_state(sm_frame_parser *parser, sm_bytes word);
void sm_frame_parser_free(sm_frame_parser *parser);

#endif
