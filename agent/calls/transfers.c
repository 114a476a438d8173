/* The kernel itself restarts a transfer after our signal, except in two cases: if its socket has a
 * timeout, or if it is a write that is partly done. */
#include "agent/calls/transfers.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "agent/sampling/sampler.h"

/* Repeating starts a timeout anew, so we count it too, from the first signal. */
bool sm_must_wait_on(sm_socket_wait *wait)
{
    struct timeval timeout = {0};
    if (sm_sampler_came_with(-EINTR))
        getsockopt(wait->fd, SOL_SOCKET, wait->option, &timeout, &(socklen_t){sizeof timeout});
    const int64_t seconds = sm_lesser(timeout.tv_sec, INT32_MAX);
    const int64_t timeout_ns = seconds * SM_SECOND + timeout.tv_usec * SM_MICROSECOND;
    if (timeout_ns == 0) {
        errno = EINTR;
        return false;
    }
    const int64_t now_ns = sm_now_ns();
    if (wait->deadline_ns == 0)
        wait->deadline_ns = now_ns + timeout_ns;
    errno = EAGAIN;
    return now_ns < wait->deadline_ns;
}

/* Returns how much it wrote before something else than our signal stopped it. */
static size_t write_part(const sm_write *request, const char *bytes, size_t size)
{
    size_t done = 0;
    sm_socket_wait wait = {.fd = request->fd, .option = SO_SNDTIMEO};
    for (bool goes_on = true; goes_on && done < size;) {
        const long result = request->flags
                                ? send(request->fd, bytes + done, size - done, request->flags)
                                : write(request->fd, bytes + done, size - done);
        if (result > 0) {
            done += (size_t)result;
            goes_on = sm_sampler_came_with(result);
        } else {
            goes_on = result < 0 && errno == EINTR && sm_must_wait_on(&wait);
        }
    }
    return done;
}

long sm_finish_write(const sm_write *request, long written)
{
    const struct iovec *part = request->parts, *end = part + request->count;
    size_t skipped = (size_t)written;
    for (; part < end && skipped >= part->iov_len; part++)
        skipped -= part->iov_len;
    if (part == end || !sm_sampler_came_with(written))
        return written;
    const int saved_errno = errno;
    for (bool is_whole = true; is_whole && part < end; part++, skipped = 0) {
        const size_t size = part->iov_len - skipped;
        const size_t done = write_part(request, (const char *)part->iov_base + skipped, size);
        written += (long)done;
        is_whole = done == size;
    }
    errno = saved_errno;
    return written;
}
