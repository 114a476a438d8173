/* Readers: each knows one format, and bids on an input's first bytes. */
#ifndef SM_READERS_READER_H
#define SM_READERS_READER_H

#include "model/sink.h"
#include "readers/input.h"

typedef enum sm_bid { SM_BID_NO, SM_BID_WEAK, SM_BID_LIKELY, SM_BID_CERTAIN } sm_bid;

/* Its input is already unpacked, and text with a byte order mark is already UTF-8 without one. */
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
/* Sets `*reader` to the highest bidder, or to NULL if none bids. A tie is an error. */
sm_status sm_reader_for(sm_input *in, const sm_reader **reader, sm_error *err);

#endif
