#include "readers/loading/sources.h"

#include "schema/report.h"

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

sm_status sm_expect_sources(const sm_profile *profile, size_t first, size_t end, const char *path,
                            sm_error *err)
{
    for (size_t i = first; i < end; i++) {
        if (profile->sources.items[i].format)
            return SM_OK;
    }
    if (first == end)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(path), "it holds no files");
    const sm_source *skipped = &profile->sources.items[first];
    const bool is_own = strcmp(skipped->path, path) == 0;
    return sm_fail(err, SM_MALFORMED, SM_IN_FILE(path),
                   "it holds no file of a known format (%s%s%s)", is_own ? "" : skipped->path,
                   is_own ? "" : ": ", skipped->warnings.items[0]);
}

bool sm_is_set_aside(const char *path)
{
    return sm_bytes_contains(sm_bytes_of(path), "/" SM_PREVIOUS_FOLDER "/");
}
