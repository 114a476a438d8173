#include "readers/loading/stream.h"

#include "base/limit.h"
#include "model/merge.h"
#include "readers/io/archive.h"
#include "readers/loading/file.h"
#include "readers/loading/members.h"
#include "readers/loading/parts.h"
#include "readers/report/folder.h"

#include <stdatomic.h>

/* Small files compress without bound for honest reasons, so this much is always unpacked. */
enum { EXPANSION_ALLOWANCE = 64 << 20 };
/* A member up to this size is unpacked into memory, and read on another core from there. */
enum { LARGEST_MOVED_MEMBER = 16 << 20 };
/* So much of a file's start helps to tell it from others. */
enum { HASHED_HEAD = 64 << 10 };

static const sm_layer *const layers[] = {&sm_layer_compression, &sm_layer_unicode};

/* Bytes of the outermost stream, and of all the levels within it. */
typedef struct expansion {
    _Atomic int64_t packed, unpacked;
} expansion;

/* One stream, at some depth of layers within the outermost. */
typedef struct level {
    sm_profile *profile;
    sm_origin origin;
    expansion *bytes;
    int depth;
    const char *why_skipped; /* of a member that is not to be read; else NULL */
    char *path;
    sm_feed feed;
    sm_input in;
} level;

static sm_status read_level(level *at, sm_error *err);

static size_t read_within_limit(void *context, char *into, size_t room, sm_error *err)
{
    level *at = context;
    const size_t given = at->feed.read(at->feed.context, into, room, err);
    if (at->depth == 0) {
        at->bytes->packed += (int64_t)given;
        return given;
    }
    if (err->status != SM_OK && err->cause_at == 0) {
        const sm_error unnamed = *err;
        sm_error_set(err, unnamed.status, SM_IN_FILE(at->path), "%s", unnamed.message);
    }
    const int64_t excess = (at->bytes->unpacked += (int64_t)given) - EXPANSION_ALLOWANCE;
    if (excess > 0)
        sm_limit_check(SM_LIMIT_EXPANSION, (uint64_t)(excess / (at->bytes->packed + 1)),
                       SM_IN_FILE(at->path), err);
    return given;
}

static level *open_level(level like, const char *path, sm_feed feed)
{
    level *opened = SM_NEW(level, 1);
    *opened = like;
    opened->path = sm_copy(sm_bytes_of(path));
    opened->feed = feed;
    sm_input_open(&opened->in, opened->path, (sm_feed){read_within_limit, opened});
    return opened;
}

static void close_level(level *at)
{
    sm_input_close(&at->in);
    free(at->path);
    free(at);
}

static sm_status open_inner(const level *outer, const char *path, sm_feed feed, level **inner,
                            sm_error *err)
{
    SM_TRY(sm_limit_check(SM_LIMIT_NESTING, (uint64_t)outer->depth + 1, SM_IN_FILE(path), err));
    const level like = {outer->profile, outer->origin, outer->bytes, .depth = outer->depth + 1};
    *inner = open_level(like, path, feed);
    return SM_OK;
}

/* Damage goes to the last source, or to one of the level's own if there is none. */
static void note_damage(level *at, const char *lead, const sm_error *damage)
{
    sm_profile *profile = at->profile;
    if (profile->sources.count == 0) {
        sm_open_source(profile, at->path, NULL, &at->origin);
        lead = "";
    }
    sm_source_damage(profile, (uint32_t)profile->sources.count - 1, SM_NOWHERE, "%s%s", lead,
                     damage->message + damage->cause_at);
}

static sm_status read_unpacked(level *at, sm_error *err)
{
    const sm_bytes head = sm_bytes_head(sm_input_peek(&at->in, HASHED_HEAD), HASHED_HEAD);
    const uint64_t hash = sm_hash_bytes(head.data, head.size);
    const char *why_skipped;
    SM_TRY(sm_read_file(at->profile, &at->in, &at->origin, &why_skipped, err));
    if (why_skipped)
        sm_skip_file(at->profile, at->path, &at->origin, why_skipped);
    if (at->profile->stacks.overflowed)
        sm_source_note_overflow(at->profile, 0);
    sm_profile_seal(at->profile, hash);
    return SM_OK;
}

/* The functions below recurse, no deeper than SM_LIMIT_NESTING. */
/* NOLINTBEGIN(misc-no-recursion) */

static sm_status read_member(void *job, sm_profile *part, sm_error *err)
{
    level *member = job;
    member->profile = part;
    sm_status status = SM_OK;
    if (member->why_skipped)
        sm_skip_file(part, member->path, &member->origin, member->why_skipped);
    else
        status = read_level(member, err);
    /* Left to libarchive, a skipped member would be unpacked with no limit. */
    if (status == SM_OK && sm_input_drain(&member->in) > 0 &&
        member->in.failure.status == SM_LIMIT) {
        *err = member->in.failure;
        status = SM_LIMIT;
    }
    close_level(member);
    return status;
}

static size_t read_nothing(void *context, char *into, size_t room, sm_error *err)
{
    (void)context, (void)into, (void)room, (void)err;
    return 0;
}

static sm_status open_member(const level *archive, const sm_member *entry, level **member,
                             sm_error *err)
{
    sm_bytes name = sm_bytes_of(entry->name);
    while (sm_bytes_skip(&name, "./") || sm_bytes_skip(&name, "/")) {
    }
    sm_buffer path = {0};
    sm_buffer_printf(&path, "%s/%.*s", archive->path, SM_SHOW(name));
    const sm_feed feed = entry->is_file ? entry->feed : (sm_feed){read_nothing, NULL};
    const sm_status status = open_inner(archive, sm_buffer_text(&path), feed, member, err);
    sm_buffer_free(&path);
    SM_TRY(status);
    const sm_report_file file = sm_report_file_of(entry->name);
    (*member)->origin.is_found = true;
    if (file >= SM_REPORT_FILE_HISTORY)
        (*member)->origin.reader = NULL;
    if (!entry->is_file)
        (*member)->why_skipped = "it is no plain file";
    else if (file == SM_REPORT_FILE_FOR_PEOPLE)
        (*member)->why_skipped = "its format is not one that is known";
    return SM_OK;
}

/* Fails only as the archive itself does: the parts keep their own failures. */
static sm_status add_members(level *at, sm_parts *parts, sm_members *members, sm_error *err)
{
    sm_archive *archive = sm_archive_open(&at->in);
    sm_status status;
    for (sm_member entry;
         (status = sm_archive_next(archive, &entry, err)) == SM_OK && entry.name;) {
        level *member;
        if ((status = open_member(at, &entry, &member, err)) != SM_OK)
            break;
        if (sm_is_set_aside(member->path + strlen(at->path))) {
            close_level(member);
            continue;
        }
        if (sm_marks_report(member->path, sm_input_peek(&member->in, LARGEST_MOVED_MEMBER)))
            sm_members_note_report(members, member->path);
        if (!sm_parts_add(parts, read_member, member,
                          member->in.is_exhausted && !member->why_skipped))
            break;
    }
    sm_archive_close(archive);
    return status;
}

static sm_status read_archive(level *at, sm_error *err)
{
    sm_profile_options options = at->profile->options;
    options.keeps_samples = true; /* to find what two members both hold */
    sm_members members = {.whole = at->profile};
    sm_parts *parts = sm_parts_open(&options, sm_members_take, &members);
    sm_error own;
    const sm_status listed = add_members(at, parts, &members, &own);
    sm_status status = sm_parts_close(parts, err);
    if (status == SM_OK && sm_is_recoverable(listed)) {
        note_damage(at, "in its archive, after it: ", &own);
        sm_source_lose(at->profile, (uint32_t)at->profile->sources.count - 1,
                       (sm_loss){.subjects = SM_LOST_ANYTHING,
                                 .cause = "the files after it in its archive are lost"});
    } else if (status == SM_OK && listed != SM_OK) {
        *err = own;
        status = listed;
    }
    SM_TRY(sm_members_close(&members, status, at->path, &at->origin, err));
    if (at->origin.is_found)
        return SM_OK;
    return sm_expect_sources(at->profile, 0, at->profile->sources.count, at->path, err);
}

static sm_status read_layer(level *at, const sm_layer *layer, sm_error *err)
{
    const sm_feed feed = layer->open(&at->in);
    level *inner;
    sm_status status = open_inner(at, at->path, feed, &inner, err);
    if (status == SM_OK) {
        status = read_level(inner, err);
        close_level(inner);
    }
    layer->close(feed);
    return status;
}

static sm_status read_content(level *at, sm_error *err)
{
    const sm_bytes head = sm_input_peek(&at->in, SM_LAYER_HEAD);
    if (sm_is_archive(head))
        return read_archive(at, err);
    for (size_t i = 0; i < SM_COUNT_OF(layers); i++) {
        if (layers[i]->recognises(head))
            return read_layer(at, layers[i], err);
    }
    return read_unpacked(at, err);
}

/* A failure of the feed is the cause of whatever went wrong above it, so it takes precedence. */
static sm_status read_level(level *at, sm_error *err)
{
    const sm_status status = read_content(at, err);
    const sm_error *failure = &at->in.failure;
    if (failure->status == SM_OK || status == SM_LIMIT)
        return status;
    if (status == SM_OK && sm_is_recoverable(failure->status)) {
        note_damage(at, "", failure);
        return SM_OK;
    }
    *err = *failure;
    return sm_is_recoverable(failure->status) ? SM_MALFORMED : failure->status;
}

/* NOLINTEND(misc-no-recursion) */

sm_status sm_read_stream(sm_profile *part, const char *path, sm_feed feed, const sm_origin *origin,
                         sm_error *err)
{
    expansion bytes = {0};
    level *top = open_level((level){part, *origin, &bytes, .depth = 0}, path, feed);
    const sm_status status = read_level(top, err);
    close_level(top);
    return status;
}
