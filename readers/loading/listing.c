#include "readers/loading/listing.h"

#include "readers/report/folder.h"
#include "schema/report.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

typedef SM_ARRAY(char *) path_list;

static sm_status fail_to(const char *action, const char *path, sm_error *err)
{
    return sm_fail(err, SM_SYSTEM, SM_IN_FILE(path), "cannot %s: %s", action, strerror(errno));
}

static int compare_descending(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(*(char *const *)b, *(char *const *)a);
}

/* Adds the folder's entries to `waiting`, the first in bytewise order last. */
static sm_status add_entries(const char *path, path_list *waiting, sm_error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return fail_to("open", path, err);
    const size_t first = waiting->count;
    const char *slash = sm_bytes_ends(sm_bytes_of(path), "/") ? "" : "/";
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            strcmp(entry->d_name, SM_PREVIOUS_FOLDER) == 0)
            continue;
        sm_buffer joined = {0};
        sm_buffer_printf(&joined, "%s%s%s", path, slash, entry->d_name);
        SM_PUSH(waiting, joined.data);
    }
    const sm_status status = errno != 0 ? fail_to("list", path, err) : SM_OK;
    closedir(folder);
    if (waiting->count > first)
        sm_sort(waiting->items + first, waiting->count - first, sizeof *waiting->items,
                compare_descending, NULL);
    return status;
}

static bool is_same_folder(const char *folder, const char *other)
{
    struct stat a, b;
    return other && stat(folder, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Of a report's files, which stand in `waiting` from `first` on, keeps those that are read. An
 * earlier report in the output folder is read only if it is all that was asked for. */
static void sift_report(const char *folder, path_list *waiting, size_t first, bool is_input,
                        const char *output)
{
    bool has[SM_REPORT_FILE_SUMMARY + 1] = {false};
    for (size_t i = first; i < waiting->count; i++)
        has[sm_report_file_of(waiting->items[i])] = true;
    if (!(has[SM_REPORT_FILE_FOR_PEOPLE] || has[SM_REPORT_FILE_SUMMARY]) ||
        !sm_is_report_folder(folder))
        return;
    const bool is_read = !is_same_folder(folder, output) || (is_input && !has[SM_NOT_OF_REPORT]);
    const bool is_kept[] = {[SM_NOT_OF_REPORT] = true,
                            [SM_REPORT_FILE_FOR_PEOPLE] = false,
                            [SM_REPORT_FILE_PPROF] = is_read,
                            [SM_REPORT_FILE_COLLAPSED] = is_read && !has[SM_REPORT_FILE_PPROF],
                            [SM_REPORT_FILE_HISTORY] = is_read,
                            [SM_REPORT_FILE_SUMMARY] = is_read};
    size_t kept = first;
    for (size_t i = first; i < waiting->count; i++) {
        if (is_kept[sm_report_file_of(waiting->items[i])])
            waiting->items[kept++] = waiting->items[i];
        else
            free(waiting->items[i]);
    }
    waiting->count = kept;
}

static sm_status enter_folder(const char *path, path_list *waiting, bool is_input,
                              const char *output, sm_error *err)
{
    const size_t first = waiting->count;
    SM_TRY(add_entries(path, waiting, err));
    sift_report(path, waiting, first, is_input, output);
    return SM_OK;
}

static sm_status add_entry(sm_listing *listing, const char *path, sm_origin origin,
                           path_list *waiting, const char *output, sm_error *err)
{
    struct stat about;
    if (lstat(path, &about) != 0)
        return fail_to("open", path, err);
    if (S_ISDIR(about.st_mode))
        return enter_folder(path, waiting, false, output, err);
    if (sm_report_file_of(path) >= SM_REPORT_FILE_HISTORY)
        origin.reader = NULL;
    /* A link to a folder could lead in a circle, and a pipe could block for ever. */
    const bool is_plain = stat(path, &about) == 0 && S_ISREG(about.st_mode);
    SM_PUSH(listing, (sm_listed_file){sm_copy(sm_bytes_of(path)), origin,
                                      is_plain ? NULL : "it is no plain file, nor a link to one"});
    return SM_OK;
}

sm_status sm_list_input(sm_listing *listing, const char *path, sm_origin origin, const char *output,
                        sm_error *err)
{
    struct stat about;
    if (strcmp(path, "-") == 0 || stat(path, &about) != 0 || !S_ISDIR(about.st_mode)) {
        SM_PUSH(listing, (sm_listed_file){sm_copy(sm_bytes_of(path)), origin, NULL});
        return SM_OK;
    }
    origin.is_found = true;
    path_list waiting = {0};
    sm_status status = enter_folder(path, &waiting, true, output, err);
    while (waiting.count > 0) {
        char *entry = waiting.items[--waiting.count];
        if (status == SM_OK)
            status = add_entry(listing, entry, origin, &waiting, output, err);
        free(entry);
    }
    SM_RELEASE(&waiting);
    return status;
}

void sm_listing_free(sm_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->items[i].path);
    SM_RELEASE(listing);
}
