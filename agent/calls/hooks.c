/* A signal that comes while a thread is in the kernel ends a wait with EINTR, and a write that is
 * partly done with a short count. Not every caller expects that.
 *
 * A wait is therefore made with our signal masked. Repeating it would be cheaper, but could hide a
 * signal of the program's own that came with ours. Reads and writes are too frequent for a mask:
 * transfers.c takes them up again. */
#include "agent/calls/hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "agent/calls/transfers.h"
#include "agent/sampling/bursts.h"
#include "agent/sampling/sampler.h"

typedef enum call_kind {
    STURDY, /* a signal does not end it, or every caller must expect that */
    WAIT,
    READ,
    WRITE,
    WRITE_PARTS,
    WRITE_MESSAGE
} call_kind;

/* The name, the kind, and which argument holds a wait's own signal mask or a transfer's flags. They
 * count from 0, but neither ever comes first. */
/* clang-format off */
#define CALLS(X) \
    X(pthread_cond_wait, STURDY, 0) X(pthread_cond_timedwait, STURDY, 0) \
    X(pthread_cond_clockwait, STURDY, 0) X(pthread_join, STURDY, 0) \
    X(waitpid, STURDY, 0) X(waitid, STURDY, 0) \
    X(pread, STURDY, 0) X(pread64, STURDY, 0) X(pwrite, STURDY, 0) X(pwrite64, STURDY, 0) \
    X(fsync, STURDY, 0) X(fdatasync, STURDY, 0) X(msync, STURDY, 0) \
    X(sem_wait, STURDY, 0) X(sem_timedwait, WAIT, 0) X(sem_clockwait, WAIT, 0) \
    X(sleep, WAIT, 0) X(usleep, WAIT, 0) X(nanosleep, WAIT, 0) X(clock_nanosleep, WAIT, 0) \
    X(poll, WAIT, 0) X(__poll_chk, WAIT, 0) X(epoll_wait, WAIT, 0) X(select, WAIT, 0) \
    X(ppoll, WAIT, 3) X(__ppoll_chk, WAIT, 3) X(pselect, WAIT, 5) \
    X(epoll_pwait, WAIT, 4) X(epoll_pwait2, WAIT, 4) \
    X(connect, WAIT, 0) X(accept, WAIT, 0) X(accept4, WAIT, 0) \
    X(sendfile, WAIT, 0) X(sendfile64, WAIT, 0) \
    X(read, READ, 0) X(__read_chk, READ, 0) X(readv, READ, 0) \
    X(recv, READ, 3) X(__recv_chk, READ, 4) X(recvfrom, READ, 3) X(__recvfrom_chk, READ, 4) \
    X(recvmsg, READ, 2) \
    X(write, WRITE, 0) X(send, WRITE, 3) X(sendto, WRITE, 3) \
    X(writev, WRITE_PARTS, 0) X(sendmsg, WRITE_MESSAGE, 2) \
    X(syscall, WAIT, 0)
/* clang-format on */

#define NUMBER(name, kind, special) CALL_##name,
enum { CALLS(NUMBER) CALL_COUNT };
_Static_assert((int)CALL_COUNT <= (int)SM_MOST_CALLS, "a timer has a bit for each");
_Static_assert((int)CALL_COUNT <= (int)SM_MOST_HOOKS, "a list has room for each");

/* System calls that older headers lack. They are the same on every architecture. */
enum { NUMBER_OF_IO_URING_ENTER = 426, NUMBER_OF_EPOLL_PWAIT2 = 441 };

/* Each of them takes at most seven integers or pointers, and returns one. */
typedef union word {
    long number;
    void *pointer;
} word;
typedef long (*function)(word, word, word, word, word, word, word);

typedef struct hooked_call {
    int number;
    call_kind kind;
    int special;
    word arguments[7];
} hooked_call;

static function originals[CALL_COUNT];

/* The hooks have a section to themselves, whose bounds the linker marks. */
#define HOOK_CODE __attribute__((section("sm_hooks")))
extern const char hooks_begin[] __asm__("__start_sm_hooks") __attribute__((visibility("hidden")));
extern const char hooks_end[] __asm__("__stop_sm_hooks") __attribute__((visibility("hidden")));

static int flags_of(const hooked_call *call)
{
    return call->special ? (int)call->arguments[call->special].number : 0;
}

HOOK_CODE static long pass_on(const hooked_call *call)
{
    const word *a = call->arguments;
    return originals[call->number](a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
}

HOOK_CODE static long wait_undisturbed(hooked_call call)
{
    const int signal = sm_sampler_mask();
    sigset_t mask;
    word *own_mask = &call.arguments[call.special];
    if (signal && call.special && own_mask->pointer) {
        memcpy(&mask, own_mask->pointer, sizeof mask);
        sigaddset(&mask, signal);
        own_mask->pointer = &mask;
    }
    const long result = pass_on(&call);
    if (signal)
        sm_sampler_unmask(signal, (uintptr_t)originals[call.number]);
    return result;
}

HOOK_CODE static long finish_write(const hooked_call *call, long written)
{
    const word *a = call->arguments;
    const struct iovec whole = {a[1].pointer, (size_t)a[2].number};
    sm_write write = {(int)a[0].number, flags_of(call), &whole, 1};
    if (call->kind == WRITE_PARTS) {
        write.parts = a[1].pointer;
        write.count = (size_t)(int)a[2].number;
    } else if (call->kind == WRITE_MESSAGE) {
        const struct msghdr *message = a[1].pointer;
        write.parts = message->msg_iov;
        write.count = (size_t)message->msg_iovlen;
    }
    return sm_finish_write(&write, written);
}

HOOK_CODE static long transfer(const hooked_call *call)
{
    sm_socket_wait wait = {.fd = (int)call->arguments[0].number,
                           .option = call->kind == READ ? SO_RCVTIMEO : SO_SNDTIMEO};
    long result;
    do {
        result = pass_on(call);
    } while (result < 0 && errno == EINTR && sm_must_wait_on(&wait));
    return call->kind != READ && result > 0 ? finish_write(call, result) : result;
}

/* Returns false for a system call that does not wait, or does so too seldom to matter. */
static bool classify_system_call(hooked_call *call)
{
    switch (call->arguments[0].number) {
    case SYS_futex:
    case NUMBER_OF_IO_URING_ENTER:
        call->kind = STURDY;
        return true;
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
#endif
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case NUMBER_OF_EPOLL_PWAIT2:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_io_getevents:
    case SYS_read:
    case SYS_write:
        return true;
    default:
        return false;
    }
}

HOOK_CODE static long make_call(hooked_call *call)
{
    if (call->number == CALL_syscall && !classify_system_call(call))
        return pass_on(call);
    if (call->kind == READ && flags_of(call) & MSG_WAITALL) {
        call->kind = WAIT;
        call->special = 0;
    }
    sm_call seen = {.number = call->number,
                    .bears_alarm = call->kind != WAIT || sm_sampler_can_mask()};
    sm_bursts_before_call(&seen);
    long result;
    if (call->kind == STURDY)
        result = pass_on(call);
    else if (call->kind == WAIT)
        result = wait_undisturbed(*call);
    else
        result = transfer(call);
    sm_bursts_after_call(&seen, (uintptr_t)originals[call->number]);
    return result;
}

#define HOOK(name, kind, special)                                                             \
    HOOK_CODE static long hook_##name(word a, word b, word c, word d, word e, word f, word g) \
    {                                                                                         \
        hooked_call call = {CALL_##name, kind, special, {a, b, c, d, e, f, g}};               \
        return make_call(&call);                                                              \
    }
CALLS(HOOK)

#define ROW(name, kind, special) {#name, kind, hook_##name},
static const struct {
    const char *name;
    call_kind kind;
    function hook;
} calls[] = {CALLS(ROW)};

void sm_hooks_prepare(void)
{
    for (int i = 0; i < CALL_COUNT; i++) {
        const void *original = dlsym(RTLD_DEFAULT, calls[i].name);
        memcpy(&originals[i], (const void *)&original, sizeof original);
    }
}

size_t sm_hooks_list(sm_hook_set set, sm_redirect redirects[SM_MOST_HOOKS])
{
    size_t count = 0;
    for (int i = 0; i < CALL_COUNT; i++) {
        const sm_hook_set least =
            calls[i].kind == STURDY ? SM_HOOKS_OF_ALL_CALLS : SM_HOOKS_OF_FRAGILE_CALLS;
        /* glibc has two functions of each of these names. Only an address tells which is meant. */
        const bool is_ambiguous = i == CALL_pthread_cond_wait || i == CALL_pthread_cond_timedwait;
        if (originals[i] && set >= least)
            redirects[count++] = (sm_redirect){(uintptr_t)originals[i], (uintptr_t)calls[i].hook,
                                               is_ambiguous ? NULL : calls[i].name};
    }
    return count;
}

uintptr_t sm_hook_of(uintptr_t address)
{
    for (int i = 0; address && i < CALL_COUNT; i++) {
        if ((uintptr_t)originals[i] == address)
            return (uintptr_t)calls[i].hook;
    }
    return address;
}

bool sm_is_hook(uintptr_t address)
{
    return address >= (uintptr_t)hooks_begin && address < (uintptr_t)hooks_end;
}
