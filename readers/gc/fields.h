/* The fields that GC logs of all dialects share, and patterns made of them.
 *
 * Each sm_gc_take_ function moves `text` past what it read, and leaves it alone on failure. */
#ifndef SM_READERS_GC_FIELDS_H
#define SM_READERS_GC_FIELDS_H

#include "model/gc/events.h"

#define SM_GC_STOPPED "Total time for which application threads were stopped: "
enum { SM_GC_DATE_SIZE = sizeof "2026-01-31T12:00:05.123+0000" - 1 };

/* "24M", "1024.0K", "0,0B" */
bool sm_gc_take_size(sm_bytes *text, int64_t *bytes);
/* "24M->4M(256M)", "24M(128M)->4M(256M)", "24M(9%)->4M(2%)" or "24M->4M" */
bool sm_gc_take_change(sm_bytes *text, sm_gc_space *space);
/* "2.911ms", "0,0053 secs", "35 ns" */
bool sm_gc_take_duration(sm_bytes *text, int64_t *nanos);
/* "(System.gc())", whose parentheses may nest. `inside` is without the outer pair. */
bool sm_gc_take_group(sm_bytes *text, sm_bytes *inside);

enum { SM_GC_NUMBERS_MAX = 4, SM_GC_TEXTS_MAX = 2 };

/* What a pattern's fields held, each sort in the order of the pattern. */
typedef struct sm_gc_fields {
    int64_t numbers[SM_GC_NUMBERS_MAX];
    sm_gc_space change;
    sm_bytes texts[SM_GC_TEXTS_MAX];
} sm_gc_fields;

/* Whether `text` starts as `pattern` says. Spaces may stand before a number. The fields are:
 *
 *     {n}  an integer         {c}  a change of size
 *     {s}  a size             {t}  text, up to the first place where the next literal stands;
 *     {d}  a duration              at the pattern's end, all that is left
 *     {$}  the end of the text */
bool sm_gc_match_bytes(sm_bytes pattern, sm_bytes text, sm_gc_fields *fields);

static inline bool sm_gc_match(const char *pattern, sm_bytes text, sm_gc_fields *fields)
{
    return sm_gc_match_bytes(sm_bytes_of(pattern), text, fields);
}

/* The end of a message that reports something finished: "Full (Ergonomics) 9M->4M(16M) 2.9ms". */
typedef struct sm_gc_report {
    sm_bytes title;   /* what stands before the figures */
    sm_gc_space heap; /* unknown if there is none */
    int64_t duration; /* SM_UNKNOWN if there is none */
    bool is_whole;    /* nothing else follows the title */
} sm_gc_report;

sm_gc_report sm_gc_read_report(sm_bytes text);

#endif
