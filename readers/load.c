#include "readers/load.h"

#include "analysis/finish.h"
#include "base/output.h"
#include "readers/repeats.h"
#include "readers/report/folder.h"
#include "readers/stream.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* An INPUT of the command line. */
typedef struct argument {
    const char *path; /* "stdin" for "-" */
    int fd;           /* -1 until it is opened, and for a folder */
    int64_t start;    /* where to read it from again; -1 if it is read only once */
} argument;

typedef struct file_feed {
    const sm_load_options *options;
    const char *path;
    int fd;
    int64_t done;
    int64_t size; /* when it was opened; -1 for a pipe */
} file_feed;

typedef SM_ARRAY(char *) path_list;

static sm_status fail_to(const char *action, const char *path, sm_error *err)
{
    return sm_fail(err, SM_SYSTEM, SM_IN_FILE(path), "cannot %s: %s", action, strerror(errno));
}

/* A file that a JVM still writes is read as long as it was at the start, so reading ends. */
static size_t read_file(void *context, char *into, size_t room, sm_error *err)
{
    file_feed *file = context;
    if (file->size > 0 && (uint64_t)(file->size - file->done) < room)
        room = (size_t)(file->size - file->done);
    ssize_t given;
    while ((given = read(file->fd, into, room)) < 0 && (errno == EINTR || errno == EAGAIN))
        poll(&(struct pollfd){.fd = file->fd, .events = POLLIN}, 1, -1);
    const sm_position where = {file->path, file->done, 0};
    if (given < 0) {
        sm_error_set(err, SM_SYSTEM, where, "cannot read: %s", strerror(errno));
        return 0;
    }
    if (given == 0 && file->done < file->size)
        sm_error_set(err, SM_TRUNCATED, where, "the file shrank from %s while it was read",
                     sm_format_counted(file->size, "byte").text);
    file->done += given;
    if (file->options->progress)
        file->options->progress(file->path, file->done, file->size);
    return (size_t)given;
}

static sm_status load_file(sm_profile *profile, const sm_load_options *options, const char *path,
                           int fd, sm_origin origin, sm_error *err)
{
    struct stat about;
    if (fstat(fd, &about) != 0)
        return fail_to("read", path, err);
    const bool is_plain = S_ISREG(about.st_mode);
    file_feed file = {options, path, fd, 0, is_plain ? about.st_size - lseek(fd, 0, SEEK_CUR) : -1};
    origin.device = is_plain ? about.st_dev : 0;
    origin.inode = is_plain ? about.st_ino : 0;
    return sm_read_stream(profile, path, (sm_feed){read_file, &file}, &origin, err);
}

static int compare_descending(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(*(char *const *)b, *(char *const *)a);
}

/* Adds the folder's entries to `waiting`, the first in bytewise order last. */
static sm_status list_folder(const char *path, path_list *waiting, sm_error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return fail_to("open", path, err);
    const size_t first = waiting->count;
    const char *slash = sm_bytes_ends(sm_bytes_of(path), "/") ? "" : "/";
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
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

/* A file with a report's name is only added to `held`, unless that is NULL. */
static sm_status load_entry(sm_profile *profile, const sm_load_options *options, const char *path,
                            const sm_origin *origin, path_list *waiting, sm_held_files *held,
                            sm_error *err)
{
    struct stat about;
    if (lstat(path, &about) != 0)
        return fail_to("open", path, err);
    if (S_ISDIR(about.st_mode))
        return list_folder(path, waiting, err);
    /* A link to a folder could lead in a circle, and a pipe could block for ever. */
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) {
        sm_skip_file(profile, path, origin, "it is no plain file, nor a link to one");
        return SM_OK;
    }
    if (held && sm_has_report_name(path)) {
        sm_held_add_path(held, path);
        return SM_OK;
    }
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_to("open", path, err);
    const sm_status status = load_file(profile, options, path, fd, *origin, err);
    close(fd);
    return status;
}

static sm_status load_folder(sm_profile *profile, const sm_load_options *options, const char *path,
                             sm_origin origin, sm_error *err)
{
    const size_t first_source = profile->sources.count;
    origin.is_found = true;
    path_list waiting = {0};
    sm_held_files held = {0};
    sm_status status = list_folder(path, &waiting, err);
    while (waiting.count > 0) {
        char *entry = waiting.items[--waiting.count];
        if (status == SM_OK)
            status = load_entry(profile, options, entry, &origin, &waiting, &held, err);
        free(entry);
    }
    sm_sift_reports(&held, profile, first_source, path, options->output_folder);
    for (size_t i = 0; i < held.files.count && status == SM_OK; i++) {
        const sm_held_file *file = &held.files.items[i];
        origin.reader = file->reader ? file->reader : options->reader;
        if (file->is_wanted)
            status = load_entry(profile, options, file->path, &origin, &waiting, NULL, err);
    }
    sm_held_free(&held);
    SM_RELEASE(&waiting);
    return status != SM_OK ? status : sm_expect_sources(profile, first_source, path, err);
}

/* In TMPDIR if that can be done, as tmpfile always uses /tmp. */
static int open_nameless_file(void)
{
    const char *folder = getenv("TMPDIR");
    int fd = folder ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1;
    FILE *usual = fd < 0 ? tmpfile() : NULL;
    if (usual) {
        fd = fcntl(fileno(usual), F_DUPFD_CLOEXEC, 0);
        fclose(usual);
    }
    return fd;
}

/* Copies a pipe to a file with no name, so that it can be read twice. */
static sm_status spool(argument *input, const sm_load_options *options, sm_error *err)
{
    sm_output copy = {.fd = open_nameless_file()};
    if (copy.fd < 0)
        return fail_to("keep a temporary copy", input->path, err);
    file_feed pipe = {options, input->path, input->fd, 0, -1};
    sm_input in;
    sm_input_open(&in, input->path, (sm_feed){read_file, &pipe});
    for (sm_bytes held; copy.failure == 0 && (held = sm_input_peek(&in, 1)).size > 0;) {
        sm_output_write(&copy, held);
        sm_input_consume(&in, held.size);
    }
    sm_input_close(&in);
    close(input->fd);
    input->fd = copy.fd;
    input->start = 0;
    if ((errno = sm_output_finish(&copy)) != 0)
        return fail_to("keep a temporary copy", input->path, err);
    *err = in.failure;
    return in.failure.status;
}

/* What cannot be opened again by its name stays open for the second reading. */
static sm_status open_argument(argument *input, const char *given, const sm_load_options *options,
                               sm_error *err)
{
    const bool is_stdin = strcmp(given, "-") == 0;
    input->fd = is_stdin ? dup(STDIN_FILENO) : open(given, O_RDONLY | O_CLOEXEC);
    struct stat about;
    if (input->fd < 0 || fstat(input->fd, &about) != 0)
        return fail_to("open", input->path, err);
    if (S_ISDIR(about.st_mode)) {
        close(input->fd);
        input->fd = -1;
    } else if (sm_needs_survey(&options->profile) && !S_ISREG(about.st_mode)) {
        return spool(input, options, err);
    } else if (is_stdin && S_ISREG(about.st_mode)) {
        input->start = lseek(input->fd, 0, SEEK_CUR);
    }
    return SM_OK;
}

static sm_status load_argument(sm_profile *profile, const sm_load_options *options, argument *input,
                               const char *given, uint32_t number, sm_error *err)
{
    if (input->fd < 0)
        SM_TRY(open_argument(input, given, options, err));
    const sm_origin origin = {.reader = options->reader, .argument = number};
    if (input->fd < 0)
        return load_folder(profile, options, given, origin, err);
    if (input->start >= 0 && lseek(input->fd, input->start, SEEK_SET) < 0)
        return fail_to("read", input->path, err);
    const sm_status status = load_file(profile, options, input->path, input->fd, origin, err);
    if (input->start < 0) {
        close(input->fd);
        input->fd = -1;
    }
    return status;
}

static sm_status refuse_damage(const sm_profile *profile, sm_error *err)
{
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->damage)
            return sm_fail(err, SM_MALFORMED, SM_IN_FILE(source->path), "%s (--strict)",
                           source->damage);
    }
    return SM_OK;
}

sm_status sm_load(const char *const *paths, size_t count, const sm_load_options *options,
                  sm_profile **profile, sm_error *err)
{
    argument *inputs = SM_NEW(argument, count);
    for (size_t i = 0; i < count; i++)
        inputs[i] = (argument){strcmp(paths[i], "-") == 0 ? "stdin" : paths[i], -1, -1};
    sm_status status = SM_OK;
    sm_profile *loaded = NULL;
    for (int pass = sm_needs_survey(&options->profile) ? 2 : 1; pass > 0 && status == SM_OK;
         pass--) {
        sm_profile *survey = loaded;
        sm_profile_options wanted = options->profile;
        wanted.finds_stalls = wanted.finds_stalls && pass == 1; /* a survey needs only the clocks */
        loaded = sm_profile_new(&wanted, survey);
        sm_profile_free(survey);
        for (uint32_t i = 0; i < count && status == SM_OK; i++)
            status = load_argument(loaded, options, &inputs[i], paths[i], i, err);
        sm_warn_of_repeats(loaded);
        if (status == SM_OK)
            status = sm_profile_finish(loaded, err);
        if (status == SM_OK && options->strict)
            status = refuse_damage(loaded, err);
    }
    for (size_t i = 0; i < count; i++) {
        if (inputs[i].fd >= 0)
            close(inputs[i].fd);
    }
    free(inputs);
    if (status != SM_OK)
        sm_profile_free(loaded);
    *profile = status == SM_OK ? loaded : NULL;
    return status;
}
