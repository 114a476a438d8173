#include "readers/loading/bidding.h"

#include "base/text/utf8.h"
#include "readers/text/console.h"

/* A program's output can run long before a table of counters. */
static const size_t head_sizes[] = {64 << 10, 1 << 20, 16 << 20};

typedef struct auction {
    sm_offer first, second;
} auction;

static auction hold_auction(sm_bytes head)
{
    auction result = {SM_NO_OFFER, SM_NO_OFFER};
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        const sm_offer made = {(*reader)->bid ? (*reader)->bid(head) : SM_BID_NO, *reader};
        if (made.bid > result.first.bid)
            result = (auction){made, result.first};
        else if (made.bid > result.second.bid)
            result.second = made;
    }
    return result;
}

/* Text that was copied from a terminal or a web page may be known only once it is cleaned. */
static auction hold_auction_as_seen(sm_bytes head)
{
    auction result = hold_auction(head);
    if (result.first.bid >= SM_BID_LIKELY || !sm_may_be_log(head) ||
        sm_bytes_find_char(head, '\0') != SM_NOT_FOUND)
        return result;
    sm_buffer room = {0};
    const sm_bytes seen = sm_utf8_as_seen(&room, head);
    const auction again = seen.size < head.size ? hold_auction(seen) : result;
    sm_buffer_free(&room);
    return again.first.bid > result.first.bid ? again : result;
}

static const sm_reader *if_likely(sm_offer offer)
{
    return offer.bid >= SM_BID_LIKELY ? offer.reader : NULL;
}

sm_status sm_choose_reader(sm_input *in, sm_choice *choice, sm_error *err)
{
    auction whole = {SM_NO_OFFER, SM_NO_OFFER};
    sm_offer lines = SM_NO_OFFER;
    bool is_text = false;
    for (size_t i = 0; i < SM_COUNT_OF(head_sizes); i++) {
        const sm_bytes head = sm_bytes_head(sm_input_peek(in, head_sizes[i]), head_sizes[i]);
        is_text = sm_console_is_text(head);
        whole = hold_auction_as_seen(head);
        lines = is_text ? sm_console_bid(head) : SM_NO_OFFER;
        if (if_likely(whole.first) || if_likely(lines) || head.size < head_sizes[i])
            break;
    }
    const sm_reader *best = if_likely(whole.first);
    const bool can_share = best && best->may_begin;
    if (!can_share && (lines.bid > whole.first.bid || !whole.first.reader)) {
        *choice = (sm_choice){NULL, is_text, best};
        return SM_OK;
    }
    *choice = (sm_choice){whole.first.reader, can_share, if_likely(whole.second)};
    /* The summaries of the first release quote lines of their inputs. */
    if (!choice->other && !can_share && strcmp(choice->reader->name, "summary") != 0)
        choice->other = if_likely(lines);
    if (whole.second.reader && whole.second.bid == whole.first.bid)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(in->path),
                       "it looks like both %s and %s; say which with --input-format",
                       whole.first.reader->name, whole.second.reader->name);
    return SM_OK;
}
