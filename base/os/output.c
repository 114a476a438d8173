#include "base/os/output.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { FLUSH_AT = 256 * 1024 };

static void write_all(sm_output *out, sm_bytes bytes)
{
    while (bytes.size > 0 && out->failure == 0) {
        const ssize_t written = write(out->fd, bytes.data, bytes.size);
        if (written >= 0)
            bytes = sm_bytes_from(bytes, (size_t)written);
        else if (errno == EAGAIN) /* a parent process left the pipe non-blocking */
            poll(&(struct pollfd){.fd = out->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            out->failure = errno;
    }
}

static void flush_from(sm_output *out, size_t size)
{
    if (out->fd >= 0 && out->pending.size >= size) {
        write_all(out, sm_buffer_bytes(&out->pending));
        out->pending.size = 0;
    }
}

void sm_output_write(sm_output *out, sm_bytes bytes)
{
    if (out->fd >= 0 && bytes.size >= FLUSH_AT) {
        flush_from(out, 0);
        write_all(out, bytes);
        return;
    }
    sm_buffer_add(&out->pending, bytes);
    flush_from(out, FLUSH_AT);
}

void sm_output_text(sm_output *out, const char *text)
{
    sm_output_write(out, sm_bytes_of(text));
}

void sm_output_printf(sm_output *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sm_buffer_vprintf(&out->pending, format, arguments);
    va_end(arguments);
    flush_from(out, FLUSH_AT);
}

int sm_output_finish(sm_output *out)
{
    flush_from(out, 0);
    sm_buffer_free(&out->pending);
    return out->failure;
}
