#include "readers/held.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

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

sm_buffer sm_held_head(const sm_held_files *held, const sm_held_file *file, int64_t wanted)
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

void sm_held_free(sm_held_files *held)
{
    for (size_t i = 0; i < held->files.count; i++)
        free(held->files.items[i].path);
    SM_RELEASE(&held->files);
    if (held->copies)
        fclose(held->copies);
}
