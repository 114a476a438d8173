/* What log collectors put around each line of a program's output. */
#ifndef SM_READERS_TEXT_WRAPPINGS_H
#define SM_READERS_TEXT_WRAPPINGS_H

#include "base/text/buffer.h"

enum {
    /* A line of the program's own could look so too. It counts only if a whole file has it. */
    SM_WRAPPING_IS_VAGUE = 1,
    /* With nothing after it, it is a thread dump's date, unless the line before was dated too. */
    SM_WRAPPING_IS_DATE = 2,
    SM_WRAPPING_ESCAPES = 4,        /* control characters in octal, as #011 */
    SM_WRAPPING_KEEPS_LINE_END = 8, /* so a message without one is part of a longer line */
    /* It could be a table's first column. A whole file has it only if every line starts alike. */
    SM_WRAPPING_MAY_BE_CELL = 16
};

/* Either a prefix, or two fields of a JSON object or columns of a CSV table. */
typedef struct sm_wrapping {
    const char *name;
    const char *prefix; /* a pattern of prefix.h */
    const char *message, *time;
    unsigned traits;
} sm_wrapping;

/* Prefixes come first, and a row without a name ends it. The first that fits counts. */
extern const sm_wrapping sm_wrappings[];

/* What is inside a wrapping. */
typedef struct sm_entry {
    sm_bytes text; /* may hold several lines */
    int64_t time;  /* when it was collected, on any scale, or SM_UNKNOWN. It only tells the order */
    bool is_partial; /* the next entry of its stream goes on with the line */
    bool is_stderr;
} sm_entry;

#endif
