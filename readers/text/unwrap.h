/* Taking the wrappings off a log's lines, and joining the lines that a collector has split.
 *
 *     sm_unwrap(&unwrapper, wrapped);
 *     for (sm_bytes line; sm_unwrapper_take(&unwrapper, &line);)
 *         ...
 */
#ifndef SM_READERS_TEXT_UNWRAP_H
#define SM_READERS_TEXT_UNWRAP_H

#include "readers/text/wrappings.h"

/* Ready when zeroed. */
typedef struct sm_unwrapper {
    const sm_wrapping *usual; /* the prefix that the whole file has, if known; it may be vague */
    const sm_wrapping *found; /* the outermost of the last line, or NULL */
    bool is_broken;           /* the last line starts as a JSON object, and is none */
    bool is_after_undated;    /* the last line had no collector's time */
    bool has_line_ends;       /* a message has been seen to keep its own */
    bool is_ready;            /* `rest` has lines to take */
    sm_bytes rest;
    sm_buffer message, unescaped, joined;
    sm_buffer parts[2]; /* the start of a split line, of stdout and of stderr */
} sm_unwrapper;

/* What is inside the line's wrappings. It lasts until the next call, and as long as `line`. */
sm_entry sm_unwrap_entry(sm_unwrapper *unwrapper, sm_bytes line);
/* Makes an entry's lines ready to take, unless it is only the start of one. */
void sm_unwrapper_add(sm_unwrapper *unwrapper, const sm_entry *entry);
/* Does both. */
void sm_unwrap(sm_unwrapper *unwrapper, sm_bytes line);
/* Makes ready any split line whose end never came. */
void sm_unwrap_end(sm_unwrapper *unwrapper);
bool sm_unwrapper_take(sm_unwrapper *unwrapper, sm_bytes *line);
void sm_unwrapper_free(sm_unwrapper *unwrapper);

#endif
