/* The latest lines of a file, for a reader that recognises its format only some lines in. */
#ifndef SM_READERS_TEXT_RECENT_H
#define SM_READERS_TEXT_RECENT_H

#include "base/text/buffer.h"

enum { SM_RECENT_LINES = 64 };

typedef struct sm_recent_line {
    sm_buffer text;
    int64_t number;
} sm_recent_line;

/* Empty when zeroed. */
typedef struct sm_recent_lines {
    sm_recent_line ring[SM_RECENT_LINES]; /* line n of those added is at n % SM_RECENT_LINES */
    size_t added;
} sm_recent_lines;

/* Of a very long line only the start is kept. */
void sm_recent_add(sm_recent_lines *recent, sm_bytes line, int64_t number);
/* The line that was added `back` lines ago, where 1 is the last; NULL if it is not there. */
const sm_recent_line *sm_recent_at(const sm_recent_lines *recent, size_t back);
/* The same among the lines that are not blank, and trimmed; empty if it is not there. */
sm_bytes sm_recent_text(const sm_recent_lines *recent, size_t back);
void sm_recent_free(sm_recent_lines *recent);

#endif
