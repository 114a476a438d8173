/* Takes a signal for a handler that walks stacks. */
#ifndef SM_AGENT_SAMPLING_SIGNALS_H
#define SM_AGENT_SAMPLING_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

typedef void sm_signal_handler(int number, siginfo_t *info, void *context);

/* The first of `candidates` that `handler` has, or that no other code handles and it now gets; or
 * 0. A handler is never removed: a signal still on its way could end the process. */
int sm_signal_claim(sm_signal_handler *handler, const int *candidates, size_t count);

bool sm_signal_goes_to(int number, sm_signal_handler *handler);

#endif
