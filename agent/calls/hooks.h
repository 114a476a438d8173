/* Stand-ins for the C functions of functions.h, and for pthread_create. Between recordings they
 * only pass a call on. */
#ifndef SM_AGENT_CALLS_HOOKS_H
#define SM_AGENT_CALLS_HOOKS_H

#include <stdbool.h>

#include "agent/native/imports.h"

enum { SM_MOST_HOOKS = 80 };

/* Finds the functions that the hooks stand for. Call it once, before the rest. */
void sm_hooks_prepare(void);

/* Lists how to send calls to the hooks, and returns their number. Only the tick timer needs to see
 * sturdy calls. */
size_t sm_hooks_list(bool with_sturdy_calls, sm_redirect redirects[SM_MOST_HOOKS]);

/* The hook that stands for the function at this address, or else the address itself. */
uintptr_t sm_hook_of(uintptr_t address);

/* Whether this is the code of a hook, which is no part of the program's stack. */
bool sm_is_hook(uintptr_t address);

#endif
