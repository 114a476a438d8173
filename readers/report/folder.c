#include "readers/report/folder.h"

#include "schema/report.h"

#include <jansson.h>
#include <sys/stat.h>

enum { LONGEST_SUMMARY = 64 << 20 };

static sm_bytes folder_of(const char *path)
{
    return sm_path_folder(sm_bytes_of(path));
}

static const char *name_of(const char *path)
{
    return sm_path_name(sm_bytes_of(path)).data;
}

bool sm_has_report_name(const char *path)
{
    static const char *const names[] = {
        SM_REPORT_PAGE,      SM_REPORT_STYLE, SM_REPORT_FLAME_GRAPH, SM_REPORT_PPROF,
        SM_REPORT_COLLAPSED, SM_REPORT_JSON,  SM_REPORT_MARKDOWN};
    for (size_t i = 0; i < SM_COUNT_OF(names); i++) {
        if (strcmp(name_of(path), names[i]) == 0)
            return true;
    }
    return false;
}

/* One that cannot be read is no report's, and its error comes when it is loaded. */
static bool is_our_page(const sm_held_files *held, const sm_held_file *page)
{
    sm_buffer head = sm_held_head(held, page, SM_REPORT_HEAD);
    const bool is_ours =
        sm_bytes_contains(sm_buffer_bytes(&head), "content=\"" SM_REPORT_GENERATOR "\"");
    sm_buffer_free(&head);
    return is_ours;
}

bool sm_is_report_folder(const char *folder)
{
    sm_buffer path = {0};
    sm_buffer_printf(&path, "%s/%s", folder, SM_REPORT_PAGE);
    const bool is_ours = is_our_page(NULL, &(sm_held_file){path.data, -1, INT64_MAX, true, NULL});
    sm_buffer_free(&path);
    return is_ours;
}

/* NULL unless it is a summary of ours. */
static json_t *read_summary(const sm_held_files *held, const sm_held_file *file)
{
    sm_buffer text = sm_held_head(held, file, LONGEST_SUMMARY);
    json_t *summary = json_loadb(sm_buffer_text(&text), text.size, JSON_ALLOW_NUL, NULL);
    sm_buffer_free(&text);
    if (json_is_integer(json_object_get(summary, "schema")) &&
        json_is_array(json_object_get(summary, "inputs")))
        return summary;
    json_decref(summary);
    return NULL;
}

/* A recording may have grown or been made again since a report was written beside it. */
static bool is_read(const json_t *input, const sm_source *sources, size_t count, sm_bytes folder)
{
    const char *path = json_string_value(json_object_get(input, "path"));
    for (size_t i = 0; path && i < count; i++) {
        if (sources[i].format && strcmp(name_of(sources[i].path), name_of(path)) == 0 &&
            (sources[i].bytes == json_integer_value(json_object_get(input, "bytes")) ||
             sm_bytes_equal(folder_of(sources[i].path), folder)))
            return true;
    }
    return false;
}

/* Whether all that a report was made from has been read, so that it would only repeat them. */
static bool repeats(const json_t *summary, const sm_source *sources, size_t count, sm_bytes folder)
{
    const json_t *inputs = json_object_get(summary, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        if (!is_read(json_array_get(inputs, i), sources, count, folder))
            return false;
    }
    return json_array_size(inputs) > 0;
}

static bool is_same_folder(sm_bytes folder, const char *other)
{
    char *path = sm_copy(folder);
    struct stat a;
    struct stat b;
    const bool is_same = other && stat(path, &a) == 0 && stat(other, &b) == 0 &&
                         a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    free(path);
    return is_same;
}

static sm_held_file *find(sm_held_file *first, const sm_held_file *end, const char *name)
{
    for (; first < end; first++) {
        if (strcmp(name_of(first->path), name) == 0)
            return first;
    }
    return NULL;
}

static int compare_files(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_held_file *a = left;
    const sm_held_file *b = right;
    int order = sm_bytes_compare(folder_of(a->path), folder_of(b->path));
    order = order ? order : strcmp(a->path, b->path);
    return order ? order : SM_ORDER(a->start, b->start);
}

/* What is known of the folder or archive whose held files are sifted. */
typedef struct sieve {
    const sm_held_files *held;
    const sm_source *sources;
    size_t count;
    const char *root, *output;
    bool reads_summary;
} sieve;

/* The files from `first` to `end` are those of one folder. */
static void sift_folder(const sieve *s, sm_held_file *first, const sm_held_file *end)
{
    const sm_bytes folder = folder_of(first->path);
    const sm_held_file *page = find(first, end, SM_REPORT_PAGE);
    sm_held_file *json = find(first, end, SM_REPORT_JSON);
    json_t *summary = json ? read_summary(s->held, json) : NULL;
    if (!summary && !(page && is_our_page(s->held, page)))
        return;
    const sm_held_file *stacks = find(first, end, SM_REPORT_PPROF);
    stacks = stacks ? stacks : find(first, end, SM_REPORT_COLLAPSED);
    /* A report without stacks is listed as skipped, not passed over in silence. */
    stacks = stacks ? stacks : json;
    const bool is_old_output =
        is_same_folder(folder, s->output) && !is_same_folder(folder, s->root);
    const bool adds_nothing = is_old_output || repeats(summary, s->sources, s->count, folder);
    for (sm_held_file *file = first; file < end; file++)
        file->is_wanted = file == stacks && !adds_nothing;
    if (json && !adds_nothing && s->reads_summary) {
        json->is_wanted = true;
        json->reader = &sm_reader_report_summary;
    }
    json_decref(summary);
}

void sm_sift_reports(sm_held_files *held, const sm_profile *profile, size_t first_source,
                     const char *root, const char *output)
{
    sm_held_file *files = held->files.items;
    sm_sort(files, held->files.count, sizeof *files, compare_files, NULL);
    const size_t count = profile->sources.count - first_source;
    const sieve s = {.held = held,
                     .sources = count > 0 ? &profile->sources.items[first_source] : NULL,
                     .count = count,
                     .root = root,
                     .output = output,
                     .reads_summary = profile->options.reads_reported};
    for (size_t first = 0, end = 0; first < held->files.count; first = end) {
        while (end < held->files.count &&
               sm_bytes_equal(folder_of(files[end].path), folder_of(files[first].path)))
            end++;
        sift_folder(&s, files + first, files + end);
    }
}
