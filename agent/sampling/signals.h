/* Takes a signal for a handler that walks stacks. */
#ifndef SM_AGENT_SAMPLING_SIGNALS_H
#define SM_AGENT_SAMPLING_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

typedef void sm_signal_handler(int number, siginfo_t *info, void *context);

/* The first of `candidates` that `handler` has, or that no other code handles and it now gets; or
 * 0. A handler is never removed: a signal still on its way could end the process. */
int sm_signal_claim(sm_signal_handler *handler, const int *candidates, size_t count);

bool sm_signal_goes_to(int number, sm_signal_handler *handler);

/* Takes the signal back from the threads that have it blocked, if it goes to `handler`. */
void sm_signal_discard(int number, sm_signal_handler *handler);

/* SIG_BLOCK or SIG_UNBLOCK, for the calling thread. Returns whether it was blocked before. */
bool sm_signal_mask(int how, int number);

/* For a handler: whether the signal came as the program took it out of its mask. */
bool sm_signal_was_held_back(const ucontext_t *context);

/* For a handler: if the signal came in a system call, what that returns, such as -EINTR. */
int64_t sm_signal_call_result(const ucontext_t *context);

#endif
