#include "readers/report_folder.h"

#include "schema/report.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_SUMMARY = 64 << 20 };

static sm_bytes folder_of(const char *path)
{
    const sm_bytes whole = sm_bytes_of(path);
    return sm_bytes_head(whole, sm_bytes_find_last(whole, '/') + 1);
}

static const char *name_of(const char *path)
{
    return path + folder_of(path).size;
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

void sm_held_add_path(sm_held_files *held, const char *path)
{
    SM_PUSH(&held->files, (sm_held_file){sm_copy(sm_bytes_of(path)), -1, INT64_MAX, true, NULL});
}

sm_status sm_held_add_copy(sm_held_files *held, sm_input *in, sm_error *err)
{
    held->copies = held->copies ? held->copies : tmpfile();
    const int64_t start = held->copies ? ftello(held->copies) : 0;
    for (sm_bytes block; held->copies && (block = sm_input_peek(in, 1)).size > 0;) {
        fwrite(block.data, 1, block.size, held->copies);
        sm_input_consume(in, block.size);
    }
    if (!held->copies || fflush(held->copies) != 0 || ferror(held->copies))
        return sm_fail(err, SM_SYSTEM, SM_IN_FILE(in->path), "cannot keep a temporary copy: %s",
                       strerror(errno));
    SM_PUSH(&held->files,
            (sm_held_file){sm_copy(sm_bytes_of(in->path)), start, in->offset, true, NULL});
    *err = in->failure;
    return in->failure.status;
}

static size_t read_copy(void *context, char *into, size_t room, sm_error *err)
{
    sm_held_files *held = context;
    sm_held_file *rest = &held->reading;
    const ssize_t given =
        pread(fileno(held->copies), into, (int64_t)room < rest->size ? room : (size_t)rest->size,
              rest->start);
    if (given < 0) {
        sm_error_set(err, SM_SYSTEM, SM_IN_FILE(rest->path), "cannot read its temporary copy: %s",
                     strerror(errno));
        return 0;
    }
    rest->start += given;
    rest->size -= given;
    return (size_t)given;
}

sm_feed sm_held_feed(sm_held_files *held, const sm_held_file *file)
{
    held->reading = *file;
    return (sm_feed){read_copy, held};
}

/* At most `wanted` of a file's first bytes. One that cannot be read is then no report's, and its
 * error comes when it is loaded. */
static sm_buffer read_head(const sm_held_files *held, const sm_held_file *file, int64_t wanted)
{
    enum { BLOCK = 1 << 16 };
    const bool is_copy = file->start >= 0;
    const int fd =
        is_copy ? fileno(held->copies) : open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const int64_t start = is_copy ? file->start : 0;
    const size_t size = (size_t)(wanted < file->size ? wanted : file->size);
    sm_buffer head = {0};
    for (ssize_t given = 1; fd >= 0 && given > 0 && head.size < size;) {
        const size_t room = size - head.size < BLOCK ? size - head.size : BLOCK;
        given = pread(fd, sm_buffer_room(&head, room), room, start + (int64_t)head.size);
        head.size += given > 0 ? (size_t)given : 0;
    }
    if (fd >= 0 && !is_copy)
        close(fd);
    return head;
}

static bool is_our_page(const sm_held_files *held, const sm_held_file *page)
{
    sm_buffer head = read_head(held, page, SM_REPORT_HEAD);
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
    sm_buffer text = read_head(held, file, LONGEST_SUMMARY);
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

void sm_held_sift(sm_held_files *held, const sm_profile *profile, size_t first_source,
                  const char *root, const char *output)
{
    sm_sort(held->files.items, held->files.count, sizeof(sm_held_file), compare_files, NULL);
    const size_t count = profile->sources.count - first_source;
    const sm_source *sources = count > 0 ? &profile->sources.items[first_source] : NULL;
    for (size_t next = 0; next < held->files.count;) {
        sm_held_file *first = &held->files.items[next];
        const sm_bytes folder = folder_of(first->path);
        while (next < held->files.count &&
               sm_bytes_equal(folder_of(held->files.items[next].path), folder))
            next++;
        const sm_held_file *end = held->files.items + next;
        const sm_held_file *page = find(first, end, SM_REPORT_PAGE);
        sm_held_file *json = find(first, end, SM_REPORT_JSON);
        json_t *summary = json ? read_summary(held, json) : NULL;
        if (!summary && !(page && is_our_page(held, page)))
            continue;
        const sm_held_file *stacks = find(first, end, SM_REPORT_PPROF);
        stacks = stacks ? stacks : find(first, end, SM_REPORT_COLLAPSED);
        /* A report without stacks is listed as skipped, not passed over in silence. */
        stacks = stacks ? stacks : json;
        const bool is_old_output = is_same_folder(folder, output) && !is_same_folder(folder, root);
        const bool adds_nothing = is_old_output || repeats(summary, sources, count, folder);
        for (sm_held_file *file = first; file < end; file++)
            file->is_wanted = file == stacks && !adds_nothing;
        if (json && !adds_nothing && profile->options.reads_reported) {
            json->is_wanted = true;
            json->reader = &sm_reader_report_summary;
        }
        json_decref(summary);
    }
}

void sm_held_free(sm_held_files *held)
{
    for (size_t i = 0; i < held->files.count; i++)
        free(held->files.items[i].path);
    SM_RELEASE(&held->files);
    if (held->copies)
        fclose(held->copies);
}
