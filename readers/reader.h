/* Readers: each knows one format, and bids on an input's first bytes. */
#ifndef SM_READERS_READER_H
#define SM_READERS_READER_H

#include "model/sink.h"
#include "readers/io/input.h"

typedef enum sm_bid { SM_BID_NO, SM_BID_WEAK, SM_BID_LIKELY, SM_BID_CERTAIN } sm_bid;

/* Its input is already unpacked, and UTF-16 or UTF-32 is already UTF-8 with no byte order mark. */
typedef struct sm_reader {
    const char *name;        /* as typed after --input-format */
    const char *description; /* a few words for --help */
    /* No side effects. `head` may end anywhere. It is 64 KiB at first, and is lengthened while
     * no reader bids at least SM_BID_LIKELY. */
    sm_bid (*bid)(sm_bytes head);
    /* SM_TRUNCATED and SM_DAMAGED keep what was read, and become a warning unless --strict. */
    sm_status (*read)(sm_input *in, sm_sink *out, sm_error *err);
} sm_reader;

/* Every reader, ended by NULL. */
extern const sm_reader *const sm_readers[];

/* For readers that look for their lines amid other text. False for binary data and for a Markdown
 * page, either of which may hold such lines without being that format. */
bool sm_may_be_log(sm_bytes head);

/* NULL if there is none of that name. */
const sm_reader *sm_reader_named(const char *name);

typedef struct sm_choice {
    const sm_reader *reader; /* the highest bidder; NULL if none bids */
    const sm_reader *other;  /* one that was outbid though its format is likely too, or NULL */
} sm_choice;

/* Lets every reader bid on the start of `in`, of which nothing is consumed. A tie is an error. */
sm_status sm_choose_reader(sm_input *in, sm_choice *choice, sm_error *err);
/* Whether a reader's name is that of a dialect of GC log. */
bool sm_is_gc_format(const char *name);
/* The reader for a line of a GC log; else NULL. */
const sm_reader *sm_gc_reader_for(sm_bytes line);
/* Says, once, that the source also holds what only `other` reads. */
void sm_warn_of_other_format(sm_sink *out, sm_position where, const sm_reader *other);

#endif
