#include "readers/loading/load.h"

#include "readers/loading/listing.h"
#include "readers/loading/parts.h"
#include "readers/loading/stream.h"
#include "readers/report/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct file_feed file_feed;

typedef struct loader {
    const sm_load_options *options;
    file_feed *_Atomic shown; /* the one file whose progress is shown, or NULL */
} loader;

struct file_feed {
    loader *loader;
    const sm_listed_file *listed;
    const char *path; /* "stdin" for "-" */
    int fd;
    int64_t done;
    int64_t size; /* when it was opened; -1 for a pipe */
};

static void show_progress(file_feed *file)
{
    file_feed *shown = NULL;
    if (file->loader->options->progress &&
        (atomic_compare_exchange_strong(&file->loader->shown, &shown, file) || shown == file))
        file->loader->options->progress(file->path, file->done, file->size);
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
    show_progress(file);
    return (size_t)given;
}

static sm_status open_and_read(file_feed *file, sm_profile *part, sm_error *err)
{
    const bool is_stdin = strcmp(file->listed->path, "-") == 0;
    file->path = is_stdin ? "stdin" : file->listed->path;
    file->fd = is_stdin ? dup(STDIN_FILENO) : open(file->path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    if (file->fd < 0 || fstat(file->fd, &about) != 0)
        return sm_fail(err, SM_SYSTEM, SM_IN_FILE(file->path), "cannot open: %s", strerror(errno));
    sm_origin origin = file->listed->origin;
    if (S_ISREG(about.st_mode)) {
        file->size = about.st_size - lseek(file->fd, 0, SEEK_CUR);
        origin.device = about.st_dev;
        origin.inode = about.st_ino;
    }
    return sm_read_stream(part, file->path, (sm_feed){read_file, file}, &origin, err);
}

static sm_status read_listed(void *job, sm_profile *part, sm_error *err)
{
    file_feed *file = job;
    sm_status status = SM_OK;
    if (file->listed->why_skipped)
        sm_skip_file(part, file->listed->path, &file->listed->origin, file->listed->why_skipped);
    else
        status = open_and_read(file, part, err);
    if (file->fd >= 0)
        close(file->fd);
    file_feed *shown = file;
    atomic_compare_exchange_strong(&file->loader->shown, &shown, NULL);
    free(file);
    return status;
}

/* A thread that waits for a pipe could not be stopped after another file's error. */
static bool is_plain_file(const sm_listed_file *listed)
{
    struct stat about;
    return strcmp(listed->path, "-") != 0 && stat(listed->path, &about) == 0 &&
           S_ISREG(about.st_mode);
}

static sm_status read_listing(sm_profile *whole, const sm_listing *listing,
                              const sm_load_options *options, sm_error *err)
{
    loader shared = {.options = options};
    sm_parts *parts = sm_parts_open(&whole->options, sm_merge_part, whole);
    bool goes_on = true;
    for (size_t i = 0; i < listing->count && goes_on; i++) {
        file_feed *file = SM_NEW(file_feed, 1);
        *file = (file_feed){&shared, &listing->items[i], .fd = -1, .size = -1};
        const bool is_movable = listing->count > 1 && is_plain_file(file->listed);
        goes_on = sm_parts_add(parts, read_listed, file, is_movable);
    }
    return sm_parts_close(parts, err);
}

static sm_status expect_each_input(const sm_profile *profile, const char *const *paths,
                                   size_t count, sm_error *err)
{
    size_t end = 0;
    for (uint32_t i = 0; i < count; i++) {
        const size_t first = end;
        while (end < profile->sources.count && profile->sources.items[end].argument == i)
            end++;
        SM_TRY(sm_expect_sources(profile, first, end, paths[i], err));
    }
    return SM_OK;
}

sm_status sm_load(const char *const *paths, size_t count, const sm_load_options *options,
                  sm_profile **profile, sm_error *err)
{
    sm_listing listing = {0};
    sm_status status = SM_OK;
    for (uint32_t i = 0; i < count && status == SM_OK; i++)
        status = sm_list_input(&listing, paths[i], (sm_origin){options->reader, .argument = i},
                               options->output_folder, err);
    sm_profile_options wanted = options->profile;
    wanted.keeps_samples |= listing.count > 1; /* to find what two files both hold */
    *profile = sm_profile_new(&wanted);
    if (status == SM_OK)
        status = read_listing(*profile, &listing, options, err);
    sm_listing_free(&listing);
    SM_TRY(status);
    sm_leave_out_repeated_reports(*profile);
    return expect_each_input(*profile, paths, count, err);
}
