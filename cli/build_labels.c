#include "cli/build_labels.h"

#include "base/text/format.h"

/* A path without its last `count` parts, and with no slash at its end. */
static sm_bytes without_parts(sm_bytes path, size_t count)
{
    for (size_t i = 0;; i++) {
        while (sm_bytes_drop(&path, "/") || sm_bytes_drop(&path, "/.")) {
        }
        if (i == count)
            return path;
        path = sm_path_folder(path);
    }
}

/* Up to `count` parts of a path, which have `skipped` others after them. */
static sm_bytes parts_of(const char *path, size_t skipped, size_t count)
{
    const sm_bytes start = without_parts(sm_bytes_of(path), skipped);
    return sm_bytes_from(start, sm_path_folder(without_parts(start, count - 1)).size);
}

static size_t count_distinct(const sm_texts *paths, size_t skipped, size_t count)
{
    sm_strings seen = {0};
    for (size_t i = 0; i < paths->count; i++)
        sm_intern(&seen, parts_of(paths->items[i], skipped, count));
    const size_t distinct = sm_strings_count(&seen);
    sm_strings_free(&seen);
    return distinct;
}

/* How many parts all paths end in, such as 2 for builds/17/archive/report and its like. */
static size_t count_common_parts(const sm_texts *paths)
{
    for (size_t skipped = 0; parts_of(paths->items[0], skipped, 1).size > 0; skipped++) {
        for (size_t i = 1; i < paths->count; i++) {
            if (!sm_bytes_equal(parts_of(paths->items[i], skipped, 1),
                                parts_of(paths->items[0], skipped, 1)))
                return skipped;
        }
    }
    return 0;
}

/* The fewest parts that tell as many paths apart as any number does, such as 2 for old/1, old/2 and
 * new/1. */
static size_t count_telling_parts(const sm_texts *paths, size_t skipped)
{
    enum { MOST_PARTS = 8 };
    const size_t possible = count_distinct(paths, skipped, MOST_PARTS);
    size_t count = 1;
    while (count_distinct(paths, skipped, count) < possible)
        count++;
    return count;
}

void sm_label_by_paths(sm_history *history, const sm_texts *paths)
{
    const size_t skipped = count_common_parts(paths);
    const size_t count = count_telling_parts(paths, skipped);
    sm_build *builds = history->builds.items + history->builds.count - paths->count;
    for (size_t i = 0; i < paths->count; i++) {
        const sm_bytes name = parts_of(paths->items[i], skipped, count);
        if (!builds[i].label && name.size > 0)
            builds[i].label = sm_string(&history->texts, sm_intern(&history->texts, name)).data;
    }
}

void sm_label_by_numbers(sm_history *history)
{
    for (size_t i = 0; i < history->builds.count; i++) {
        sm_build *build = &history->builds.items[i];
        build->is_unlabelled = !build->label;
        if (build->is_unlabelled)
            build->label =
                sm_history_text(history, sm_format("build %lld", (long long)build->number).text);
    }
}
