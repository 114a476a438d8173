/* Takes up a read or write that our signal has ended early. Safe in a signal handler. */
#ifndef SM_AGENT_CALLS_TRANSFERS_H
#define SM_AGENT_CALLS_TRANSFERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

typedef struct sm_socket_wait {
    int fd;
    bool is_input;
    int64_t deadline_ns; /* 0 at first */
} sm_socket_wait;

/* For a transfer that has failed with EINTR. Returns 0 once it can be repeated, or else the errno
 * with which it is to fail. */
int sm_wait_on(sm_socket_wait *wait);

bool sm_is_pipe(int fd);

typedef struct sm_transfer {
    int fd;
    bool is_input;
    int flags; /* send's */
    const struct iovec *parts;
    size_t count;
} sm_transfer;

/* For a call that has just returned `done` bytes. Returns those and any that follow, and may change
 * errno. */
long sm_finish_transfer(const sm_transfer *transfer, long done);

#endif
