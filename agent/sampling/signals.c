#include "agent/sampling/signals.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/hotspot/walk/machine.h"
#include "agent/system.h"

/* The functions that set a mask make their system call within this many bytes. */
enum { SETTER_SIZE = 256 };
static uintptr_t mask_setters[2];

static bool install(int number, sm_signal_handler *handler)
{
    /* Go and other runtimes run on stacks too small for a signal, and provide a signal stack. */
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /* sigfillset would leave out the signal with which glibc cancels a thread. */
    memset(&action.sa_mask, 0xFF, sizeof action.sa_mask);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    for (size_t i = 0; i < SM_COUNT_OF(faults); i++)
        sigdelset(&action.sa_mask, faults[i]);
    return sigaction(number, &action, NULL) == 0;
}

static bool is_free(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 &&
           (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
}

bool sm_signal_goes_to(int number, sm_signal_handler *handler)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == handler;
}

int sm_signal_claim(sm_signal_handler *handler, const int *candidates, size_t count)
{
    mask_setters[0] = (uintptr_t)dlsym(RTLD_DEFAULT, "pthread_sigmask");
    mask_setters[1] = (uintptr_t)dlsym(RTLD_DEFAULT, "sigprocmask");
    for (const int *number = candidates; number < candidates + count; number++) {
        if (sm_signal_goes_to(*number, handler) || (is_free(*number) && install(*number, handler)))
            return *number;
    }
    return 0;
}

void sm_signal_discard(int number, sm_signal_handler *handler)
{
    if (sm_signal_goes_to(number, handler) &&
        sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL) == 0)
        install(number, handler);
}

bool sm_signal_mask(int how, int number)
{
    const uint64_t bit = UINT64_C(1) << (number - 1);
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, how, &bit, &before, sizeof bit);
    return before & bit;
}

bool sm_signal_was_held_back(const ucontext_t *context)
{
    const uintptr_t pc = (uintptr_t)sm_machine_top_frame(context).pc;
    return pc - mask_setters[0] < SETTER_SIZE || pc - mask_setters[1] < SETTER_SIZE;
}

int64_t sm_signal_call_result(const ucontext_t *context)
{
#ifdef __x86_64__
    return context->uc_mcontext.gregs[REG_RAX];
#else
    return (int64_t)context->uc_mcontext.regs[0];
#endif
}
