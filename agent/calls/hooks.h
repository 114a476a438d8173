/* Stand-ins for the C functions in which a thread may sleep. They keep our signal from ending such
 * a call early, and tell bursts.h of it. Between recordings they only pass the call on. */
#ifndef SM_AGENT_CALLS_HOOKS_H
#define SM_AGENT_CALLS_HOOKS_H

#include <stdbool.h>

#include "agent/native/imports.h"

/* Each includes the one before. */
typedef enum sm_hook_set {
    SM_HOOKS_NONE,
    SM_HOOKS_OF_FRAGILE_CALLS, /* those that a signal can end early */
    SM_HOOKS_OF_ALL_CALLS
} sm_hook_set;

enum { SM_MOST_HOOKS = 64 };

/* Finds the functions that the hooks stand for. Call it once, before the rest. */
void sm_hooks_prepare(void);

/* Lists how to send calls to those hooks, and returns their number. */
size_t sm_hooks_list(sm_hook_set set, sm_redirect redirects[SM_MOST_HOOKS]);

/* The hook that stands for the function at this address, or else the address itself. */
uintptr_t sm_hook_of(uintptr_t address);

/* Whether this is the code of a hook, which is no part of the program's stack. */
bool sm_is_hook(uintptr_t address);

#endif
