#include "jvm/interrupt.h"

#include "base/times.h"

#include <signal.h>

static sigset_t held;

void sm_hold_interrupts(void)
{
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    sigaddset(&held, SIGQUIT);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&held, SIGHUP);
    sigprocmask(SIG_BLOCK, &held, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void sm_release_interrupts(void)
{
    sigprocmask(SIG_UNBLOCK, &held, NULL);
}

bool sm_nap(int64_t nanos)
{
    const struct timespec time = {.tv_sec = nanos / SM_SECOND, .tv_nsec = nanos % SM_SECOND};
    return sigtimedwait(&held, NULL, &time) < 0;
}
