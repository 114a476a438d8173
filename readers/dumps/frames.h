/* Java's stack trace elements as text: "java.base/java.lang.Thread.run(Thread.java:829)", or from
 * the serviceability agent "java.lang.Thread.run() @bci=11, line=829 (Interpreted frame)". */
#ifndef SM_READERS_DUMPS_FRAMES_H
#define SM_READERS_DUMPS_FRAMES_H

#include "base/error.h"
#include "model/stacks.h"

enum { SM_NATIVE_LINE = -2 };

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
/* The same for a frame in parts. `owner` may have slashes, and `line` may be SM_NATIVE_LINE. */
sm_status sm_frame_parser_add_parts(sm_frame_parser *parser, sm_bytes owner, sm_bytes name,
                                    sm_bytes file, int64_t line, sm_position where, sm_error *err);
/* Takes the pending frames, and returns the stack that they make on top of `base`. */
uint32_t sm_frame_parser_stack(sm_frame_parser *parser, uint32_t base);
void sm_frame_parser_free(sm_frame_parser *parser);

/* Whether it names a java.lang.Thread.State. */
bool sm_is_thread_state(sm_bytes word);

#endif
