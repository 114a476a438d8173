/* Takes up a read or write that our signal has ended early. Safe in a signal handler. */
#ifndef SM_AGENT_CALLS_TRANSFERS_H
#define SM_AGENT_CALLS_TRANSFERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

typedef struct sm_socket_wait {
    int fd;
    int option;          /* SO_RCVTIMEO or SO_SNDTIMEO */
    int64_t deadline_ns; /* 0 at first */
} sm_socket_wait;

/* For a transfer that has failed with EINTR: whether to repeat it. If not, errno says why it fails.
 */
bool sm_must_wait_on(sm_socket_wait *wait);

typedef struct sm_write {
    int fd;
    int flags; /* send's */
    const struct iovec *parts;
    size_t count;
} sm_write;

/* For a write that has just returned `written` bytes. Returns those and any that follow. */
long sm_finish_write(const sm_write *request, long written);

#endif
