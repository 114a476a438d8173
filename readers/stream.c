#include "readers/stream.h"

#include "base/limit.h"
#include "readers/layers.h"
#include "readers/report_folder.h"

/* Small files compress without bound for honest reasons, so this much is always unpacked. */
enum { EXPANSION_ALLOWANCE = 64 << 20 };
/* A thread is not worth starting for less. */
enum { READ_AHEAD_FROM = 2 << 20 };

static const sm_layer *const layers[] = {&sm_layer_gzip, &sm_layer_compression, &sm_layer_unicode};

/* One stream, at some depth of layers within the outermost. */
typedef struct level {
    sm_profile *profile;
    sm_origin origin;
    const sm_input *outermost;
    int64_t *unpacked; /* by all the levels within the outermost */
    int depth;
    sm_feed feed;
    sm_input in;
} level;

static sm_status read_level(level *at, sm_error *err);

static sm_sink open_source(sm_profile *profile, const char *path, const char *format,
                           const sm_origin *origin)
{
    const sm_sink sink = sm_sink_open(profile, path, format);
    sm_source *source = &profile->sources.items[sink.source];
    source->argument = origin->argument;
    source->device = origin->device;
    source->inode = origin->inode;
    return sink;
}

void sm_skip_file(sm_profile *profile, const char *path, const sm_origin *origin,
                  const char *reason)
{
    sm_sink sink = open_source(profile, path, NULL, origin);
    sm_sink_warn(&sink, SM_NOWHERE, "skipped: %s", reason);
}

sm_status sm_expect_sources(const sm_profile *profile, size_t first_source, const char *path,
                            sm_error *err)
{
    for (size_t i = first_source; i < profile->sources.count; i++) {
        if (profile->sources.items[i].format)
            return SM_OK;
    }
    if (first_source == profile->sources.count)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(path), "it holds no files");
    const sm_source *first = &profile->sources.items[first_source];
    return sm_fail(err, SM_MALFORMED, SM_IN_FILE(path),
                   "it holds no file of a known format (%s: %s)", first->path,
                   first->warnings.count > 0 ? first->warnings.items[0] : "skipped");
}

static bool is_recoverable(sm_status status)
{
    return status == SM_TRUNCATED || status == SM_DAMAGED;
}

static void note_damage(sm_profile *profile, size_t source, const sm_error *damage)
{
    sm_source_damage(profile, (uint32_t)source, SM_NOWHERE, "%s",
                     damage->message + damage->cause_at);
}

static sm_status read_file(level *at, const sm_reader *reader, sm_error *err)
{
    sm_sink sink = open_source(at->profile, at->in.path, reader->name, &at->origin);
    /* A thread that waits for a pipe could not be stopped after an error. */
    if (at->origin.inode != 0)
        at->in.ahead_from = READ_AHEAD_FROM;
    const sm_status status = reader->read(&at->in, &sink, err);
    const bool is_usable = status == SM_OK || is_recoverable(status);
    const int64_t unread = is_usable ? sm_input_drain(&at->in) : 0;
    sm_input_stop(&at->in);
    if (!is_usable)
        return status;
    sm_source *source = &at->profile->sources.items[sink.source];
    source->bytes = at->in.offset;
    if (at->in.hole >= 0)
        sm_sink_damage(&sink, (sm_position){NULL, at->in.hole, 0},
                       "zero bytes stand among the lines, so some may have been lost there");
    if (status == SM_OK)
        return SM_OK;
    source->unread_bytes = unread;
    if (status == SM_DAMAGED)
        sm_error_append(err, "; the last %s %s not read", sm_format_counted(unread, "byte").text,
                        unread == 1 ? "was" : "were");
    note_damage(at->profile, sink.source, err);
    return SM_OK;
}

static sm_status read_unpacked(level *at, sm_error *err)
{
    if (sm_bytes_starts(sm_input_peek(&at->in, SM_LAYER_HEAD), "\xEF\xBB\xBF"))
        sm_input_consume(&at->in, 3);
    const bool is_empty = sm_input_peek(&at->in, 1).size == 0;
    const sm_reader *reader = is_empty ? NULL : at->origin.reader;
    if (!reader && !is_empty)
        SM_TRY(sm_reader_for(&at->in, &reader, err));
    if (reader)
        return read_file(at, reader, err);
    const char *reason = is_empty ? "the file is empty" : "its format is not one that is known";
    if (at->origin.is_found) {
        /* The feed's failure is the true reason, and read_level notes it. */
        if (is_empty && at->in.failure.status != SM_OK)
            open_source(at->profile, at->in.path, NULL, &at->origin);
        else
            sm_skip_file(at->profile, at->in.path, &at->origin, reason);
        return SM_OK;
    }
    return sm_fail(err, SM_MALFORMED, SM_IN_FILE(at->in.path), "%s%s", reason,
                   is_empty ? ""
                            : "; 'stackmill --help' lists the formats. Only a file's start is "
                              "examined, so name the format of a long log with --input-format");
}

static size_t read_within_limit(void *context, char *into, size_t room, sm_error *err)
{
    level *at = context;
    const size_t given = at->feed.read(at->feed.context, into, room, err);
    if (err->status != SM_OK && err->cause_at == 0) {
        const sm_error unnamed = *err;
        sm_error_set(err, unnamed.status, SM_IN_FILE(at->in.path), "%s", unnamed.message);
    }
    *at->unpacked += (int64_t)given;
    const int64_t packed =
        at->outermost->offset + (int64_t)(at->outermost->end - at->outermost->start);
    if (*at->unpacked > EXPANSION_ALLOWANCE)
        sm_limit_check(SM_LIMIT_EXPANSION,
                       (uint64_t)((*at->unpacked - EXPANSION_ALLOWANCE) / (packed + 1)),
                       SM_IN_FILE(at->in.path), err);
    return given;
}

/* The functions below recurse, no deeper than SM_LIMIT_NESTING. */
/* NOLINTBEGIN(misc-no-recursion) */

/* With `held`, the stream is only copied there. */
static sm_status read_inner(const level *outer, const char *path, sm_feed feed, bool is_member,
                            sm_held_files *held, sm_error *err)
{
    SM_TRY(sm_limit_check(SM_LIMIT_NESTING, (uint64_t)outer->depth + 1, SM_IN_FILE(path), err));
    level *inner = SM_NEW(level, 1);
    *inner = *outer;
    inner->depth++;
    inner->feed = feed;
    inner->origin.is_found |= is_member;
    sm_input_open(&inner->in, path, (sm_feed){read_within_limit, inner});
    sm_status status = held ? sm_held_add_copy(held, &inner->in, err) : read_level(inner, err);
    /* Left to libarchive, a skipped member would be unpacked with no limit. */
    if (status == SM_OK && is_member && sm_input_drain(&inner->in) > 0 &&
        inner->in.failure.status == SM_LIMIT) {
        *err = inner->in.failure;
        status = SM_LIMIT;
    }
    sm_input_close(&inner->in);
    free(inner);
    return status;
}

static sm_status read_held(level *at, sm_held_files *held, size_t first_source, sm_error *err)
{
    sm_held_sift(held, at->profile, first_source, at->in.path, NULL);
    const sm_reader *usual = at->origin.reader;
    sm_status status = SM_OK;
    for (size_t i = 0; i < held->files.count && status == SM_OK; i++) {
        const sm_held_file *file = &held->files.items[i];
        at->origin.reader = file->reader ? file->reader : usual;
        if (file->is_wanted)
            status = read_inner(at, file->path, sm_held_feed(held, file), true, NULL, err);
    }
    at->origin.reader = usual;
    return status;
}

static sm_status read_members(level *at, sm_error *err)
{
    const size_t first_source = at->profile->sources.count;
    sm_archive *archive = sm_archive_open(&at->in);
    sm_buffer path = {0};
    sm_held_files held = {0};
    sm_member member;
    sm_status status;
    while ((status = sm_archive_next(archive, &member, err)) == SM_OK && member.name) {
        sm_bytes name = sm_bytes_of(member.name);
        while (sm_bytes_skip(&name, "./") || sm_bytes_skip(&name, "/")) {
        }
        path.size = 0;
        sm_buffer_printf(&path, "%s/%.*s", at->in.path, SM_SHOW(name));
        sm_held_files *holder = sm_has_report_name(member.name) ? &held : NULL;
        if (!member.is_file)
            sm_skip_file(at->profile, sm_buffer_text(&path), &at->origin, "it is no plain file");
        else if ((status = read_inner(at, sm_buffer_text(&path), member.feed, true, holder, err)) !=
                 SM_OK)
            break;
    }
    sm_buffer_free(&path);
    sm_archive_close(archive);
    if (status == SM_OK || is_recoverable(status)) {
        sm_error later;
        const sm_status rest = read_held(at, &held, first_source, &later);
        if (rest != SM_OK) {
            *err = later;
            status = rest;
        }
    }
    sm_held_free(&held);
    if (is_recoverable(status) && at->profile->sources.count > first_source) {
        sm_source_damage(at->profile, (uint32_t)at->profile->sources.count - 1, SM_NOWHERE,
                         "its archive ends or is damaged after it: %s",
                         err->message + err->cause_at);
        status = SM_OK;
    }
    if (status != SM_OK || at->origin.is_found)
        return status;
    return sm_expect_sources(at->profile, first_source, at->in.path, err);
}

static sm_status read_content(level *at, sm_error *err)
{
    const sm_bytes head = sm_input_peek(&at->in, SM_LAYER_HEAD);
    if (sm_is_archive(head))
        return read_members(at, err);
    for (size_t i = 0; i < SM_COUNT_OF(layers); i++) {
        if (layers[i]->recognises(head)) {
            const sm_feed feed = layers[i]->open(&at->in);
            const sm_status status = read_inner(at, at->in.path, feed, false, NULL, err);
            layers[i]->close(feed);
            return status;
        }
    }
    return read_unpacked(at, err);
}

/* A failure of the feed is the cause of whatever went wrong above it, so it takes precedence. */
static sm_status read_level(level *at, sm_error *err)
{
    const size_t first_source = at->profile->sources.count;
    const sm_status status = read_content(at, err);
    const sm_error *failure = &at->in.failure;
    if (failure->status == SM_OK || status == SM_LIMIT)
        return status;
    if (status == SM_OK && is_recoverable(failure->status) &&
        at->profile->sources.count > first_source) {
        note_damage(at->profile, at->profile->sources.count - 1, failure);
        return SM_OK;
    }
    *err = *failure;
    return is_recoverable(failure->status) ? SM_MALFORMED : failure->status;
}

/* NOLINTEND(misc-no-recursion) */

sm_status sm_read_stream(sm_profile *profile, const char *path, sm_feed feed,
                         const sm_origin *origin, sm_error *err)
{
    int64_t unpacked = 0;
    level top = {.profile = profile, .origin = *origin, .unpacked = &unpacked};
    top.outermost = &top.in;
    sm_input_open(&top.in, path, feed);
    const bool had_overflowed = profile->stacks.overflowed;
    const sm_status status = read_level(&top, err);
    sm_input_close(&top.in);
    if (status == SM_OK && profile->stacks.overflowed && !had_overflowed) {
        sm_limit_error(err, SM_LIMIT_NODES, SM_NOWHERE);
        sm_source_damage(profile, (uint32_t)profile->sources.count - 1, SM_NOWHERE,
                         "further stacks end in [truncated]: %s", err->message);
    }
    return status;
}
