#include "agent/hotspot/walk/fault_guard.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>

static struct {
    pthread_t thread;
    sigjmp_buf way_out;
} guards[SM_GUARD_COUNT];

static _Atomic uint64_t armed;
static struct sigaction earlier_segv, earlier_bus;

/* The JVM faults on purpose all the time, for null checks and safepoints, so this is short. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    for (uint64_t rest = armed; rest != 0; rest &= rest - 1) {
        const int index = __builtin_ctzll(rest);
        if (pthread_equal(guards[index].thread, pthread_self()))
            siglongjmp(guards[index].way_out, 1);
    }
    (number == SIGSEGV ? &earlier_segv : &earlier_bus)->sa_sigaction(number, info, context);
}

static bool stand_before(int number, struct sigaction *earlier)
{
    if (sigaction(number, NULL, earlier) != 0 || !(earlier->sa_flags & SA_SIGINFO) ||
        earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN)
        return false;
    struct sigaction ours = *earlier;
    ours.sa_sigaction = on_fault;
    return sigaction(number, &ours, NULL) == 0;
}

bool sm_guard_install(void)
{
    static bool tried, installed;
    if (!tried)
        installed = stand_before(SIGSEGV, &earlier_segv) && stand_before(SIGBUS, &earlier_bus);
    tried = true;
    return installed;
}

bool sm_guard_run(int index, void (*run)(void *), void *argument)
{
    guards[index].thread = pthread_self();
    if (sigsetjmp(guards[index].way_out, 0) != 0) {
        armed &= ~(UINT64_C(1) << index);
        return false;
    }
    armed |= UINT64_C(1) << index;
    run(argument);
    armed &= ~(UINT64_C(1) << index);
    return true;
}
