#include "readers/reader.h"

#include "base/utf8.h"
#include "readers/gc/dialects.h"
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

bool sm_is_gc_format(const char *name)
{
    return sm_bytes_starts(sm_bytes_of(name), "gc-");
}

typedef struct offer {
    sm_bid bid;
    const sm_reader *reader;
} offer;

typedef struct auction {
    offer first, second;
} auction;

static auction hold_auction(sm_bytes head)
{
    /* Each dialect's bid is the same search of all the text, so a vain one is made only once. */
    const bool is_gc_log = sm_gc_is_log(head);
    auction result = {{SM_BID_NO, NULL}, {SM_BID_NO, NULL}};
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        if (!is_gc_log && sm_is_gc_format((*reader)->name))
            continue;
        const offer made = {(*reader)->bid(head), *reader};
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

sm_status sm_choose_reader(sm_input *in, sm_choice *choice, sm_error *err)
{
    auction result = {{SM_BID_NO, NULL}, {SM_BID_NO, NULL}};
    for (size_t i = 0; i < SM_COUNT_OF(head_sizes) && result.first.bid < SM_BID_LIKELY; i++) {
        const sm_bytes head = sm_bytes_head(sm_input_peek(in, head_sizes[i]), head_sizes[i]);
        result = hold_auction_as_seen(head);
        if (head.size < head_sizes[i])
            break;
    }
    *choice = (sm_choice){result.first.reader,
                          result.second.bid >= SM_BID_LIKELY ? result.second.reader : NULL};
    if (result.second.reader && result.second.bid == result.first.bid)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(in->path),
                       "it looks like both %s and %s; say which with --input-format",
                       result.first.reader->name, result.second.reader->name);
    return SM_OK;
}

const sm_reader *sm_gc_reader_for(sm_bytes line)
{
    static const char *const signs[] = {"GC", "[gc", "Pause ", "<exclusive-", NULL};
    if (!sm_bytes_contains_any(line, signs) || !sm_gc_is_log(line))
        return NULL;
    const offer best = hold_auction(line).first;
    return best.bid >= SM_BID_LIKELY && sm_is_gc_format(best.reader->name) ? best.reader : NULL;
}

void sm_warn_of_other_format(sm_sink *out, sm_position where, const sm_reader *other)
{
    sm_buffer remedy = {0};
    sm_buffer_printf(&remedy, "which --input-format %s reads", other->name);
    const sm_texts *warnings = &out->profile->sources.items[out->source].warnings;
    bool is_said = false;
    for (size_t i = 0; i < warnings->count; i++)
        is_said |= sm_bytes_ends(sm_bytes_of(warnings->items[i]), sm_buffer_text(&remedy));
    if (!is_said)
        sm_sink_warn(out, where, "it also holds another format, %s", sm_buffer_text(&remedy));
    sm_buffer_free(&remedy);
}
