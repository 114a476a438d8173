/* A signal that comes while a thread is in the kernel ends a wait with EINTR, and a write that is
 * partly done with a short count. Not every caller expects that.
 *
 * A wait is therefore made with our signal masked. Repeating it would be cheaper, but could hide a
 * signal of the program's own that came with ours. Reads and writes are too frequent for a mask:
 * transfers.c takes them up again. */
#include "agent/calls/shield.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "agent/calls/transfers.h"
#include "agent/sampling/bursts.h"
#include "agent/sampling/sampler.h"
#include "agent/sampling/signals.h"

/* System calls that older headers lack. They are the same on every architecture. */
enum { NUMBER_OF_IO_URING_ENTER = 426, NUMBER_OF_EPOLL_PWAIT2 = 441 };

enum { KERNEL_MASK_SIZE = 8, EPOLL_TIMEOUT = 3 };

static int flags_of(const sm_hooked_call *call)
{
    return call->key ? (int)call->arguments[call->key].number : 0;
}

SM_HOOK_CODE static long pass_on(const sm_hooked_call *call)
{
    const sm_word *a = call->arguments;
    return call->function(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
}

SM_HOOK_CODE static long wait_masked(sm_hooked_call call, int signal)
{
    sigset_t mask;
    sm_word *own_mask = &call.arguments[call.key];
    if (call.key && own_mask->pointer) {
        sigemptyset(&mask);
        memcpy(&mask, own_mask->pointer, KERNEL_MASK_SIZE);
        sigaddset(&mask, signal);
        own_mask->pointer = &mask;
    }
    const bool was_masked = sm_signal_mask(SIG_BLOCK, signal);
    const long result = pass_on(&call);
    if (!was_masked)
        sm_sampler_unmask(signal, (uintptr_t)call.function);
    return result;
}

/* A busy loop mostly finds events at once, and is spared the mask. */
SM_HOOK_CODE static long wait_for_events(const sm_hooked_call *call, int signal)
{
    sm_hooked_call look = *call;
    look.arguments[EPOLL_TIMEOUT].number = 0;
    const long result = pass_on(&look);
    if ((int)result != 0 || (int)call->arguments[EPOLL_TIMEOUT].number == 0)
        return result;
    return wait_masked(*call, signal);
}

/* A program that takes every signal would act on ours. */
SM_HOOK_CODE static long wait_for_signals(sm_hooked_call call, int signal_to_mask)
{
    const int ours = sm_sampler_signal();
    sigset_t wanted;
    if (ours && call.arguments[0].pointer) {
        wanted = *(const sigset_t *)call.arguments[0].pointer;
        sigdelset(&wanted, ours);
        call.arguments[0].pointer = &wanted;
    }
    return signal_to_mask ? wait_masked(call, signal_to_mask) : pass_on(&call);
}

static bool lingers(int fd)
{
    const int errno_before = errno;
    struct linger linger = {0};
    getsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, &(socklen_t){sizeof linger});
    errno = errno_before;
    return linger.l_onoff && linger.l_linger != 0;
}

static bool is_input(const sm_hooked_call *call)
{
    return call->kind == SM_CALL_READ || call->kind == SM_CALL_READ_PARTS ||
           call->kind == SM_CALL_RECEIVE;
}

/* Makes the call until it has moved something, or fails for a cause other than our signal. */
SM_HOOK_CODE static long begin_transfer(const sm_hooked_call *call)
{
    sm_socket_wait wait = {.fd = (int)call->arguments[0].number, .is_input = is_input(call)};
    long result;
    sm_sampler_forget_signals();
    while ((result = pass_on(call)) < 0) {
        if (errno == EINTR)
            errno = sm_wait_on(&wait);
        if (errno != 0)
            break;
    }
    return result;
}

/* The kernel moves a copy's offsets on. It also ends one that has filled a pipe, so to go on with
 * that could wait for ever. */
SM_HOOK_CODE static long finish_copy(sm_hooked_call call, long done)
{
    long *left = &call.arguments[call.key].number;
    for (long last = done; last > 0; done += sm_greater(last, 0)) {
        *left = (long)((size_t)*left - (size_t)last);
        const bool was_cut =
            *left != 0 && sm_sampler_came_with(last) && !sm_is_pipe((int)call.arguments[0].number);
        last = was_cut ? begin_transfer(&call) : 0;
    }
    return done;
}

SM_HOOK_CODE static long finish_transfer(const sm_hooked_call *call, long done)
{
    if (call->kind == SM_CALL_COPY)
        return finish_copy(*call, done);
    const sm_word *a = call->arguments;
    const struct iovec whole = {a[1].pointer, (size_t)a[2].number};
    sm_transfer transfer = {(int)a[0].number, is_input(call), flags_of(call), &whole, 1};
    if (call->kind == SM_CALL_READ_PARTS || call->kind == SM_CALL_WRITE_PARTS) {
        transfer.parts = a[1].pointer;
        transfer.count = (size_t)(int)a[2].number;
    } else if (call->kind == SM_CALL_WRITE_MESSAGE) {
        const struct msghdr *message = a[1].pointer;
        transfer.parts = message->msg_iov;
        transfer.count = (size_t)message->msg_iovlen;
    }
    return sm_finish_transfer(&transfer, done);
}

/* JNA reads errno even after a success. */
SM_HOOK_CODE static long transfer(const sm_hooked_call *call)
{
    const int errno_before = errno;
    long result = begin_transfer(call);
    if (result > 0 && call->kind != SM_CALL_RECEIVE)
        result = finish_transfer(call, result);
    if (result >= 0)
        errno = errno_before;
    return result;
}

/* Returns false for a system call that does not wait, or does so too seldom to matter. */
static bool classify_system_call(sm_hooked_call *call)
{
    call->kind = SM_CALL_WAIT;
    switch (call->arguments[0].number) {
    case SYS_futex:
    case NUMBER_OF_IO_URING_ENTER:
        call->kind = SM_CALL_STURDY;
        return true;
    case SYS_ppoll:
        call->key = 4;
        return true;
    case SYS_epoll_pwait:
    case NUMBER_OF_EPOLL_PWAIT2:
        call->key = 5;
        return true;
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
#endif
    case SYS_pselect6:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_io_getevents:
    case SYS_getrandom:
    case SYS_read:
    case SYS_write:
        return true;
    default:
        return false;
    }
}

SM_HOOK_CODE static long make_call(const sm_hooked_call *call, int signal_to_mask)
{
    switch (call->kind) {
    case SM_CALL_STURDY:
    case SM_CALL_LOCK:
        return pass_on(call);
    case SM_CALL_WAIT:
        return signal_to_mask ? wait_masked(*call, signal_to_mask) : pass_on(call);
    case SM_CALL_EVENT_WAIT:
        return signal_to_mask ? wait_for_events(call, signal_to_mask) : pass_on(call);
    case SM_CALL_SIGNAL_WAIT:
        return wait_for_signals(*call, signal_to_mask);
    default:
        return transfer(call);
    }
}

SM_HOOK_CODE long sm_shield_call(sm_hooked_call *call)
{
    int signal = sm_sampler_signal_to_mask();
    if (call->kind == SM_CALL_LOCK) {
        const int error = pthread_mutex_trylock(call->arguments[0].pointer);
        if (error != EBUSY)
            return error;
    } else if (call->kind == SM_CALL_NUMBERED && !classify_system_call(call)) {
        return pass_on(call);
    } else if (call->kind == SM_CALL_RECEIVE && flags_of(call) & MSG_WAITALL) {
        call->kind = SM_CALL_WAIT;
        call->key = 0;
    } else if (call->kind == SM_CALL_CLOSE) {
        if (!lingers((int)call->arguments[call->key].number))
            return pass_on(call);
        signal = sm_sampler_signal(); /* even wall samples must wait: a close cannot be repeated */
        call->kind = SM_CALL_WAIT;
        call->key = 0;
    }
    const bool needs_mask = call->kind == SM_CALL_WAIT || call->kind == SM_CALL_EVENT_WAIT ||
                            call->kind == SM_CALL_SIGNAL_WAIT;
    sm_call seen = {.number = call->number, .is_shielded = !needs_mask || signal != 0};
    sm_bursts_before_call(&seen);
    const long result = make_call(call, signal);
    sm_bursts_after_call(&seen, (uintptr_t)call->function);
    return result;
}
