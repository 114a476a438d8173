/* The C functions in which a thread may sleep, and what a signal does to each. */
#ifndef SM_AGENT_CALLS_FUNCTIONS_H
#define SM_AGENT_CALLS_FUNCTIONS_H

typedef enum sm_call_kind {
    SM_CALL_STURDY,      /* a signal does not end it, or every caller must expect that */
    SM_CALL_LOCK,        /* the same, and it can be tried without waiting */
    SM_CALL_WAIT,        /* a signal ends it */
    SM_CALL_EVENT_WAIT,  /* the same, unless its timeout, the fourth argument, is 0 */
    SM_CALL_SIGNAL_WAIT, /* the same, and its first argument is a set of signals to take */
    SM_CALL_CLOSE,       /* it waits if a socket lingers, and a signal ends that unnoticed */
    SM_CALL_READ,        /* these seven: see transfers.c */
    SM_CALL_READ_PARTS,
    SM_CALL_RECEIVE,
    SM_CALL_WRITE,
    SM_CALL_WRITE_PARTS,
    SM_CALL_WRITE_MESSAGE,
    SM_CALL_COPY,
    SM_CALL_NUMBERED /* its first argument tells which system call it is */
} sm_call_kind;

/* The name, the kind, and the index of the key argument: a wait's own signal mask, a transfer's
 * flags, a copy's length, or the descriptor to close. For the first two, 0 means none. */
/* clang-format off */
#define SM_HOOKED_FUNCTIONS(X) \
    X(pthread_cond_wait, STURDY, 0) X(pthread_cond_timedwait, STURDY, 0) \
    X(pthread_cond_clockwait, STURDY, 0) X(pthread_join, STURDY, 0) X(sem_wait, STURDY, 0) \
    X(waitpid, STURDY, 0) X(waitid, STURDY, 0) \
    X(pwrite, STURDY, 0) X(pwrite64, STURDY, 0) \
    X(fsync, STURDY, 0) X(fdatasync, STURDY, 0) X(msync, STURDY, 0) \
    X(pthread_mutex_lock, LOCK, 0) \
    X(sem_timedwait, WAIT, 0) X(sem_clockwait, WAIT, 0) X(semop, WAIT, 0) X(semtimedop, WAIT, 0) \
    X(msgrcv, WAIT, 0) X(msgsnd, WAIT, 0) \
    X(sleep, WAIT, 0) X(usleep, WAIT, 0) X(nanosleep, WAIT, 0) X(clock_nanosleep, WAIT, 0) \
    X(thrd_sleep, WAIT, 0) X(pause, WAIT, 0) \
    X(poll, WAIT, 0) X(__poll_chk, WAIT, 0) X(ppoll, WAIT, 3) X(__ppoll_chk, WAIT, 3) \
    X(select, WAIT, 0) X(pselect, WAIT, 5) X(epoll_pwait2, WAIT, 4) \
    X(connect, WAIT, 0) X(accept, WAIT, 0) X(accept4, WAIT, 0) \
    X(fallocate, WAIT, 0) X(fallocate64, WAIT, 0) \
    X(posix_fallocate, WAIT, 0) X(posix_fallocate64, WAIT, 0) \
    X(splice, WAIT, 0) X(recvmmsg, WAIT, 0) X(sendmmsg, WAIT, 0) X(getrandom, WAIT, 0) \
    X(epoll_wait, EVENT_WAIT, 0) X(epoll_pwait, EVENT_WAIT, 4) \
    X(sigwait, SIGNAL_WAIT, 0) X(sigwaitinfo, SIGNAL_WAIT, 0) X(sigtimedwait, SIGNAL_WAIT, 0) \
    X(close, CLOSE, 0) X(dup2, CLOSE, 1) \
    X(read, READ, 0) X(__read_chk, READ, 0) X(pread, READ, 0) X(pread64, READ, 0) \
    X(readv, READ_PARTS, 0) \
    X(recv, RECEIVE, 3) X(__recv_chk, RECEIVE, 4) X(recvmsg, RECEIVE, 2) \
    X(recvfrom, RECEIVE, 3) X(__recvfrom_chk, RECEIVE, 4) \
    X(write, WRITE, 0) X(send, WRITE, 3) X(sendto, WRITE, 3) \
    X(writev, WRITE_PARTS, 0) X(sendmsg, WRITE_MESSAGE, 2) \
    X(sendfile, COPY, 3) X(sendfile64, COPY, 3) X(copy_file_range, COPY, 4) \
    X(syscall, NUMBERED, 0)
/* clang-format on */

/* Each of them takes at most seven integers or pointers, and returns one. */
typedef union sm_word {
    long number;
    void *pointer;
} sm_word;
typedef long (*sm_hooked_function)(sm_word, sm_word, sm_word, sm_word, sm_word, sm_word, sm_word);

typedef struct sm_hooked_call {
    sm_hooked_function function;
    int number; /* its place in the list */
    sm_call_kind kind;
    int key; /* the index of that argument */
    sm_word arguments[7];
} sm_hooked_call;

/* For code that stands between a program's frames. It has a section to itself. */
#define SM_HOOK_CODE __attribute__((section("sm_hooks")))

#endif
