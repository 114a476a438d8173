#include "readers/loading/file.h"

#include "base/text/utf8.h"
#include "readers/loading/bidding.h"
#include "readers/loading/unread.h"
#include "readers/text/console.h"
#include "readers/text/plain.h"

/* A thread is not worth starting for less. */
enum { READ_AHEAD_FROM = 2 << 20 };
enum { HEAD_SIZE = 64 << 10 };

static sm_status run_readers(sm_profile *profile, sm_input *in, const sm_origin *origin,
                             sm_choice *choice, sm_error *err)
{
    sm_console *console = choice->has_lines ? sm_console_open(profile, in, origin) : NULL;
    const sm_reader *reader = choice->reader ? choice->reader : sm_console_read(console);
    if (!reader)
        return sm_console_close(console, err);
    sm_sink sink = sm_open_source(profile, in->path, reader->name, origin);
    if (!console)
        return reader->read(in, &sink, err);
    sm_console_share(console, reader);
    const sm_status status = reader->read(in, &sink, err);
    if (!choice->other)
        choice->other = sm_console_other_table(console);
    SM_TRY(sm_console_close(console, err));
    return status;
}

/* What concerns the whole file is said of each of its formats. */
static void describe_file(sm_sink *sink, const sm_plain_text *text, sm_choice choice)
{
    const sm_error *failure = &text->raw->failure;
    sink->profile->sources.items[sink->source].bytes = text->raw->offset;
    sm_plain_text_describe(text, sink);
    if (choice.other) {
        sm_source_lose(sink->profile, sink->source,
                       (sm_loss){.subjects = SM_LOST_ANYTHING,
                                 .cause = "it also holds another format, which was not read"});
        sm_sink_warn(sink, SM_NOWHERE,
                     "it also holds another format, which --input-format %s reads",
                     choice.other->name);
    }
    /* The caller says this of the last. */
    if (sm_is_recoverable(failure->status) && sink->source + 1 < sink->profile->sources.count)
        sm_sink_damage(sink, SM_NOWHERE, "%s", failure->message + failure->cause_at);
}

static sm_status choose(sm_input *in, const sm_origin *origin, sm_choice *choice, sm_error *err)
{
    *choice = (sm_choice){0};
    if (!origin->reader)
        return sm_choose_reader(in, choice, err);
    if (origin->reader->lines)
        choice->has_lines = true;
    else
        choice->reader = origin->reader;
    return SM_OK;
}

static sm_status read_text(sm_profile *profile, sm_plain_text *text, const sm_origin *origin,
                           sm_error *err)
{
    sm_choice choice;
    SM_TRY(choose(text->in, origin, &choice, err));
    if (!choice.reader && !choice.has_lines)
        return SM_OK;
    if (!choice.reader)
        SM_TRY(sm_plain_text_put_in_order(text, err));
    /* A thread that waits for a pipe could not be stopped after an error. */
    if (origin->inode != 0)
        text->raw->ahead_from = READ_AHEAD_FROM;
    const size_t first_source = profile->sources.count;
    const sm_status status = run_readers(profile, text->in, origin, &choice, err);
    if (status != SM_OK && !sm_is_recoverable(status))
        return status;
    const int64_t unread = sm_input_drain(text->in);
    sm_input_drain(text->raw);
    sm_plain_text_stop(text);
    if (status == SM_DAMAGED)
        sm_error_append(err, "; the last %s %s not read", sm_format_counted(unread, "byte").text,
                        unread == 1 ? "was" : "were");
    for (uint32_t i = (uint32_t)first_source; i < profile->sources.count; i++) {
        sm_sink sink = {.profile = profile, .source = i};
        describe_file(&sink, text, choice);
        if (status != SM_OK) {
            profile->sources.items[i].unread_bytes = unread;
            sm_sink_damage(&sink, SM_NOWHERE, "%s", err->message + err->cause_at);
        }
    }
    return SM_OK;
}

static sm_status read_unwrapped(sm_profile *profile, sm_input *in, const sm_origin *origin,
                                sm_error *err)
{
    sm_plain_text *text = SM_NEW(sm_plain_text, 1);
    sm_plain_text_open(text, in);
    const sm_status status = read_text(profile, text, origin, err);
    if (status != SM_OK || text->export)
        sm_plain_text_stop(text);
    sm_plain_text_close(text);
    free(text);
    return status;
}

sm_status sm_read_file(sm_profile *profile, sm_input *in, const sm_origin *origin,
                       const char **why_skipped, sm_error *err)
{
    *why_skipped = NULL;
    if (sm_bytes_starts(sm_input_peek(in, HEAD_SIZE), SM_UTF8_MARK))
        sm_input_consume(in, strlen(SM_UTF8_MARK));
    const sm_bytes head = sm_bytes_head(sm_input_peek(in, HEAD_SIZE), HEAD_SIZE);
    const char *refusal = sm_unread_by_magic(head);
    const char *reason = refusal ? refusal : sm_why_unread(head);
    const size_t first_source = profile->sources.count;
    if (head.size > 0 && !refusal)
        SM_TRY(read_unwrapped(profile, in, origin, err));
    if (profile->sources.count > first_source)
        return SM_OK;
    if (in->line_is_too_long) /* it was only searched for lines */
        in->failure.status = SM_OK;
    if (!origin->is_found)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(in->path), "%s%s", reason,
                       head.size == 0 || refusal ? "" : "; 'stackmill --help' lists the formats");
    /* A failure of the feed is the true reason, and the caller notes it. */
    if (head.size > 0 || in->failure.status == SM_OK)
        *why_skipped = reason;
    return SM_OK;
}
