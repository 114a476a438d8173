#include "readers/file.h"

#include "base/utf8.h"
#include "readers/bidding.h"
#include "readers/io/layer.h"
#include "readers/text/console.h"

/* A thread is not worth starting for less. */
enum { READ_AHEAD_FROM = 2 << 20 };

static sm_status run_readers(sm_profile *profile, sm_input *in, const sm_origin *origin,
                             sm_choice choice, sm_error *err)
{
    sm_console *console = choice.has_lines ? sm_console_open(profile, in, origin) : NULL;
    if (!choice.reader) {
        sm_console_read(console);
        return sm_console_close(console, err);
    }
    sm_sink sink = sm_open_source(profile, in->path, choice.reader->name, origin);
    if (console)
        sm_console_share(console);
    const sm_status status = choice.reader->read(in, &sink, err);
    if (console)
        SM_TRY(sm_console_close(console, err));
    return status;
}

/* What concerns the whole file is said of each of its formats. `ending` is how the reading ended.
 */
static void note_ending(sm_sink *sink, const sm_input *in, sm_choice choice, int64_t unread,
                        const sm_error *ending)
{
    sm_source *source = &sink->profile->sources.items[sink->source];
    source->bytes = in->offset;
    if (choice.other) {
        sm_source_lose(sink->profile, sink->source,
                       (sm_loss){.subjects = SM_LOST_ANYTHING,
                                 .cause = "it also holds another format, which was not read"});
        sm_sink_warn(sink, SM_NOWHERE,
                     "it also holds another format, which --input-format %s reads",
                     choice.other->name);
    }
    if (in->hole >= 0)
        sm_sink_damage(sink, (sm_position){NULL, in->hole, 0},
                       "zero bytes stand among the lines: text was lost there, or was appended as "
                       "UTF-16, which is not read");
    if (ending) {
        source->unread_bytes = unread;
        sm_sink_damage(sink, SM_NOWHERE, "%s", ending->message + ending->cause_at);
    }
}

static sm_status read_chosen(sm_profile *profile, sm_input *in, const sm_origin *origin,
                             sm_choice choice, sm_error *err)
{
    const size_t first_source = profile->sources.count;
    /* A thread that waits for a pipe could not be stopped after an error. */
    if (origin->inode != 0)
        in->ahead_from = READ_AHEAD_FROM;
    const sm_status status = run_readers(profile, in, origin, choice, err);
    const bool is_usable = status == SM_OK || sm_is_recoverable(status);
    const int64_t unread = is_usable ? sm_input_drain(in) : 0;
    sm_input_stop(in);
    if (!is_usable)
        return status;
    if (status == SM_DAMAGED)
        sm_error_append(err, "; the last %s %s not read", sm_format_counted(unread, "byte").text,
                        unread == 1 ? "was" : "were");
    for (size_t i = first_source; i < profile->sources.count; i++) {
        sm_sink sink = {.profile = profile, .source = (uint32_t)i};
        note_ending(&sink, in, choice, unread, status == SM_OK ? NULL : err);
        /* The caller says this of the last. */
        if (sm_is_recoverable(in->failure.status) && i + 1 < profile->sources.count)
            sm_sink_damage(&sink, SM_NOWHERE, "%s", in->failure.message + in->failure.cause_at);
    }
    return SM_OK;
}

static const char *why_unknown(sm_bytes head)
{
    if (head.size == 0)
        return "the file is empty";
    if (sm_bytes_find_char(sm_bytes_head(head, 2), '\0') != SM_NOT_FOUND ||
        sm_bytes_contains(head, "\n\xFF\xFE"))
        return "its format is not one that is known (UTF-16 needs a byte order mark, at the start)";
    return "its format is not one that is known";
}

sm_status sm_read_file(sm_profile *profile, sm_input *in, const sm_origin *origin,
                       const char **why_skipped, sm_error *err)
{
    *why_skipped = NULL;
    if (sm_bytes_starts(sm_input_peek(in, SM_LAYER_HEAD), SM_UTF8_MARK))
        sm_input_consume(in, strlen(SM_UTF8_MARK));
    const sm_bytes head = sm_bytes_head(sm_input_peek(in, SM_LAYER_HEAD), SM_LAYER_HEAD);
    const bool is_empty = head.size == 0;
    const char *reason = why_unknown(head);
    sm_choice choice = {0};
    if (!is_empty && !origin->reader)
        SM_TRY(sm_choose_reader(in, &choice, err));
    else if (!is_empty && origin->reader->lines)
        choice.has_lines = true;
    else if (!is_empty)
        choice.reader = origin->reader;
    const size_t first_source = profile->sources.count;
    if (choice.reader || choice.has_lines)
        SM_TRY(read_chosen(profile, in, origin, choice, err));
    if (profile->sources.count > first_source)
        return SM_OK;
    if (in->line_is_too_long) /* it was only searched for lines */
        in->failure.status = SM_OK;
    if (!origin->is_found)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(in->path), "%s%s", reason,
                       is_empty ? "" : "; 'stackmill --help' lists the formats");
    /* A failure of the feed is the true reason, and the caller notes it. */
    if (!is_empty || in->failure.status == SM_OK)
        *why_skipped = reason;
    return SM_OK;
}
