#include "readers/sources.h"

enum { SKIPS_NAMED = 3 };

sm_sink sm_open_source(sm_profile *profile, const char *path, const char *format,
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
    sm_sink sink = sm_open_source(profile, path, NULL, origin);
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
    const bool is_own = strcmp(first->path, path) == 0;
    return sm_fail(err, SM_MALFORMED, SM_IN_FILE(path),
                   "it holds no file of a known format (%s%s%s)", is_own ? "" : first->path,
                   is_own ? "" : ": ", first->warnings.items[0]);
}

void sm_skips_add(sm_skips *skips, const char *path, const char *reason)
{
    if (skips->count++ == 0) {
        skips->first_path = sm_copy(sm_bytes_of(path));
        skips->first_reason = reason;
    }
    if (skips->count <= SKIPS_NAMED)
        sm_buffer_printf(&skips->names, "%s%.*s", skips->count > 1 ? ", " : "",
                         SM_SHOW(sm_path_name(sm_bytes_of(path))));
}

void sm_skips_close(sm_skips *skips, sm_profile *profile, const char *archive,
                    const sm_origin *origin)
{
    if (skips->count == 1) {
        sm_skip_file(profile, skips->first_path, origin, skips->first_reason);
    } else if (skips->count > 1) {
        const char *reason =
            sm_arena_printf(&profile->arena,
                            "%s members that are empty, of no known format or no plain files: %s%s",
                            sm_format_count(skips->count).text, sm_buffer_text(&skips->names),
                            skips->count > SKIPS_NAMED ? ", …" : "");
        sm_skip_file(profile, archive, origin, reason);
    }
    free(skips->first_path);
    sm_buffer_free(&skips->names);
}
