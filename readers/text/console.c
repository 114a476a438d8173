#include "readers/text/console.h"

#include "base/text/utf8.h"
#include "readers/text/line_reader.h"
#include "readers/text/unwrap.h"

enum { TABLE_HEAD = 16 << 10 };

/* A line reader, and what it has of this file. */
typedef struct listener {
    const sm_line_reader *reader;
    void *state; /* NULL while it sleeps */
    sm_sink sink;
} listener;

struct sm_console {
    sm_profile *profile;
    sm_input *in;
    const sm_origin *origin;
    size_t first_source;
    SM_ARRAY(listener) listeners;
    const listener *raw_taker; /* one that is awake and has short cuts, or NULL */
    sm_position at;
    sm_buffer cleaned, cleaned_for_tables;
    sm_unwrapper unwrapper;
    sm_recent_lines recent;
    const sm_reader *table, *other_table;
    int64_t next_bid_at; /* the offset from which a line may begin a table */
    sm_error failure;    /* of a reader; its status is SM_OK while there is none */
};

/* A log that logrotate has truncated under a running JVM starts with zeros. */
bool sm_console_is_text(sm_bytes head)
{
    enum { SAMPLE = 64 };
    while (head.size > 0 && head.data[0] == '\0')
        head = sm_bytes_from(head, 1);
    return sm_may_be_log(head) &&
           sm_bytes_find_char(sm_bytes_head(head, SAMPLE), '\0') == SM_NOT_FOUND;
}

/* The dialects of one line reader stand together in the table. */
static bool is_first_dialect(const sm_reader *const *reader)
{
    return (*reader)->lines && (reader == sm_readers || reader[-1]->lines != (*reader)->lines);
}

static void raise_offer(sm_offer *best, sm_bytes line, const sm_recent_lines *before)
{
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        if (!is_first_dialect(reader))
            continue;
        const sm_offer made = (*reader)->lines->recognise(line, before);
        if (made.bid > best->bid)
            *best = made;
    }
}

sm_offer sm_console_bid(sm_bytes head)
{
    sm_offer best = SM_NO_OFFER;
    sm_buffer cleaned = {0};
    sm_unwrapper unwrapper = {0};
    sm_recent_lines recent = {0};
    for (sm_bytes raw; best.bid != SM_BID_CERTAIN && sm_bytes_take_line(&head, &raw);) {
        sm_unwrap(&unwrapper, sm_utf8_as_seen(&cleaned, raw));
        for (sm_bytes line; sm_unwrapper_take(&unwrapper, &line);) {
            raise_offer(&best, line, &recent);
            sm_recent_add(&recent, line, 0);
        }
    }
    sm_recent_free(&recent);
    sm_unwrapper_free(&unwrapper);
    sm_buffer_free(&cleaned);
    return best;
}

bool sm_console_is_newest_first(sm_bytes head)
{
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        if (is_first_dialect(reader) && (*reader)->lines->is_newest_first &&
            (*reader)->lines->is_newest_first(head))
            return true;
    }
    return false;
}

static void give(sm_console *console, const listener *to, sm_line *line)
{
    sm_error *failure = &console->failure;
    if (failure->status == SM_OK)
        failure->status = to->reader->read(to->state, line, failure);
}

static void wake(sm_console *console, listener *sleeper, const sm_reader *format)
{
    sleeper->sink =
        sm_open_source(console->profile, console->in->path, format->name, console->origin);
    sleeper->state = sleeper->reader->open(&console->at, &sleeper->sink);
    if (sleeper->reader->short_cuts)
        console->raw_taker = sleeper;
    const int64_t now = console->at.line;
    for (size_t back = SM_RECENT_LINES; back > 0; back--) {
        const sm_recent_line *missed = sm_recent_at(&console->recent, back);
        if (missed) {
            console->at.line = missed->number;
            give(console, sleeper, &(sm_line){sm_buffer_bytes(&missed->text), false});
        }
    }
    console->at.line = now;
}

/* Returns whether a reader took the line. */
static bool offer(sm_console *console, sm_bytes text)
{
    sm_line line = {text, false};
    for (size_t i = 0; i < console->listeners.count && !line.is_taken; i++) {
        listener *next = &console->listeners.items[i];
        if (!next->state) {
            const sm_reader *format = next->reader->recognise(line.text, &console->recent).reader;
            if (!format)
                continue;
            wake(console, next, format);
        }
        give(console, next, &line);
    }
    if (!line.is_taken)
        sm_recent_add(&console->recent, line.text, console->at.line);
    return line.is_taken;
}

static bool offer_unwrapped(sm_console *console)
{
    bool is_taken = false;
    for (sm_bytes line; sm_unwrapper_take(&console->unwrapper, &line);)
        is_taken |= offer(console, line);
    return is_taken;
}

static inline bool take_line(sm_console *console, sm_bytes raw)
{
    console->at.line = console->in->line;
    const listener *taker = console->raw_taker;
    if (taker && taker->reader->short_cuts->take_raw(taker->state, raw))
        return true;
    sm_unwrap(&console->unwrapper, sm_utf8_as_seen(&console->cleaned, raw));
    return offer_unwrapped(console);
}

sm_console *sm_console_open(sm_profile *profile, sm_input *in, const sm_origin *origin)
{
    sm_console *console = SM_NEW(sm_console, 1);
    console->profile = profile;
    console->in = in;
    console->origin = origin;
    console->first_source = profile->sources.count;
    console->at = SM_IN_FILE(in->path);
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        if (origin->reader ? *reader == origin->reader : is_first_dialect(reader))
            SM_PUSH(&console->listeners, (listener){.reader = (*reader)->lines});
    }
    if (origin->reader && console->listeners.count > 0)
        wake(console, &console->listeners.items[0], origin->reader);
    return console;
}

/* As most of a program's own lines do, and no table. */
static bool starts_like_log_line(sm_bytes line)
{
    return line.size > 4 &&
           (line.data[0] == '[' || (sm_is_digit(line.data[0]) && line.data[4] == '-'));
}

/* Whose table may begin with a line that nobody took. */
static const sm_reader *suspect_table(sm_console *console, sm_bytes raw)
{
    if (console->origin->reader || starts_like_log_line(raw))
        return NULL;
    const sm_bytes line = sm_utf8_as_seen(&console->cleaned_for_tables, raw);
    for (const sm_reader *const *reader = sm_readers; *reader; reader++) {
        if ((*reader)->may_begin && *reader != console->table && (*reader)->may_begin(line))
            return *reader;
    }
    return NULL;
}

static bool is_table(sm_console *console, const sm_reader *reader, sm_bytes text)
{
    return reader->bid(sm_utf8_as_seen(&console->cleaned_for_tables, text)) >= SM_BID_LIKELY;
}

/* Lets a reader bid on the input from the last line on, and then leaves the input before that. */
static const sm_reader *find_table(sm_console *console, sm_bytes raw)
{
    sm_input *in = console->in;
    const sm_reader *reader =
        in->offset >= console->next_bid_at ? suspect_table(console, raw) : NULL;
    if (!reader)
        return NULL;
    sm_input_put_back_line(in, raw);
    if (is_table(console, reader, sm_bytes_head(sm_input_peek(in, TABLE_HEAD), TABLE_HEAD)))
        return reader;
    console->next_bid_at = in->offset + TABLE_HEAD / 64; /* so that no text is searched too often */
    sm_input_take_line(in, &raw);
    return NULL;
}

const sm_reader *sm_console_read(sm_console *console)
{
    sm_input *in = console->in;
    const sm_reader *table = NULL;
    sm_input_skip_zeros(in);
    for (sm_bytes raw; console->failure.status == SM_OK && sm_input_take_line(in, &raw);) {
        if (!take_line(console, raw) && (table = find_table(console, raw)))
            break;
        const listener *taker = console->raw_taker;
        if (taker && !in->preview.look)
            sm_input_preview(in, taker->reader->short_cuts->preview(taker->state));
        if (taker && in->notes.size > 0)
            taker->reader->short_cuts->take_previewed(taker->state, in, &console->at);
    }
    sm_input_preview(in, (sm_preview){0});
    return table;
}

static bool filter_line(void *context, sm_bytes raw)
{
    sm_console *console = context;
    const bool was_offered = console->in->line == console->at.line;
    if (!was_offered && take_line(console, raw))
        return true;
    const sm_reader *other = console->other_table ? NULL : suspect_table(console, raw);
    if (other && is_table(console, other, raw))
        console->other_table = other;
    return false;
}

void sm_console_share(sm_console *console, const sm_reader *table)
{
    console->table = table;
    sm_input_filter(console->in, (sm_line_filter){filter_line, console});
}

const sm_reader *sm_console_other_table(const sm_console *console)
{
    return console->other_table;
}

static void close_listener(sm_console *console, listener *awake)
{
    sm_error err;
    const sm_status status = awake->reader->close(awake->state, &err);
    if (status == SM_OK || console->failure.status != SM_OK)
        return;
    const bool is_alone = console->profile->sources.count == console->first_source + 1;
    if (status == SM_MALFORMED && !console->origin->reader &&
        (console->origin->is_found || !is_alone)) {
        sm_source *source = &console->profile->sources.items[awake->sink.source];
        source->format = source->damage = NULL;
        source->warnings.count = 0;
        sm_sink_warn(&awake->sink, SM_NOWHERE, "skipped: %s", err.message + err.cause_at);
    } else {
        console->failure = err;
    }
}

sm_status sm_console_close(sm_console *console, sm_error *err)
{
    sm_input_filter(console->in, (sm_line_filter){0});
    sm_unwrap_end(&console->unwrapper);
    offer_unwrapped(console);
    for (size_t i = 0; i < console->listeners.count; i++) {
        if (console->listeners.items[i].state)
            close_listener(console, &console->listeners.items[i]);
    }
    const sm_status status = console->failure.status;
    if (status != SM_OK)
        *err = console->failure;
    SM_RELEASE(&console->listeners);
    sm_recent_free(&console->recent);
    sm_unwrapper_free(&console->unwrapper);
    sm_buffer_free(&console->cleaned);
    sm_buffer_free(&console->cleaned_for_tables);
    free(console);
    return status;
}
