#include "readers/report/folder.h"

#include "base/map.h"
#include "schema/report.h"

#include <fcntl.h>
#include <unistd.h>

enum { HEAD_SIZE = 4096 };

static sm_bytes folder_of(const char *path)
{
    return sm_path_folder(sm_bytes_of(path));
}

static sm_bytes name_of(const char *path)
{
    return sm_path_name(sm_bytes_of(path));
}

sm_report_file sm_report_file_of(const char *path)
{
    static const struct {
        const char *name;
        sm_report_file file;
    } files[] = {{SM_REPORT_PAGE, SM_REPORT_FILE_FOR_PEOPLE},
                 {SM_REPORT_STYLE, SM_REPORT_FILE_FOR_PEOPLE},
                 {SM_REPORT_FLAME_GRAPH, SM_REPORT_FILE_FOR_PEOPLE},
                 {SM_REPORT_MARKDOWN, SM_REPORT_FILE_FOR_PEOPLE},
                 {SM_REPORT_PPROF, SM_REPORT_FILE_PPROF},
                 {SM_REPORT_COLLAPSED, SM_REPORT_FILE_COLLAPSED},
                 {SM_REPORT_TREND, SM_REPORT_FILE_FOR_PEOPLE},
                 {SM_REPORT_RUNS, SM_REPORT_FILE_HISTORY},
                 {SM_REPORT_HISTORY, SM_REPORT_FILE_HISTORY},
                 {SM_REPORT_JSON, SM_REPORT_FILE_SUMMARY}};
    for (size_t i = 0; i < SM_COUNT_OF(files); i++) {
        if (sm_bytes_is(name_of(path), files[i].name))
            return files[i].file;
    }
    return SM_NOT_OF_REPORT;
}

bool sm_marks_report(const char *path, sm_bytes head)
{
    if (sm_bytes_is(name_of(path), SM_REPORT_PAGE))
        return sm_bytes_contains(sm_bytes_head(head, SM_REPORT_HEAD),
                                 "content=\"" SM_REPORT_GENERATOR "\"");
    if (sm_report_file_of(path) == SM_REPORT_FILE_HISTORY)
        return sm_reader_report_history.bid(head) != SM_BID_NO;
    return sm_bytes_is(name_of(path), SM_REPORT_JSON) &&
           sm_reader_report_summary.bid(head) != SM_BID_NO;
}

/* A file that cannot be read is no report's, and its error comes when it is loaded. */
bool sm_has_report_mark(const char *folder, const char *name)
{
    sm_buffer path = {0};
    sm_buffer_printf(&path, "%s/%s", folder, name);
    const int fd = open(sm_buffer_text(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    sm_buffer_free(&path);
    if (fd < 0)
        return false;
    char head[HEAD_SIZE];
    const ssize_t size = pread(fd, head, sizeof head, 0);
    close(fd);
    return size > 0 && sm_marks_report(name, (sm_bytes){head, (size_t)size});
}

bool sm_is_report_folder(const char *folder)
{
    return sm_has_report_mark(folder, SM_REPORT_PAGE) || sm_has_report_mark(folder, SM_REPORT_JSON);
}

/* The inputs that are no outputs of ours, chained by the last part of their paths. */
typedef struct recordings {
    const sm_source *sources;
    sm_strings names;
    sm_map newest;
    uint32_t *next;
} recordings;

/* A recording beside the report, or in a folder around it, may have grown or been made again. */
static uint32_t find_input(const recordings *all, const sm_source *summary, sm_named_input input)
{
    const uint32_t name = sm_strings_find(&all->names, name_of(input.name));
    const sm_bytes report = folder_of(summary->path);
    for (uint32_t id = sm_map_get(&all->newest, name); id != SM_NONE; id = all->next[id]) {
        const sm_source *source = &all->sources[id];
        const sm_bytes folder = folder_of(source->path);
        const bool is_around = sm_bytes_equal(sm_bytes_head(report, folder.size), folder) &&
                               (folder.size > 0 || !sm_bytes_starts(report, "/")) &&
                               !sm_bytes_starts(sm_bytes_from(report, folder.size), "../");
        if (is_around || (source->bytes == input.bytes && source->argument == summary->argument))
            return id;
    }
    return SM_NONE;
}

/* A source that the summary was made from, if all of them are among the inputs; else SM_NONE. */
static uint32_t find_inputs(const recordings *all, const sm_source *summary)
{
    uint32_t first = SM_NONE;
    for (size_t i = summary->summarises.count; i-- > 0;) {
        first = find_input(all, summary, summary->summarises.items[i]);
        if (first == SM_NONE)
            break;
    }
    return first;
}

static bool is_of_report(const sm_source *source)
{
    const sm_report_file file = sm_report_file_of(source->path);
    if (file == SM_REPORT_FILE_HISTORY)
        return source->format && strcmp(source->format, sm_reader_report_history.name) == 0;
    return file != SM_NOT_OF_REPORT && source->conversions > 0;
}

static void leave_out_report(sm_profile *profile, sm_source *summary, uint32_t input)
{
    const sm_bytes name = name_of(profile->sources.items[input].path);
    summary->left_out =
        sm_arena_printf(&profile->arena, "it is a report of %.*s, which is read", SM_SHOW(name));
    for (size_t i = 0; i < profile->sources.count; i++) {
        sm_source *source = &profile->sources.items[i];
        if (sm_report_file_of(summary->path) == SM_REPORT_FILE_SUMMARY && is_of_report(source) &&
            sm_bytes_equal(folder_of(source->path), folder_of(summary->path)))
            source->left_out = summary->left_out;
    }
}

void sm_leave_out_repeated_reports(sm_profile *profile)
{
    sm_source *sources = profile->sources.items;
    recordings all = {.sources = sources, .next = SM_NEW(uint32_t, profile->sources.count)};
    for (uint32_t i = 0; i < profile->sources.count; i++) {
        if (!sources[i].format || sources[i].summarises.count > 0 || is_of_report(&sources[i]))
            continue;
        uint32_t *newest = sm_map_at(&all.newest, sm_intern(&all.names, name_of(sources[i].path)));
        all.next[i] = *newest;
        *newest = i;
    }
    for (size_t i = 0; i < profile->sources.count; i++) {
        const uint32_t input = find_inputs(&all, &sources[i]);
        if (input != SM_NONE)
            leave_out_report(profile, &sources[i], input);
    }
    sm_strings_free(&all.names);
    sm_map_free(&all.newest);
    free(all.next);
}
