#include "readers/reader.h"

#include "readers/table.h"

#define DECLARE(name) extern const sm_reader sm_reader_##name;
#define LIST(name) &sm_reader_##name,
SM_READER_TABLE(DECLARE)
const sm_reader *const sm_readers[] = {SM_READER_TABLE(LIST) NULL};

/* A console log can run long before its first GC line or thread dump. */
static const size_t head_sizes[] = {64 << 10, 1 << 20, 16 << 20};

const sm_reader *sm_reader_named(const char *name)
{
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        if (strcmp((*reader)->name, name) == 0)
            return *reader;
    }
    return NULL;
}

bool sm_may_be_log(sm_bytes head)
{
    if (sm_bytes_find_char(sm_bytes_head(head, 16), '\0') != SM_NOT_FOUND)
        return false;
    return !(sm_bytes_starts(head, "# ") || sm_bytes_starts(head, "## ")) ||
           !sm_bytes_contains(head, "\n```");
}

typedef struct auction {
    sm_bid highest;
    const sm_reader *winner;
    const sm_reader *rival; /* bid as high */
} auction;

static auction hold_auction(sm_bytes head)
{
    auction result = {SM_BID_NO, NULL, NULL};
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        const sm_bid bid = (*reader)->bid(head);
        if (bid > result.highest)
            result = (auction){bid, *reader, NULL};
        else if (bid == result.highest && bid != SM_BID_NO)
            result.rival = *reader;
    }
    return result;
}

sm_status sm_reader_for(sm_input *in, const sm_reader **reader, sm_error *err)
{
    auction result = {SM_BID_NO, NULL, NULL};
    for (size_t i = 0; i < SM_COUNT_OF(head_sizes) && result.highest < SM_BID_LIKELY; i++) {
        const sm_bytes head = sm_bytes_head(sm_input_peek(in, head_sizes[i]), head_sizes[i]);
        result = hold_auction(head);
        if (head.size < head_sizes[i])
            break;
    }
    *reader = result.winner;
    if (result.winner && result.rival)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(in->path),
                       "it looks like both %s and %s; say which with --input-format",
                       result.winner->name, result.rival->name);
    return SM_OK;
}
