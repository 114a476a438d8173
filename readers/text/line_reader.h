/* A reader of what may stand anywhere in a console log, amid other output and other formats.
 *
 * Each line is offered to these readers in the order of readers/table.h, until one takes it. A
 * reader sleeps until it recognises a line. It then gets a source of its own, the latest lines
 * that nobody took, and from there on every line that gets as far as it. Lines come without their
 * line end, colour codes and a log collector's wrapping.
 *
 * To add a format, give its sm_reader one of these as `lines`, and a row in readers/table.h. */
#ifndef SM_READERS_TEXT_LINE_READER_H
#define SM_READERS_TEXT_LINE_READER_H

#include "readers/reader.h"
#include "readers/text/recent.h"

typedef struct sm_line {
    sm_bytes text; /* borrowed. A reader of a wrapping of its own may pass on what is inside */
    bool is_taken; /* set it for a line that is surely yours, so that no later reader sees it */
} sm_line;

/* For a format that can fill gigabytes. They take lines as they are in the file, before any other
 * reader. A line that they leave comes in the usual way. */
typedef struct sm_line_short_cuts {
    bool (*take_raw)(void *state, sm_bytes line);
    /* Called at most once. The preview ends before the state does. */
    sm_preview (*preview)(void *state);
    /* Takes the input's next lines that have notes, and that take_raw would have taken. */
    void (*take_previewed)(void *state, sm_input *in, sm_position *at);
} sm_line_short_cuts;

typedef struct sm_line_reader {
    /* The format that `line` shows to be here, if any. `before` has the lines before it. No side
     * effects, and quick to say no: it sees all of an application's output. */
    sm_offer (*recognise)(sm_bytes line, const sm_recent_lines *before);
    /* Gives the state for the calls below. Both arguments outlast it, and `at` is always the place
     * of the line in hand. */
    void *(*open)(const sm_position *at, sm_sink *out);
    /* A failure ends the reading of the file; damage belongs in the sink's warnings. */
    sm_status (*read)(void *state, sm_line *line, sm_error *err);
    /* Ends and frees the state. SM_MALFORMED says that the format was not here after all. */
    sm_status (*close)(void *state, sm_error *err);

    /* The rest may be NULL. */
    const sm_line_short_cuts *short_cuts;
    /* Whether the format's lines at the start of a file stand in reverse order. */
    bool (*is_newest_first)(sm_bytes head);
} sm_line_reader;

#endif
