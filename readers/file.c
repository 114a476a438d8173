#include "readers/file.h"

#include "base/utf8.h"
#include "readers/io/layer.h"

/* A thread is not worth starting for less. */
enum { READ_AHEAD_FROM = 2 << 20 };

static sm_status run_reader(sm_profile *profile, sm_input *in, const sm_origin *origin,
                            sm_choice choice, sm_error *err)
{
    sm_sink sink = sm_open_source(profile, in->path, choice.reader->name, origin);
    /* A thread that waits for a pipe could not be stopped after an error. */
    if (origin->inode != 0)
        in->ahead_from = READ_AHEAD_FROM;
    const sm_status status = choice.reader->read(in, &sink, err);
    const bool is_usable = status == SM_OK || sm_is_recoverable(status);
    const int64_t unread = is_usable ? sm_input_drain(in) : 0;
    sm_input_stop(in);
    if (!is_usable)
        return status;
    sm_source *source = &profile->sources.items[sink.source];
    source->bytes = in->offset;
    if (choice.other)
        sm_warn_of_other_format(&sink, SM_NOWHERE, choice.other);
    if (in->hole >= 0)
        sm_sink_damage(&sink, (sm_position){NULL, in->hole, 0},
                       "zero bytes stand among the lines: text was lost there, or was appended as "
                       "UTF-16, which is not read");
    if (status == SM_OK)
        return SM_OK;
    source->unread_bytes = unread;
    if (status == SM_DAMAGED)
        sm_error_append(err, "; the last %s %s not read", sm_format_counted(unread, "byte").text,
                        unread == 1 ? "was" : "were");
    sm_sink_damage(&sink, SM_NOWHERE, "%s", err->message + err->cause_at);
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
    const bool is_empty = sm_input_peek(in, 1).size == 0;
    sm_choice choice = {is_empty ? NULL : origin->reader, NULL};
    if (!choice.reader && !is_empty)
        SM_TRY(sm_choose_reader(in, &choice, err));
    if (choice.reader)
        return run_reader(profile, in, origin, choice, err);
    const char *reason = why_unknown(sm_input_peek(in, SM_LAYER_HEAD));
    if (!origin->is_found)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(in->path), "%s%s", reason,
                       is_empty ? ""
                                : "; 'stackmill --help' lists the formats. Only a file's start is "
                                  "examined, so name the format of a long log with --input-format");
    /* A failure of the feed is the true reason, and the caller notes it. */
    if (!is_empty || in->failure.status == SM_OK)
        *why_skipped = reason;
    return SM_OK;
}
