/* Readers: each knows one format, and recognises it by its content. */
#ifndef SM_READERS_READER_H
#define SM_READERS_READER_H

#include "model/sink.h"
#include "readers/io/input.h"

typedef enum sm_bid { SM_BID_NO, SM_BID_WEAK, SM_BID_LIKELY, SM_BID_CERTAIN } sm_bid;

/* Its input is already unpacked, UTF-8 with no byte order mark, and free of a log collector's
 * wrapping. A format has either `bid` and `read`, or `lines`. */
typedef struct sm_reader {
    const char *name;        /* as typed after --input-format */
    const char *description; /* a few words for --help */
    /* No side effects. `head` may end anywhere. It is 64 KiB at first, and is lengthened while
     * no reader bids at least SM_BID_LIKELY. */
    sm_bid (*bid)(sm_bytes head);
    /* SM_TRUNCATED and SM_DAMAGED keep what was read, and become a warning unless --strict. */
    sm_status (*read)(sm_input *in, sm_sink *out, sm_error *err);
    /* Only if `read` finds its table amid other output, so that the line readers see each line
     * before it: a cheap test of whether the table may begin with this line. */
    bool (*may_begin)(sm_bytes line);
    /* For a format that may stand anywhere in a console log. Dialects share one. */
    const struct sm_line_reader *lines;
} sm_reader;

/* Every reader, ended by NULL. */
extern const sm_reader *const sm_readers[];

/* For readers that look for their lines amid other text. False for binary data and for a Markdown
 * page, either of which may hold such lines without being that format. */
bool sm_may_be_log(sm_bytes head);

/* NULL if there is none of that name. */
const sm_reader *sm_reader_named(const char *name);

typedef struct sm_offer {
    sm_bid bid;
    const sm_reader *reader; /* NULL with SM_BID_NO */
} sm_offer;

#define SM_NO_OFFER ((sm_offer){SM_BID_NO, NULL})

#endif
