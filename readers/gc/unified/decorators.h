/* The [fields] that lead a line of unified logging. */
#ifndef SM_READERS_GC_UNIFIED_DECORATORS_H
#define SM_READERS_GC_UNIFIED_DECORATORS_H

#include "readers/gc/log.h"

typedef enum sm_gc_tags {
    SM_GC_TAGS_UNKNOWN, /* the line has none */
    SM_GC_TAGS_GC,      /* "gc" alone */
    SM_GC_TAGS_PHASES,  /* "gc,phases" */
    SM_GC_TAGS_RELATED, /* any other that has "gc" or "safepoint" */
    SM_GC_TAGS_FOREIGN
} sm_gc_tags;

/* Zero it before the first line, and keep it from line to line: most share their stamps. */
typedef struct sm_gc_decorators {
    sm_gc_stamp stamp;
    bool is_stamp_new; /* it differs from the last line's */
    bool is_verbose;   /* the level is debug or trace */
    sm_gc_tags tags;

    char stamp_text[160];
    size_t stamp_size;
    char minute_text[32]; /* the last date that was read in full */
    int64_t minute;
} sm_gc_decorators;

/* For sm_gc_take_stamp. */
bool sm_gc_take_new_stamp(sm_gc_decorators *state, sm_bytes *line);

/* Takes the decorators that tell the time, which come first. False if there are none. */
static inline bool sm_gc_take_stamp(sm_gc_decorators *state, sm_bytes *line)
{
    const size_t known = state->stamp_size;
    state->is_stamp_new = known == 0 || line->size < known + 2 ||
                          sm_is_digit(line->data[known + 1]) || /* it may go on */
                          memcmp(line->data, state->stamp_text, known) != 0;
    if (state->is_stamp_new)
        return sm_gc_take_new_stamp(state, line);
    *line = (sm_bytes){line->data + known, line->size - known};
    return true;
}

/* Takes the others, such as the level and the tags, and the space after them. False if the line
 * turns out to have no decorators. */
bool sm_gc_take_labels(sm_gc_decorators *decorators, bool has_stamp, sm_bytes *line);
/* Takes both, wherever in the line they start. */
bool sm_gc_find_decorators(sm_gc_decorators *decorators, sm_bytes *line);

/* Takes "GC(12) ". */
static inline bool sm_gc_take_id(sm_bytes *message, uint32_t *id)
{
    enum { DIGITS_MAX = 9 };
    sm_bytes rest = *message;
    if (!sm_bytes_skip(&rest, "GC("))
        return false;
    uint32_t value = 0;
    size_t at = 0;
    for (; at < rest.size && at < DIGITS_MAX && sm_is_digit(rest.data[at]); at++)
        value = value * 10 + (uint32_t)(rest.data[at] - '0');
    rest = sm_bytes_from(rest, at);
    if (at == 0 || !sm_bytes_skip(&rest, ") "))
        return false;
    *id = value;
    *message = rest;
    return true;
}

#endif
