/* The kernel itself restarts a transfer after our signal, except in three cases: its socket has a
 * timeout, it is a write or a copy that is partly done, or it reads from a device that never waits.
 */
#include "agent/calls/transfers.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <unistd.h>

#include "agent/sampling/sampler.h"

/* The numbers of the devices from /dev/zero to /dev/urandom. */
enum { MEMORY_MAJOR = 1, ZERO_MINOR = 5, URANDOM_MINOR = 9 };

static int64_t timeout_of(const sm_socket_wait *wait)
{
    struct timeval timeout = {0};
    getsockopt(wait->fd, SOL_SOCKET, wait->is_input ? SO_RCVTIMEO : SO_SNDTIMEO, &timeout,
               &(socklen_t){sizeof timeout});
    return sm_lesser(timeout.tv_sec, INT32_MAX) * SM_SECOND + timeout.tv_usec * SM_MICROSECOND;
}

/* To repeat the call at once would start its timeout anew each time. */
int sm_wait_on(sm_socket_wait *wait)
{
    while (sm_sampler_came_with(-EINTR)) {
        const int64_t timeout_ns = timeout_of(wait), now_ns = sm_now_ns();
        if (timeout_ns == 0)
            break;
        if (wait->deadline_ns == 0)
            wait->deadline_ns = now_ns + timeout_ns;
        if (now_ns >= wait->deadline_ns)
            return EAGAIN;
        const struct timespec left = sm_timespec(wait->deadline_ns - now_ns);
        struct pollfd socket = {.fd = wait->fd, .events = wait->is_input ? POLLIN : POLLOUT};
        const int ready = ppoll(&socket, 1, &left, NULL);
        if (ready >= 0)
            return ready > 0 ? 0 : EAGAIN;
    }
    return EINTR;
}

static bool is_memory_device(int fd)
{
    struct stat status;
    return sm_stat_fd(fd, &status) && S_ISCHR(status.st_mode) &&
           major(status.st_rdev) == MEMORY_MAJOR && minor(status.st_rdev) >= ZERO_MINOR &&
           minor(status.st_rdev) <= URANDOM_MINOR;
}

bool sm_is_pipe(int fd)
{
    struct stat status;
    return sm_stat_fd(fd, &status) && S_ISFIFO(status.st_mode);
}

static long move_once(const sm_transfer *transfer, char *bytes, size_t size)
{
    if (transfer->is_input)
        return read(transfer->fd, bytes, size);
    return transfer->flags ? send(transfer->fd, bytes, size, transfer->flags)
                           : write(transfer->fd, bytes, size);
}

/* Returns how much it moved before something other than our signal stopped it. */
static size_t move_part(const sm_transfer *transfer, char *bytes, size_t size)
{
    size_t done = 0;
    sm_socket_wait wait = {.fd = transfer->fd, .is_input = transfer->is_input};
    for (bool goes_on = true; goes_on && done < size;) {
        const long result = move_once(transfer, bytes + done, size - done);
        if (result > 0) {
            done += (size_t)result;
            goes_on = sm_sampler_came_with(result);
        } else {
            goes_on = result < 0 && errno == EINTR && sm_wait_on(&wait) == 0;
        }
    }
    return done;
}

long sm_finish_transfer(const sm_transfer *transfer, long done)
{
    const struct iovec *part = transfer->parts, *end = part + transfer->count;
    size_t skipped = (size_t)done;
    for (; part < end && skipped >= part->iov_len; part++)
        skipped -= part->iov_len;
    if (part == end || !sm_sampler_came_with(done) ||
        (transfer->is_input && !is_memory_device(transfer->fd)))
        return done;
    for (bool is_whole = true; is_whole && part < end; part++, skipped = 0) {
        const size_t size = part->iov_len - skipped;
        const size_t more = move_part(transfer, (char *)part->iov_base + skipped, size);
        done += (long)more;
        is_whole = more == size;
    }
    return done;
}
