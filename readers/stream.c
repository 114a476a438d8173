#include "readers/stream.h"

#include "base/limit.h"
#include "readers/file.h"
#include "readers/io/archive.h"
#include "readers/report/folder.h"

/* Small files compress without bound for honest reasons, so this much is always unpacked. */
enum { EXPANSION_ALLOWANCE = 64 << 20 };

static const sm_layer *const layers[] = {&sm_layer_compression, &sm_layer_unicode};

/* One stream, at some depth of layers within the outermost. */
typedef struct level {
    sm_profile *profile;
    sm_origin origin;
    const sm_input *outermost;
    int64_t *unpacked; /* by all the levels within the outermost */
    sm_skips *skips;   /* of the outermost archive around it; NULL outside any */
    int depth;
    sm_feed feed;
    sm_input in;
} level;

static sm_status read_level(level *at, sm_error *err);

static void skip(level *at, const char *path, const char *reason)
{
    if (at->skips)
        sm_skips_add(at->skips, path, reason);
    else
        sm_skip_file(at->profile, path, &at->origin, reason);
}

/* Damage goes to the last source from `first_source` on, or else to one of the level's own. */
static void note_damage(level *at, size_t first_source, const char *lead, const sm_error *damage)
{
    sm_profile *profile = at->profile;
    if (profile->sources.count == first_source) {
        sm_open_source(profile, at->in.path, NULL, &at->origin);
        lead = "";
    }
    sm_source_damage(profile, (uint32_t)profile->sources.count - 1, SM_NOWHERE, "%s%s", lead,
                     damage->message + damage->cause_at);
}

static sm_status read_unpacked(level *at, sm_error *err)
{
    const char *why_skipped;
    SM_TRY(sm_read_file(at->profile, &at->in, &at->origin, &why_skipped, err));
    if (why_skipped)
        skip(at, at->in.path, why_skipped);
    return SM_OK;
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
    sm_sift_reports(held, at->profile, first_source, at->in.path, NULL);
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

/* Members with a report's names are only copied to `held`. */
static sm_status read_members(level *at, sm_held_files *held, sm_error *err)
{
    sm_archive *archive = sm_archive_open(&at->in);
    sm_buffer path = {0};
    sm_status status = SM_OK;
    for (sm_member member; status == SM_OK &&
                           (status = sm_archive_next(archive, &member, err)) == SM_OK &&
                           member.name;) {
        sm_bytes name = sm_bytes_of(member.name);
        while (sm_bytes_skip(&name, "./") || sm_bytes_skip(&name, "/")) {
        }
        path.size = 0;
        sm_buffer_printf(&path, "%s/%.*s", at->in.path, SM_SHOW(name));
        if (member.is_file)
            status = read_inner(at, sm_buffer_text(&path), member.feed, true,
                                sm_has_report_name(member.name) ? held : NULL, err);
        else
            skip(at, sm_buffer_text(&path), "it is no plain file");
    }
    sm_buffer_free(&path);
    sm_archive_close(archive);
    return status;
}

static sm_status read_archive(level *at, sm_error *err)
{
    const size_t first_source = at->profile->sources.count;
    sm_skips own = {0};
    sm_skips *const around = at->skips;
    at->skips = around ? around : &own;
    sm_held_files held = {0};
    sm_status status = read_members(at, &held, err);
    if (sm_is_recoverable(status)) {
        note_damage(at, first_source, "in its archive, after it: ", err);
        status = SM_OK;
    }
    if (status == SM_OK)
        status = read_held(at, &held, first_source, err);
    sm_held_free(&held);
    sm_skips_close(&own, at->profile, at->in.path, &at->origin);
    at->skips = around;
    if (status != SM_OK || at->origin.is_found)
        return status;
    return sm_expect_sources(at->profile, first_source, at->in.path, err);
}

static sm_status read_content(level *at, sm_error *err)
{
    const sm_bytes head = sm_input_peek(&at->in, SM_LAYER_HEAD);
    if (sm_is_archive(head))
        return read_archive(at, err);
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
    if (status == SM_OK && sm_is_recoverable(failure->status)) {
        note_damage(at, first_source, "", failure);
        return SM_OK;
    }
    *err = *failure;
    return sm_is_recoverable(failure->status) ? SM_MALFORMED : failure->status;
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
