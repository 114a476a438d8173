#include "readers/io/held.h"

#include "base/limit.h"
#include "readers/io/ahead.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

/* zstd is given only its own output, so it can fail only for memory. */
static size_t checked(size_t result)
{
    if (ZSTD_isError(result))
        sm_out_of_memory();
    return result;
}

void sm_held_add_path(sm_held_files *held, const char *path)
{
    SM_PUSH(&held->files, (sm_held_file){sm_copy(sm_bytes_of(path)), -1, INT64_MAX, true, NULL});
}

sm_status sm_held_add_copy(sm_held_files *held, sm_input *in, sm_error *err)
{
    const size_t start = held->copies.size;
    for (sm_bytes block; (block = sm_input_peek(in, SM_BLOCK_SIZE)).size > 0;) {
        block = sm_bytes_head(block, SM_BLOCK_SIZE);
        const size_t room = ZSTD_compressBound(block.size);
        held->copies.size += checked(
            ZSTD_compress(sm_buffer_room(&held->copies, room), room, block.data, block.size, 1));
        sm_input_consume(in, block.size);
        if (sm_limit_check(SM_LIMIT_BLOCK, held->copies.size, SM_IN_FILE(in->path), err) != SM_OK) {
            sm_error_append(err, ", as the reports in an archive wait there, or unpack it first");
            return SM_LIMIT;
        }
    }
    SM_PUSH(&held->files, (sm_held_file){sm_copy(sm_bytes_of(in->path)), (int64_t)start,
                                         (int64_t)(held->copies.size - start), true, NULL});
    *err = in->failure;
    return in->failure.status;
}

static sm_bytes copy_of(const sm_held_files *held, const sm_held_file *file)
{
    return sm_bytes_head(sm_bytes_from(sm_buffer_bytes(&held->copies), (size_t)file->start),
                         (size_t)file->size);
}

/* Takes one block off `packed`. An input offers a feed room for a whole one. */
static size_t unpack_block(void *packed, char *into, size_t room, sm_error *err)
{
    (void)err;
    sm_bytes *rest = packed;
    if (rest->size == 0)
        return 0;
    const sm_bytes frame = {rest->data,
                            checked(ZSTD_findFrameCompressedSize(rest->data, rest->size))};
    *rest = sm_bytes_from(*rest, frame.size);
    return checked(ZSTD_decompress(into, room, frame.data, frame.size));
}

sm_feed sm_held_feed(sm_held_files *held, const sm_held_file *file)
{
    held->reading = copy_of(held, file);
    return (sm_feed){unpack_block, &held->reading};
}

sm_buffer sm_held_head(const sm_held_files *held, const sm_held_file *file, size_t wanted)
{
    sm_buffer head = {0};
    if (file->start >= 0) {
        for (sm_bytes rest = copy_of(held, file); rest.size > 0 && head.size < wanted;)
            head.size +=
                unpack_block(&rest, sm_buffer_room(&head, SM_BLOCK_SIZE), SM_BLOCK_SIZE, NULL);
        head.size = head.size < wanted ? head.size : wanted;
        return head;
    }
    const int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    for (ssize_t given = 1; fd >= 0 && given > 0 && head.size < wanted;) {
        const size_t room = wanted - head.size < SM_BLOCK_SIZE ? wanted - head.size : SM_BLOCK_SIZE;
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
