#include "readers/held.h"

#include "base/limit.h"

#include <fcntl.h>
#include <unistd.h>

void sm_held_add_path(sm_held_files *held, const char *path)
{
    SM_PUSH(&held->files, (sm_held_file){sm_copy(sm_bytes_of(path)), -1, INT64_MAX, true, NULL});
}

sm_status sm_held_add_copy(sm_held_files *held, sm_input *in, sm_error *err)
{
    const int64_t start = (int64_t)held->copies.size;
    for (sm_bytes block; (block = sm_input_peek(in, 1)).size > 0;) {
        SM_TRY(sm_limit_check(SM_LIMIT_BLOCK, held->copies.size + block.size, SM_IN_FILE(in->path),
                              err));
        sm_buffer_add(&held->copies, block);
        sm_input_consume(in, block.size);
    }
    SM_PUSH(&held->files,
            (sm_held_file){sm_copy(sm_bytes_of(in->path)), start, in->offset, true, NULL});
    *err = in->failure;
    return in->failure.status;
}

static sm_bytes copy_of(const sm_held_files *held, const sm_held_file *file)
{
    return sm_bytes_head(sm_bytes_from(sm_buffer_bytes(&held->copies), (size_t)file->start),
                         (size_t)file->size);
}

sm_feed sm_held_feed(sm_held_files *held, const sm_held_file *file)
{
    held->reading = (sm_memory_feed){copy_of(held, file), SIZE_MAX};
    return sm_feed_from_memory(&held->reading);
}

sm_buffer sm_held_head(const sm_held_files *held, const sm_held_file *file, size_t wanted)
{
    enum { BLOCK = 1 << 16 };
    sm_buffer head = {0};
    if (file->start >= 0) {
        sm_buffer_add(&head, sm_bytes_head(copy_of(held, file), wanted));
        return head;
    }
    const int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    for (ssize_t given = 1; fd >= 0 && given > 0 && head.size < wanted;) {
        const size_t room = wanted - head.size < BLOCK ? wanted - head.size : BLOCK;
        given = pread(fd, sm_buffer_room(&head, room), room, (off_t)head.size);
        head.size += given > 0 ? (size_t)given : 0;
    }
    if (fd >= 0)
        close(fd);
    return head;
}

void sm_held_free(sm_held_files *held)
{
    for (size_t i = 0; i < held->files.count; i++)
        free(held->files.items[i].path);
    SM_RELEASE(&held->files);
    sm_buffer_free(&held->copies);
}
